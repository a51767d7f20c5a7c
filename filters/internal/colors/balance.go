package colors

import (
	"fmt"

	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/kernel"
)

// Balance returns the filter "colorbalance".
func Balance() filter.Definition {
	return define("colorbalance", "Tint the shadows, mid-tones and highlights.", func() grade { return new(balance) })
}

var channelNames = [4]string{"red", "green", "blue", "alpha"}

// balance has what is added to each channel, in each range of tones.
type balance struct{ adds [3][3]float64 }

func (b *balance) Options() (options []filter.Option) {
	for t, tones := range []string{"shadows", "mid-tones", "highlights"} {
		for c, channel := range channelNames[:3] {
			options = append(options, filter.Float(&b.adds[c][t], channel[:1]+tones[:1], -1, 1, fmt.Sprintf("Adds %s to the %s.", channel, tones)).Changeable())
		}
	}
	var preserves bool
	option := filter.Bool(&preserves, "pl", "Preserve lightness, which libavfilter's filter does.")
	set := option.Set
	option.Set = func(text string) error {
		if err := set(text); err != nil || !preserves {
			return err
		}
		return unsupported("it does not preserve lightness")
	}
	return append(options, option)
}

func (*balance) Traits() filter.Traits { return traitsOf(rgbWork) }

func (b *balance) stage(in filter.Stream) (*kernel.Stage, error) {
	if *b == (balance{}) {
		return nil, nil
	}
	const strength = 0.7
	shares := func(adds [3]float64) kernel.Shares {
		return kernel.SharesOf(strength*adds[0], strength*adds[1], strength*adds[2])
	}
	params := kernel.BalanceParams{Red: shares(b.adds[0]), Green: shares(b.adds[1]), Blue: shares(b.adds[2])}
	return new(kernel.BalanceStage(tripOf(in), params, nil)), nil
}
