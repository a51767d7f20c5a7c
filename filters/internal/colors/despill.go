package colors

import (
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/kernel"
)

// Despill returns the filter "despill".
func Despill() filter.Definition {
	return define("despill", "Remove the light that a green or blue screen has cast on the subject.", func() grade {
		return &despill{mix: 0.5, gains: [3]float64{1: -1}}
	})
}

type despill struct {
	blue, keys              bool
	mix, expand, brightness float64
	gains                   [3]float64
}

func (d *despill) Options() []filter.Option {
	options := []filter.Option{
		filter.OneOf(&d.blue, "type", []filter.Choice[bool]{
			{Name: "green", Aliases: []string{"0"}}, {Name: "blue", Value: true, Aliases: []string{"1"}},
		}, "The colour of the screen.").Changeable(),
		filter.Float(&d.mix, "mix", 0, 1, "Spill is what the screen's channel has beyond a mix of the others. This is red's share in that.").Changeable(),
		filter.Float(&d.expand, "expand", 0, 1, "Lowers the third channel's share, so that more counts as spill.").Changeable(),
	}
	for c, channel := range channelNames[:3] {
		options = append(options, filter.Float(&d.gains[c], channel, -100, 100, "The share of the spill that is added to "+channel+".").Changeable())
	}
	return append(options,
		filter.Float(&d.brightness, "brightness", -10, 10, "The share that is added to every channel.").Changeable(),
		filter.Bool(&d.keys, "alpha", "Replace alpha with one minus the spill."))
}

func (d *despill) Traits() filter.Traits {
	return makingAlpha(traitsOf(rgbWork), d.keys)
}

func (d *despill) stage(in filter.Stream) (*kernel.Stage, error) {
	green, blue := 1.0, -(1-d.mix)*(1-d.expand)
	if d.blue {
		green, blue = blue, green
	}
	return new(kernel.RemoveSpillStage(tripOf(in), kernel.DespillParams{
		Measure: kernel.SharesOf(-d.mix, green, blue), Keys: flag(d.keys), Depth: int32(depthOf(in)),
		Gains: kernel.SharesOf(d.gains[0]+d.brightness, d.gains[1]+d.brightness, d.gains[2]+d.brightness),
	}, nil)), nil
}
