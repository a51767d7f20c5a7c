package screen

import "image"

const (
	// A patch is solid from the first share of the screen's tint down, and is a mix from the second up.
	solidTint, mixedTint = 0.055, 0.45
	// A patch whose chroma ranges over this share of the screen's is on an edge, and so a poor example.
	edgeRange = 0.05
	// An example at the outline has this weight, and this much weight settles a place's colour.
	outlineExample, subjectWeight, blurExample = 0.68, 0.83, 0.14
	// A smooth patch that is paler than the screen and not solid is an example of a veil, with this weight.
	veilExample = 0.2
	// A patch in a blur is a mix from the first share of the screen's chroma away from its purest tone.
	blurMixed, blurPure = 0.16, 0.1
)

// A subject is what stands before the screen.
type subject struct {
	blur blur
	// For each patch: how surely it is all subject, and the same for all within one and two patches of it.
	solid, inner, core field[float32]
	// mixed is 1 for a patch in a blur that leads to a purer tone.
	mixed field[float32]
	// tones has that of the nearest solid thing for each cell.
	tones pyramid
	rim   field[float32]
	// cast is the subject's mean chroma along the screen's hue, and spill how much more its rim has. Both are shares
	// of the screen's.
	cast, spill float32
}

func newSubject(patches, cells image.Point) subject {
	return subject{
		blur: newBlur(patches), tones: newPyramid(cells), rim: newField[float32](cells),
		solid: newField[float32](patches), inner: newField[float32](patches), core: newField[float32](patches), mixed: newField[float32](patches),
	}
}

func (s *subject) measure(patches field[patch], screen *backdrop, overall color, t turn) {
	s.blur.measure(patches, screen, overall)
	s.findSolid(patches, screen, overall, t)
	erode(s.inner, s.solid)
	erode(s.core, s.inner)
	s.findTones(patches, screen, overall, t)
	s.findSpill(patches, overall)
	s.findRim()
}

// findRim gives 1 to a cell at the outline or in a blur, and 0 to one deep in the subject, whose colours are its own.
func (s *subject) findRim() {
	const deepInterior, rimInterior = 0.45, 0.1
	for y := range s.rim.size.Y {
		rim, core, lowerCore, mixed, lowerMixed := s.rim.row(y), s.core.row(2*y), s.core.row(2*y+1), s.mixed.row(2*y), s.mixed.row(2*y+1)
		for x := range rim {
			left, right := 2*x, min(2*x+1, len(core)-1)
			rim[x] = 1
			if interior := float32((core[left] + core[right] + lowerCore[left] + lowerCore[right]) / 4); interior > rimInterior {
				rim[x] = max(ramp(interior, deepInterior, rimInterior), (mixed[left]+mixed[right]+lowerMixed[left]+lowerMixed[right])/4)
			}
		}
	}
}

func (s *subject) findTones(patches field[patch], screen *backdrop, overall color, t turn) {
	const midGrey = 90
	tones, perEdge := s.tones.base(), 1/(float32(edgeRange*overall.u)+screen.texture.chroma)
	clear(tones.at)
	for y := range patches.size.Y {
		row, inner, steps, sums := patches.row(y), s.inner.row(y), s.blur.steps.row(y), tones.row(y/2)
		cells, bare := screen.cells.row(y/2), screen.bare.row(y)
		for x, solid := range s.solid.row(y) {
			if bare[x] == 1 {
				continue
			}
			tone, even, sum := row[x].tone, 1/(1+square(square(row[x].chromaRange*perEdge))), &sums[x>>1]
			if steps[x] > 0 {
				tone = s.blur.purest.row(y)[x]
				solid = t.solidity(tone, &cells[x>>1], overall)
				sum.add(tone, blurExample*square(square(solid)))
			} else {
				sum.add(tone, (inner[x]+float32(outlineExample*square(square(solid))))*even)
			}
			if behind := cells[x>>1].tone; solid < 1 && tone.y > behind.y {
				sum.add(unveiled(tone, behind), veilExample*(1-solid)*(1-bare[x])*even*screen.texture.smoothness(row[x].lumaRange))
			}
		}
	}
	s.tones.fill(subjectWeight, color{y: midGrey})
}

// unveiled is the tone of a veil, if that has none of the screen's hue.
func unveiled(tone, behind color) color {
	const thinnest = 0.2
	veil := behind.toward(tone, 1/min(max(1-tone.u/behind.u, thinnest), 1))
	return color{min(veil.y, lumaSpan), min(veil.u, 0), veil.v}
}

// findSpill compares patches just inside the outline with the core beside them, where both are the same stuff.
func (s *subject) findSpill(patches field[patch], overall color) {
	const prior, reach, sameStuff = 3, 2, 5
	var cast, spill float32
	var castWeight, spillWeight float32 = prior, prior
	for y := range patches.size.Y {
		row, core := patches.row(y), s.core.row(y)
		for x, inner := range s.inner.row(y) {
			cast, castWeight = cast+float32(inner*row[x].tone.u), castWeight+inner
			if inner == 0 || core[x] == 1 {
				continue
			}
			for _, in := range [...]int{max(x-reach, 0), min(x+reach, len(row)-1)} {
				more := row[x].tone.minus(row[in].tone)
				weight := inner * (1 - core[x]) * core[in] / (1 + square(more.v/sameStuff))
				spill, spillWeight = spill+float32(weight*min(max(more.u/overall.u, -0.2), 0.3)), spillWeight+weight
			}
		}
	}
	s.cast, s.spill = cast/castWeight/overall.u, spill/spillWeight
}

// solidity says how surely a tone is all subject. Something dark has little tint, but a shadow or dark hair over the
// screen has it for all of its luma.
func (t turn) solidity(tone color, behind *backing, overall color) float32 {
	const darkTint = 1.6
	expected := min(max(behind.tone.u, overall.u/2), (tone.y+darkGlare)*darkTint/behind.perSaturation)
	return ramp(t.tint(tone)/expected, mixedTint, solidTint)
}

func (s *subject) findSolid(patches field[patch], screen *backdrop, overall color, t turn) {
	clear(s.solid.at)
	clear(s.mixed.at)
	for y := range patches.size.Y {
		row, cells, steps, solid, mixed := patches.row(y), screen.cells.row(y/2), s.blur.steps.row(y), s.solid.row(y), s.mixed.row(y)
		for x, bare := range screen.bare.row(y) {
			if bare < 1 {
				solid[x] = t.solidity(row[x].tone, &cells[x>>1], overall) * (1 - bare)
			}
			if steps[x] > 0 {
				mixed[x] = ramp(s.blur.purest.row(y)[x].minus(row[x].tone).chroma()/overall.u, blurPure, blurMixed)
				solid[x] *= 1 - mixed[x]
			}
		}
	}
}
