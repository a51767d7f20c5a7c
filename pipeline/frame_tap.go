package pipeline

import (
	"context"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/fault"
)

// frameTap gives the frames of a track to the application, in place of an encoder.
type frameTap struct{ track *track }

func (t frameTap) choose(device *hwctx.Device) error {
	if !t.track.isAudio() && t.track.output.Video.Memory == frame.CUDA && !device.HasCUDA() {
		return invalid("its frames are wanted in CUDA memory, and the device is %s", device.Name())
	}
	return nil
}

func (t frameTap) needs() (graph.Output, error) {
	out := t.track.output
	if t.track.isAudio() {
		return out.Audio.narrow(graph.Output{}), nil
	}
	return graph.Output{Pixels: equivalents(out.Video.Pixel, nil), Memory: out.Video.Memory, Filters: out.Video.scaling()}, nil
}

func (t frameTap) prepare(format frame.Format, graphRate frame.Rational) error {
	t.track.retimer, _, _ = newRetimer(t.track, format, graphRate)
	return nil
}

func (t frameTap) run(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case f, open := <-t.track.frames:
			if !open {
				return nil
			}
			if err := t.lend(ctx, f); err != nil {
				return t.track.output.failure(err)
			}
		}
	}
}

func (t frameTap) lend(ctx context.Context, f *frame.Frame) error {
	defer f.Release()
	out := t.track.output
	return out.writer.locked(func() error { return fault.Foreign(out.Frames(ctx, f)) })
}

func (frameTap) close() {}
