package schedule

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOnlyASourceThatFollowsTheClockKeepsTime(t *testing.T) {
	const step = 20 * time.Millisecond
	everKept := func(speed float64, heldUp bool) (kept bool) {
		var p pace
		began := time.Now()
		for at := time.Duration(0); at < time.Minute; at += step {
			jitter := at / step % 3 * 10 * time.Millisecond
			if heldUp {
				p.holdUp()
			}
			p.note(at, began.Add(time.Duration(float64(at)/speed)+jitter))
			kept = kept || p.kept
		}
		return kept
	}
	for speed, want := range map[float64]bool{0.5: false, 0.95: true, 1: true, 1.3: false, 100: false} {
		assert.Equal(t, want, everKept(speed, false), "at %g times the clock's speed", speed)
	}
	assert.False(t, everKept(1, true), "the job sets its pace")
}
