// Package overlay is the filter that puts one picture over another, with the options of FFmpeg's. It can also
// resize and fade the top picture, and fit the main one to it.
package overlay

import (
	"fmt"

	"github.com/gofilter/gofilter/filters/internal/framesync"
	"github.com/gofilter/gofilter/filters/internal/keying"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/fusion"
)

// Definition returns the filter "overlay".
func Definition() filter.Definition {
	return filter.Definition{
		Name:    "overlay",
		Aliases: []string{"overlay_cuda"},
		Summary: "Put the second input over the first.",
		New: func() filter.Filter {
			initial := placing{
				x: expression("0"), y: expression("0"), width: expression("-1"), height: expression("-1"), opacity: expression("1"),
				everyFrame: true,
			}
			return &overlay{placing: initial, pixel: frame.YUV420P, ending: framesync.Default()}
		},
	}
}

type overlay struct {
	placing
	ending framesync.Ending
	fit    bool
	pixel  frame.PixelFormat
	// pixelIsNamed says that pixel holds for deep inputs too.
	pixelIsNamed bool
	// key is a keyer that is fused into the top input and switched on, or nil. disabled then stands for Input.Disabled.
	key      keying.Keyer
	disabled bool
}

func (o *overlay) Options() []filter.Option {
	eofAction, shortest, repeatLast := o.ending.Options("top")
	return []filter.Option{
		filter.Expr(&o.x, "x", "The left edge of the top picture.").Changeable(),
		filter.Expr(&o.y, "y", "Its upper edge.").Changeable(),
		eofAction,
		filter.OneOf(&o.everyFrame, "eval", []filter.Choice[bool]{
			{Name: "init", Aliases: []string{"0"}}, {Name: "frame", Value: true, Aliases: []string{"1"}},
		}, "Compute the expressions once, or for every frame.").Changeable(),
		shortest,
		o.formatOption(),
		repeatLast,
		filter.OneOf(new(bool), "alpha", []filter.Choice[bool]{{Name: "straight", Aliases: []string{"0"}}},
			"How the top's colours relate to its alpha."),
		filter.Expr(&o.width, "w", "The width to scale the top to; -1 keeps its shape.").AlsoNamed("width").Changeable(),
		filter.Expr(&o.height, "h", "The height, likewise.").AlsoNamed("height").Changeable(),
		filter.Expr(&o.opacity, "opacity", "How much the top shows, from 0 to 1.").Changeable(),
		filter.Bool(&o.fit, "fit", "Give the output the top's size, and scale and crop the main picture to cover it."),
	}
}

func (o *overlay) formatOption() filter.Option {
	option := filter.OneOf(&o.pixel, "format", []filter.Choice[frame.PixelFormat]{
		{Name: "auto", Value: frame.YUV420P},
		{Name: "yuv420", Value: frame.YUV420P}, {Name: "yuv420p10", Value: frame.YUV420P10},
		{Name: "yuv422", Value: frame.YUV422P}, {Name: "yuv422p10", Value: "yuv422p10le"},
		{Name: "yuv444", Value: frame.YUV444P}, {Name: "yuv444p10", Value: frame.YUV444P10},
	}, "The subsampling and depth to work in. Unless you name them, deep inputs keep theirs.")
	setPixel := option.Set
	option.Set = func(text string) error {
		o.pixelIsNamed = text != "auto"
		return setPixel(text)
	}
	return option
}

// Deepens implements conversion.Deepening.
func (o *overlay) Deepens() bool { return !o.pixelIsNamed }

// PadsIn implements conversion.Deepening.
func (o *overlay) PadsIn(pixel frame.PixelFormat) []filter.Pad {
	if o.scales() && !ops.CanReshape(pixel) {
		pixel, _ = ops.Resampled(frame.YUV420P10, pixel)
	}
	withAlpha, _ := ops.Keyed(pixel)
	pixels := []frame.PixelFormat{pixel, withAlpha}
	switch pixel {
	case frame.YUV420P:
		pixels = append(pixels, frame.NV12)
	case frame.YUV420P10:
		pixels = append(pixels, frame.P010)
	}
	return []filter.Pad{{Pixels: pixels}, {Pixels: pixels, Alpha: filter.AlphaApplied, AnySize: true}}
}

func (o *overlay) Traits() filter.Traits {
	work := 0.6
	if o.key != nil {
		work += o.key.Traits().Work
	}
	return filter.Traits{
		Inputs: o.PadsIn(o.pixel), CUDA: true, OpenCL: true, Work: work, SharedColor: true, Enable: true, AtEnd: o.ending.Action(), Resumable: true,
	}
}

// scales reports whether either picture may have to be scaled.
func (o *overlay) scales() bool { return o.fit || o.width.Text != "-1" || o.height.Text != "-1" }

func (o *overlay) Output(inputs []filter.Stream) (frame.Format, error) {
	main, top := inputs[0].Format, inputs[1].Format
	if o.scales() && !ops.CanReshape(main.Pixel) {
		return frame.Format{}, fmt.Errorf("cannot scale in %s; set w or h from the start, or name a format", main.Pixel)
	}
	if o.fit {
		main.Width, main.Height, main.Aspect = top.Width, top.Height, top.Aspect
	}
	return main, nil
}

// Fuse takes in a keyer that feeds the top input.
func (o *overlay) Fuse(pair fusion.Pair) (filter.Filter, string) {
	key, isKey := pair.Feeder.Filter.(keying.Keyer)
	if !isKey || pair.Input != 1 || o.key != nil {
		return nil, ""
	}
	// The overlay does the work alone while the key is switched off.
	main, top := pair.Consumer.Inputs[0].Format.Pixel, pair.Feeder.Inputs[0].Format.Pixel
	if !key.CanBlend(main, top) || !ops.CanOverlay(main, top) {
		return nil, ""
	}
	fused := *o
	if fused.disabled = pair.Consumer.Disabled; !pair.Feeder.Disabled {
		fused.key = key
	}
	return &fused, "no alpha plane is written"
}
