package main

/*
#cgo CFLAGS: -std=c11 -O3 -Wall -Wextra -Wno-unused-parameter -g1 -Wno-unused-function -I${SRCDIR}/../../kernel
#include "evidence.h"
*/
import "C"

import (
	"image"
	"math/rand/v2"
	"runtime"
	"slices"
	"unsafe"

	"github.com/gofilter/gofilter/internal/bench/plates"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/screen"
)

const examplesPerLesson = 2560

// A lesson is what the networks learn from one plate.
type lesson struct {
	summary
	surroundings *kernel.FeatureGrid
	// examples are in random order.
	examples []example
}

// A summary holds for all of a lesson.
type summary struct {
	Name          string
	Columns, Rows int
	CellSize      int
	Conditions    screen.Conditions
	Spill         kernel.Spill
	// Share is that of the picture which all the examples would stand for, if each had a weight of 1.
	Share float32
}

// untrained gives every cell the usual thresholds, which are what the context network learns to change.
func untrained() *screen.Weights {
	layer := screen.Layer{
		Step: 1, Weights: slices.Repeat([][]float32{make([]float32, screen.SurroundingsFeatures)}, kernel.Features),
		Biases: slices.Repeat([]float32{screen.ContextOffset}, kernel.Features),
	}
	return &screen.Weights{Context: []screen.Layer{layer}}
}

// lessonOf returns nil if the plate's screen is not found.
func lessonOf(plate *plates.Plate) *lesson {
	picture := plate.Image()
	described, controls := plates.Keying(picture)
	model := screen.NewWith(untrained(), described, controls)
	settings := model.Look(picture)
	// A launch has the bytes of the arguments, which are the same for the CPU.
	args := unsafe.Pointer(&kernel.Screen{Src: picture, Settings: settings}.Launches()[0].Arguments[0].Bytes[0])
	blocks := image.Pt(picture.ChromaWidth(), picture.ChromaHeight())
	verdicts, places := make([]float32, blocks.X*blocks.Y), slices.Repeat([]int32{-1}, blocks.X*blocks.Y)
	facts := make([]blockFacts, examplesPerLesson)
	collect := func() {
		C.collect_facts(args, (*C.float)(&verdicts[0]), (*C.int32_t)(&places[0]), (*C.BlockFacts)(unsafe.Pointer(&facts[0])))
		runtime.KeepAlive(model)
	}
	collect()
	interests, found := interestsOf(plate, verdicts, blocks)
	if !found {
		return nil
	}
	drawn, total := draw(interests, examplesPerLesson, rand.New(rand.NewPCG(uint64(plate.Seed), 0)))
	for i, block := range drawn {
		places[block] = int32(i)
	}
	collect()

	l := &lesson{surroundings: model.Surroundings(), summary: summary{
		Name: plate.String(), Columns: settings.Grid.Columns, Rows: settings.Grid.Rows, CellSize: settings.Grid.Size,
		Conditions: model.Conditions(), Spill: settings.Spill, Share: total / float32(len(places)),
	}}
	for _, block := range drawn {
		e := newExample(&facts[places[block]], plate, image.Pt(block%blocks.X, block/blocks.X), &settings)
		e.weight = 1 / interests[block]
		l.examples = append(l.examples, e)
	}
	return l
}

// blockFacts is C's BlockFacts.
type blockFacts struct {
	clues   [kernel.Clues]float32
	details [C.DETAILS][4]float32
	signs   [9][3]float32
	luma    [4]float32
	u, v    float32
	cell    kernel.ScreenCell
}

// This fails to compile if C's type has another size.
var _ = [1]struct{}{}[unsafe.Sizeof(blockFacts{})-C.sizeof_BlockFacts]
