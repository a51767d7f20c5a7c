package filter

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
)

// Expression is one of FFmpeg's expressions, with the names of the variables that it may use.
type Expression struct {
	Text      string
	Variables []string
}

// Compile returns a function of one value for each variable. An expression can keep state with st
// and ld, so each Processor compiles its own.
func (e Expression) Compile() (func(values []float64) float64, error) {
	parsed, err := av.ParseExpression(e.Text, e.Variables)
	if err != nil {
		return nil, fmt.Errorf("%w (the variables are %s)", err, strings.Join(e.Variables, ", "))
	}
	return func(values []float64) float64 {
		if len(values) != len(e.Variables) {
			panic("filter: an expression needs one value for each variable")
		}
		return parsed.Eval(values)
	}, nil
}

// Expr declares an option that is an expression in the field's variables. One that also needs pos, the position in
// the file, is left to libavfilter's filter of the same name.
func Expr(field *Expression, name, help string) Option {
	return Option{Name: name, Help: help, Values: "an expression", Default: field.Text, Set: func(text string) error {
		field.Text = text
		_, err := field.Compile()
		if err == nil {
			return nil
		}
		if _, errWithPosition := av.ParseExpression(text, slices.Concat(field.Variables, []string{"pos"})); errWithPosition == nil {
			return fault.Mark(errors.ErrUnsupported, err)
		}
		return err
	}}
}
