package colors

import (
	"strings"

	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/kernel"
)

// Negate returns the filter "negate".
func Negate() filter.Definition {
	return define("negate", "Make a negative of the picture.", func() grade { return new(negate) })
}

type negate struct {
	// named is nil unless components has been set.
	named     *[4]bool
	alphaAlso bool
}

func (n *negate) Options() []filter.Option {
	return []filter.Option{
		{Name: "components", Help: "What is negated.", Values: "any of y, u, v and a, joined by +", Default: "y+u+v", Live: true, Set: n.setComponents},
		filter.Bool(&n.alphaAlso, "negate_alpha", "Negate alpha too, unless components is set.").Changeable(),
	}
}

func (n *negate) setComponents(text string) error {
	var named [4]bool
	for name := range strings.SplitSeq(text, "+") {
		index := strings.Index("yuva", name)
		if len(name) != 1 || index < 0 {
			return unsupported("%q is not one of y, u, v, a", name)
		}
		named[index] = true
	}
	n.named = &named
	return nil
}

func (*negate) Traits() filter.Traits { return traitsOf(lightWork) }

func (n *negate) stage(in filter.Stream) (*kernel.Stage, error) {
	chosen, maps := [4]bool{true, true, true, n.alphaAlso}, unchanged()
	if n.named != nil {
		chosen = *n.named
	}
	for i := range maps {
		if chosen[i] {
			maps[i] = kernel.Affine{Gain: -1, To: maxSample(in)}
		}
	}
	return maps.Stage(depthOf(in)), nil
}
