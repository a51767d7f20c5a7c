package bench

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/gofilter/gofilter/internal/kernel"
)

func timeOnCPU(ctx context.Context, w work, options Options) (table, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	frames, err := newHostRing(w, options)
	if err != nil {
		return table{}, err
	}
	defer frames.release()

	var contenders []contender
	for _, tier := range slices.Backward(kernel.Tiers()) {
		contenders = append(contenders, onTier(w, frames, tier))
	}
	for _, p := range w.peers {
		run, done, err := p.open(frames.next())
		if err != nil {
			return table{}, fmt.Errorf("%s: %w", p.name, err)
		}
		defer done()
		contenders = append(contenders, contender{p.name, true, onThisThread(frames, run)})
	}
	timings, err := race(ctx, contenders, options.Rounds)
	return table{title: w.name, bytes: w.bytes(options), timings: timings}, err
}

func onTier(w work, frames *ring, tier kernel.Tier) contender {
	return contender{tier.String(), false, onThisThread(frames, func(set frameSet) error {
		runWhole(w.job(set), tier)
		return nil
	})}
}

// onThisThread counts CPU time, which leaves out the time that other programs hold the core.
func onThisThread(frames *ring, run func(frameSet) error) func(count int) (time.Duration, error) {
	return func(count int) (time.Duration, error) {
		start := threadTime()
		for range count {
			if err := run(frames.next()); err != nil {
				return 0, err
			}
		}
		return threadTime() - start, nil
	}
}

func threadTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // This clock always exists.
	return time.Duration(now.Nano())
}
