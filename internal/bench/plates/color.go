package plates

import (
	"math"
	"sync"
)

// rgb is linear light, where 1 is white, unless it is called a signal.
type rgb struct{ r, g, b float64 }

var white = rgb{1, 1, 1}

// coded returns the light that a camera records as 0xRRGGBB.
func coded(hex uint32) rgb {
	return rgb{float64(hex >> 16), float64(hex >> 8 & 0xFF), float64(hex & 0xFF)}.times(1.0 / 255).light()
}

func (c rgb) times(k float64) rgb { return rgb{c.r * k, c.g * k, c.b * k} }

func (c rgb) plus(o rgb) rgb { return rgb{c.r + o.r, c.g + o.g, c.b + o.b} }

func (c rgb) litBy(o rgb) rgb { return rgb{c.r * o.r, c.g * o.g, c.b * o.b} }

func (c rgb) toward(o rgb, share float64) rgb { return c.times(1 - share).plus(o.times(share)) }

func (c rgb) each(change func(float64) float64) rgb {
	return rgb{change(c.r), change(c.g), change(c.b)}
}

// signal applies BT.709's curve, and light undoes it.
func (c rgb) signal() rgb { return c.each(toSignal) }

func (c rgb) light() rgb { return c.each(toLight) }

// yuv gives the limited-range BT.709 codes of a signal.
func (c rgb) yuv() (y, u, v float64) {
	luma := 0.2126*c.r + 0.7152*c.g + 0.0722*c.b
	return 16 + 219*luma, 128 + 224*(c.b-luma)/1.8556, 128 + 224*(c.r-luma)/1.5748
}

func toLight(signal float64) float64 {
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
