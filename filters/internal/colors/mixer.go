package colors

import (
	"fmt"

	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/kernel"
)

// Mixer returns the filter "colorchannelmixer".
func Mixer() filter.Definition {
	return define("colorchannelmixer", "Make each of red, green, blue and alpha a sum of them all.", func() grade { return &mixer{identity} })
}

const alphaChannel = 3

var identity = [4][4]float64{{0: 1}, {1: 1}, {2: 1}, {3: 1}}

// mixer has a row of gains for each channel of the result.
type mixer struct{ gains [4][4]float64 }

func (m *mixer) Options() (options []filter.Option) {
	for row, to := range channelNames {
		for column, from := range channelNames {
			options = append(options, filter.Float(&m.gains[row][column], to[:1]+from[:1], -2, 2, fmt.Sprintf("The share of %s in the new %s.", from, to)).Changeable())
		}
	}
	var preserved bool
	return append(options, filter.OneOf(&preserved, "pc", []filter.Choice[bool]{{Name: "none", Aliases: []string{"0"}}},
		"What to preserve of each colour. Other choices are libavfilter's."))
}

func (m *mixer) Traits() filter.Traits {
	traits := traitsOf(rgbWork)
	if m.gains[0][alphaChannel] != 0 || m.gains[1][alphaChannel] != 0 || m.gains[2][alphaChannel] != 0 {
		traits.Inputs[0].Alpha = filter.AlphaApplied
	}
	return traits
}

func (m *mixer) stage(in filter.Stream) (*kernel.Stage, error) {
	gains, opaque := m.gains, maxSample(in)
	if !in.Format.Pixel.HasAlpha() {
		gains[alphaChannel] = identity[alphaChannel]
		for row := range alphaChannel {
			gains[row][alphaChannel] = 0
		}
	}
	opacity := gains[alphaChannel][alphaChannel]
	if gains == [4][4]float64{identity[0], identity[1], identity[2], {alphaChannel: opacity}} {
		maps := unchanged()
		maps[alphaChannel].Gain = opacity
		return maps.Stage(depthOf(in)), nil
	}
	params := kernel.MixParams{UsesAlpha: flag(in.Format.Pixel.HasAlpha()), Depth: int32(depthOf(in))}
	for row, of := range gains {
		unit := 1.0
		if row == alphaChannel {
			unit = opaque
		}
		params.OfColor[row], params.OfAlpha[row] = kernel.SharesOf(of[0]*unit, of[1]*unit, of[2]*unit), float32(of[alphaChannel]*unit/opaque)
	}
	return new(kernel.MixChannelsStage(tripOf(in), params, nil)), nil
}
