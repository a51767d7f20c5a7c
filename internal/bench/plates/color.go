package plates

import (
	"math"
	"sync"
)

// rgb is linear light, where 1 is white.
type rgb struct{ r, g, b float64 }

var white = rgb{1, 1, 1}

// coded returns the light that a camera records as 0xRRGGBB.
func coded(hex uint32) rgb {
	return rgb{toLight(hex >> 16), toLight(hex >> 8 & 0xFF), toLight(hex & 0xFF)}
}

func (c rgb) times(k float64) rgb { return rgb{c.r * k, c.g * k, c.b * k} }

func (c rgb) plus(o rgb) rgb { return rgb{c.r + o.r, c.g + o.g, c.b + o.b} }

func (c rgb) litBy(o rgb) rgb { return rgb{c.r * o.r, c.g * o.g, c.b * o.b} }

func (c rgb) toward(o rgb, share float64) rgb { return c.times(1 - share).plus(o.times(share)) }

// yuv gives limited-range BT.709 codes.
func (c rgb) yuv() (y, u, v float64) {
	r, g, b := toSignal(c.r), toSignal(c.g), toSignal(c.b)
	luma := 0.2126*r + 0.7152*g + 0.0722*b
	return 16 + 219*luma, 128 + 224*(b-luma)/1.8556, 128 + 224*(r-luma)/1.5748
}

func toLight(code uint32) float64 {
	signal := float64(code) / 255
	if signal < 0.081 {
		return signal / 4.5
	}
	return math.Pow((signal+0.099)/1.099, 1/0.45)
}

const curveSteps = 1 << 14

// curve tabulates BT.709's transfer function.
var curve = sync.OnceValue(func() *[curveSteps + 1]float32 {
	table := new([curveSteps + 1]float32)
	for i := range table {
		light := float64(i) / curveSteps
		table[i] = float32(4.5 * light)
		if light >= 0.018 {
			table[i] = float32(1.099*math.Pow(light, 0.45) - 0.099)
		}
	}
	return table
})

func toSignal(light float64) float64 { return float64(curve()[int(unit(light)*curveSteps+0.5)]) }

func unit(x float64) float64 {
	switch {
	case x < 0:
		return 0
	case x > 1:
		return 1
	}
	return x
}

func toByte(code float64) byte { return byte(255*unit(code/255) + 0.5) }
