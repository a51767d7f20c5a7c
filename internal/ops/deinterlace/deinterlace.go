// Package deinterlace is the filters yadif and bwdif, with the options of FFmpeg's. It lies here because the
// planner inserts one of them.
package deinterlace

import (
	"math"
	"slices"
	"sync"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
)

// Yadif returns the filter "yadif".
func Yadif() filter.Definition {
	return define("yadif", "Deinterlace, following edges.", deinterlacer{guess: kernel.Directional})
}

// Bwdif returns the filter "bwdif".
func Bwdif() filter.Definition {
	return define("bwdif", "Deinterlace, with fine detail from three fields.", deinterlacer{guess: kernel.ThreeFields, mode: mode{eachField: true}})
}

// Inserted returns the bwdif of the planner. It leaves the time base alone, and flags all its frames progressive.
func Inserted() filter.Definition {
	return define("bwdif", "", deinterlacer{guess: kernel.ThreeFields, inserted: true})
}

func define(name, summary string, defaults deinterlacer) filter.Definition {
	return filter.Definition{Name: name, Aliases: []string{name + "_cuda"}, Summary: summary, New: func() filter.Filter {
		fresh := defaults
		return &fresh
	}}
}

type mode struct{ eachField, noSpatialCheck bool }

type deinterlacer struct {
	guess kernel.Guess
	mode  mode
	// parity is Progressive if each frame's flags decide.
	parity      frame.FieldOrder
	onlyFlagged bool
	inserted    bool
}

func (d *deinterlacer) Options() []filter.Option {
	modes := []filter.Choice[mode]{
		{Name: "send_frame", Aliases: []string{"0"}},
		{Name: "send_field", Value: mode{eachField: true}, Aliases: []string{"1"}},
	}
	modeHelp := "Give one frame for each frame, or for each field."
	if d.guess == kernel.Directional {
		modes = append(modes,
			filter.Choice[mode]{Name: "send_frame_nospatial", Value: mode{noSpatialCheck: true}, Aliases: []string{"2"}},
			filter.Choice[mode]{Name: "send_field_nospatial", Value: mode{eachField: true, noSpatialCheck: true}, Aliases: []string{"3"}})
		modeHelp += " _nospatial does not look for combs."
	}
	return []filter.Option{
		filter.OneOf(&d.mode, "mode", modes, modeHelp),
		filter.OneOf(&d.parity, "parity", []filter.Choice[frame.FieldOrder]{
			{Name: "tff", Value: frame.TopFieldFirst, Aliases: []string{"0"}},
			{Name: "bff", Value: frame.BottomFieldFirst, Aliases: []string{"1"}},
			{Name: "auto", Aliases: []string{"-1"}},
		}, "Which field is first. auto goes by each frame's flags, or else takes the top one."),
		filter.OneOf(&d.onlyFlagged, "deint", []filter.Choice[bool]{
			{Name: "all", Aliases: []string{"0"}},
			{Name: "interlaced", Value: true, Aliases: []string{"1"}},
		}, "Deinterlace all frames, or only those that are flagged as interlaced."),
	}
}

var pixels = sync.OnceValue(func() []frame.PixelFormat { return lavfi.PixelFormats(ops.CanDeinterlace) })

func (d *deinterlacer) Traits() filter.Traits {
	traits := filter.Traits{
		Inputs: []filter.Pad{{Pixels: slices.Clone(pixels())}},
		CUDA:   true, OpenCL: true, Work: 1.2, Enable: true, LookAhead: 1, Reopens: true, Resumable: true, Fallback: filter.FallbackAfterLibavfilter,
	}
	if d.mode.eachField {
		traits.Work, traits.RateFactor = 2*traits.Work, 2
	}
	return traits
}

// Output halves the time base, if libav can hold that, so that a second field has a time of its own.
func (d *deinterlacer) Output(inputs []filter.Stream) (frame.Format, error) {
	format := inputs[0].Format
	if base := format.TimeBase; !d.inserted && (base.Num%2 == 0 || base.Den <= math.MaxInt32/2) {
		format.TimeBase = frame.Rational(av.Reduce(base.Num, 2*base.Den))
	}
	return format, nil
}

func (d *deinterlacer) Open(setup filter.Setup) (filter.Processor, error) {
	step, err := ops.NewDeinterlace(setup.Device, setup.Inputs[0].Format)
	if err != nil {
		return nil, err
	}
	return &processor{deinterlacer: *d, step: step, in: setup.Inputs[0], timeBase: setup.Output.TimeBase}, nil
}
