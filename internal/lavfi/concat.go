package lavfi

import (
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// concat takes a segment's last picture to last as long as the mean of the others. So after a held picture it gets
// one more, timed to make that guess come right, and a select behind it drops that again. To be sent, the
// extra picture needs an entry right before concat: an input of the run, or else a checkpoint.

// segment is video that an entry gives to concat, and that another follows.
type segment struct {
	// held is the latest picture if that is held, and carried says how it was sent.
	held    *frame.Frame
	carried bool
}

// segments lists the streams of that kind which may end with a held picture.
func (s *Spec) segments() (streams []Pad) {
	for _, f := range s.Filters {
		if f.Name != "concat" {
			continue
		}
		for i, pad := range f.Inputs[:len(f.Inputs)-len(f.OutputMedia)] {
			if f.givesVideo(i%len(f.OutputMedia)) && s.lastShown(pad) != nil {
				streams = append(streams, pad)
			}
		}
	}
	return streams
}

// droppingExtras returns the spec with the filters that drop the extra pictures.
func (s *Spec) droppingExtras() Spec {
	spec, consumers := s.clone(), s.consumers()
	spec.checkpoints = slices.Clone(s.checkpoints)
	for index, f := range s.Filters {
		for output := range f.OutputMedia {
			if f.Name == "concat" && f.givesVideo(output) {
				spec.dropExtras(Pad{index, output}, consumers)
			}
		}
	}
	return spec
}

func (s *Spec) dropExtras(from Pad, consumers map[Pad]Pad) {
	drop := Use("select", "expr", fmt.Sprintf("lt(pict_type,%d)", av.NoPictureType))
	drop.isAttached = true
	dropped := s.Extend(from, drop)
	if to, inside := consumers[from]; inside {
		s.Filters[to.Filter].Inputs[to.Index] = dropped
	} else if i := slices.IndexFunc(s.Outputs, func(out Output) bool { return out.From == from }); i >= 0 {
		s.Outputs[i].From = dropped
	}
	if i := slices.IndexFunc(s.checkpoints, func(c Checkpoint) bool { return c.From == from }); i >= 0 {
		s.checkpoints[i].From = dropped
	}
}

// note borrows a picture that is about to be sent. s may be nil.
func (s *segment) note(f *frame.Frame, held, carried bool) {
	if s.release(); s != nil && held {
		s.held, s.carried = f.Ref(), carried
	}
}

func (s *segment) release() {
	if s != nil {
		s.held.Release()
		s.held = nil
	}
}

// endSegment sends the extra picture, if the entry needs one.
func (r *Run) endSegment(e *entry) error {
	s := e.segment
	if s == nil || s.held == nil {
		return nil
	}
	extra := s.held
	s.held, e.segment = nil, nil
	extra.SetPTS(av.Rescale(e.end, av.Rational{Num: int(e.frames), Den: int(e.frames + 1)}, av.Rational{Num: 1, Den: 1}))
	av.FrameAt(extra.AVFrame()).SetNoPictureType()
	return r.send(e, extra, s.carried)
}
