package greenscreen

import (
	"github.com/gofilter/gofilter/filters/internal/keying"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/ops"
)

// CanBlend implements keying.Keyer.
func (*greenscreen) CanBlend(main, top frame.PixelFormat) bool {
	return ops.CanScreenOverlay(main, top)
}

// OpenBlender implements keying.Keyer.
func (g *greenscreen) OpenBlender(setup filter.Setup) (keying.Blender, error) {
	main, top := setup.Inputs[0], setup.Inputs[1]
	onePass, err := ops.NewScreenOverlay(setup.Device, main.Format, top.Format)
	if err != nil {
		return nil, err
	}
	k, err := g.newKeyer(setup, top)
	if err != nil {
		onePass.Close()
		return nil, err
	}
	return &blender{keyer: k, onePass: onePass}, nil
}

type blender struct {
	*keyer
	onePass *ops.ScreenOverlay
	// overlay is for a matte that needs passes of its own. It is opened when it is first needed.
	overlay *ops.Overlay
	// lastTop is only compared with, so that a top that is shown again does not move the model on.
	lastTop *frame.Frame
}

func (b *blender) Apply(main, top *frame.Frame, x, y int) (*frame.Frame, error) {
	if top != b.lastTop {
		if err := b.look(top); err != nil {
			return nil, err
		}
		b.lastTop = top
	}
	if b.options.finish == (ops.Finish{}) {
		return b.onePass.Apply(main, top, x, y, b.model)
	}
	keyed, err := b.key(top)
	if err != nil {
		return nil, err
	}
	defer keyed.Release()
	if b.overlay == nil {
		if b.overlay, err = ops.NewOverlay(b.device, main.Format(), keyed.Format()); err != nil {
			return nil, err
		}
	}
	return b.overlay.Apply(main, keyed, x, y)
}

func (b *blender) Change(key filter.Filter) error {
	options := key.(*greenscreen)
	if options.color != b.options.color {
		b.lastTop = nil // the model starts afresh
	}
	b.change(options)
	return nil
}

func (b *blender) Close() {
	if b.overlay != nil {
		b.overlay.Close()
	}
	b.onePass.Close()
	b.close()
}
