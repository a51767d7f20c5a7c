package screen

import "github.com/gofilter/gofilter/internal/kernel"

const (
	// The deviations of noise: in each channel, and in chroma, where the dark has this glare.
	grainNoise, chromaNoise, noiseGlare = 0.00296, 0.00646, 0.032
	// Within a cell the screen and the subject vary by these shares of their light, and by white highlights.
	screenShading, subjectShading, highlights = 0.06, 0.116, 0.021
	// The colours seen in a cell understate how the subject varies. Little of that bears on the bare screen.
	varietyGain, variationShare = 14.2, 0.000944
	// Solid subject is this much brighter than it was seen, and is lit by the screen and mirrors it this much.
	insideGain, outlineGain, insideSpill, sheen = 1.09, 1.35, 0.428, 0.0975
	// The measure of subject starts this many deviations above the screen, and has this gain far from anything.
	noiseMargin, farGain = 0.24, 0.26
	// Deep in the subject, this much is taken off the measure of screen.
	deepBias = 0.0626
	// Beside a subject whose tint is against the screen's, having none proves nothing.
	lenience = 180
)

var solidCell = kernel.ScreenCell{Subject: kernel.Form{3: 1}}

// A spread is a covariance of red, green and blue: its diagonal, and its entries rg, gb and br.
type spread struct{ own, shared rgb }

func spreadAlong(c rgb) spread { return spread{c.litBy(c), c.litBy(rgb{c.g, c.b, c.r})} }

func (s spread) plus(o spread) spread   { return spread{s.own.plus(o.own), s.shared.plus(o.shared)} }
func (s spread) times(k float32) spread { return spread{s.own.times(k), s.shared.times(k)} }

// gauge returns the weights that give 1 for a step and are least disturbed by the spread, and the deviation
// of their result.
func (s spread) gauge(step rgb) (weights rgb, deviation float32) {
	// The spread is nearly singular, so single precision will not do.
	rr, gg, bb := float64(s.own.r), float64(s.own.g), float64(s.own.b)
	rg, gb, br := float64(s.shared.r), float64(s.shared.g), float64(s.shared.b)
	coRR, coGG, coBB := float64(gg*bb)-float64(gb*gb), float64(rr*bb)-float64(br*br), float64(rr*gg)-float64(rg*rg)
	coRG, coGB, coBR := float64(gb*br)-float64(rg*bb), float64(rg*br)-float64(gb*rr), float64(rg*gb)-float64(br*gg)
	r, g, b := float64(step.r), float64(step.g), float64(step.b)
	x, y, z := float64(coRR*r)+float64(coRG*g)+float64(coBR*b), float64(coRG*r)+float64(coGG*g)+float64(coGB*b), float64(coBR*r)+float64(coGB*g)+float64(coBB*b)
	determinant := max(float64(rr*coRR)+float64(rg*coRG)+float64(br*coBR), 1e-30)
	// A subject of the screen's own colour would otherwise give weights without bound.
	scale := 1 / max(float64(x*r)+float64(y*g)+float64(z*b), determinant)
	return rgb{float32(x * scale), float32(y * scale), float32(z * scale)}, root(float32(determinant * scale))
}

// noise is what the camera and the compression add to a colour.
func noise(light rgb) spread {
	luma := light.dot(rgb{0.2126, 0.7152, 0.0722})
	gain := light.lightness(noiseGlare).times(chromaNoise)
	chroma := spreadAlong(gain.litBy(rgb{0, -0.1873, 1.8556})).plus(spreadAlong(gain.litBy(rgb{1.5748, -0.4681, 0})))
	chroma.own = chroma.own.plus(white.times(grainNoise * grainNoise * (luma + 0.02)))
	return chroma
}

func formOf(weights rgb, offset float32) kernel.Form {
	return kernel.Form{weights.r, weights.g, weights.b, offset}
}

func (m *Model) describeCells(k key) {
	toward := spillOf(m.camera.codes(k.light), 0).Toward
	s := &m.subject
	means, squares, products := s.means.base().at, s.squares.base().at, s.products.base().at
	for i := range m.cells {
		cell, screen, colour := &m.cells[i], &m.backdrop.cells.at[i], means[i].sum
		variety := spread{squares[i].sum, products[i].sum}.plus(spreadAlong(colour).times(-1))
		deep := square(square(s.cellDepth.at[i]))
		cell.Subject, cell.Screen = forms(screen, colour, variety, k, unitRange(3*s.nearness.at[i]))
		cell.Screen[3] -= float32(deepBias * deep)
		cell.PerTint, cell.PerLight = screen.perTint, screen.perLight
		cell.Lenience = lenience * unitRange(-colour.dot(k.tint)*screen.perTint) * (1 - deep)
		cell.Rim = 1 - deep

		own, behind := m.camera.codes(colour), m.camera.codes(screen.light)
		cell.SubjectTint = float32((own.u-neutral)*toward[0]) + float32((own.v-neutral)*toward[1])
		cell.SubjectCodes, cell.ScreenCodes = [3]float32{own.y, own.u, own.v}, [3]float32{behind.y, behind.u, behind.v}
	}
}

// forms gives a measure of subject that ignores how the screen varies, and one of screen that ignores how
// the subject does. Far from anything solid the subject's colour is a guess, so the first asks only for
// light that lacks the screen's tint.
func forms(screen *backing, colour rgb, variety spread, k key, nearness float32) (ofSubject, ofScreen kernel.Form) {
	behind := screen.light
	gloss := behind.times(sheen)
	variation := variety.times(varietyGain).plus(spreadAlong(colour.times(subjectShading))).
		plus(spreadAlong(white.times(highlights))).plus(spreadAlong(gloss.times(0.5)))
	// Rounding can leave the variety a little below 0.
	variation.own = variation.own.plus(white.times(1e-6 * varietyGain * colour.dot(colour)))

	lit := colour.times(insideGain).plus(colour.litBy(behind).times(insideSpill)).plus(gloss)
	weights, _ := noise(colour).plus(variation).gauge(behind.minus(lit))
	ofScreen = formOf(weights, -weights.dot(lit))

	weights = white.times(screen.perLight).minus(k.tint.times(screen.perTint)).times(farGain)
	if nearness == 0 {
		return formOf(weights, 0), ofScreen
	}
	disturbance := noise(behind).plus(spreadAlong(behind.times(screenShading))).plus(variation.times(variationShare))
	near, deviation := disturbance.gauge(colour.times(outlineGain).plus(gloss).minus(behind))
	return formOf(weights.toward(near, nearness), -nearness*(near.dot(behind)+float32(noiseMargin*deviation))), ofScreen
}
