package main

import (
	"bytes"
	"fmt"
	"iter"
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/bench/plates"
)

// A score holds mean absolute errors in 8-bit codes: of alpha, and of all the samples of the composite.
type score struct{ alpha, composite float64 }

// A result compares the keyers on one plate, or is the mean of several.
type result struct{ ours, chromakey, despilled score }

// compare returns the result of a plate, and chromakey's best setting for it.
func compare(spec plates.Spec, keyer string) (r result, best string, err error) {
	plate, err := plates.Generate(spec)
	if err != nil {
		return r, "", err
	}
	tuned := newSearch(plate).best()
	best = tuned.filter()
	if r.chromakey, err = measure(plate, best); err != nil {
		return r, "", err
	}
	// The model rounds distances to bins.
	if math.Abs(r.chromakey.alpha-tuned.expected) > 0.01*tuned.expected {
		return r, "", fmt.Errorf("%s: the search expects an error of %.3f from %s, but it gives %.3f",
			spec, tuned.expected, best, r.chromakey.alpha)
	}
	despill := ",lavfi.despill=type=green"
	if spec.Screen == plates.Blue {
		despill = ",lavfi.despill=type=blue:green=0:blue=-1"
	}
	if r.despilled, err = measure(plate, best+despill); err != nil {
		return r, "", err
	}
	r.ours, err = measure(plate, keyer)
	return r, best, err
}

func measure(plate *plates.Plate, keyer string) (score, error) {
	keyed, err := run(keyer, frame.YUVA420P, plate.Spec, plate.Picture)
	if err != nil {
		return score{}, err
	}
	size := plate.Width * plate.Height
	background := newBackground(plate.Spec)
	composite, err := run("[top]"+keyer+"[keyed];[main][keyed]overlay", frame.YUV420P, plate.Spec,
		plate.Picture, bytes.Repeat(plates.Subsample(background, plate.Width), plate.Frames))
	if err != nil {
		return score{}, err
	}
	if len(keyed) != plate.Frames*size*5/2 || len(composite) != len(plate.Picture) {
		return score{}, fmt.Errorf("%s changes the size or the number of frames", keyer)
	}
	var alpha, truth []byte
	for n := range plate.Frames {
		for x, y := range scored(plate.Spec) {
			i := y*plate.Width + x
			alpha, truth = append(alpha, keyed[n*size*5/2+size*3/2+i]), append(truth, plate.Alpha[n*size+i])
		}
	}
	return score{meanDifference(alpha, truth), meanDifference(composite, trueComposite(plate, background))}, nil
}

// scored yields the pixels whose alpha counts. The outermost are left out, in chromakey's favour: its
// window there holds stale samples.
func scored(spec plates.Spec) iter.Seq2[int, int] {
	return func(yield func(x, y int) bool) {
		for y := 1; y < spec.Height-1; y++ {
			for x := 1; x < spec.Width-1; x++ {
				if !yield(x, y) {
					return
				}
			}
		}
	}
}

// newBackground gives yuv444p tiles that are dark, light, warm and cool, so that no fringe can hide.
func newBackground(spec plates.Spec) (planes []float64) {
	const tile = 32
	for _, codes := range [][4]float64{{32, 220, 110, 140}, {128, 128, 108, 156}, {128, 128, 164, 110}} {
		for i := range spec.Width * spec.Height {
			planes = append(planes, codes[i%spec.Width/tile%2+i/spec.Width/tile%2*2])
		}
	}
	return planes
}

// trueComposite lays the true foreground on the background by the true matte.
func trueComposite(plate *plates.Plate, background []float64) (clip []byte) {
	size := plate.Width * plate.Height
	planes := make([]float64, len(background))
	for n := range plate.Frames {
		for i, under := range background {
			alpha := float64(plate.Alpha[n*size+i%size]) / 255
			planes[i] = alpha*float64(plate.Foreground[3*n*size+i]) + (1-alpha)*under
		}
		clip = append(clip, plates.Subsample(planes, plate.Width)...)
	}
	return clip
}

func meanDifference(a, b []byte) float64 {
	total := 0
	for i := range a {
		total += int(max(a[i], b[i]) - min(a[i], b[i]))
	}
	return float64(total) / float64(len(a))
}
