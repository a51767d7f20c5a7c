package chromakey

import (
	"github.com/gofilter/gofilter/filters/internal/keying"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/ops"
)

// CanBlend implements keying.Keyer.
func (*chromakey) CanBlend(main, top frame.PixelFormat) bool { return ops.CanKeyOverlay(main, top) }

// OpenBlender implements keying.Keyer.
func (c *chromakey) OpenBlender(setup filter.Setup) (keying.Blender, error) {
	b := &blender{setup: setup, watch: newWatch(c.keyFor(setup.Inputs[1]), setup)}
	if err := b.use(c); err != nil {
		return nil, err
	}
	return b, nil
}

type blender struct {
	setup filter.Setup
	step  *ops.KeyOverlay
	watch *watch
}

func (b *blender) use(c *chromakey) error {
	main, top := b.setup.Inputs[0], b.setup.Inputs[1]
	step, err := ops.NewKeyOverlay(b.setup.Device, main.Format, top.Format, c.keyFor(top).settings)
	if err != nil {
		return err
	}
	if b.step != nil {
		b.step.Close()
	}
	b.step = step
	return nil
}

func (b *blender) Apply(main, top *frame.Frame, x, y int) (*frame.Frame, error) {
	if err := b.watch.look(top); err != nil {
		return nil, err
	}
	return b.step.Apply(main, top, x, y)
}

func (b *blender) Change(key filter.Filter) error {
	b.watch.stop()
	return b.use(key.(*chromakey))
}

func (b *blender) Close() {
	b.watch.finish()
	b.step.Close()
}
