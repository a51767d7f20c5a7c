package filter

import (
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/syntax"
)

// Option declares one option, for parsing, help and the manual alike. The functions of this package
// bind one to a field, and take the value that the field has as its default.
type Option struct {
	Name string
	// Aliases are other names of the option.
	Aliases []string
	Help    string
	// Values says what may be written, such as "0 to 1".
	Values  string
	Default string
	// Min and Max bound a number, and Whole says that it has no fraction. Choices lists the values of
	// an option that has only a few. They are for applications that build controls.
	Min, Max float64
	Whole    bool
	Choices  []string
	// Live says that the option can change while a graph runs. The Processor must then heed
	// Input.Changed, and the option must not bear on Traits. A value that alters Output is refused.
	Live bool
	// External says that the value names a file, a device or anything else outside the graph, so that a
	// confined graph cannot set it.
	External bool
	// Set parses a value into the field. An error that wraps errors.ErrUnsupported lets
	// libavfilter's filter of the same name run instead.
	Set func(text string) error
}

// AlsoNamed returns the option with one more alias.
func (o Option) AlsoNamed(alias string) Option {
	o.Aliases = append(slices.Clip(o.Aliases), alias)
	return o
}

// Changeable returns the option with Live set.
func (o Option) Changeable() Option {
	o.Live = true
	return o
}

// Float declares a number from low to high. As in FFmpeg, it may be a constant expression.
func Float(field *float64, name string, low, high float64, help string) Option {
	values := decimal(low) + " to " + decimal(high)
	return Option{Name: name, Help: help, Values: values, Default: decimal(*field), Min: low, Max: high, Set: func(text string) error {
		expression, err := av.ParseExpression(text, nil)
		if err != nil {
			return fmt.Errorf("%q is not a number", text)
		}
		value := expression.Eval(nil)
		if math.IsNaN(value) || value < low || value > high {
			return fmt.Errorf("%s is out of range: it must be from %s", text, values)
		}
		*field = value
		return nil
	}}
}

func decimal(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

// Int declares a whole number from low to high.
func Int(field *int, name string, low, high int, help string) Option {
	value := float64(*field)
	option := Float(&value, name, float64(low), float64(high), help)
	setValue := option.Set
	option.Whole = true
	option.Set = func(text string) error {
		if err := setValue(text); err != nil {
			return err
		}
		if value != math.Trunc(value) {
			return fmt.Errorf("%s is not a whole number", text)
		}
		*field = int(value)
		return nil
	}
	return option
}

// Bool declares a switch, which takes FFmpeg's words for on and off.
func Bool(field *bool, name, help string) Option {
	on := []string{"1", "true", "y", "yes", "enable", "enabled", "on"}
	off := []string{"0", "false", "n", "no", "disable", "disabled", "off"}
	initial := off[0]
	if *field {
		initial = on[0]
	}
	return Option{Name: name, Help: help, Values: "0, 1", Default: initial, Choices: []string{"0", "1"}, Set: func(text string) error {
		word := strings.ToLower(text)
		if !slices.Contains(on, word) && !slices.Contains(off, word) {
			return fmt.Errorf("%q is neither 0 nor 1", text)
		}
		*field = slices.Contains(on, word)
		return nil
	}}
}

// Text declares free text. For the name of a file use Path.
func Text(field *string, name, help string) Option {
	return Option{Name: name, Help: help, Values: "text", Default: *field, Set: func(text string) error {
		*field = text
		return nil
	}}
}

// Path declares the name of a file, and sets External.
func Path(field *string, name, help string) Option {
	option := Text(field, name, help)
	option.Values, option.External = "the name of a file", true
	return option
}

// Color declares one of FFmpeg's colours.
func Color(field *color.NRGBA, name, help string) Option {
	initial := fmt.Sprintf("0x%02X%02X%02X", field.R, field.G, field.B)
	if field.A != math.MaxUint8 {
		initial += fmt.Sprintf("%02X", field.A)
	}
	return Option{Name: name, Help: help, Values: "a colour's name, or 0xRRGGBB", Default: initial, Set: func(text string) error {
		parsed, err := av.ParseColor(text)
		if err != nil {
			return fmt.Errorf("%q is neither a colour's name nor 0xRRGGBB%s", text, syntax.Suggest(text, av.ColorNames()))
		}
		*field = parsed
		return nil
	}}
}

// Choice is one value of an option declared with OneOf.
type Choice[T comparable] struct {
	Name  string
	Value T
	// Aliases are accepted but not listed.
	Aliases []string
}

// OneOf declares an option that takes one of a few names.
func OneOf[T comparable](field *T, name string, choices []Choice[T], help string) Option {
	option := Option{Name: name, Help: help}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = choice.Name
		if choice.Value == *field {
			option.Default = choice.Name
		}
	}
	option.Values, option.Choices = strings.Join(names, ", "), names
	option.Set = func(text string) error {
		for _, choice := range choices {
			if choice.Name == text || slices.Contains(choice.Aliases, text) {
				*field = choice.Value
				return nil
			}
		}
		return fault.Mark(errors.ErrUnsupported, fmt.Errorf("%q is not one of %s%s", text, option.Values, syntax.Suggest(text, names)))
	}
	return option
}
