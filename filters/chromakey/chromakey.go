// Package chromakey is the filter that makes one colour transparent, with the options of FFmpeg's.
package chromakey

import (
	"image/color"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/keying"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
)

// Definition returns the filter "chromakey".
func Definition() filter.Definition {
	return filter.Definition{
		Name:    "chromakey",
		Aliases: []string{"chromakey_cuda"},
		Summary: "Make one colour transparent.",
		New:     func() filter.Filter { return &chromakey{similarity: 0.01} },
	}
}

type chromakey struct {
	color             color.NRGBA
	similarity, blend float64
	yuv, frameSpace   bool
}

func (c *chromakey) Options() []filter.Option {
	return []filter.Option{
		filter.Color(&c.color, "color", "The colour of the screen."),
		filter.Float(&c.similarity, "similarity", 0.00001, 1, "How far from that colour a pixel is still transparent."),
		filter.Float(&c.blend, "blend", 0, 1, "How much further it takes to become opaque."),
		filter.Bool(&c.yuv, "yuv", "Read the colour as 0xYYUUVV."),
		filter.OneOf(&c.frameSpace, "keyspace", []filter.Choice[bool]{{Name: "ffmpeg"}, {Name: "frame", Value: true}},
			"How the colour becomes U and V: by full-range BT.601 as in FFmpeg, or by the frame's matrix and range."),
	}
}

func (*chromakey) Traits() filter.Traits {
	pixels := lavfi.PixelFormats(func(pixel frame.PixelFormat) bool {
		_, keyable := ops.Keyed(pixel)
		return keyable && !lavfi.IsFullRange(pixel)
	})
	return filter.Traits{Inputs: []filter.Pad{{Pixels: pixels}}, CUDA: true, Work: 0.6, Enable: true}
}

func (*chromakey) Output(inputs []filter.Stream) (frame.Format, error) {
	format := inputs[0].Format
	format.Pixel, _ = ops.Keyed(format.Pixel)
	return format, nil
}

// Key returns the key for a stream. It also lets the planner fuse the filter.
func (c *chromakey) Key(input filter.Stream) keying.Key {
	space := keying.Space{Raw: c.yuv}
	if c.frameSpace && !c.yuv {
		space = keying.FrameSpace(input)
	}
	u, v := space.Chroma(c.color)
	return keying.Key{Settings: ops.KeySettings{U: u, V: v, Similarity: c.similarity, Blend: c.blend}, Space: space}
}

func (c *chromakey) Open(setup filter.Setup) (filter.Processor, error) {
	key := c.Key(setup.Inputs[0])
	keyer, err := ops.NewKey(setup.Device, setup.Inputs[0].Format, key.Settings)
	if err != nil {
		return nil, err
	}
	return &processor{setup: setup, keyer: keyer, watch: keying.NewWatch(key, setup)}, nil
}

type processor struct {
	setup filter.Setup
	keyer *ops.Key
	// idle is a key that removes nothing, and is opened when the filter is first disabled.
	idle  *ops.Key
	watch *keying.Watch
}

func (p *processor) Process(in filter.Input, emit filter.Emit) error {
	keyer, err := p.keyerFor(in)
	if err != nil {
		return err
	}
	keyed, err := keyer.Apply(in.Frames[0])
	if err == nil {
		emit(keyed)
	}
	return err
}

func (p *processor) keyerFor(in filter.Input) (keyer *ops.Key, err error) {
	if !in.Disabled {
		return p.keyer, p.watch.Look(in.Frames[0])
	}
	if p.idle == nil {
		p.idle, err = ops.NewKey(p.setup.Device, p.setup.Inputs[0].Format, ops.KeySettings{})
	}
	return p.idle, err
}

func (*processor) Flush(filter.Emit) error { return nil }

func (p *processor) Close() error {
	p.watch.Finish()
	p.keyer.Close()
	if p.idle != nil {
		p.idle.Close()
	}
	return nil
}
