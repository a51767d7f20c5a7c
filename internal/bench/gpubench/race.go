package gpubench

import (
	"errors"
	"slices"
	"time"

	"github.com/gofilter/gofilter/internal/device/cuda"
)

// A contender queues the work of one frame.
type contender func(frame int) error

const (
	mostRounds, fewestRounds = 21, 3
	mostFrames               = 64
	// Slow devices get fewer frames and rounds, to stay near these.
	batchTime = 5 * time.Millisecond
	raceTime  = time.Second
)

type stopwatch struct {
	start, end cuda.Event
	// occupy keeps the GPU busy while a batch is queued, so that the time is not the host's for
	// launching, which is as long as the shortest kernels'.
	occupy func() error
}

// race returns each contender's median time for a frame. They take turns, so that they share whatever
// disturbs the card.
func race(gpu cuda.Context, occupy func() error, contenders []contender) (medians []time.Duration, err error) {
	watch := stopwatch{occupy: occupy}
	for _, event := range []*cuda.Event{&watch.start, &watch.end} {
		if *event, err = gpu.NewEvent(); err != nil {
			return nil, err
		}
		defer func() { err = errors.Join(err, event.Destroy()) }()
	}
	frames, err := watch.warmUp(contenders)
	if err != nil {
		return nil, err
	}
	times := make([][]time.Duration, len(contenders))
	deadline := time.Now().Add(raceTime)
	for round := 0; round < fewestRounds || round < mostRounds && time.Now().Before(deadline); round++ {
		for i, queue := range contenders {
			each, err := watch.timeBatch(queue, frames)
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], each)
		}
	}
	for _, samples := range times {
		slices.Sort(samples)
		medians = append(medians, samples[len(samples)/2])
	}
	return medians, nil
}

// warmUp compiles the kernels and returns how many frames make a batch.
func (w stopwatch) warmUp(contenders []contender) (int, error) {
	for _, queue := range contenders {
		if err := queue(0); err != nil {
			return 0, err
		}
	}
	one, err := w.timeBatch(contenders[0], 1)
	return min(max(int(batchTime/max(one, 1)), 1), mostFrames), err
}

func (w stopwatch) timeBatch(queue contender, frames int) (time.Duration, error) {
	err := errors.Join(w.occupy(), w.start.Record())
	for frame := 0; frame < frames && err == nil; frame++ {
		err = queue(frame)
	}
	if err = errors.Join(err, w.end.Record(), w.end.Wait()); err != nil {
		return 0, err
	}
	total, err := w.end.Since(w.start)
	return total / time.Duration(frames), err
}
