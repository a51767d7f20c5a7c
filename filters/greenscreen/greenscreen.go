// Package greenscreen is the filter that finds a coloured screen and takes it away, with no tuning.
package greenscreen

import (
	"image"
	"image/color"

	"github.com/gofilter/gofilter/filters/internal/keying"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/screen"
)

// Definition returns the filter "greenscreen".
func Definition() filter.Definition {
	return filter.Definition{
		Name:    "greenscreen",
		Summary: "Find a coloured screen and make it transparent.",
		New:     func() filter.Filter { return &greenscreen{white: 1, despill: 1} },
	}
}

type greenscreen struct {
	// color is transparent if the user has given none.
	color                    color.NRGBA
	black, white, despill    float64
	shadows                  float64
	clearsOutside            bool
	left, top, right, bottom int
	finish                   ops.Finish
}

func (g *greenscreen) Options() []filter.Option {
	const widestMargin = 1 << 16
	options := []filter.Option{
		screenColor(&g.color, "color", "A colour near the screen's, if the wrong thing is taken for the screen."),
		filter.Float(&g.black, "black", 0, 1, "Alpha up to this becomes clear."),
		filter.Float(&g.white, "white", 0, 1, "Alpha from this up becomes solid."),
		filter.Int(&g.finish.Shrink, "shrink", 0, ops.MaxMatteRadius, "Pixels by which the subject's outline moves in."),
		filter.Int(&g.finish.Feather, "feather", 0, ops.MaxMatteRadius, "Pixels over which the outline softens, each way."),
		filter.Float(&g.despill, "despill", 0, 1, "How much of the screen's light is taken off the subject."),
		filter.Int(&g.left, "left", 0, widestMargin, "Pixels at the left that are cleared, whatever they show."),
		filter.Int(&g.top, "top", 0, widestMargin, "The same at the top."),
		filter.Int(&g.right, "right", 0, widestMargin, "The same at the right."),
		filter.Int(&g.bottom, "bottom", 0, widestMargin, "The same at the bottom."),
		filter.OneOf(&g.finish.View, "view", []filter.Choice[ops.View]{
			{Name: "result", Value: ops.ViewResult}, {Name: "matte", Value: ops.ViewMatte}, {Name: "status", Value: ops.ViewStatus},
		}, "Show the keyed picture, its alpha, or where alpha is clear (black), partial (grey) and solid (white)."),
		filter.Float(&g.shadows, "shadows", 0, 1, "How much of the shadows on the screen is kept, to darken the new background."),
		filter.OneOf(&g.clearsOutside, "outside", []filter.Choice[bool]{{Name: "keep"}, {Name: "clear", Value: true}},
			"What becomes of the room around a screen that does not fill the picture."),
	}
	for i := range options {
		options[i].Live = true
	}
	return options
}

func (*greenscreen) Traits() filter.Traits {
	traits := keying.Traits(3)
	traits.History = screen.Memory
	return traits
}

func (*greenscreen) Output(inputs []filter.Stream) (frame.Format, error) {
	return keying.Output(inputs[0].Format), nil
}

func (g *greenscreen) Open(setup filter.Setup) (filter.Processor, error) {
	return keying.Open(setup, g)
}

func (g *greenscreen) controls(format frame.Format) screen.Controls {
	// Margins that meet leave it empty, which image.Rect would undo.
	keep := image.Rectangle{Min: image.Pt(g.left, g.top), Max: image.Pt(format.Width-g.right, format.Height-g.bottom)}
	return screen.Controls{
		Color: g.color, Black: float32(g.black), White: float32(g.white), Despill: float32(g.despill), Shadows: float32(g.shadows),
		Keep: keep, ClearsOutside: g.clearsOutside,
	}
}
