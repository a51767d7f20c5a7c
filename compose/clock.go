package compose

import (
	"context"
	"time"
)

// Clock tells the time to a Compositor. One of the application's own can follow another system, or run a programme
// faster than it would play. It must be safe for concurrent use.
type Clock interface {
	// Now never goes back.
	Now() time.Time
	// SleepUntil is called by Run before each frame and each block of sound, and may itself push frames and change
	// scenes. It must return when ctx ends. io.EOF ends the programme as Stop does, and any other error fails it.
	SleepUntil(ctx context.Context, t time.Time) error
}

type systemClock struct{}

func (systemClock) Now() time.Time { return time.Now() }

func (systemClock) SleepUntil(ctx context.Context, t time.Time) error {
	timer := time.NewTimer(time.Until(t))
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
