package decode

import (
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
)

const croppingOption = "apply_cropping"

// croppings has the values that FFmpeg's command gives that option. To a decoder it is only a switch.
var croppings = map[string]struct {
	byCodec     string
	byContainer bool
}{"all": {"1", true}, "codec": {"1", false}, "container": {"0", true}, "none": {"0", false}, "0": {"0", false}}

// cropFilters returns those that remove margins, unless those are everything. They are at the edges
// of the picture as it is stored, and the filters get it upright.
func cropFilters(stream *av.Stream, m av.Margins, orientation frame.Orientation) []graph.Filter {
	if m == (av.Margins{}) || m.Left+m.Right >= stream.Width || m.Top+m.Bottom >= stream.Height {
		return nil
	}
	if orientation.Mirrored {
		m.Left, m.Right = m.Right, m.Left
	}
	for range (orientation.Degrees + 45) / 90 {
		m = av.Margins{Top: m.Left, Right: m.Top, Bottom: m.Right, Left: m.Bottom}
	}
	return []graph.Filter{graph.Use("crop",
		graph.Set("w", fmt.Sprintf("max(iw-%d,1)", m.Left+m.Right)), graph.Set("h", fmt.Sprintf("max(ih-%d,1)", m.Top+m.Bottom)),
		graph.Set("x", m.Left), graph.Set("y", m.Top), graph.Set("exact", 1))}
}
