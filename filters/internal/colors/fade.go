package colors

import (
	"image/color"
	"math"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/point"
)

// Fade returns the filter "fade".
func Fade() filter.Definition {
	return filter.Definition{Name: "fade", Summary: "Fade in from a colour or from transparency, or out to it.", New: func() filter.Filter {
		return &fade{frames: 25, color: color.NRGBA{A: math.MaxUint8}}
	}}
}

type fade struct {
	point.Fuser
	out, alpha          bool
	startFrame, frames  int
	startTime, duration time.Duration
	color               color.NRGBA
}

func (f *fade) Options() []filter.Option {
	return []filter.Option{
		filter.OneOf(&f.out, "type", []filter.Choice[bool]{
			{Name: "in", Aliases: []string{"0"}}, {Name: "out", Value: true, Aliases: []string{"1"}},
		}, "Whether the picture comes or goes.").AlsoNamed("t"),
		filter.Int(&f.startFrame, "start_frame", 0, math.MaxInt32, "The number of the frame at which the fade starts.").AlsoNamed("s"),
		filter.Int(&f.frames, "nb_frames", 1, math.MaxInt32, "Its length in frames, unless it has a duration.").AlsoNamed("n"),
		filter.Bool(&f.alpha, "alpha", "Fade only alpha."),
		filter.Duration(&f.startTime, "start_time", "The time at which it starts.").AlsoNamed("st"),
		filter.Duration(&f.duration, "duration", "Its length in time.").AlsoNamed("d"),
		filter.Color(&f.color, "color", "The colour that stands in for the picture.").AlsoNamed("c"),
	}
}

func (f *fade) Traits() filter.Traits {
	traits := makingAlpha(traitsOf(lightWork), f.alpha)
	// One that starts by time and lasts by frames, or the other way round, must remember when it began.
	traits.Reopens = f.startTime == 0 && f.duration == 0 || f.startFrame == 0 && f.duration != 0
	return traits
}

func (f *fade) Output(inputs []filter.Stream) (frame.Format, error) {
	return outputOf(inputs[0], f.Traits())
}

func (f *fade) Open(setup filter.Setup) (filter.Processor, error) { return point.Open(f, setup) }

func (f *fade) Link(stream, _ filter.Stream) (point.Link, bool) {
	return point.Link{Open: func() point.Stager {
		ticks := func(d time.Duration) int64 {
			return av.Rescale(d.Microseconds(), av.Rational{Num: 1, Den: 1e6}, av.Rational(stream.Format.TimeBase))
		}
		clock := fadeClock{startFrame: int64(f.startFrame), frames: int64(f.frames), start: ticks(f.startTime), length: ticks(f.duration)}
		if f.duration != 0 && clock.length == 0 {
			clock.length = 1
		}
		var last latest[float64]
		return func(_ filter.Filter, in filter.Input) (*kernel.Stage, error) {
			share := clock.progress(in.Number, in.Frames[0].PTS())
			if f.out {
				share = 1 - share
			}
			return last.of(share, func(share float64) *kernel.Stage { return f.stage(share, stream) }), nil
		}
	}}, true
}

// stage leaves a share of the picture. Mixing with a colour is the same in YUV as in RGB.
func (f *fade) stage(share float64, in filter.Stream) *kernel.Stage {
	maps := unchanged()
	if f.alpha {
		maps[3].Gain = share
		return maps.Stage(depthOf(in))
	}
	r, g, b := signalsOf(f.color, in)
	for i, code := range ops.EncodingOf(in.Format, in.Matrix).Codes(r, g, b, depthOf(in)) {
		maps[i] = kernel.Affine{Gain: share, From: code, To: float64(code)}
	}
	return maps.Stage(depthOf(in))
}

// fadeClock times a fade, which never starts again. Times are in ticks, and with no length it counts frames.
type fadeClock struct {
	startFrame, frames, start, length int64
	started, ended                    bool
}

// progress runs from 0 to 1.
func (c *fadeClock) progress(number, pts int64) float64 {
	if !c.started {
		if pts < c.start || number < c.startFrame {
			return 0
		}
		if c.started = true; c.start == 0 && c.startFrame != 0 {
			c.start = pts
		} else if c.start != 0 && c.startFrame == 0 {
			c.startFrame = number
		}
	}
	share := float64(number-c.startFrame) / float64(c.frames)
	if c.length != 0 {
		share = float64(pts-c.start) / float64(c.length)
	}
	if c.ended = c.ended || share > 1; c.ended {
		return 1
	}
	return max(share, 0)
}
