package main

import "time"

// deviceClock turns a device's timestamps into moments. Frames arrive late by varying amounts, so the
// least delayed shows best when the device's clock began. Only recent ones count, since that clock drifts.
type deviceClock struct {
	// current is the earliest zero seen since windowStart, and previous that of the window before.
	current, previous, windowStart time.Time
}

// moment returns when the device's clock showed stamp, given that this was no later than arrival.
func (c *deviceClock) moment(stamp time.Duration, arrival time.Time) time.Time {
	const window = 5 * time.Second
	zero := arrival.Add(-stamp)
	switch {
	case c.windowStart.IsZero():
		c.previous, c.current, c.windowStart = zero, zero, arrival
	case arrival.Sub(c.windowStart) >= window:
		c.previous, c.current, c.windowStart = c.current, zero, arrival
	}
	c.current = earlier(c.current, zero)
	return earlier(c.current, c.previous).Add(stamp)
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}
