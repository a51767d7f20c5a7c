package screen

import (
	"math"

	"github.com/gofilter/gofilter/internal/kernel"
)

const (
	degree = math.Pi / 180
	// Red, skin and yellow lie between these angles from U toward V.
	firstProtected, lastProtected = 92 * degree, 184 * degree
	widestCone, narrowestCone     = 40 * degree, 3 * degree
	// Deep in the subject, spill is at most this share of the screen's chroma.
	mostSpill = 0.25
)

// spillOf takes for spill a cone of hues around the screen's, which stops short of red, skin and yellow.
func spillOf(screen codes, strength float32) kernel.Spill {
	u, v := float64(screen.u-neutral), float64(screen.v-neutral)
	hue := math.Atan2(v, u)
	turn := func(from, to float64) float64 { return math.Mod(to-from+4*math.Pi, 2*math.Pi) }
	slope := func(room float64) float32 { return float32(1 / math.Tan(min(max(room, narrowestCone), widestCone))) }
	spill := kernel.Spill{
		Toward:    [2]float32{float32(math.Cos(hue)), float32(math.Sin(hue))},
		LeftSlope: slope(turn(hue, firstProtected)), RightSlope: slope(turn(lastProtected, hue)),
		Most: float32(mostSpill * math.Hypot(u, v)), Strength: strength,
	}
	if turn(firstProtected, hue) < lastProtected-firstProtected {
		spill.Start = math.MaxUint8
	}
	return spill
}
