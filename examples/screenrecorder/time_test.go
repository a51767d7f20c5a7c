package main

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline"
)

func TestTimelinePlacesPastMoments(t *testing.T) {
	zero := time.Now()
	at := func(second time.Duration) time.Time { return zero.Add(second * time.Second) }
	line := timeline{length: 9 * time.Second}
	line.resume(at(1))
	line.pause(at(4))
	line.resume(at(10))
	line.pause(at(12))
	line.resume(at(20))
	for second, want := range map[time.Duration]struct {
		position time.Duration
		recorded bool
	}{
		0: {0, false}, 1: {0, true}, 3: {2, true}, 4: {3, false}, 9: {3, false}, 11: {4, true},
		15: {5, false}, 23: {8, true}, 24: {9, false}, 99: {9, false},
	} {
		position, recorded := line.at(at(second))
		assert.Equal(t, want.position*time.Second, position, "second %d", second)
		assert.Equal(t, want.recorded, recorded, "second %d", second)
	}
}

func TestDeviceClockSeesThroughDelayAndDrift(t *testing.T) {
	for _, speed := range []float64{0.9995, 1, 1.0005} {
		var clock deviceClock
		zero, random := time.Now(), rand.New(rand.NewPCG(1, 2))
		var arrival time.Time
		for elapsed := time.Duration(0); elapsed < time.Hour; elapsed += 50 * time.Millisecond {
			truth, delay := zero.Add(elapsed), time.Duration(random.IntN(30))*time.Millisecond
			if elapsed%time.Minute == 0 {
				delay = 2 * time.Second // a stall, which the frames behind this one share
			}
			if late := truth.Add(delay); late.After(arrival) {
				arrival = late
			}
			got := clock.moment(time.Duration(float64(elapsed)*speed), arrival)
			if off := got.Sub(truth).Abs(); elapsed > 3*time.Second && off > 10*time.Millisecond {
				require.Failf(t, "out of sync", "by %v after %v at speed %v", off, elapsed, speed)
			}
		}
	}
}

func TestReplayHoldsLittleMoreThanItsLength(t *testing.T) {
	const step = 100 * time.Millisecond
	video, audio := &pipeline.Stream{}, &pipeline.Stream{Index: 1, Format: frame.Format{Media: frame.Audio}}
	r := &replay{length: 5 * time.Second}
	assert.Empty(t, r.clip(0))
	for now := time.Duration(0); now < time.Minute; now += step {
		ahead := now + 3*step
		require.NoError(t, r.add(t.Context(), pipeline.Packet{Stream: audio, PTS: ahead, DTS: ahead, Duration: step, Key: true}))
		require.NoError(t, r.add(t.Context(), pipeline.Packet{Stream: video, PTS: now, DTS: now, Duration: step, Key: now%(2*time.Second) == 0}))
		require.LessOrEqual(t, len(r.packets), 2*80+4)
	}

	covered := map[*pipeline.Stream]time.Duration{}
	clip := r.clip(61 * time.Second)
	for _, p := range clip {
		covered[p.Stream] += p.Duration
	}
	assert.Equal(t, pipeline.Packet{Stream: video, PTS: 56 * time.Second, DTS: 56 * time.Second, Duration: step, Key: true}, clip[0])
	assert.Equal(t, map[*pipeline.Stream]time.Duration{video: 5 * time.Second, audio: 4300 * time.Millisecond}, covered)
}
