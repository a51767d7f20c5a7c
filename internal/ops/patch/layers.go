package patch

import (
	"cmp"
	"fmt"
	"image/color"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// layer is a drawtext that draws the parts of one colour in white, and leaves out the others. All layers together
// take libavfilter half as long as one drawing in colour, and unlike that they tell how much shows through.
type layer struct {
	lavfi.Filter
	color color.NRGBA
	// hasFont says that the letters are among its parts.
	hasFont bool
}

// parts are what drawtext draws, from the bottom up: the option for the colour, its default, and those that ask for the part.
var parts = []struct {
	option, initial string
	switches        []string
}{
	{"boxcolor", "white", []string{"box"}},
	{"shadowcolor", "black", []string{"shadowx", "shadowy"}},
	{"bordercolor", "black", []string{"borderw"}},
	{"fontcolor", "black", nil},
}

// layersOf gives neighbouring parts of one colour the same layer.
func layersOf(f lavfi.Filter, pixel frame.PixelFormat) (layers []layer) {
	f.Arguments = withSubsampling(f.Arguments, pixel)
	for _, part := range parts {
		f.Arguments = append(f.Arguments, lavfi.Argument{Key: part.option, Value: cmp.Or(f.Option(part.option), part.initial)})
	}
	invisible := f
	for _, part := range parts {
		invisible = withColor(invisible, part.option, 0)
	}
	for _, part := range parts {
		named, _ := av.ParseColor(f.Option(part.option)) // libavfilter has checked it
		isFont, alpha := part.switches == nil, named.A
		if !isFont && (alpha == 0 || !slices.ContainsFunc(part.switches, f.IsOn)) {
			continue
		}
		named.A = 0
		if len(layers) == 0 || layers[len(layers)-1].color != named || isFont && f.Option("fontcolor_expr") != "" {
			layers = append(layers, layer{Filter: invisible, color: named})
		}
		top := &layers[len(layers)-1]
		top.Filter, top.hasFont = withColor(top.Filter, part.option, alpha), isFont
	}
	return layers
}

func withColor(f lavfi.Filter, option string, alpha uint8) lavfi.Filter {
	return with(f, option, fmt.Sprintf("0xFFFFFF%02X", alpha))
}

func with(f lavfi.Filter, option, value string) lavfi.Filter {
	f.Arguments = lavfi.Latest(append(slices.Clip(f.Arguments), lavfi.Argument{Key: option, Value: value}))
	return f
}

// expressions are the options that are one, and constants the variables that are the same for every frame of one text.
var (
	expressions = []string{"fontsize", "x", "y", "alpha"}
	sizes       = strings.Fields("w W main_w h H main_h sar dar hsub vsub")
	constants   = slices.Concat(sizes, strings.Fields("text_w tw text_h th line_h lh ascent descent max_glyph_a max_glyph_d max_glyph_h max_glyph_w font_a font_d top_a bottom_d"))
	impure      = regexp.MustCompile(`st|ld|random|time|print`)
	subsampling = regexp.MustCompile(`\b[hv]sub\b`)
)

// withSubsampling writes out the variables that would otherwise describe the sheet.
func withSubsampling(arguments []lavfi.Argument, pixel frame.PixelFormat) []lavfi.Argument {
	x, y := pixel.ChromaShift()
	values := map[string]string{"hsub": strconv.Itoa(1 << x), "vsub": strconv.Itoa(1 << y)}
	arguments = slices.Clone(arguments)
	for i, argument := range arguments {
		if slices.Contains(expressions, argument.Key) {
			arguments[i].Value = subsampling.ReplaceAllStringFunc(argument.Value, func(name string) string { return values[name] })
		}
	}
	return arguments
}

// isStill reports whether an open drawtext is known to draw the same on every frame.
func isStill(f lavfi.Filter) bool {
	for _, option := range expressions {
		variables, text := constants, cmp.Or(f.Option(option), "0")
		if option == "fontsize" { // which sees the measures of the frame before
			variables = sizes
		}
		if _, err := av.ParseExpression(text, variables); err != nil || impure.MatchString(text) {
			return false
		}
	}
	if f.IsOn("reload") || f.Option("timecode", "text_source") != "" || strings.Contains(f.Option("fontcolor_expr"), "%") {
		return false
	}
	if path := f.Option("textfile"); path != "" {
		text, err := os.ReadFile(path)
		return err == nil && with(f, "text", string(text)).IsPlainText("text")
	}
	return f.IsPlainText("text")
}
