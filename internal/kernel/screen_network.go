package kernel

// #include "jobs.h"
import "C"

import (
	"math"
	"unsafe"
)

// The sizes of a Network.
const (
	Clues       = C.CLUES
	FirstUnits  = C.FIRST_UNITS
	SecondUnits = C.SECOND_UNITS
	Outputs     = C.OUTPUTS
)

// Network has the weights of screen/network.h: a row for each input of a layer, and then a row of biases.
type Network struct {
	First  [Clues + 1][FirstUnits]float32
	Second [FirstUnits + 1][SecondUnits]float32
	Last   [SecondUnits + 1][Outputs]float32
}

// All returns the weights, in place.
func (n *Network) All() []float32 { return unsafe.Slice(&n.First[0][0], unsafe.Sizeof(*n)/4) }

// FixedNetwork is a Network as the kernels read it.
type FixedNetwork [(Clues/2+1)*FirstUnits + (FirstUnits/2+1)*SecondUnits + (SecondUnits/2+1)*Outputs]uint32

// Set rounds a network. A weight that is out of range saturates.
func (f *FixedNetwork) Set(n *Network) {
	words, weights := f[:0], n.All()
	for _, layer := range [...]struct{ inputs, units, bits int }{
		{Clues, FirstUnits, C.FIRST_WEIGHT_BITS}, {FirstUnits, SecondUnits, C.LATER_WEIGHT_BITS}, {SecondUnits, Outputs, C.LATER_WEIGHT_BITS},
	} {
		fixed := func(row, unit, bits int, most float64) int32 {
			return int32(min(max(math.RoundToEven(float64(weights[row*layer.units+unit])*float64(int(1)<<bits)), -most), most))
		}
		for row := 0; row < layer.inputs; row += 2 {
			for unit := range layer.units {
				words = append(words, uint32(uint16(fixed(row, unit, layer.bits, math.MaxInt16)))|uint32(fixed(row+1, unit, layer.bits, math.MaxInt16))<<16)
			}
		}
		for unit := range layer.units {
			words = append(words, uint32(fixed(layer.inputs, unit, layer.bits+C.VALUE_BITS, math.MaxInt32)))
		}
		weights = weights[(layer.inputs+1)*layer.units:]
	}
}
