package screen

import "github.com/gofilter/gofilter/internal/kernel"

// Red, skin and yellow lie between these, at 92 and 184 degrees.
var firstProtected, lastProtected = hue{-0.0349, 0.99939}, hue{-0.99756, -0.06976}

const (
	// These are the cotangents of 40 and 3 degrees.
	widestSlope, narrowestSlope = 1.19175, 19.0811
	// Deep in the subject, spill is at most this share of the screen's chroma.
	maxSpill = 0.25
)

// slopeWithin is that of the widest side of a cone that fits between two hues.
func slopeWithin(from, to hue) float32 {
	cosine, sine := from.measure(to.u, to.v)
	if sine <= 0 {
		return widestSlope
	}
	return min(max(cosine/sine, widestSlope), narrowestSlope)
}

// spillOf takes for spill a cone of hues around the screen's, which stops short of red, skin and yellow.
func spillOf(screen color, camera *camera) kernel.Spill {
	seen, signal := camera.codes(screen), screen.rgb()
	chroma, grey := color{0, seen[1] - neutral, seen[2] - neutral}, color{y: float32(lumaSpan * max(min(signal.r, signal.g, signal.b), 0))}
	// The screen's light is what it has above grey. Near black, HDR's curve is too steep to measure that by.
	paled := grey.toward(screen, 0.5)
	own := hueOf(chroma.u, chroma.v)
	spill := kernel.Spill{
		Toward: [2]float32{own.u, own.v}, Max: maxSpill * chroma.chroma(),
		Luma: 2 * (seen[0] - camera.codes(paled)[0]) / (chroma.chroma() + 1),
		Cone: kernel.Cone{Left: slopeWithin(own, firstProtected), Right: slopeWithin(lastProtected, own)},
	}
	_, pastFirst := firstProtected.measure(own.u, own.v)
	if _, beforeLast := own.measure(lastProtected.u, lastProtected.v); pastFirst >= 0 && beforeLast > 0 {
		spill.Max = 0
	}
	return spill
}

// coneBeside reaches out to the hue of a subject, whose edge should have no more of the screen's than it has. A hue
// does not change when black, white or grey is mixed in. Start is what a cone cannot reach, of a subject whose hue is
// opposite to the screen's.
func coneBeside(subject codes, spill *kernel.Spill) (cone kernel.Cone, start float32) {
	// A side on which the subject has no colour gets the usual slope, and so does one with little.
	const usualSlope, littleChroma, lowestSlope = 0.2, 3, -0.9
	screen := hue{spill.Toward[0], spill.Toward[1]}
	along, left := screen.measure(subject[1]-neutral, subject[2]-neutral)
	slope := func(side, skin, most float32) float32 {
		usual := max(skin, usualSlope)
		side = max(side, 0)
		own := (float32(along*side) + float32(usual*(littleChroma*littleChroma))) / (square(side) + littleChroma*littleChroma)
		return min(max(own, lowestSlope), most)
	}
	skinAlong, skinLeft := screen.measure(skinHue.u, skinHue.v)
	skin := skinAlong / max(magnitude(skinLeft), 0.05)
	cone = kernel.Cone{Left: slope(left, skin, spill.Cone.Left), Right: slope(-left, skin, spill.Cone.Right)}
	return cone, min(along-float32(max(left, 0)*cone.Left)-float32(max(-left, 0)*cone.Right), 0)
}
