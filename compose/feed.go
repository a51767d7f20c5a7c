package compose

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/ops"
)

// feed runs the pictures of a source through its graph, which also brings them to the programme's memory, layout and
// colours. All layers with the same content and graph share one.
type feed struct {
	source
	graph *graph.Graph
	// opened is the format that the graph was opened for, or has failed on.
	opened             frame.Format
	interlaced, failed bool
	// taken is the serial of the latest picture of the source, and wants says that the graph has asked for another.
	taken uint64
	wants bool
	// idle says that the graph has done nothing to the latest picture, which had the format sent.
	idle bool
	sent frame.Format
	// picture is the latest result, or nil, and version changes with it.
	picture *frame.Frame
	version uint64
}

type feedKey struct {
	input  *Input
	image  *Image
	filter string
}

// update takes the source's picture of a frame. A graph that fails costs only its own layers.
func (f *feed) update(ctx context.Context, p *painter, number int64) {
	var picture *frame.Frame
	var err error
	switch {
	case f.image != nil && f.taken == 0:
		picture, err = f.image.frame()
		f.taken = 1
	case f.image != nil:
	case f.input.shown == nil:
		f.show(p, nil)
		return
	case f.serial() != f.taken:
		picture, f.taken = f.input.shown.Ref(), f.serial()
	}
	if picture != nil && f.spares(picture) {
		f.show(p, picture)
		return
	}
	if picture != nil {
		f.sent, f.idle = picture.Format(), false
		err = f.send(p, picture, number)
		picture.Release()
	}
	if err == nil && f.graph != nil && !f.wants {
		err = f.receive(ctx, p)
	}
	if picture != nil && f.input != nil && f.picture != nil && f.description.String() == noFilter {
		f.idle = addressOf(f.picture) == addressOf(f.input.shown) && f.picture.Format().SameSamples(f.sent)
	}
	if err != nil && ctx.Err() == nil {
		name := "an image"
		if f.input != nil {
			name = f.input.config.Name
		}
		p.config.Logger.Warn(fmt.Sprintf("%s is not shown, because its graph has failed: %v", name, err))
		f.close()
		f.failed = true
	}
}

// spares reports whether a picture is like one that the graph has left as it was.
func (f *feed) spares(picture *frame.Frame) bool {
	return f.idle && picture.Format() == f.sent && picture.Orientation() == (frame.Orientation{}) && picture.FieldOrder() == frame.Progressive
}

// serial passes over repeats of a picture, unless a graph may make something else of them as time goes on.
func (f *feed) serial() uint64 {
	if f.description.String() == noFilter {
		return f.input.changes
	}
	return f.input.serial
}

func (f *feed) send(p *painter, picture *frame.Frame, number int64) error {
	format := picture.Format()
	format.TimeBase = p.format.TimeBase
	picture.Retag(format)
	picture.SetPTS(number)
	picture.SetDuration(1)
	picture.SetBands(frame.Bands{}) // they would tell of changes since a picture that may have been dropped
	if f.failed && format == f.opened {
		return nil
	}
	isInterlaced := picture.FieldOrder() != frame.Progressive
	if f.graph == nil || format != f.opened || isInterlaced && !f.interlaced {
		f.closeGraph()
		f.opened, f.interlaced, f.failed = format, isInterlaced, false
		if err := f.open(p, picture); err != nil {
			return err
		}
	}
	if !f.wants {
		return nil // it is making pictures of its own, and these would pile up
	}
	f.wants = false
	if err := f.graph.Send(0, picture); err != nil || f.image == nil {
		return err
	}
	f.graph.CloseInput(0)
	return nil
}

func (f *feed) open(p *painter, first *frame.Frame) (err error) {
	canvas := p.format
	input := graph.Input{Format: first.Format(), Orientation: first.Orientation(), Interlaced: f.interlaced, FrameRate: p.config.FrameRate}
	if input.Format.Memory != frame.Host {
		input.SoftwarePixel, _ = ops.Resampled(input.Format.Pixel, input.Format.Pixel) // the planar form of what NVDEC gives
	}
	if f.interlaced {
		input.Filters = []graph.Filter{graph.Use("bwdif", graph.Set("mode", "send_frame"), graph.Set("deint", "interlaced"))}
	}
	config := graph.Config{Device: p.config.Device, Logger: p.config.Logger, Inputs: []graph.Input{input}, Outputs: []graph.Output{{
		Pixels: []frame.PixelFormat{canvas.Pixel, frame.YUVA420P}, Memory: canvas.Memory, AnySize: true,
		Matrix: canvas.Matrix, Range: canvas.Range, Primaries: canvas.Primaries, Transfer: canvas.Transfer,
	}}}
	f.graph, err = graph.New(f.description, config)
	f.wants = true
	return err
}

// receive takes what the graph has. One that never asks for more is given a few turns in each frame.
func (f *feed) receive(ctx context.Context, p *painter) error {
	const turns = 4
	for range turns {
		picture, err := f.graph.Receive(ctx, 0)
		if _, f.wants = errors.AsType[*graph.NeedInputError](err); f.wants || errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		f.show(p, picture)
	}
	return nil
}

// show takes over a picture, or nil.
func (f *feed) show(p *painter, picture *frame.Frame) {
	f.picture.Release()
	p.versions++
	f.picture, f.version = picture, p.versions
}

func (f *feed) closeGraph() {
	if f.graph != nil {
		_ = f.graph.Close() // nothing depends on what its filters write
		f.graph = nil
	}
}

func (f *feed) close() {
	f.closeGraph()
	f.picture.Release()
	f.picture = nil
}
