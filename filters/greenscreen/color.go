package greenscreen

import (
	"fmt"
	"image/color"
	"math"

	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/screen"
)

const anyColor = "auto"

// screenColor declares a colour that a screen can have. The field is transparent for anyColor.
func screenColor(field *color.NRGBA, name, help string) filter.Option {
	var parsed color.NRGBA
	option := filter.Color(&parsed, name, help)
	parse := option.Set
	option.Values, option.Default = anyColor+", "+option.Values, anyColor
	option.Set = func(text string) error {
		if text == anyColor {
			*field = color.NRGBA{}
			return nil
		}
		if err := parse(text); err != nil {
			return err
		}
		if screen.IsGrey(parsed) {
			return fmt.Errorf("%s is too near to black, grey or white to be a screen (lumakey and colorkey remove those)", text)
		}
		*field = color.NRGBA{R: parsed.R, G: parsed.G, B: parsed.B, A: math.MaxUint8}
		return nil
	}
	return option
}
