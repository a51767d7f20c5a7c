package mux

import (
	"cmp"
	"slices"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Times are those of a packet as the application has them. A DTS or a Duration of zero may be unknown.
type Times struct{ PTS, DTS, Duration time.Duration }

// bareClock finds the times that the packets of a Bare lack.
type bareClock struct {
	hasDTS bool
	// recent has the latest times of showing, in their order.
	recent []time.Duration
	// undecoded has those that are yet to serve as times of decoding. It is nil before the first packet.
	undecoded []time.Duration
}

// Foresee is told of each packet, in order, before Time is asked about it. It reports whether enough have come to
// time the first.
func (b *Bare) Foresee(t Times) bool {
	const mostRecent = 32
	c := &b.clock
	c.hasDTS = c.hasDTS || t.DTS != 0
	if place, isKnown := slices.BinarySearch(c.recent, t.PTS); !isKnown {
		c.recent = slices.Insert(c.recent, place, t.PTS)
	}
	c.recent = slices.Delete(c.recent, 0, max(len(c.recent)-mostRecent, 0))
	return b.given.Kind == av.AudioStream || len(c.recent) > b.given.Delay+1
}

// Time completes the times of the next packet.
func (b *Bare) Time(t Times, packet av.Packet) Times {
	c := &b.clock
	if t.Duration <= 0 {
		t.Duration = b.duration(packet)
	}
	if c.hasDTS {
		return t
	}
	// Pictures are decoded at the times at which they are shown, in the order of those, and so many places sooner.
	if c.undecoded == nil {
		for ahead := b.given.Delay; ahead > 0; ahead-- {
			c.undecoded = append(c.undecoded, t.PTS-time.Duration(ahead)*t.Duration)
		}
	}
	c.undecoded = append(c.undecoded, t.PTS)
	slices.Sort(c.undecoded)
	t.DTS = c.undecoded[0]
	c.undecoded = slices.Delete(c.undecoded, 0, 1)
	return t
}

// duration guesses low where it must guess, since a muxer moves a packet that starts before the last has ended.
func (b *Bare) duration(packet av.Packet) time.Duration {
	if b.given.Codec.String() == "opus" {
		return opusDuration(packet.Data())
	}
	if b.given.FrameSize > 0 {
		return timeline.ToTime(int64(b.given.FrameSize), b.Parameters.TimeBase)
	}
	var shortest time.Duration
	for i := 1; i < len(b.clock.recent); i++ {
		step := b.clock.recent[i] - b.clock.recent[i-1]
		shortest = min(cmp.Or(shortest, step), step)
	}
	return cmp.Or(shortest, timeline.ToTime(1, timeline.Period(timeline.KnownRate(frame.Rational(b.Parameters.FrameRate)))))
}
