package hwctx

import (
	"sync"
	"sync/atomic"

	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/inspect"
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
	return (kernel.Portable + kernel.Tier(s-Portable)).String()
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
	// Waking a thread takes about as long as streaming through a fifth of this.
	const worthAThread = 512 << 10
	// More strips than threads keep one thread from waiting for another that the encoder displaced.
	const stripsPerThread = 4
	strips := min(count, count*rowBytes/worthAThread, d.threads*stripsPerThread)
	if inspect.AlwaysSplit.Load() {
		strips = min(count, d.threads*stripsPerThread)
	}
	if strips <= 1 || d.threads == 1 {
		work(0, count)
		return
	}
	var taken atomic.Int64
	var unfinished sync.WaitGroup
	var panicked atomic.Pointer[fault.Panic]
	unfinished.Add(strips)
	doStrip := func(strip int) {
		defer unfinished.Done()
		defer func() {
			if value := recover(); value != nil {
				panicked.CompareAndSwap(nil, fault.Recovered(value))
			}
		}()
		if panicked.Load() == nil {
			work(count*(strip-1)/strips, count*strip/strips)
		}
	}
	takeStrips := func() {
		for strip := int(taken.Add(1)); strip <= strips; strip = int(taken.Add(1)) {
			doStrip(strip)
		}
	}
	for range min(d.threads, strips) - 1 {
		go takeStrips()
	}
	takeStrips()
	unfinished.Wait()
	// Not sooner: the caller's deferred calls may free the memory that other strips are working on.
	if first := panicked.Load(); first != nil {
		first.Raise()
	}
}
