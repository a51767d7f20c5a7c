package main

/*
#cgo CFLAGS: -std=c11 -O3 -Wall -Wextra -Wno-unused-parameter -g1 -Wno-unused-function -I${SRCDIR}/../../kernel
#include "evidence.h"
*/
import "C"

import (
	"errors"
	"image"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"github.com/gofilter/gofilter/internal/bench/plates"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/screen"
)

// An example is a block that the kernel would give to the network, with the true alpha of its pixels.
type example struct {
	clues   [kernel.Clues]float32
	details [kernel.Outputs - 1][4]float32
	truth   [4]float32
}

// A lesson is the examples of one plate, in random order.
type lesson struct {
	conditions screen.Conditions
	examples   []example
}

// Small plates are also shown larger.
const widestEnlarged = 640

var enlargements = []float64{1, 1.5, 2, 2.6, 1.25}

func gather(cache plates.Cache, specs []plates.Spec) ([]lesson, error) {
	each, failures := make([]lesson, 2*len(specs)), make([]error, len(specs))
	var work sync.WaitGroup
	turns := make(chan struct{}, runtime.NumCPU())
	for i, spec := range specs {
		turns <- struct{}{}
		work.Add(1)
		go func() {
			defer func() { <-turns; work.Done() }()
			var plate *plates.Plate
			if plate, failures[i] = cache.Generate(spec); failures[i] == nil {
				each[2*i] = lessonOf(plate)
				if spec.Family == plates.Assorted && spec.Width <= widestEnlarged {
					each[2*i+1] = lessonOf(enlarged(plate, enlargements[spec.Seed%len(enlargements)], i%2 == 0))
				}
			}
		}()
	}
	work.Wait()
	return slices.DeleteFunc(each, func(l lesson) bool { return len(l.examples) < run }), errors.Join(failures...)
}

func imageOf(plate *plates.Plate) kernel.Image {
	picture := kernel.Image{Width: plate.Width, Height: plate.Height, Layout: kernel.Layout{Depth: 8}}
	if !plate.FullChroma {
		picture.ChromaShiftX, picture.ChromaShiftY = 1, 1
	}
	for i, plane := range []*kernel.Plane{&picture.Y, &picture.U, &picture.V} {
		samples, stride := plate.Plane(i)
		*plane = kernel.Plane{Address: uintptr(unsafe.Pointer(&samples[0])), Stride: stride}
	}
	return picture
}

// lessonOf takes little more from a large plate, or from one with a wide veil, than from a usual one.
func lessonOf(plate *plates.Plate) (l lesson) {
	const most = 7000
	picture := imageOf(plate)
	model := screen.New(screen.Picture{Width: plate.Width, Height: plate.Height, Layout: picture.Layout, ColorSpace: kernel.SDRVideo},
		screen.Controls{White: 1, Keep: image.Rect(0, 0, plate.Width, plate.Height)})
	// A launch has the bytes of the arguments, which are the same for the CPU.
	args := kernel.Screen{Src: picture, Settings: model.Look(picture)}.Launches()[0].Arguments[0]
	found := make([]C.DoubtfulBlock, picture.ChromaWidth()*picture.ChromaHeight())
	found = found[:C.collect_evidence(unsafe.Pointer(&args[0]), &found[0])]
	rand.New(rand.NewPCG(uint64(plate.Seed), 0)).Shuffle(len(found), func(i, j int) { found[i], found[j] = found[j], found[i] })

	l.conditions = model.Conditions()
	for _, block := range found[:min(len(found), most)] {
		e := example{details: *(*[kernel.Outputs - 1][4]float32)(unsafe.Pointer(&block.evidence.details))}
		e.clues = *(*[kernel.Clues]float32)(unsafe.Pointer(&block.evidence.clues))
		for i := range e.truth {
			x, y := int(block.x)<<picture.ChromaShiftX+i&picture.ChromaShiftX, int(block.y)<<picture.ChromaShiftY+i>>1&picture.ChromaShiftY
			e.truth[i] = float32(plate.Alpha[y*plate.Width+x]) / 255
		}
		l.examples = append(l.examples, e)
	}
	return l
}
