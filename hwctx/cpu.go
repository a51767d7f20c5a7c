package hwctx

import (
	"slices"

	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/kernel"
)

// SIMD is an instruction set for CPU kernels.
type SIMD int

// The instruction sets. From the narrowest, they are Portable, NEON, AVX2 and AVX512.
const (
	BestSIMD SIMD = iota // the widest that the CPU has
	Portable
	AVX2
	AVX512
	NEON
)

var tiers = []kernel.Tier{BestSIMD: -1, Portable: kernel.Portable, AVX2: kernel.AVX2, AVX512: kernel.AVX512, NEON: kernel.NEON}

func (s SIMD) tier() kernel.Tier {
	if s < Portable || s > NEON {
		return kernel.Best()
	}
	return tiers[s]
}

func (s SIMD) available() SIMD { return SIMD(slices.Index(tiers, s.tier().Available())) }

func (s SIMD) String() string {
	if s == BestSIMD {
		return "best"
	}
	return s.tier().String()
}

// SIMD returns the instruction set that CPU kernels use, which is never BestSIMD.
func (d *Device) SIMD() SIMD { return d.simd }

// ForEachStrip splits the rows from 0 to count into strips and calls work for each, on the device's
// threads. It returns when all are done. rowBytes is the memory that one row touches, from which it
// tells how much work is worth a thread.
//
// If work panics on any thread, ForEachStrip waits for the strips that have begun, and then panics on the
// caller's goroutine. A graph reports that with the first panic's own value and stack.
func (d *Device) ForEachStrip(count, rowBytes int, work func(from, to int)) {
	device.Of(d).Threads.ForEachStrip(count, rowBytes, work)
}
