package kernel

// #include "jobs.h"
import "C"

import (
	"math"
	"unsafe"
)

// The sizes of a Network.
const (
	Clues        = C.CLUES
	ContextClues = C.CONTEXT_CLUES
	FirstUnits   = C.FIRST_UNITS
	SecondUnits  = C.SECOND_UNITS
	Outputs      = C.OUTPUTS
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
	for _, layer := range [...]struct{ inputs, units int }{{Clues, FirstUnits}, {FirstUnits, SecondUnits}, {SecondUnits, Outputs}} {
		for ; layer.inputs > 0; layer.inputs, weights = layer.inputs-2, weights[2*layer.units:] {
			for unit := range layer.units {
				words = append(words, coupleOf(weights[unit], weights[layer.units+unit], C.NETWORK_BITS))
			}
		}
		for _, bias := range weights[:layer.units] {
			words = append(words, uint32(fixedPoint(bias, C.NETWORK_BITS+C.VALUE_BITS, math.MaxInt32)))
		}
		weights = weights[layer.units:]
	}
}

func fixedPoint(value float32, bits int, most float64) int32 {
	return int32(min(max(math.RoundToEven(float64(value)*float64(int(1)<<bits)), -most), most))
}

// coupleOf packs two weights as lanes/couples.h takes them.
func coupleOf(first, second float32, bits int) uint32 {
	return uint32(uint16(fixedPoint(first, bits, math.MaxInt16))) | uint32(fixedPoint(second, bits, math.MaxInt16))<<16
}
