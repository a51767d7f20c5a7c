package screen

import (
	"math"

	"github.com/gofilter/gofilter/internal/kernel"
)

// A hue is a direction in the plane of U and V, of length 1. Angles would need functions whose last bits differ
// between processors.
type hue struct{ u, v float64 }

// turnTo returns the cosine and the sine of the turn, from U toward V, that leads to another hue.
func (h hue) turnTo(o hue) (cosine, sine float64) {
	return float64(h.u*o.u) + float64(h.v*o.v), float64(h.u*o.v) - float64(h.v*o.u)
}

// Red, skin and yellow lie between these, at 92 and 184 degrees.
var firstProtected, lastProtected = hue{-0.034899496702500955, 0.9993908270190958}, hue{-0.9975640502598242, -0.06975647374412527}

const (
	// These are the cotangents of 40 and 3 degrees.
	widestSlope, narrowestSlope = 1.19175359259421, 19.081136687728208
	// Deep in the subject, spill is at most this share of the screen's chroma.
	maxSpill = 0.25
)

// slopeWithin is that of the widest side of a cone that fits between two hues.
func slopeWithin(from, to hue) float32 {
	cosine, sine := from.turnTo(to)
	if sine <= 0 {
		return widestSlope
	}
	return float32(min(max(cosine/sine, widestSlope), narrowestSlope))
}

// spillOf takes for spill a cone of hues around the screen's, which stops short of red, skin and yellow.
func spillOf(screen codes, strength float32) kernel.Spill {
	u, v := float64(screen.u-neutral), float64(screen.v-neutral)
	own, length := hue{1, 0}, math.Sqrt(float64(u*u)+float64(v*v))
	if length > 0 {
		own = hue{u / length, v / length}
	}
	spill := kernel.Spill{
		Toward:    [2]float32{float32(own.u), float32(own.v)},
		LeftSlope: slopeWithin(own, firstProtected), RightSlope: slopeWithin(lastProtected, own),
		Max: float32(maxSpill * length), Strength: strength,
	}
	_, pastFirst := firstProtected.turnTo(own)
	if _, beforeLast := own.turnTo(lastProtected); pastFirst >= 0 && beforeLast > 0 {
		spill.Start = math.MaxUint8
	}
	return spill
}
