package timeline

import (
	"time"

	"github.com/gofilter/gofilter/frame"
)

const (
	// maxSoundJitter is how late sound may come with no hole before it. Containers and capture devices stay within it.
	maxSoundJitter = 50 * time.Millisecond
	// A longer hole than maxHole is taken for a clock that has jumped. A real-time job has less time to fill one.
	maxHole, maxRealTimeHole = time.Hour, time.Minute
	silenceLength            = 100 * time.Millisecond
)

// LongestHole returns the longest in the timestamps of sound that is filled with silence.
func LongestHole(realTime bool) time.Duration {
	if realTime {
		return maxRealTimeHole
	}
	return maxHole
}

// Holes fills those in the timestamps of sound with silence. Most players and filters take samples end to end,
// and would bring all that follows a hole forward. Sound that overlaps is never dropped: it runs late, and
// shortens the next hole.
type Holes struct {
	RealTime bool
	// Joins also puts each frame right behind the one before, so that small holes add up until they are filled.
	Joins bool

	started bool
	next    time.Duration
}

// Before borrows a frame that an AudioClock has stamped, and hands over to emit the silence that must precede it.
func (h *Holes) Before(f *frame.Frame, emit func(*frame.Frame) error) error {
	format, longest := f.Format(), LongestHole(h.RealTime)
	start, next := f.PTS(), ToTicks(h.next, format.TimeBase)
	switch hole := ToTime(start, format.TimeBase) - h.next; {
	case !h.started || hole > longest:
	case hole > maxSoundJitter:
		if err := emitSilence(format, next, start, emit); err != nil {
			return err
		}
	case h.Joins:
		start = next
		f.SetPTS(start)
	default:
		start = max(start, next)
	}
	h.started, h.next = true, ToTime(start+int64(f.Samples()), format.TimeBase)
	return nil
}

func emitSilence(format frame.Format, start, end int64, emit func(*frame.Frame) error) error {
	for start < end {
		length := min(end-start, max(ToTicks(silenceLength, format.TimeBase), 1))
		silence, err := frame.NewAudio(format, int(length))
		if err != nil {
			return err
		}
		silence.SetPTS(start)
		silence.SetDuration(length)
		if err := emit(silence); err != nil {
			return err
		}
		start += length
	}
	return nil
}

// soundRetimer gives sound with no gap and no overlap.
type soundRetimer struct {
	clock AudioClock
	holes Holes
}

func (s *soundRetimer) Retime(f *frame.Frame, emit func(*frame.Frame) error) error {
	s.clock.Stamp(f)
	if err := s.holes.Before(f, emit); err != nil {
		return err
	}
	return emit(f.Ref())
}

func (*soundRetimer) Close() {}
