package hwctx

import (
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/kernel"
)

// SIMD is an instruction set for CPU kernels.
type SIMD int

// The instruction sets, from the narrowest.
const (
	BestSIMD SIMD = iota // the widest that the CPU has
	Portable
	AVX2
	AVX512
)

func (s SIMD) available() SIMD {
	best := Portable + SIMD(kernel.Best()-kernel.Portable)
	if s < Portable {
		return best
	}
	return min(s, best)
}

func (s SIMD) String() string {
	if s == BestSIMD {
		return "best"
	}
	return s.tier().String()
}

func (s SIMD) tier() kernel.Tier { return kernel.Portable + kernel.Tier(s-Portable) }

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
