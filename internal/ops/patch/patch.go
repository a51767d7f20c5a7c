// Package patch has one of libavfilter's filters draw on a transparent picture, which can then be laid on a stream
// like any logo.
package patch

import (
	"bytes"
	"cmp"
	"errors"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/limits"
	"github.com/gofilter/gofilter/internal/ops/conversion"
)

// Filter gives what Drawing would draw on each frame of its input, as RGBA in SDR.
type Filter struct {
	// Drawing must go by a frame's time and size alone.
	Drawing lavfi.Filter
	Limits  limits.Limits
}

// Options implements filter.Filter.
func (Filter) Options() []filter.Option { return nil }

// Traits implements filter.Filter.
func (Filter) Traits() filter.Traits {
	return filter.Traits{Inputs: []filter.Pad{{Pixels: lavfi.PixelFormats(func(frame.PixelFormat) bool { return true }), Alpha: filter.AlphaIgnored}}}
}

// Output implements filter.Filter.
func (Filter) Output(inputs []filter.Stream) (frame.Format, error) {
	in := inputs[0].Format
	return frame.Format{Width: in.Width, Height: in.Height, Pixel: frame.RGBA, Aspect: in.Aspect, TimeBase: in.TimeBase}, nil
}

// Open implements filter.Filter.
func (f Filter) Open(setup filter.Setup) (filter.Processor, error) {
	ground := filter.Stream{Format: setup.Output, FrameRate: setup.Inputs[0].FrameRate}
	ground.Format.Pixel = "rgb0"
	plan, err := lavfi.Negotiate(lavfi.Chain(ground, lavfi.Accept{Pixels: []frame.PixelFormat{ground.Format.Pixel}}, f.Drawing), f.Limits)
	if err != nil {
		return nil, err
	}
	d := &drawer{format: setup.Output}
	if d.run, err = lavfi.Open(plan, 1); err != nil {
		return nil, err
	}
	for i, level := range [...]byte{onBlack: 0, onWhite: opaque} {
		if d.grounds[i], err = filled(ground.Format, level); err != nil {
			d.Close()
			return nil, err
		}
	}
	return conversion.Chain{d}, nil
}

// libavfilter squares the alpha of what it draws on a transparent picture. So it draws on black and on white, and
// their difference tells how much shows through.
const (
	onBlack = iota
	onWhite
)

const (
	opaque     = 255
	pixelBytes = 4
)

type drawer struct {
	format  frame.Format
	run     *lavfi.Run
	grounds [2]*frame.Frame
	// patch was made of drawn, and serves until that changes.
	drawn [2]*frame.Frame
	patch *frame.Frame
}

func filled(format frame.Format, level byte) (*frame.Frame, error) {
	picture, err := frame.New(format)
	if err != nil {
		return nil, err
	}
	plane := picture.Plane(0)
	row := bytes.Repeat([]byte{level}, plane.RowBytes)
	for y := range plane.Rows {
		copy(plane.Row(y), row)
	}
	return picture, nil
}

func (d *drawer) Apply(picture *frame.Frame) (*frame.Frame, error) {
	changed := d.patch == nil
	for i, ground := range d.grounds {
		sendErr := d.run.Send(0, timedLike(picture, ground))
		drawn, _, err := d.run.Receive(0, true)
		if drawn == nil {
			return nil, cmp.Or(sendErr, err, errors.New("nothing was drawn"))
		}
		changed = changed || !equal(drawn.Plane(0), d.drawn[i].Plane(0))
		d.drawn[i].Release()
		d.drawn[i] = drawn
	}
	if changed {
		patch, err := filled(d.format, 0)
		if err != nil {
			return nil, err
		}
		d.patch.Release()
		d.patch = patch
		unmix(patch.Plane(0), d.drawn[onBlack].Plane(0), d.drawn[onWhite].Plane(0))
	}
	return timedLike(picture, d.patch), nil
}

func timedLike(moment, picture *frame.Frame) *frame.Frame {
	timed := picture.Ref()
	timed.SetPTS(moment.PTS())
	timed.SetDuration(moment.Duration())
	return timed
}

func equal(a, b frame.Plane) bool {
	for y := range a.Rows {
		if !bytes.Equal(a.Row(y), b.Row(y)) {
			return false
		}
	}
	return true
}

// unmix finds the colours and the alpha that give two pictures when they are laid on black and on white.
func unmix(patch, dark, light frame.Plane) {
	black, white := make([]byte, patch.RowBytes), bytes.Repeat([]byte{opaque}, patch.RowBytes)
	for y := range patch.Rows {
		out, low, high := patch.Row(y), dark.Row(y), light.Row(y)
		if bytes.Equal(low, black) && bytes.Equal(high, white) {
			continue
		}
		for x := 0; x < len(out); x += pixelBytes {
			alpha := min(opaque, opaque-int(high[x+1])+int(low[x+1]))
			for channel := x; channel < x+3 && alpha > 0; channel++ {
				out[channel] = byte(min(opaque, (int(low[channel])*opaque+alpha/2)/alpha))
			}
			out[x+3] = byte(alpha)
		}
	}
}

func (d *drawer) Close() {
	d.run.Close()
	for _, picture := range []*frame.Frame{d.grounds[onBlack], d.grounds[onWhite], d.drawn[onBlack], d.drawn[onWhite], d.patch} {
		picture.Release()
	}
}
