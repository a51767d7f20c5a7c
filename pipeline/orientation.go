package pipeline

import (
	"math"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
)

// uprightFilters returns the filters that do to a picture what its display matrix asks of a player.
func uprightFilters(m av.DisplayMatrix) []graph.Filter {
	degrees := math.Round(math.Atan2(m.B, m.A) * 180 / math.Pi)
	switch {
	case math.Mod(degrees, 90) != 0:
		return []graph.Filter{graph.Use("rotate", graph.Set("angle", degrees*math.Pi/180))}
	case math.Abs(m.B) > math.Abs(m.A):
		return []graph.Filter{graph.Use("transpose", graph.Set("dir", transposition(m)))}
	}
	var flips []graph.Filter
	if m.A < 0 {
		flips = append(flips, graph.Use("hflip"))
	}
	if m.D < 0 {
		flips = append(flips, graph.Use("vflip"))
	}
	return flips
}

func transposition(m av.DisplayMatrix) string {
	switch {
	case m.B > 0 && m.C < 0:
		return "clock"
	case m.B > 0:
		return "cclock_flip"
	case m.C < 0:
		return "clock_flip"
	default:
		return "cclock"
	}
}
