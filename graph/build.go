package graph

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/gofilter/gofilter/internal/syntax"
)

// Chain is filters that each feed the next. In labels the first one's inputs, and Out the last one's outputs.
type Chain struct {
	In      []string
	Filters []Filter
	Out     []string
}

// Filter is a filter's name with its options.
type Filter struct {
	Name    string
	Options []Option
}

// Option is one option of a filter. Value is plain text, without quotes or escapes.
type Option struct{ Name, Value string }

// Use returns a Filter.
func Use(name string, options ...Option) Filter { return Filter{name, options} }

// Set returns an Option. A time.Duration is written in seconds.
func Set[T string | int | int64 | float64 | bool | time.Duration](name string, value T) Option {
	if duration, isDuration := any(value).(time.Duration); isDuration {
		return Option{name, strconv.FormatFloat(duration.Seconds(), 'f', -1, 64)}
	}
	return Option{name, fmt.Sprint(value)}
}

// Quote writes any text so that a graph string reads it as the value of one option. Only a NUL
// character cannot be written, and Parse refuses it. What the value means is still up to the filter: give
// drawtext expansion=none, or it interprets % and \ in its text.
func Quote(text string) string { return syntax.Quote(text) }

// String returns the chain as a graph string.
func (c Chain) String() string {
	texts := make([]string, len(c.Filters))
	for i, f := range c.Filters {
		texts[i] = syntax.QuoteName(f.Name)
		separator := "="
		for _, option := range f.Options {
			texts[i] += separator + Quote(option.Name) + "=" + Quote(option.Value)
			separator = ":"
		}
	}
	return labels(c.In) + strings.Join(texts, ",") + labels(c.Out)
}

func labels(names []string) string {
	var text strings.Builder
	for _, name := range names {
		text.WriteString("[" + syntax.QuoteName(name) + "]")
	}
	return text.String()
}
