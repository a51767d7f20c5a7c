// Package chromakey is the filter that makes one colour transparent, with the options of FFmpeg's.
package chromakey

import (
	"image/color"
	"math"

	"github.com/gofilter/gofilter/filters/internal/keying"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/ops"
)

// Definition returns the filter "chromakey".
func Definition() filter.Definition {
	return filter.Definition{
		Name:    "chromakey",
		Aliases: []string{"chromakey_cuda"},
		Summary: "Make one colour transparent.",
		New:     func() filter.Filter { return &chromakey{color: color.NRGBA{A: math.MaxUint8}, similarity: 0.01} },
	}
}

type chromakey struct {
	color             color.NRGBA
	similarity, blend float64
	yuv, frameSpace   bool
}

func (c *chromakey) Options() []filter.Option {
	return []filter.Option{
		filter.Color(&c.color, "color", "The colour of the screen.").Changeable(),
		filter.Float(&c.similarity, "similarity", 0.00001, 1, "How far from that colour a pixel is still transparent.").Changeable(),
		filter.Float(&c.blend, "blend", 0, 1, "How much further it takes to become opaque.").Changeable(),
		filter.Bool(&c.yuv, "yuv", "Read the colour as 0xYYUUVV.").Changeable(),
		filter.OneOf(&c.frameSpace, "keyspace", []filter.Choice[bool]{{Name: "ffmpeg"}, {Name: "frame", Value: true}},
			"How the colour becomes U and V: by full-range BT.601 as in FFmpeg, or by the frame's matrix and range.").Changeable(),
	}
}

func (*chromakey) Traits() filter.Traits { return keying.Traits(0.6) }

func (*chromakey) Output(inputs []filter.Stream) (frame.Format, error) {
	return keying.Output(inputs[0].Format), nil
}

func (c *chromakey) Open(setup filter.Setup) (filter.Processor, error) { return keying.Open(setup, c) }

func (c *chromakey) keyFor(input filter.Stream) key {
	colors := space{raw: c.yuv}
	if own := frameSpace(input); !c.yuv && (c.frameSpace || !own.canvas.IsStandard()) {
		colors = own
	}
	u, v := colors.chroma(c.color)
	scale := colors.scaleAt(c.color)
	return key{settings: ops.KeySettings{U: u, V: v, Similarity: c.similarity * scale, Blend: c.blend * scale}, space: colors, named: c.color}
}
