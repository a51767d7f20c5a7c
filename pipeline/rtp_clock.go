package pipeline

import (
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// rtpClock unwraps RTP timestamps.
type rtpClock struct {
	rate            int
	started, synced bool
	// last is the latest timestamp, which lies so many ticks after origin.
	origin time.Duration
	last   uint32
	ticks  int64
}

func (c *rtpClock) timeOf(timestamp uint32, now func() time.Duration) time.Duration {
	if c.started {
		c.ticks += int64(int32(timestamp - c.last))
	} else if now != nil {
		c.origin = now()
	}
	c.started, c.last = true, timestamp
	return c.origin + timeline.ToTime(c.ticks, frame.Rational{Num: 1, Den: c.rate})
}

// sync follows only the first report, since the jitter of later ones would put gaps in sound.
func (c *rtpClock) sync(timestamp uint32, ntp uint64) {
	const fractionBits = 32
	if !c.synced {
		seconds, fraction := time.Duration(ntp>>fractionBits), time.Duration(uint32(ntp))
		*c = rtpClock{rate: c.rate, started: true, synced: true, last: timestamp, origin: seconds*time.Second + fraction*time.Second>>fractionBits}
	}
}
