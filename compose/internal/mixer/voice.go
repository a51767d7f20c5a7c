package mixer

import (
	"fmt"
	"slices"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

const (
	// Sound that is further than maxSlip from its time is cut, or waited for. Nearer sound is stretched, so as to
	// reach its time in about settling, and by at most maxStretch.
	maxSlip    = 30 * time.Millisecond
	settling   = 2 * time.Second
	maxStretch = 0.005
	// A slip of less than deadBand is left, so that sound on the compositor's own clock passes unchanged.
	deadBand = time.Millisecond
	// maxQueued bounds the frames of an input whose timestamps stand still.
	maxQueued = 4096
)

// Voice is the sound of one input on its way into the mix. It is for one goroutine at a time.
type Voice struct {
	// Gain multiplies the samples. A change takes one block, so that it does not click.
	Gain float32
	// Peak is taken before the Gain, and falls as that of a meter does.
	Peak float32
	// Lost is how much sound came too late.
	Lost time.Duration

	queue     []queued
	resampler *av.Resampler
	format    frame.Format
	// ready has the samples that the next block starts with.
	ready []float32
	// flows says that the next frame follows on from the last, which ends at end.
	flows bool
	end   time.Duration
	// slip is the smoothed distance of the sound from its time, and jitter the usual error of a timestamp.
	slip, jitter time.Duration
	applied      float32
}

type queued struct {
	*frame.Frame
	timestamp time.Duration
}

// Length returns how long a frame of sound lasts.
func Length(f *frame.Frame) time.Duration {
	return time.Duration(f.Samples()) * time.Second / time.Duration(f.Format().SampleRate)
}

// Add borrows a frame, and forgets those with timestamps before stale.
func (v *Voice) Add(f *frame.Frame, timestamp, stale time.Duration) {
	for len(v.queue) > 0 && (len(v.queue) >= maxQueued || v.queue[0].timestamp+Length(v.queue[0].Frame) < stale) {
		v.Lost += Length(v.queue[0].Frame)
		v.pop()
	}
	v.queue = append(v.queue, queued{f.Ref(), timestamp})
}

func (v *Voice) pop() {
	v.queue[0].Release()
	v.queue = slices.Delete(v.queue, 0, 1)
}

// IsEmpty reports whether it has nothing more to play.
func (v *Voice) IsEmpty() bool { return len(v.queue) == 0 && len(v.ready) == 0 }

// Clear frees everything. The Voice can be used again.
func (v *Voice) Clear() {
	for len(v.queue) > 0 {
		v.pop()
	}
	v.resampler.Close()
	v.resampler, v.ready, v.flows = nil, nil, false
}

// prepare fills ready for a block that starts at a timestamp of the input, as far as there is sound for it.
func (v *Voice) prepare(m *Mixer, start time.Duration) error {
	for len(v.ready) < len(m.sum) && len(v.queue) > 0 {
		next := v.queue[0]
		if err := v.open(m, next.Frame); err != nil {
			v.pop()
			return err
		}
		slip := next.timestamp - start - m.timeOf(len(v.ready)/m.channels+v.resampler.Delay())
		if v.flows = v.flows && v.follows(next.timestamp) && slip.Abs() <= maxSlip; v.flows {
			v.slip += (slip - v.slip) * min(4*Length(next.Frame), settling) / settling
			slip = 0
		} else if v.slip = 0; next.timestamp >= start+BlockLength {
			break
		}
		if err := v.convert(m, next, m.samplesIn(slip)); err != nil {
			return err
		}
	}
	if len(v.ready) < len(m.sum) {
		v.resampler.Close() // or the few samples that it owes would come after the gap
		v.resampler, v.flows = nil, false
	}
	return nil
}

// follows tells a gap from jitter, by how exact the timestamps have been.
func (v *Voice) follows(timestamp time.Duration) bool {
	step := (timestamp - v.end).Abs()
	usual := v.jitter
	v.jitter += (min(step, maxSlip) - v.jitter) / 16
	return step <= 4*usual+2*deadBand
}

func (v *Voice) open(m *Mixer, f *frame.Frame) (err error) {
	if v.resampler != nil && f.Format().SameSamples(v.format) {
		return nil
	}
	if v.format == (frame.Format{}) {
		v.jitter = maxSlip / 4 // until it is known
	}
	v.resampler.Close()
	v.format = f.Format()
	if v.resampler, err = av.NewResampler(av.FrameAt(f.AVFrame()), m.format.SampleRate, string(m.format.Channels)); err != nil {
		return fmt.Errorf("cannot convert %v: %w", v.format, err)
	}
	return nil
}

// convert takes the first frame of the queue, after so many samples of silence. A negative number is cut off its start.
func (v *Voice) convert(m *Mixer, next queued, lead int) (err error) {
	defer v.pop()
	stretch := 0.0
	if v.slip.Abs() > deadBand {
		stretch = min(max(float64(v.slip)/float64(settling), -maxStretch), maxStretch)
	}
	if err := v.resampler.Stretch(stretch); err != nil {
		return err
	}
	v.ready = append(v.ready, make([]float32, max(lead, 0)*m.channels)...)
	before := len(v.ready)
	v.ready, err = v.resampler.Append(v.ready, av.FrameAt(next.AVFrame()))
	late := min(max(-lead, 0)*m.channels, len(v.ready)-before)
	v.ready = slices.Delete(v.ready, before, before+late)
	v.Lost += m.timeOf(late / m.channels)
	v.flows, v.end = len(v.ready) > before || lead >= 0, next.timestamp+Length(next.Frame)
	return err
}
