package colors

import (
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/ops/point"
)

// Hue returns the filter "hue".
func Hue() filter.Definition {
	return filter.Definition{Name: "hue", Summary: "Turn the hue, and adjust saturation and brightness.", New: func() filter.Filter {
		expression := func(text string) filter.Expression { return filter.Expression{Text: text, Variables: frameVariables} }
		return &hue{angle: expression("0"), saturation: expression("1"), brightness: expression("0")}
	}}
}

type hue struct {
	point.Fuser
	angle, saturation, brightness filter.Expression
	// radians is the size of the angle's unit.
	radians float64
}

func (h *hue) Options() []filter.Option {
	angle := func(name string, radians float64, help string) filter.Option {
		option := filter.Expr(&h.angle, name, help).Changeable()
		set := option.Set
		option.Set = func(text string) error {
			h.radians = radians
			return set(text)
		}
		return option
	}
	return []filter.Option{
		angle("h", math.Pi/180, "The angle by which the hue turns, in degrees."),
		filter.Expr(&h.saturation, "s", "Multiplies chroma. From -10 to 10.").Changeable(),
		angle("H", 1, "The same angle in radians."),
		filter.Expr(&h.brightness, "b", "Is added to luma, in tenths of the whole range. From -10 to 10.").Changeable(),
	}
}

func (*hue) Traits() filter.Traits { return traitsOf(lightWork) }

func (h *hue) Output(inputs []filter.Stream) (frame.Format, error) {
	return outputOf(inputs[0], h.Traits())
}

func (h *hue) Open(setup filter.Setup) (filter.Processor, error) { return point.Open(h, setup) }

func (*hue) Link(stream, _ filter.Stream) (point.Link, bool) {
	return point.Link{Open: func() point.Stager {
		var evaluators [3]evaluator
		var last latest[hueTurn]
		return func(now filter.Filter, in filter.Input) (*kernel.Stage, error) {
			const most = 10
			h := now.(*hue)
			values, err := evaluate(evaluators[:], variablesAt(in, stream), h.angle, h.saturation, h.brightness)
			return last.of(hueTurn{
				angle:      within(math.Mod(values[0]*h.radians, 2*math.Pi), -2*math.Pi, 2*math.Pi, 0),
				saturation: within(values[1], -most, most, 1), brightness: within(values[2], -most, most, 0), depth: depthOf(stream),
			}, hueTurn.stage), err
		}
	}}, true
}

type hueTurn struct {
	angle, saturation, brightness float64
	depth                         int
}

func (t hueTurn) stage() *kernel.Stage {
	codes := 1 << t.depth
	span := float64(codes)
	if t.depth == 8 {
		span-- // as in FFmpeg
	}
	sine, cosine := math.Sincos(t.angle)
	chroma := func(cross float64) kernel.Affine {
		return kernel.Affine{Gain: t.saturation * cosine, Cross: t.saturation * cross, From: codes / 2, To: float64(codes / 2)}
	}
	luma := kernel.Affine{Gain: 1, To: math.Floor(t.brightness * span / 10)}
	return kernel.Affines{luma, chroma(-sine), chroma(sine), kernel.Unchanged}.Stage(t.depth)
}
