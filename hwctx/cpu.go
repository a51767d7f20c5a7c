package hwctx

import (
	"sync"
	"sync/atomic"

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
	unfinished.Add(strips)
	takeStrips := func() {
		for strip := int(taken.Add(1)); strip <= strips; strip = int(taken.Add(1)) {
			work(count*(strip-1)/strips, count*strip/strips)
			unfinished.Done()
		}
	}
	for range min(d.threads, strips) - 1 {
		go takeStrips()
	}
	takeStrips()
	unfinished.Wait()
}
