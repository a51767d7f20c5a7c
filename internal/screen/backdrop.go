package screen

import "image"

const (
	// A patch is bare screen if it lacks no more than these shares of the screen's saturation, and is not at all
	// from twice as much. They are for the screen as a whole, for a wide area, and for a cell.
	broadMiss, growingMiss, fineMiss = 0.2, 0.1, 0.1
	// This many bare patches settle a place's colour.
	broadWeight, growingWeight, fineWeight = 7, 6.1, 1.6
	// A bare patch beside the subject may hold a little of it, and has this weight.
	outlineWeight = 0.095
)

// A backing is the screen at one cell, whether or not the subject hides it there.
type backing struct {
	tone color
	// perSaturation is luma for each code of chroma, and skew is chroma across the hue for each code along it.
	perSaturation, skew float32
}

// darkGlare is added to luma, so that black has no saturation.
const darkGlare = 3

func newBacking(tone color) backing {
	const leastLuma, leastChroma = 2, 1
	tone.y, tone.u = max(tone.y, leastLuma), max(tone.u, leastChroma)
	return backing{tone, (tone.y + darkGlare) / tone.u, tone.v / tone.u}
}

// miss says how far a tone is from the screen's in any light, as a share of its saturation. A shadow is filled by
// light from the screen around it, so more saturation counts for little.
func (b *backing) miss(tone color) float32 {
	const richerCost = 0.23
	scale := b.perSaturation / (tone.y + darkGlare)
	paler := 1 - float32(tone.u*scale)
	return max(max(paler, -richerCost*paler), magnitude(tone.v-float32(tone.u*b.skew))*scale/max(1-paler, 1))
}

// A backdrop is the screen all over the picture, with its shadows and hot spots.
type backdrop struct {
	cells field[backing]
	// bare is 1 for a patch that shows only the screen, and interior is 1 if its neighbours do too.
	bare, interior field[float32]
	// shadows counts the signs of one in and around each cell.
	shadows, scratch field[float32]
	// distance counts the steps from each cell to one that shows the screen.
	distance field[float32]
	inShadow field[bool]
	texture  texture
	pyramid  pyramid
	// The broad shape needs only one patch of each cell.
	roughBare, roughInterior field[float32]
}

func newBackdrop(patches, cells image.Point) backdrop {
	return backdrop{
		cells: newField[backing](cells), pyramid: newPyramid(cells), texture: texture{4, 4, 2},
		bare: newField[float32](patches), interior: newField[float32](patches), inShadow: newField[bool](patches),
		shadows: newField[float32](cells), scratch: newField[float32](cells), distance: newField[float32](cells),
		roughBare: newField[float32](cells), roughInterior: newField[float32](cells),
	}
}

// assume makes the screen even.
func (b *backdrop) assume(tone color) {
	for i := range b.cells.at {
		b.cells.at[i] = newBacking(tone)
	}
}

// measure first finds the screen's broad shape from its overall tone. It then grows that into corners whose
// light is of another colour, and last finds the detail.
func (b *backdrop) measure(patches field[patch], screen color) {
	b.assume(screen)
	b.sketch(patches, screen, broadMiss, broadWeight)
	b.sketch(patches, screen, growingMiss, growingWeight)
	b.findTexture(patches)
	b.findBare(patches)
	b.followShadows(patches)
	b.refine(patches, screen)
}

func (b *backdrop) sketch(patches field[patch], screen color, miss, enough float32) {
	perMiss, base := 1/miss, b.pyramid.base()
	for y := range base.size.Y {
		row, cells := patches.row(2*y), b.cells.row(y)
		for x, bare := 0, b.roughBare.row(y); x < len(bare); x++ {
			bare[x] = unitRange(2 - float32(cells[x].miss(row[2*x].tone)*perMiss))
		}
	}
	erode(b.roughInterior, b.roughBare)
	for y := range base.size.Y {
		row, sums := patches.row(2*y), base.row(y)
		for x, weight := range b.roughInterior.row(y) {
			sums[x] = tally{row[2*x].tone.times(weight), weight}
		}
	}
	b.fill(screen, enough)
}

func (b *backdrop) findBare(patches field[patch]) {
	perMiss := 1 / float32(fineMiss)
	for y := range patches.size.Y {
		row, bare, cells := patches.row(y), b.bare.row(y), b.cells.row(y/2)
		for x := range row {
			bare[x] = unitRange(2 - float32(cells[x>>1].miss(row[x].tone)*perMiss))
		}
	}
	erode(b.interior, b.bare)
}

// refine fills the cells from all the bare patches, and counts the signs of shadows. A dim patch at an outline may be
// the screen's reflection in something black.
func (b *backdrop) refine(patches field[patch], screen color) {
	const shaded, hairGain = 0.9, 10
	// On a flawless screen, whose unevenness is 1, any texture is hair.
	hairy := float32(hairGain * (b.texture.unevenness - 0.9))
	base := b.pyramid.base()
	clear(base.at)
	clear(b.shadows.at)
	for y := range patches.size.Y {
		row, interior, cells, sums, shadows := patches.row(y), b.interior.row(y), b.cells.row(y/2), base.row(y/2), b.shadows.row(y/2)
		above, below := patches.row(y-1), patches.row(y+1)
		for x, bare := range b.bare.row(y) {
			if bare == 0 {
				continue
			}
			weight := interior[x]
			if row[x].tone.y > dim*cells[x>>1].tone.y {
				weight += float32(outlineWeight * bare)
			}
			// Faint hair may leave one patch smooth, but not its neighbours too.
			around := row[max(x-1, 0)].lumaRange + row[min(x+1, len(row)-1)].lumaRange + above[x].lumaRange + below[x].lumaRange
			smooth := b.texture.smoothness(max(row[x].lumaRange, around/4))
			sums[x>>1].add(row[x].tone, weight*smooth)
			shadows[x>>1] += float32(interior[x] * ramp(row[x].tone.y/cells[x>>1].tone.y, shaded, dim) * smooth)
			if b.inShadow.row(y)[x] {
				shadows[x>>1] += float32(interior[x] * ramp(row[x].lumaRange, hairy, float32(hairy/2)))
			}
		}
	}
	spreadExtreme(b.shadows, b.scratch, 1, 1)
	b.fill(screen, fineWeight)
}

func (b *backdrop) fill(screen color, enough float32) {
	b.pyramid.fill(enough, screen)
	for i, mean := range b.pyramid.base().at {
		b.cells.at[i] = newBacking(mean.sum)
	}
}

// findDistance sweeps from one corner, and back from the other.
func (b *backdrop) findDistance() {
	const unknown = 1000
	for y := range b.distance.size.Y {
		row, above, bare := b.distance.row(y), b.distance.row(y-1), b.bare.row(2*y)
		for x := range row {
			row[x] = 0
			if bare[2*x] < 0.5 {
				row[x] = unknown // At the top and at the left, a cell is its own neighbour.
				row[x] = min(row[max(x-1, 0)], above[x]) + 1
			}
		}
	}
	for y := b.distance.size.Y - 1; y >= 0; y-- {
		row, below := b.distance.row(y), b.distance.row(y+1)
		for x := len(row) - 1; x >= 0; x-- {
			if row[x] > 0 {
				row[x] = min(row[x], min(row[min(x+1, len(row)-1)], below[x])+1)
			}
		}
	}
}
