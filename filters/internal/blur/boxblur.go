package blur

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/ops"
)

// Box returns the filter "boxblur".
func Box() filter.Definition {
	return filter.Definition{Name: "boxblur", Summary: "Blur with the mean of a square.", New: func() filter.Filter {
		b := &box{powers: [...]int{2, -1, -1}}
		for i := range b.radii {
			b.radii[i].Variables = []string{"w", "h", "cw", "ch", "hsub", "vsub"}
		}
		b.radii[0].Text = "2"
		return b
	}}
}

// mostPower keeps one launch from holding a card for minutes.
const mostPower = 1000

type box struct {
	radii  [len(groups)]filter.Expression
	powers [len(groups)]int
	weighs bool
}

func (b *box) Options() (options []filter.Option) {
	for i, group := range groups {
		radius, power, leastPower := "By default it is that of luma.", "-1 is the power of luma.", -1
		if i == 0 {
			radius, power, leastPower = "It may use the size w, h, that of chroma cw, ch, and the subsampling hsub, vsub.", "0 leaves it as it is.", 0
		}
		options = append(options,
			filter.Expr(&b.radii[i], group+"_radius", "How many samples of "+group+" the square reaches on each side. "+radius).AlsoNamed(group[:1]+"r"),
			filter.Int(&b.powers[i], group+"_power", leastPower, math.MaxInt32, "How many times "+group+" is blurred. "+power).AlsoNamed(group[:1]+"p"))
	}
	return options
}

func (*box) Traits() filter.Traits { return traits(1.6) }

// WeighingAlpha implements conversion.Weighing.
func (b *box) WeighingAlpha() filter.Filter {
	weighing := *b
	weighing.weighs = true
	return &weighing
}

// planeBlur checks the radius of a group of planes even if the format lacks them, as FFmpeg does.
func (b *box) planeBlur(group int, in frame.Format) (ops.PlaneBlur, error) {
	expression, power := b.radii[group], b.powers[group]
	if expression.Text = cmp.Or(expression.Text, b.radii[0].Text); power < 0 {
		power = b.powers[0]
	}
	evaluate, err := expression.Compile()
	if err != nil {
		return ops.PlaneBlur{}, err
	}
	x, y := in.Pixel.ChromaShift()
	width, height := in.Width>>x, in.Height>>y
	radius := math.Trunc(evaluate([]float64{float64(in.Width), float64(in.Height), float64(width), float64(height), float64(int(1) << x), float64(int(1) << y)}))
	if groups[group] != "chroma" {
		width, height = in.Width, in.Height
	}
	if most := min(width, height) / 2; !(radius >= 0 && radius <= float64(most)) {
		return ops.PlaneBlur{}, fmt.Errorf("%s_radius is %v, but for a plane of %dx%d it must be from 0 to %d", groups[group], radius, width, height, most)
	}
	mean := kernel.BoxMean(int(radius), power)
	return ops.PlaneBlur{Across: mean, Down: mean}, nil
}

func (b *box) settings(in frame.Format) (ops.BlurSettings, error) {
	settings := ops.BlurSettings{ByAlpha: true}
	for plane, group := range [...]int{0, 1, 1, 2} {
		var err error
		if settings.Planes[plane], err = b.planeBlur(group, in); err != nil {
			return settings, err
		}
	}
	return settings, nil
}

func (b *box) Output(inputs []filter.Stream) (frame.Format, error) {
	if max(b.powers[0], b.powers[1], b.powers[2]) > mostPower {
		return frame.Format{}, fault.Mark(errors.ErrUnsupported, fmt.Errorf("a power is above %d", mostPower))
	}
	if _, err := b.settings(inputs[0].Format); err != nil {
		return frame.Format{}, err
	}
	return blurred(inputs[0].Format)
}

func (b *box) Open(setup filter.Setup) (filter.Processor, error) {
	settings, err := b.settings(setup.Inputs[0].Format)
	if err != nil {
		return nil, err
	}
	return open(setup, settings, b.weighs)
}
