package decode

import (
	"context"
	"io"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// emit takes over a frame. It returns io.EOF once the input's Duration has passed.
func (d *Decoder) emit(ctx context.Context, clock timeline.Clock, f *frame.Frame) (err error) {
	clock.Stamp(f)
	switch d.Survey.noteStamped(f); {
	case d.Entry != nil && f.PTS() < d.Entry.From.PTS:
		f.Release()
		return nil
	case d.Stream.Kind == av.VideoStream && d.Input.Window().IsBefore(f):
		d.early.Release()
		d.early = f
		return nil
	case d.Stream.Kind == av.VideoStream:
		err = d.sendEarly(ctx, f)
	case !d.KeepsHoles:
		err = d.holes.Before(f, func(silence *frame.Frame) error { return d.send(ctx, silence) })
	}
	if err != nil {
		f.Release()
		return err
	}
	return d.send(ctx, f)
}

// sendEarly sends the last picture before the input's Start if it is still shown then. It lasts until the next, or
// with none for its own duration.
func (d *Decoder) sendEarly(ctx context.Context, next *frame.Frame) error {
	early := d.early
	if d.early = nil; early == nil {
		return nil
	}
	if next != nil {
		early.SetDuration(next.PTS() - early.PTS())
	}
	if !d.Input.Window().Admit(early, d.Rate) {
		early.Release()
		return nil
	}
	return d.send(ctx, early)
}

func (d *Decoder) send(ctx context.Context, f *frame.Frame) error {
	window := d.Input.Window()
	if d.Stream.Kind == av.VideoStream {
		f.SetDuration(window.Shorten(f.PTS(), f.Duration(), f.Format().TimeBase, d.Rate))
	}
	if at, _ := f.Time(); d.MarksOrigin {
		if err := stage.AVFrame(f).SetOrigin(at); err != nil {
			f.Release()
			return err
		}
	}
	part, more, err := window.Cut(f)
	if part != nil {
		part, err = d.account(part)
	}
	if part != nil {
		err = d.Queue.Send(ctx, part)
	}
	if err == nil && !more {
		return io.EOF
	}
	return err
}
