package lavfi

import (
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// One call into libavfilter lasts until a frame comes out. In "color,select=0" that is never, and
// "color,reverse" fills the memory meanwhile. So a stream that may be endless leaves the graph at a
// checkpoint and enters it again, a frame at a time, where it can be counted and cancelled. A segment of
// concat has one too, for its extra picture.

// Checkpoint is a cut in the stream that one filter of a run gives to another.
type Checkpoint struct {
	From Pad
	// Link is what the stream would be without the cut.
	Link av.FilterLink
	// unread says that it lies on a Route that is Unread.
	unread bool
}

func (f Filter) mayBeEndless() bool { return len(f.Inputs) == 0 || f.Has(Endless) }

// isLowDelay reports whether the filter is known to give one frame for each that it takes.
func (f Filter) isLowDelay() bool {
	return f.Has(lowDelay) || f.Has(TimeInvariant) && f.Name != "split"
}

// consumers returns the input of a filter that each stream inside the run goes to.
func (s *Spec) consumers() map[Pad]Pad {
	consumers := map[Pad]Pad{}
	for i, f := range s.Filters {
		for input, pad := range f.Inputs {
			consumers[pad] = Pad{i, input}
		}
	}
	return consumers
}

// endlessStreams lists those that a filter may take any amount of before it gives a frame.
func (s *Spec) endlessStreams() (streams []Pad) {
	consumers := s.consumers()
	for _, f := range s.Filters {
		for _, pad := range f.Inputs {
			if pad.Filter == FromInput || !s.Filters[pad.Filter].mayBeEndless() {
				continue
			}
			to, inside := consumers[pad]
			for inside && s.Filters[to.Filter].isLowDelay() {
				to, inside = consumers[Pad{Filter: to.Filter}]
			}
			if inside {
				streams = append(streams, pad)
			}
		}
	}
	return streams
}

// checkedStreams lists those that need a checkpoint.
func (s *Spec) checkedStreams() []Pad {
	streams := s.endlessStreams()
	for _, pad := range s.segments() {
		if pad.Filter != FromInput && !slices.Contains(streams, pad) {
			streams = append(streams, pad)
		}
	}
	return streams
}

// addCheckpoints taps the streams in a trial, since libavfilter tells a frame rate only to a sink.
func (s *Spec) addCheckpoints() error {
	streams := s.checkedStreams()
	if streams == nil {
		return nil
	}
	tapped, consumers := s.clone(), s.consumers()
	for _, pad := range streams {
		tap := Use("asplit")
		if f := s.Filters[pad.Filter]; f.givesVideo(pad.Index) || f.OutputMedia == nil { // which a conversion has
			tap = Use("split")
		}
		to, split := consumers[pad], tapped.Extend(pad, tap)
		tapped.Filters[to.Filter].Inputs[to.Index] = split
		tapped.Outputs = append(tapped.Outputs, Output{From: Pad{split.Filter, 1}})
	}
	trial, err := build(tapped, forTrial)
	if err != nil {
		return err
	}
	defer trial.graph.Free()
	for i, pad := range streams {
		if link := trial.sinks[len(s.Outputs)+i].Stream(); link.Audio || !link.Pixel.Descriptor().Hardware {
			s.checkpoints = append(s.checkpoints, Checkpoint{From: pad, Link: link})
		}
	}
	return nil
}

// constraint returns the filter that holds a stream to the format that it would have without the cut.
func (c Checkpoint) constraint() Filter {
	link := c.Link
	if link.Audio {
		return Use("aformat", "sample_fmts", link.Sound.SampleFormat, "sample_rates", strconv.Itoa(link.Sound.SampleRate),
			"channel_layouts", link.Sound.Channels)
	}
	constraint := Use("format", "pix_fmts", link.Pixel.String())
	for _, tag := range []Argument{{"color_spaces", link.Color.Matrix}, {"color_ranges", link.Color.Range}} {
		if tag.Value != "" && IsYUV(pixelOf(link)) {
			constraint.Arguments = append(constraint.Arguments, tag)
		}
	}
	return constraint
}

// checkpoint is an open Checkpoint.
type checkpoint struct {
	*entry
	timeBase frame.Rational
	holds    holdKeeper
	padding  padding
}

// checkpoints are those of a run whose streams have not ended, with the two ends of each.
type checkpoints struct {
	open           []*checkpoint
	sinks, sources []av.FilterEnd
}

func (c *checkpoints) add(open *checkpoint, sink av.FilterSink) {
	c.open, c.sinks, c.sources = append(c.open, open), append(c.sinks, sink.End()), append(c.sources, open.source.End())
}

func (c *checkpoints) remove(i int) {
	c.open, c.sinks, c.sources = slices.Delete(c.open, i, i+1), slices.Delete(c.sinks, i, i+1), slices.Delete(c.sources, i, i+1)
}

// Pump moves a frame or the end through each checkpoint that has one, and reports whether any did. With
// work it runs the filters before those whose next frame has been asked for.
func (r *Run) Pump(work bool) (moved bool, err error) {
	for all, next := &r.checkpoints, 0; next < len(all.open); moved = true {
		var skipped int
		err := av.Explain(func() (err error) {
			skipped, err = av.ReceiveFirst(all.sinks[next:], all.sources[next:], r.scratch, work)
			return err
		})
		if next += skipped; next == len(all.open) {
			break
		}
		c := all.open[next]
		f, wasCarried, err := r.received(c.timeBase, err)
		switch {
		case errors.Is(err, io.EOF):
			all.remove(next)
			err = r.end(c.entry, c.end)
		case f != nil:
			next++
			c.padding.setDuration(f, frame.Rational(c.link.FrameRate))
			if c.segment != nil {
				c.segment.note(f, c.holds.restore(f), wasCarried)
			}
			err = r.send(c.entry, f, wasCarried)
		}
		if err != nil {
			return false, err
		}
	}
	return moved, nil
}
