package bench

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// contender is one way to do a piece of work.
type contender struct {
	name string
	peer bool
	// time does the work on count frames.
	time func(count int) (time.Duration, error)
}

// timing is a contender's median time for one frame.
type timing struct {
	name   string
	peer   bool
	median time.Duration
}

// A turn is long enough that what the last one left in the cache does not matter.
const (
	turnLength    = 20 * time.Millisecond
	maxTurnFrames = 1000
)

// race gives the contenders turns in rotation, so that a slow spell of the machine hits them all. The
// first round warms them up and finds how many frames fill a turn.
func race(ctx context.Context, contenders []contender, rounds int) ([]timing, error) {
	counts := slices.Repeat([]int{1}, len(contenders))
	samples := make([][]time.Duration, len(contenders))
	for range 1 + rounds {
		for i, c := range contenders {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			elapsed, err := c.time(counts[i])
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
			each := max(elapsed/time.Duration(counts[i]), 1)
			samples[i] = append(samples[i], each)
			counts[i] = min(int(turnLength/each)+1, maxTurnFrames)
		}
	}
	timings := make([]timing, len(contenders))
	for i, c := range contenders {
		timings[i] = timing{c.name, c.peer, median(samples[i][1:])}
	}
	return timings, nil
}

func median(samples []time.Duration) time.Duration {
	slices.Sort(samples)
	return (samples[(len(samples)-1)/2] + samples[len(samples)/2]) / 2
}
