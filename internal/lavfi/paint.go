package lavfi

import (
	"cmp"
	"fmt"
	imagecolor "image/color"
	"slices"
	"strconv"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/ops"
)

// libavfilter takes a colour for the code values of whatever it draws on, so that white would be the peak of HDR.

// painter describes a filter that draws in colours which its options name, or looks for one.
type painter struct {
	options []string
	// distances are the options that say how far a pixel may be from the first colour.
	distances []string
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
	"colorkey":       {options: []string{"color"}, distances: []string{"similarity", "blend"}},
	"colorhold":      {options: []string{"color"}, distances: []string{"similarity", "blend"}},
	"xfade":          {},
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
			key, _ := av.ParseColor(f.Option(painter.options...))
			f.distanceScale = f.canvas.ScaleAt(key)
			f.Arguments = f.onCanvas(Latest(slices.Concat(painter.defaults, f.Arguments, f.fadeToWhite(stream.Format))))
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
		// What does not parse is a word such as "invert", or an expression.
		if named, err := av.ParseColor(argument.Value); err == nil && slices.Contains(f.PaintOptions(), argument.Key) {
			c := change(named)
			arguments[i].Value = fmt.Sprintf("0x%02X%02X%02X%02X", c.R, c.G, c.B, c.A)
		} else if distance, err := strconv.ParseFloat(argument.Value, 64); err == nil && slices.Contains(painters[f.Name].distances, argument.Key) {
			const least = 0.01 // which every version takes
			arguments[i].Value = fmt.Sprintf("%.5f", min(max(distance*f.distanceScale, min(distance, least)), 1))
		}
	}
	return arguments
}

// fadeToWhite returns the options with which an xfade through white stops short of HDR's peak.
func (f Filter) fadeToWhite(format frame.Format) []Argument {
	if f.Name != "xfade" || f.Option("transition") != "fadewhite" || !format.Transfer.IsHDR() {
		return nil
	}
	white, _ := av.ParseColor("white")
	depth := format.Pixel.Depth()
	level, opaque := int(f.canvas.FromSDR(white).G), 1<<depth-1
	first, others := level*opaque/255, level*opaque/255
	if IsYUV(format.Pixel) {
		if others = 1 << (depth - 1); format.Range != frame.RangeFull {
			first = (16*255 + 219*level) << (depth - 8) / 255
		}
	}
	code := fmt.Sprintf("if(eq(PLANE,0),%d,if(eq(PLANE,3),%d,%d))", first, opaque, others)
	// P falls from 1 to 0. As in fadewhite, the first picture has gone by 0.8, and the second is whole from 0.2.
	eased := func(from float64) string {
		return fmt.Sprintf("pow(%[1]s,2)*(3-2*%[1]s)", fmt.Sprintf("clip((P-%g)/(1-%[1]g),0,1)", from))
	}
	return []Argument{{"transition", "custom"}, {"expr", fmt.Sprintf("0.5+lerp(lerp(B,%[1]s,%[2]s),lerp(%[1]s,A,%[3]s),P)", code, eased(0.2), eased(0.8))}}
}
