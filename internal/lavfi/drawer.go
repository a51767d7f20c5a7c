package lavfi

import (
	"errors"
	"math"
	"sync"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/fault"
)

// Drawer has one filter draw in place on the caller's grey picture, as if that were a frame of a stream. One
// goroutine uses it at a time.
type Drawer struct {
	spec    Spec
	built   *built
	scratch av.Frame
}

func greyLike(stream filter.Stream) filter.Stream {
	f := stream.Format
	return filter.Stream{
		Format:    frame.Format{Width: f.Width, Height: f.Height, Pixel: "gray", Range: frame.RangeFull, Aspect: f.Aspect, TimeBase: f.TimeBase},
		FrameRate: stream.FrameRate,
	}
}

// DrawnWhite returns the value that a Drawer gives to white, which depends on the version of libavfilter.
var DrawnWhite = sync.OnceValue(func() int {
	stream := greyLike(filter.Stream{Format: frame.Format{Width: 1, Height: 1, TimeBase: frame.Rational{Num: 1, Den: 1}}})
	padded := observe(Use("pad", "w", "2", "color", "white"), []filter.Stream{stream}, 0, linkOf(stream))
	if padded == nil {
		return math.MaxUint8
	}
	defer padded.Release()
	return int(padded.Plane(0).Row(0)[1])
})

// OpenDrawer returns a drawer, which the caller closes.
func OpenDrawer(f Filter, stream filter.Stream) (*Drawer, error) {
	d := &Drawer{spec: Chain(greyLike(stream), Accept{}, f)}
	if err := av.Explain(func() (err error) {
		d.built, err = build(d.spec, purpose{threads: 1})
		return err
	}); err != nil {
		return nil, d.spec.refusal(err)
	}
	d.scratch = av.NewFrame()
	return d, nil
}

// TryDrawing is Plan.Try for the filter of a Drawer.
func TryDrawing(f Filter, stream filter.Stream, commands []Argument) error {
	alone := Plan{trials: map[int]Spec{f.At.Offset: Chain(greyLike(stream), Accept{}, f)}}
	return alone.Try(f.At, commands)
}

// Command changes an option.
func (d *Drawer) Command(argument Argument) error {
	f := d.spec.Filters[0]
	return fault.In(f.Title(), concise(av.Explain(func() error { return command(d.built.nodes[0].FilterNode, f.Name, argument) })))
}

// Draw takes the time, the metadata and the side data from moment. The pixels must end with a spare row.
func (d *Drawer) Draw(pixels []byte, stride int, moment *frame.Frame) error {
	defer d.scratch.Unref()
	link := linkOf(d.spec.Inputs[0])
	address := device.AddressOf(pixels)
	d.scratch.SetPicture(link.Width, link.Height, link.Pixel)
	d.scratch.SetPlane(0, address, stride)
	if err := errors.Join(d.scratch.HoldMemory(address, len(pixels), func() {}), d.scratch.CopyProperties(av.FrameAt(moment.AVFrame()))); err != nil {
		return err
	}
	d.scratch.SetColor(link.Color)
	if err := av.Explain(func() error {
		if err := d.built.sources[0].SendAnySize(d.scratch, true); err != nil {
			return err
		}
		return d.built.sinks[0].Receive(d.scratch, true)
	}); err != nil {
		return d.spec.failure(err)
	}
	if drawnOn, _ := d.scratch.Plane(0); drawnOn != address {
		return errors.New("libavfilter has not drawn in place")
	}
	return nil
}

// Close frees the drawer.
func (d *Drawer) Close() {
	d.built.graph.Free()
	d.scratch.Free()
}
