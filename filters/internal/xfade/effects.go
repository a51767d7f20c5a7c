package xfade

import (
	"image"
	"image/color"
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/ops"
)

// effect has one of two ways to describe a moment. left is the part of the transition that is still to come.
type effect struct {
	fade   fade
	splice splice
}

type (
	// fade gives the mixes of luma, chroma and alpha.
	fade func(left float64, of levels) [3]kernel.Mix
	// splice counts in single precision, so that its edges fall on FFmpeg's pixels.
	splice func(left float32, width, height int) kernel.Splice
)

var effects = []filter.Choice[*effect]{
	named("fade", "0", effect{fade: func(left float64, _ levels) [3]kernel.Mix { return alike(dissolving(left)) }}),
	named("fadeblack", "12", effect{fade: func(left float64, of levels) [3]kernel.Mix { return throughColor(left, 0, of) }}),
	named("fadewhite", "13", effect{fade: func(left float64, of levels) [3]kernel.Mix { return throughColor(left, of.white, of) }}),
	named("fadegrays", "36", effect{fade: throughGrey}),
	named("fadefast", "44", effect{fade: byDistance(func(distance float64) float64 { return 1 + distance })}),
	named("fadeslow", "45", effect{fade: byDistance(func(distance float64) float64 { return 2 - distance })}),
	named("wipeleft", "1", wipe(back, still)), named("wiperight", "2", wipe(forth, still)),
	named("wipeup", "3", wipe(still, back)), named("wipedown", "4", wipe(still, forth)),
	named("wipetl", "37", wipe(back, back)), named("wipetr", "38", wipe(forth, back)),
	named("wipebl", "39", wipe(back, forth)), named("wipebr", "40", wipe(forth, forth)),
	named("slideleft", "5", slide(back, still)), named("slideright", "6", slide(forth, still)),
	named("slideup", "7", slide(still, back)), named("slidedown", "8", slide(still, forth)),
}

func named(name, number string, e effect) filter.Choice[*effect] {
	return filter.Choice[*effect]{Name: name, Value: &e, Aliases: []string{number}}
}

// levels are code values: the largest, that of no chroma, and the luma of white.
type levels struct{ peak, neutral, white float64 }

// levelsOf takes the largest code for white, as FFmpeg does, except in HDR.
func levelsOf(format frame.Format, matrix frame.Matrix) levels {
	depth := format.Pixel.Depth()
	l := levels{peak: float64(int(1)<<depth - 1), neutral: float64(int(1) << (depth - 1))}
	if l.white = l.peak; format.Transfer.IsHDR() {
		l.white = float64(ops.CodesOf(color.NRGBA{R: math.MaxUint8, G: math.MaxUint8, B: math.MaxUint8}, format, matrix)[0])
	}
	return l
}

func alike(mix kernel.Mix) [3]kernel.Mix { return [3]kernel.Mix{mix, mix, mix} }

func dissolving(left float64) kernel.Mix {
	return kernel.Mix{Weights: [2]float32{float32(left), float32(1 - left)}}
}

// through fades by way of a level. The first picture has gone after a fifth of the time, and the second has come after four.
func through(left, level float64) kernel.Mix {
	eased := func(from float64) float64 {
		t := max(left-from, 0) / (1 - from)
		return float64(t * t * (3 - float64(2*t)))
	}
	first, second := float64(left*eased(0.8)), float64((1-left)*(1-eased(0.2)))
	return kernel.Mix{Weights: [2]float32{float32(first), float32(second)}, Offset: float32((1 - first - second) * level)}
}

func throughColor(left, luma float64, of levels) [3]kernel.Mix {
	return [3]kernel.Mix{through(left, luma), through(left, of.neutral), through(left, of.peak)}
}

func throughGrey(left float64, of levels) [3]kernel.Mix {
	return [3]kernel.Mix{dissolving(left), through(left, of.neutral), dissolving(left)}
}

// byDistance gives the first picture the weight left^(1+ln(base)), where the base depends on how far apart two samples
// are, from 0 to 1. The kernel gets the cubic that meets this at four evenly spaced distances.
func byDistance(base func(distance float64) float64) fade {
	return func(left float64, of levels) [3]kernel.Mix {
		var weights [4]float64
		for i := range weights {
			weights[i] = math.Pow(left, 1+math.Log(base(float64(i)/3)))
		}
		// These are Newton's forward differences.
		first, second := weights[1]-weights[0], (weights[2]-weights[1])-(weights[1]-weights[0])
		third := weights[3] - weights[0] - float64(3*(weights[2]-weights[1]))
		mix, step := dissolving(weights[0]), of.peak/3
		mix.Curve = [3]float32{
			float32((first - float64(second/2) + third/3) / step), float32((second - third) / (2 * step * step)), float32(third / (6 * step * step * step)),
		}
		return alike(mix)
	}
}

// direction is the way in which an edge moves along one axis.
type direction int

const (
	back direction = iota - 1
	still
	forth
)

// wipe shrinks the first picture towards a side or a corner.
func wipe(across, down direction) effect {
	span := func(way direction, left float32, size int) (from, to int) {
		switch way {
		case back:
			return 0, min(int(left*float32(size))+1, size)
		case forth:
			return min(int((1-left)*float32(size))+1, size), size
		default:
			return 0, size
		}
	}
	return effect{splice: func(left float32, width, height int) (s kernel.Splice) {
		s.Window.Min.X, s.Window.Max.X = span(across, left, width)
		s.Window.Min.Y, s.Window.Max.Y = span(down, left, height)
		return s
	}}
}

// slide pushes the first picture out with the second.
func slide(across, down direction) effect {
	return effect{splice: func(left float32, width, height int) kernel.Splice {
		whole := image.Pt(int(across)*width, int(down)*height)
		rest := image.Pt(int(left*float32(whole.X)), int(left*float32(whole.Y)))
		window := image.Rect(0, 0, width, height)
		return kernel.Splice{Window: window.Intersect(window.Add(whole.Sub(rest))), First: rest.Sub(whole), Second: rest}
	}}
}
