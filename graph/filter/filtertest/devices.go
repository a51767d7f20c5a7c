package filtertest

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/leak"
	"github.com/gofilter/gofilter/internal/testkit/simdriver"
)

// closeTimeout is how long goroutines have to end after Close.
var closeTimeout = 10 * time.Second

// devices is everything that a Case runs on, and what the process held before.
type devices struct {
	// plain has one thread and no SIMD.
	plain *probe
	// threaded has one for each instruction set of this CPU.
	threaded []*probe
	// gpu is nil unless it is wanted and works. noGPU says why it does not.
	gpu   *probe
	noGPU error

	goroutines leak.Goroutines
	counters   simdriver.Counters
}

func openDevices(wantGPU bool) (_ *devices, err error) {
	d := &devices{goroutines: leak.NoteGoroutines()}
	if d.counters, err = simdriver.ReadCounters(os.Getpid()); err != nil {
		return nil, err
	}
	if d.plain, err = openProbe(hwctx.Config{Kind: hwctx.CPU, Threads: 1, MaxSIMD: hwctx.Portable}); err != nil {
		return nil, err
	}
	for _, simd := range []hwctx.SIMD{hwctx.Portable, hwctx.NEON, hwctx.AVX2, hwctx.AVX512} {
		device, err := openProbe(hwctx.Config{Kind: hwctx.CPU, Threads: 3, MaxSIMD: simd})
		if err != nil {
			return nil, err
		}
		if device.SIMD() == simd {
			d.threaded = append(d.threaded, device)
		}
	}
	if wantGPU {
		// Under Main a GPU was promised, so going without must not pass in silence.
		if d.gpu, d.noGPU = openProbe(hwctx.Config{Kind: hwctx.CUDA}); d.noGPU != nil && simdriver.Restarted() {
			return nil, d.noGPU
		}
	}
	return d, nil
}

func (d *devices) onCUDA() []variation {
	if d.gpu == nil {
		return nil
	}
	return []variation{{"on CUDA", func(t *trial) { t.device = d.gpu }}}
}

// close looks for leaks only after a success, since a failed run is cut short.
func (d *devices) close(succeeded bool) error {
	var err error
	if d.gpu != nil { // the others hold nothing
		err = d.gpu.Close()
	}
	if !succeeded {
		return nil
	}
	return errors.Join(err, d.checkLeaks())
}

func (d *devices) checkLeaks() error {
	now, err := simdriver.ReadCounters(os.Getpid())
	if err != nil {
		return err
	}
	if left := now.Since(d.counters); left.LiveAllocations > 0 || left.LiveHandles > 0 {
		return fmt.Errorf("it leaks %d allocations and %d handles on the GPU", left.LiveAllocations, left.LiveHandles)
	}
	if err := d.goroutines.AwaitNewer(closeTimeout); err != nil {
		return fmt.Errorf("it leaves a goroutine running after Close: %w", err)
	}
	return nil
}
