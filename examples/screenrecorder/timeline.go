package main

import (
	"slices"
	"sync"
	"time"
)

// timeline maps moments to positions in the recording, which has no place for those in a pause.
// It starts paused. Any goroutine may use it.
type timeline struct {
	// length, unless it is zero, is where the recording ends.
	length time.Duration

	mu    sync.Mutex
	takes []take
}

// take is the time from a start or a resumption to a pause.
type take struct {
	position time.Duration
	// end is zero while the take goes on.
	start, end time.Time
}

func (t *timeline) resume(now time.Time) {
	position, _ := t.at(now)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.takes = append(t.takes, take{position: position, start: now})
}

func (t *timeline) pause(now time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.takes[len(t.takes)-1].end = now
}

// at returns the position of a moment. That of one which is not recorded is where the recording halted.
func (t *timeline) at(moment time.Time) (position time.Duration, recorded bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, take := range slices.Backward(t.takes) {
		if moment.Before(take.start) {
			continue
		}
		if recorded = take.end.IsZero() || moment.Before(take.end); !recorded {
			moment = take.end
		}
		position = take.position + moment.Sub(take.start)
		break
	}
	return t.bound(position), recorded && !t.isOver(position)
}

func (t *timeline) bound(position time.Duration) time.Duration {
	if t.isOver(position) {
		return t.length
	}
	return position
}

func (t *timeline) isOver(position time.Duration) bool { return t.length > 0 && position >= t.length }
