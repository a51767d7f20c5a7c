package kernel

// #include "jobs.h"
import "C"

import (
	"image"
	"math"
	"unsafe"
)

// A Convolve gives each place a multiple of Features, in which FeatureUnit stands for 1.
const (
	Features    = C.FEATURES
	FeatureUnit = 1 << C.FEATURE_BITS
)

// A FeatureGrid has an even number of features at each place, and a margin of zeros.
type FeatureGrid struct {
	Size            image.Point
	pitch, features int
	values          []int16
}

// NewFeatureGrid is all zeros.
func NewFeatureGrid(size image.Point, features int) *FeatureGrid {
	// The kernel does whole groups of places, and reads twice as far if it halves the grid.
	pitch := size.X + 2*C.PLACES_AT_ONCE + 1
	return &FeatureGrid{size, pitch, features, make([]int16, pitch*(size.Y+2)*features)}
}

// Row returns the features of a row's places, one place after another.
func (g *FeatureGrid) Row(y int) []int16 {
	return g.values[((y+1)*g.pitch+1)*g.features:][:g.Size.X*g.features]
}

func (g *FeatureGrid) args() C.FeatureGrid {
	if g == nil {
		return C.FeatureGrid{}
	}
	return C.FeatureGrid{address: C.uint64_t(uintptr(unsafe.Pointer(&g.Row(0)[0]))), pitch: C.int32_t(g.pitch), features: C.int32_t(g.features)}
}

// FeatureFilter has the weights of a Convolve.
type FeatureFilter struct {
	words []uint32
}

// NewFeatureFilter rounds the weights of each result, which are for each input of each tap in the order of reading.
// One beyond 32 saturates.
func NewFeatureFilter(weights [][]float32, biases []float32) FeatureFilter {
	var words []uint32
	for first := 0; first < len(biases); first += Features {
		for _, bias := range biases[first:][:Features] {
			words = append(words, uint32(fixedPoint(bias, C.FILTER_BITS+C.FEATURE_BITS, math.MaxInt32)))
		}
		for input := 0; input < len(weights[0]); input += 2 {
			for _, own := range weights[first:][:Features] {
				words = append(words, coupleOf(own[input], own[input+1], C.FILTER_BITS))
			}
		}
	}
	return FeatureFilter{words}
}

// Convolve is a layer of a convolutional network, on the CPU. Results are clamped from 0 to 32.
type Convolve struct {
	// Dst has the size of Src divided by Step, rounded up.
	Src, Dst *FeatureGrid
	// Coarser is nil, or is half the size of Dst and is added before the clamp.
	Coarser *FeatureGrid
	Filter  FeatureFilter
	// The filter has Reach taps to each side, which is 0 or 1. Step is 1 or 2.
	Reach, Step int
}

// Units counts rows of Dst.
func (j Convolve) Units() int { return j.Dst.Size.Y }

// Run implements Job.
func (j Convolve) Run(tier Tier, from, to int) {
	run(tier, C.JOB_convolve, C.ConvolveArgs{
		src: j.Src.args(), coarser: j.Coarser.args(), dst: j.Dst.args(), weights: C.uint64_t(uintptr(unsafe.Pointer(&j.Filter.words[0]))),
		columns: C.int32_t(j.Dst.Size.X), reach: C.int32_t(j.Reach), step: C.int32_t(j.Step),
	}, from, to)
}
