package screen

import "github.com/gofilter/gofilter/internal/kernel"

// solidCell leaves the picture as it is.
var solidCell = kernel.ScreenCell{ScreenLuma: 1, ScreenSaturation: 1, ScreenAlong: 1, LitLuma: 1, SolidBelow: 1e4, Inside: 1}

// tolerances are how far a block may be from the screen, or tinted by it, without being in doubt. All are in codes.
type tolerances struct {
	chroma, nearLuma, farLuma, tint float32
}

func newTolerances(screen color, t texture) tolerances {
	// Each is a number of codes, a share of the screen's, and a share of how much the screen varies. Faint detail is lost in
	// heavy noise anyway, so they grow with its square.
	const (
		chromaCodes, chromaShare, chromaTexture = 0.5, 0.02, 0.26
		nearCodes, nearShare, nearTexture       = 2, 0.005, 0.24
		farCodes, farShare, farTexture          = 2, 0.015, 3
	)
	// However noisy a dull screen is, a soft edge must not lose more than this share at its faint end.
	const mostChroma = 0.23
	// A mix that passed for solid would keep the screen's colour, so tint has little allowance.
	const tintTexture = 0.6
	far := farCodes + float32(farShare*screen.y) + float32(farTexture*t.unevenness)
	return tolerances{
		chroma:   min(chromaCodes+float32(chromaShare*screen.u)+float32(chromaTexture*square(t.chroma)), 1+float32(mostChroma*screen.u)),
		nearLuma: min(nearCodes+float32(nearShare*screen.y)+float32(nearTexture*square(t.grain)), far),
		farLuma:  far,
		tint:     float32(tintTexture * t.chroma),
	}
}

// clearVerdict is the kernels' CLEAR_MEAN: what a difference of one tolerance adds to a verdict.
const clearVerdict = 0.125

func (m *Model) describeCells() {
	const farCloseness, nearCloseness = 0.03, 0.23
	// A speck that the subject surrounds is a pattern or a reflection, unless it has this share of the screen's tint.
	const enclosedTint = 0.45
	allowed := newTolerances(m.screen, m.backdrop.texture)
	spill, tones := spillOf(m.finder.screen.color, &m.camera, 0), m.subject.tones.base()
	for y := range tones.size.Y {
		for x := range tones.size.X {
			i := y*tones.size.X + x
			cell, place, screen, subject := &m.tables.cells[i], &m.subject.places.at[i], m.backdrop.cells.at[i].tone, tones.at[i].sum
			cell.ScreenLuma, cell.ScreenAlong, cell.LitLuma = screen.y, screen.u, screen.y
			if m.controls.Shadows > 0 {
				cell.LitLuma = max(m.lighting.at(x, y), screen.y)
			}
			cell.ScreenSaturation, cell.ScreenSkew = screen.u/screen.y, m.backdrop.cells.at[i].skew
			cell.LumaSensitivity = clearVerdict / mix(allowed.farLuma, allowed.nearLuma, ramp(place.Closeness, farCloseness, nearCloseness))
			cell.SolidBelow = solidBelow(m.turn.tint(subject), screen.u, allowed.tint, place)
			cell.SolidBelow = mix(cell.SolidBelow, max(cell.SolidBelow, float32(enclosedTint*m.screen.u)), m.subject.enclosed.at[i])
			cell.Inside, cell.Context, cell.Rim = m.outline.inside(x, y), place.Context, rim(place)
			cell.Subject = kernel.Tone{Luma: subject.y, Along: subject.u, Across: subject.v}
			cell.Dimmest = m.dimmest(subject, screen, place)
			m.describeColors(cell, subject, screen, spill)
		}
	}
}

// solidBelow is the tint up to which a block is solid. An edge of a colour that is opposite to the screen's passes
// through grey, so there it goes down to a share of the subject's own.
func solidBelow(subject, screen, noise float32, at *place) float32 {
	// Solid things have up to this share of the screen's tint: at the outline, and deep inside.
	const outlineTint, deepTint, sharpShare, blurredShare = 0.02, 0.15, 0.45, 1
	const someVeil, wholeVeil = 0.15, 0.35
	atOutline := float32(mix(sharpShare, blurredShare, at.mixed)*min(subject, 0)) + float32(outlineTint*screen)
	below := mix(atOutline, float32(deepTint*screen), square(at.interior)) + noise
	below = mix(below, min(below, 0), ramp(at.veiled, someVeil, wholeVeil))
	// The core of a shadow has next to no tint.
	return mix(below, min(below, -noise), at.Shadowed)
}

func (m *Model) describeColors(cell *kernel.ScreenCell, subject, screen color, spill kernel.Spill) {
	cell.SubjectCodes, cell.ScreenCodes = m.camera.codes(m.turn.undo(subject)), m.camera.codes(m.turn.undo(screen))
	cell.Cone, cell.ConeStart = coneBeside(cell.SubjectCodes, spill)

	// Some pictures are mixed in light and some in signals, so this is a share of what light would give.
	const lightShare, mostBend = 0.62, 0.9
	middle := subject.toward(screen, 0.5)
	middle.y = mix(middle.y, root((square(subject.y)+square(screen.y))/2), lightShare)
	contrast := cell.SubjectCodes[0] - cell.ScreenCodes[0]
	bulge := m.camera.codes(m.turn.undo(middle))[0] - float32((cell.SubjectCodes[0]+cell.ScreenCodes[0])/2)
	cell.Bend = min(max(4*bulge*contrast/(square(contrast)+100), -mostBend), mostBend)
}

// dimmest lets the kernels tell dark hair from a shadow, near a dark subject on an even screen.
func (m *Model) dimmest(subject, screen color, at *place) float32 {
	const foldGain, leastFold, brightSubject, darkSubject, far, near = 5, 0.02, 0.75, 0.5, 0.04, 0.15
	even := max(1-leastFold-foldGain*m.backdrop.texture.unevenness/screen.y, 0)
	// A flawless screen was drawn by a computer, and smooth hair on it is likelier than a shadow.
	const flawless, filmed = 0.95, 0.85
	shadowed := float32(at.Shadowed * ramp(even, flawless, filmed))
	return even * ramp(subject.y/screen.y, brightSubject, darkSubject) * ramp(at.Closeness, far, near) * (1 - shadowed)
}

// rim is 0 deep in the subject, where its colours are its own.
func rim(at *place) float32 {
	const deepInterior, rimInterior = 0.45, 0.1
	return max(ramp(at.interior, deepInterior, rimInterior), at.mixed)
}
