package colors

import (
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// Curves returns the filter "curves". libavfilter's draws the curves, so presets and files mean what they do there.
func Curves() filter.Definition {
	return define("curves", "Map red, green and blue through curves.", func() grade { return &curves{given: av.Options{}} })
}

type curves struct{ given av.Options }

func (c *curves) Options() []filter.Option {
	passed := func(name, values, help string) filter.Option {
		return filter.Option{Name: name, Help: help, Values: values, Live: true, Set: func(text string) error {
			c.given[name] = text
			return nil
		}}
	}
	const points = "points such as '0/0 0.5/0.6 1/1'"
	preset := passed("preset", "the name of a preset", "The curves that no other option gives.")
	preset.Default = "none"
	file := passed("psfile", "the name of a file", "A Photoshop file of curves.")
	file.External = true
	plot := passed("plot", "the name of a file", "Only libavfilter's filter writes this plot.")
	plot.External, plot.Live, plot.Set = true, false, func(string) error { return unsupported("it writes no plot") }
	return []filter.Option{
		preset,
		passed("master", points, "A curve for all channels, which follows their own.").AlsoNamed("m"),
		passed("red", points, "The curve of red.").AlsoNamed("r"),
		passed("green", points, "The curve of green.").AlsoNamed("g"),
		passed("blue", points, "The curve of blue.").AlsoNamed("b"),
		passed("all", points, "The curve of each channel that has none of its own."),
		file, plot,
		passed("interp", "natural, pchip", "The kind of spline, from FFmpeg 6.0 on."),
	}
}

func (*curves) Traits() filter.Traits { return traitsOf(tableWork) }

func (c *curves) check(in filter.Stream) error {
	_, err := c.stage(in)
	return err
}

func (c *curves) stage(in filter.Stream) (*kernel.Stage, error) {
	values, err := lavfi.ChannelCurves("curves", c.given, depthOf(in))
	if err != nil {
		return nil, err
	}
	return new(kernel.Curves(tripOf(in), values)), nil
}
