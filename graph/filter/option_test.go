package filter_test

import (
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/confine"
	"github.com/gofilter/gofilter/internal/limits"
)

// fields has one of each kind of option.
type fields struct {
	Float      float64
	Int        int
	Bool       bool
	Color      color.NRGBA
	Choice     rune
	Size       image.Point
	Rate       frame.Rational
	Duration   time.Duration
	Text, Path string
}

func defaults() fields {
	return fields{
		Float: 0.25, Int: 3, Bool: true, Color: color.NRGBA{R: 1, G: 2, B: 3, A: 128}, Choice: 'b', Size: image.Pt(4, 2),
		Rate: frame.Rational{Num: 30000, Den: 1001}, Duration: 1500 * time.Millisecond, Text: "a", Path: "b",
	}
}

func (f *fields) options() map[string]filter.Option {
	byName := map[string]filter.Option{}
	for _, option := range []filter.Option{
		filter.Float(&f.Float, "float", -1, 1, ""), filter.Int(&f.Int, "int", 1, 9, ""), filter.Bool(&f.Bool, "bool", ""),
		filter.Color(&f.Color, "color", ""), filter.Size(&f.Size, "size", ""), filter.Rate(&f.Rate, "rate", ""),
		filter.Duration(&f.Duration, "duration", ""), filter.Text(&f.Text, "text", ""), filter.Path(&f.Path, "path", ""),
		filter.OneOf(&f.Choice, "choice", []filter.Choice[rune]{{Name: "alpha", Value: 'a', Aliases: []string{"0"}}, {Name: "beta", Value: 'b'}}, ""),
	} {
		byName[option.Name] = option
	}
	return byName
}

var (
	accepted = []struct {
		name, text string
		want       fields
	}{
		{"float", "-1/4", fields{Float: -0.25}}, {"int", "2^3", fields{Int: 8}}, {"bool", "Yes", fields{Bool: true}},
		{"color", "lime@0.5", fields{Color: color.NRGBA{G: 255, A: 127}}}, {"choice", "0", fields{Choice: 'a'}},
		{"size", "hd720", fields{Size: image.Pt(1280, 720)}}, {"rate", "ntsc", fields{Rate: frame.Rational{Num: 30000, Den: 1001}}},
		{"duration", "1:30.5", fields{Duration: 90500 * time.Millisecond}}, {"path", "a b", fields{Path: "a b"}},
	}
	refused = [][3]string{
		{"float", "1.5", "from -1 to 1"}, {"float", "0/0", "out of range"}, {"float", "", "not a number"}, {"int", "1.5", "not a whole number"},
		{"int", "1e30", "out of range"}, {"bool", "2", "neither 0 nor 1"}, {"color", "gren", `did you mean "Green"`},
		{"color", "red@nan", "neither a colour's name"}, {"color", "0x-00001", "neither a colour's name"},
		{"choice", "bta", `did you mean "beta"`}, {"size", "0x4", "not a size"}, {"size", "4294967300x4", "not a size"},
		{"rate", "0", "not a frame rate"}, {"duration", "-1", "not a length"}, {"duration", "9999999999999", "not a length"},
	}
)

func TestOptionsReadFFmpegsForms(t *testing.T) {
	for _, c := range accepted {
		var got fields
		assert.NoError(t, got.options()[c.name].Set(c.text))
		assert.Equal(t, c.want, got)
	}
	for _, c := range refused {
		got := defaults()
		assert.ErrorContains(t, got.options()[c[0]].Set(c[1]), c[2], c[1])
		assert.Equal(t, defaults(), got)
	}
}

func TestADefaultReadsBackAsItself(t *testing.T) {
	want, got := defaults(), fields{}
	for name, option := range want.options() {
		assert.NoError(t, got.options()[name].Set(option.Default))
		assert.Equal(t, name == "path", option.External)
	}
	assert.Equal(t, want, got)
}

func TestOnlyAnUnknownChoiceIsLeftToLibavfilter(t *testing.T) {
	options := new(fields).options()
	assert.ErrorIs(t, options["choice"].Set("gamma"), errors.ErrUnsupported)
	assert.NotErrorIs(t, options["int"].Set("10"), errors.ErrUnsupported)
}

// FuzzOption wants each kind of option to take a value within its bounds, or to leave its field alone.
func FuzzOption(f *testing.F) {
	for _, c := range accepted {
		f.Add(c.text)
	}
	for _, c := range refused {
		f.Add(c[1])
	}
	f.Add("st(0,x);if(gt(ld(0),1),PI,1dB)")
	f.Fuzz(func(t *testing.T, text string) {
		if new(confine.Policy).NativeOption(filter.Option{}, text) != nil || (limits.Limits{}).WithDefaults().CheckExpression(text) != nil {
			t.Skip("a graph would not let it reach an option")
		}
		got := defaults()
		for name, option := range got.options() {
			if before := got; option.Set(text) != nil {
				require.Equal(t, before, got, name)
			}
		}
		require.True(t, math.Abs(got.Float) <= 1 && got.Int >= 1 && got.Int <= 9 && got.Duration >= 0, "%+v", got)
		require.True(t, got.Size.X > 0 && got.Size.Y > 0 && got.Rate.Num > 0 && got.Rate.Den > 0, "%+v", got)

		expression := filter.Expression{Variables: []string{"x"}}
		if filter.Expr(&expression, "", "").Set(text) == nil {
			compute, err := expression.Compile()
			require.NoError(t, err)
			compute([]float64{2})
		}
	})
}

// FuzzColor wants a colour that is accepted to be the same when it is written out and read again.
func FuzzColor(f *testing.F) {
	for _, seed := range []string{"red", "AliceBlue@0x80", "#30A038", "0x30a038ff", "30A038@0.25", "random", "red@", "@", "0x", "#12345", "red@1e9"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var first, second color.NRGBA
		if err := filter.Color(&first, "", "").Set(text); err != nil {
			require.Zero(t, first)
			require.ErrorContains(t, err, "0xRRGGBB")
			return
		}
		require.NoError(t, filter.Color(&second, "", "").Set(filter.Color(&first, "", "").Default))
		require.Equal(t, first, second)
		require.NoError(t, filter.Color(&second, "", "").Set(fmt.Sprintf("#%02x%02x%02x%02x", first.R, first.G, first.B, first.A)))
		require.Equal(t, first, second)
	})
}
