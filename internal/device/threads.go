package device

import (
	"sync"
	"sync/atomic"

	"github.com/gofilter/gofilter/internal/fault"
)

// WorthAThread is the usual MinStripBytes. Waking a thread takes about as long as streaming through a fifth of it.
const WorthAThread = 512 << 10

// Threads spreads rows over the CPU.
type Threads struct{ Count, MinStripBytes int }

// ForEachStrip is described at hwctx.Device.
func (t *Threads) ForEachStrip(count, rowBytes int, work func(from, to int)) {
	// More strips than threads keep one thread from waiting for another that the encoder displaced.
	const stripsPerThread = 4
	strips := min(count, count*rowBytes/t.MinStripBytes, t.Count*stripsPerThread)
	if strips <= 1 || t.Count == 1 {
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
	for range min(t.Count, strips) - 1 {
		go takeStrips()
	}
	takeStrips()
	unfinished.Wait()
	// Not sooner: the caller's deferred calls may free the memory that other strips are working on.
	if first := panicked.Load(); first != nil {
		first.Raise()
	}
}
