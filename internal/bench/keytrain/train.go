package main

// #include "learn.h"
import "C"

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"sync"
	"unsafe"

	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/screen"
)

// A batch has so many runs of examples, each from one lesson, for each of two goroutines. The number does not
// depend on the machine, so that sums round alike.
const run, runs, workers = 48, 24, 2

// These fail to compile if C's types have other sizes.
var (
	_ = [1]struct{}{}[unsafe.Sizeof(kernel.Network{})-C.sizeof_Layers]
	_ = [1]struct{}{}[unsafe.Sizeof(example{})-C.sizeof_Example]
)

// train minimises the error of alpha, and reports its progress.
func train(lessons []lesson, steps int, progress io.Writer) *screen.Weights {
	const topRate, warmUp, reports = 0.006, 300, 10
	random, scales := rand.New(rand.NewPCG(1, 1)), standardize(lessons)
	weights := new(screen.Weights)
	for i := range weights[0].All() {
		weights[0].All()[i] = float32(0.15 * random.NormFloat64())
	}
	var optimizer adam
	var loss float64
	for step := range steps {
		var slopes [workers]screen.Weights
		var losses [workers]float64
		var work sync.WaitGroup
		for w := range workers {
			own := rand.New(rand.NewPCG(random.Uint64(), 0))
			work.Add(1)
			go func() {
				defer work.Done()
				losses[w] = learn(weights, lessons, own, &slopes[w])
			}()
		}
		work.Wait()
		optimizer.step(weights, &slopes, float32(topRate*min(float64(step+1)/warmUp, 1)*(1-float64(step)/float64(steps))))
		loss += (losses[0] + losses[1]) / workers
		if period := max(steps/reports, 1); (step+1)%period == 0 {
			fmt.Fprintf(progress, "After %d steps, the mean error of doubtful pixels is %.3f codes.\n", step+1, 255*loss/float64(period))
			loss = 0
		}
	}
	scales.foldInto(weights)
	return weights
}

// learn adds the slope of some examples' error to slopes, and returns their mean error.
func learn(weights *screen.Weights, lessons []lesson, random *rand.Rand, slopes *screen.Weights) (loss float64) {
	for range runs {
		l := &lessons[random.IntN(len(lessons))]
		shares := [len(weights)]float32{1}
		copy(shares[1:], l.conditions[:])
		loss += float64(C.learn((*C.Layers)(unsafe.Pointer(weights)), (*C.float)(&shares[0]), C.int(len(shares)),
			(*C.Example)(unsafe.Pointer(&l.examples[random.IntN(len(l.examples)-run+1)])), run, (*C.Layers)(unsafe.Pointer(slopes))))
	}
	return loss / (runs * run * 4)
}

// adam is the optimiser of that name, with weight decay. What the conditions add decays faster, since they have only
// as many examples as there are plates.
type adam struct{ velocity, power screen.Weights }

func (a *adam) step(weights *screen.Weights, slopes *[workers]screen.Weights, rate float32) {
	const momentum, memory = 0.9, 0.995
	for n := range weights {
		decay := float32(0.01)
		if n > 0 {
			decay = 0.25
		}
		own, velocity, power, first, second := weights[n].All(), a.velocity[n].All(), a.power[n].All(), slopes[0][n].All(), slopes[1][n].All()
		for i := range own {
			slope := first[i] + second[i]
			velocity[i], power[i] = momentum*velocity[i]+(1-momentum)*slope, memory*power[i]+(1-memory)*slope*slope+1e-12
			own[i] -= rate * (velocity[i]/float32(math.Sqrt(float64(power[i]))) + decay*own[i])
		}
	}
}
