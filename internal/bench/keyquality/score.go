package main

import (
	"bytes"
	"fmt"
	"iter"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/bench/plates"
)

// A score holds mean absolute errors in 8-bit codes.
type score struct {
	// composite is over all the samples of the subject laid on a background.
	alpha, composite float64
	// edge is over the composite's chroma, where the true alpha is partial.
	edge float64
	// flicker is the error of the change in alpha from one frame to the next.
	flicker float64
}

func (s score) plus(o score, weight float64) score {
	return score{s.alpha + weight*o.alpha, s.composite + weight*o.composite, s.edge + weight*o.edge, s.flicker + weight*o.flicker}
}

// A result compares the keyers on one plate, or is the mean of several.
type result struct{ ours, peer score }

// measurePeer scores chromakey at its best setting for a plate, which it returns, with despill after it.
func measurePeer(plate *plates.Plate) (peer score, best string, err error) {
	tuned := newSearch(plate).best()
	best = tuned.filter()
	despill := ",lavfi.despill=type=green"
	if plate.Screen == plates.Blue {
		despill = ",lavfi.despill=type=blue:green=0:blue=-1"
	}
	if peer, err = measure(plate, best+despill); err != nil {
		return peer, "", err
	}
	// The search rounds distances to bins, which shows in a wide veil. chromakey has the benefit of that doubt.
	peer.alpha = min(peer.alpha, tuned.expected)
	return peer, best, nil
}

func measure(plate *plates.Plate, keyer string) (s score, err error) {
	keyed, err := run(keyer, frame.YUVA420P, plate.Spec, plate.Picture)
	if err != nil {
		return s, err
	}
	background := newBackground(plate.Spec)
	composite, err := run("[top]"+keyer+"[keyed];[main][keyed]overlay", frame.YUV420P, plate.Spec,
		plate.Picture, bytes.Repeat(plates.Subsample(background, plate.Width), plate.Frames))
	if err != nil {
		return s, err
	}
	if len(keyed) != len(plate.Alpha)*5/2 || len(composite) != len(plate.Picture) {
		return s, fmt.Errorf("%s changes the size or the number of frames", keyer)
	}
	s.alpha, s.flicker = alphaErrors(plate, keyed)
	s.composite, s.edge = colorErrors(plate, composite, trueComposite(plate, background))
	return s, nil
}

// A meanError is that of the absolute values that it has been given.
type meanError struct{ total, count int }

func (m *meanError) add(miss int) { m.total, m.count = m.total+max(miss, -miss), m.count+1 }

func (m meanError) value() float64 { return float64(m.total) / float64(max(m.count, 1)) }

func alphaErrors(plate *plates.Plate, keyed []byte) (alpha, flicker float64) {
	size := plate.Width * plate.Height
	var misses, changes meanError
	for x, y := range scored(plate.Spec) {
		i, before := y*plate.Width+x, 0
		for n := range plate.Frames {
			miss := int(keyed[n*size*5/2+size*3/2+i]) - int(plate.Alpha[n*size+i])
			misses.add(miss)
			if n > 0 {
				changes.add(miss - before)
			}
			before = miss
		}
	}
	return misses.value(), changes.value()
}

func colorErrors(plate *plates.Plate, composite, truth []byte) (whole, edge float64) {
	size, blocksAcross := plate.Width*plate.Height, plate.Width/2
	var all, partial meanError
	for i := range composite {
		miss := int(composite[i]) - int(truth[i])
		all.add(miss)
		if n, at := i/(size*3/2), i%(size*3/2); at >= size {
			block := (at - size) % (size / 4)
			if alpha := plate.Alpha[n*size+2*(block/blocksAcross*plate.Width+block%blocksAcross)]; alpha > 0 && alpha < 255 {
				partial.add(miss)
			}
		}
	}
	return all.value(), partial.value()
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
