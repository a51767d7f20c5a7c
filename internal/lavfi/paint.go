package lavfi

import (
	"cmp"
	"fmt"
	imagecolor "image/color"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/ops"
)

// libavfilter takes a colour for the code values of whatever it draws on, so that white would be the peak of HDR.

// painter describes a filter that draws in colours which its options name.
type painter struct {
	options []string
	// defaults has those that are not black.
	defaults []Argument
	// matrix is set if it ignores that of its link.
	matrix frame.Matrix
}

var painters = map[string]painter{
	"drawtext":       {options: []string{"fontcolor", "boxcolor", "bordercolor", "shadowcolor"}, defaults: []Argument{{"boxcolor", "white"}}},
	"drawbox":        {options: []string{"color", "c"}, matrix: frame.MatrixBT601},
	"drawgrid":       {options: []string{"color", "c"}, matrix: frame.MatrixBT601},
	"fillborders":    {options: []string{"color"}, matrix: frame.MatrixBT601},
	"shear":          {options: []string{"fillcolor", "c"}},
	"lenscorrection": {options: []string{"fc"}, matrix: frame.MatrixBT709},
	"rotate":         {options: []string{"fillcolor", "c"}},
	"fade":           {options: []string{"color", "c"}},
	"pad":            {options: []string{"color"}},
	"tpad":           {options: []string{"color"}},
	"tile":           {options: []string{"color"}},
	"xstack":         {options: []string{"fill"}},
}

// PaintOptions lists the options that name the colours in which the filter draws.
func (f Filter) PaintOptions() []string { return painters[f.Name].options }

// convertPaints gives the filters of a settled run their colours in the colour space of their pictures.
func (p *Plan) convertPaints(colors *colorTrace) {
	for i, arriving := range colors.arriving {
		f := &p.Spec.Filters[i]
		painter, paints := painters[f.Name]
		if !paints || f.TakesCodes {
			continue
		}
		link := colors.trial.nodes[i].Input(0)
		stream := arriving[0].stream(link)
		drawnBy := cmp.Or(painter.matrix, frame.Matrix(link.Color.Matrix), frame.MatrixBT601) // older links have none
		if f.canvas = ops.CanvasOf(stream.Format, stream.Matrix, drawnBy); !f.canvas.IsStandard() {
			f.Arguments = f.onCanvas(Latest(slices.Concat(painter.defaults, f.Arguments)))
		}
	}
}

// onCanvas returns arguments for the filter, with their colours converted.
func (f Filter) onCanvas(arguments []Argument) []Argument {
	if f.canvas.IsStandard() {
		return slices.Clone(arguments)
	}
	return f.repainted(arguments, f.canvas.FromSDR)
}

func (f Filter) repainted(arguments []Argument, change func(imagecolor.NRGBA) imagecolor.NRGBA) []Argument {
	arguments = slices.Clone(arguments)
	for i, argument := range arguments {
		if !slices.Contains(f.PaintOptions(), argument.Key) {
			continue
		}
		if named, err := av.ParseColor(argument.Value); err == nil { // or it is a word such as "invert"
			c := change(named)
			arguments[i].Value = fmt.Sprintf("0x%02X%02X%02X%02X", c.R, c.G, c.B, c.A)
		}
	}
	return arguments
}
