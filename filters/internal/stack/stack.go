// Package stack has the filters that put pictures beside each other, with the options of FFmpeg's.
package stack

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"maps"
	"slices"

	"github.com/gofilter/gofilter/filters/internal/geometry"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/conversion"
	"github.com/gofilter/gofilter/internal/ops/fusion"
)

// arrangement is what the name of a filter says of its tiles.
type arrangement int

const (
	inRow arrangement = iota
	inColumn
	byOptions
)

// Horizontal returns the filter "hstack".
func Horizontal() filter.Definition { return define("hstack", "Put pictures side by side.", inRow) }

// Vertical returns the filter "vstack".
func Vertical() filter.Definition {
	return define("vstack", "Put pictures one above the other.", inColumn)
}

// Free returns the filter "xstack".
func Free() filter.Definition {
	return define("xstack", "Put pictures in a grid, or in any layout.", byOptions)
}

func define(name, summary string, how arrangement) filter.Definition {
	return filter.Definition{Name: name, Summary: summary, New: func() filter.Filter { return &stack{how: how, inputs: 2} }}
}

// maxInputs leaves more to libavfilter's filters, for which the graph has limits.
const maxInputs = 1024

type stack struct {
	how      arrangement
	inputs   int
	layout   string
	grid     image.Point
	shortest bool
	fill     color.NRGBA
	// scales has those that are fused into the inputs.
	scales map[int]scale
}

type scale struct {
	size   image.Point
	method kernel.Method
}

func (s *stack) Options() []filter.Option {
	inputs := orLibav(filter.Int(&s.inputs, "inputs", 2, maxInputs, "The number of inputs."))
	shortest := filter.Bool(&s.shortest, "shortest", "End with whichever input ends first.")
	if s.how != byOptions {
		return []filter.Option{inputs, shortest}
	}
	return []filter.Option{
		inputs,
		filter.Text(&s.layout, "layout", "The corner of each input."),
		orLibav(filter.Option{Name: "grid", Help: "Equal rows, in place of inputs and layout.", Values: "COLUMNSxROWS", Set: s.setGrid}),
		shortest,
		orLibav(geometry.FillOption(&s.fill, "fill", "none", "The colour of what no input covers.")),
	}
}

func leftToLibav(err error) error { return fault.Mark(errors.ErrUnsupported, err) }

// orLibav lets libavfilter's filter judge the values that an option refuses.
func orLibav(option filter.Option) filter.Option {
	set := option.Set
	option.Set = func(text string) error {
		if err := set(text); err != nil {
			return leftToLibav(err)
		}
		return nil
	}
	return option
}

func (s *stack) setGrid(text string) error {
	columns, rows, ok := av.ParseSize(text)
	if !ok || columns*rows > maxInputs {
		return fmt.Errorf("%q is not a grid such as 3x2, of up to %d inputs", text, maxInputs)
	}
	s.grid = image.Pt(columns, rows)
	return nil
}

func (s *stack) Traits() filter.Traits {
	count := s.inputs
	if s.grid.X > 0 {
		count = s.grid.X * s.grid.Y
	}
	pads := slices.Repeat([]filter.Pad{{Pixels: geometry.YUV(), Converts: true}}, count)
	pads[0].Converts = false
	traits := filter.Traits{
		Inputs: pads, CUDA: true, OpenCL: true, Work: 0.3 * float64(count), SharedColor: true, SharedPixels: true, FollowsAll: true,
		Resumable: true, Fallback: filter.FallbackAfterLibavfilter,
	}
	if s.shortest {
		traits.AtEnd = filter.EndAll
	}
	return traits
}

// windows returns where the inputs are shown.
func (s *stack) windows(inputs []filter.Stream) ([]image.Rectangle, error) {
	sizes := make([]image.Point, len(inputs))
	for i, input := range inputs {
		if fused, found := s.scales[i]; found {
			sizes[i] = fused.size
		} else {
			sizes[i] = image.Pt(input.Format.Width, input.Format.Height)
		}
	}
	switch {
	case s.how == inColumn:
		return inGrid(sizes, 1)
	case s.grid.X > 0:
		return inGrid(sizes, s.grid.X)
	case s.layout != "":
		return inLayout(sizes, s.layout)
	default:
		return inGrid(sizes, len(sizes))
	}
}

func (s *stack) Output(inputs []filter.Stream) (frame.Format, error) {
	windows, err := s.windows(inputs)
	format := inputs[0].Format
	for _, window := range windows {
		format.Width, format.Height = max(format.Width, window.Max.X), max(format.Height, window.Max.Y)
	}
	return format, err
}

// Fuse takes in a scale. With unequal rates most pictures are shown several times, and are better scaled only once.
func (s *stack) Fuse(pair fusion.Pair) (filter.Filter, string) {
	resizing, is := pair.Feeder.Filter.(conversion.Resizing)
	_, taken := s.scales[pair.Input]
	hasOwnRate := func(input filter.Stream) bool { return input.FrameRate != pair.Feeder.Output.FrameRate }
	if !is || taken || !pair.Placed || slices.ContainsFunc(pair.Consumer.Inputs, hasOwnRate) {
		return nil, ""
	}
	tile := pair.Feeder.Output.Format
	method, onlyScales := resizing.Method(tile.Pixel)
	if !onlyScales {
		return nil, ""
	}
	fused := *s
	fused.scales = map[int]scale{pair.Input: {image.Pt(tile.Width, tile.Height), method}}
	maps.Copy(fused.scales, s.scales)
	return &fused, "a tile is scaled straight into its place"
}

// SkipsFeeders implements fusion.Skipping.
func (*stack) SkipsFeeders() {}

func (s *stack) Open(setup filter.Setup) (filter.Processor, error) {
	windows, err := s.windows(setup.Inputs)
	if err != nil {
		return nil, err
	}
	matrix := setup.Inputs[0].Matrix
	settings := ops.StackSettings{Fill: ops.CanvasOf(setup.Output, matrix, matrix).FromSDR(s.fill), Matrix: matrix}
	for i, window := range windows {
		settings.Tiles = append(settings.Tiles, ops.Tile{Window: window, Source: setup.Inputs[i].Format, Method: s.scales[i].method})
	}
	step, err := ops.NewStack(setup.Device, setup.Output, settings)
	return processor{step}, err
}

type processor struct{ step *ops.Stack }

func (p processor) Process(in filter.Input, emit filter.Emit) error {
	result, err := p.step.Apply(in.Frames)
	if err == nil {
		emit(result)
	}
	return err
}

func (processor) Flush(filter.Emit) error { return nil }

func (p processor) Close() error {
	p.step.Close()
	return nil
}
