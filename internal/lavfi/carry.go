package lavfi

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// carried counts the pictures of one unplanned format inside a run, which its counter's mark tells from all others.
type carried struct {
	format  frame.Format
	counter av.FrameCounter
}

// Carry takes over a picture of any size and format, for an input whose Route is Unread and whose filters set no
// tags. Inside it bears the input's format, and Receive gives it its own back.
func (r *Run) Carry(input int, f *frame.Frame) error { return r.admit(r.entries[input], f, true) }

// disguise marks a picture, and gives it the size and tags that libavfilter expects at an entry.
func (r *Run) disguise(e *entry, f *frame.Frame) {
	r.carried = slices.DeleteFunc(r.carried, func(c carried) bool {
		gone := c.counter.Count() == 0
		if gone {
			c.counter.Free()
		}
		return gone
	})
	if len(r.carried) == 0 || r.carried[len(r.carried)-1].format != f.Format() {
		r.carried = append(r.carried, carried{f.Format(), av.NewFrameCounter()})
	}
	contents := av.FrameAt(f.AVFrame())
	r.carried[len(r.carried)-1].counter.Mark(contents)
	contents.MaskSize(e.link.Width, e.link.Height)
	contents.SetColor(e.link.Color)
	contents.SetAspect(e.link.Aspect)
}

// reveal returns the picture in scratch as it was before any disguise.
func (r *Run) reveal(timeBase frame.Rational) (f *frame.Frame, wasCarried bool, err error) {
	index := slices.IndexFunc(r.carried, func(c carried) bool { return c.counter.Marks(r.scratch) })
	r.scratch.UnmaskFormat()
	if index < 0 {
		f, err = frame.FromAVFrame(r.scratch.Pointer(), timeBase)
		return f, false, err
	}
	format := r.carried[index].format
	format.TimeBase = timeBase
	r.scratch.MaskSize(format.Width, format.Height)
	if f, err = frame.FromAVFrame(r.scratch.Pointer(), timeBase); err == nil {
		f.Retag(format)
	}
	return f, true, err
}

// heldCarried returns how many carried pictures the run holds, and their size.
func (r *Run) heldCarried() (frames int, bytes int64) {
	for _, c := range r.carried {
		frames += c.counter.Count()
		bytes += int64(c.counter.Count()) * (frameOverhead + PictureBytes(c.format))
	}
	return frames, bytes
}
