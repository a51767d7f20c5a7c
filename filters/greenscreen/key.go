package greenscreen

import (
	"fmt"

	"github.com/gofilter/gofilter/filters/internal/keying"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/ops"
)

// CanBlend implements keying.Keyer.
func (*greenscreen) CanBlend(main, top frame.PixelFormat) bool {
	return ops.CanScreenOverlay(main, top)
}

// OpenKey implements keying.Keyer.
func (g *greenscreen) OpenKey(setup keying.Setup) (keying.Key, error) {
	in := setup.Input
	model, err := ops.NewScreenModel(setup.Device, in.Format, in.Matrix, g.controls(in.Format))
	if err != nil {
		return nil, err
	}
	k := &key{setup: setup, options: g, model: model, reported: -1}
	if setup.Main != nil {
		if k.onePass, err = ops.NewScreenOverlay(setup.Device, *setup.Main, in.Format); err != nil {
			model.Close()
			return nil, err
		}
	}
	return k, nil
}

// key follows the screen of one stream, alone or fused into an overlay.
type key struct {
	setup   keying.Setup
	options *greenscreen
	model   *ops.ScreenModel
	onePass *ops.ScreenOverlay
	// These are opened when they are first needed. overlay is for a matte that needs passes of its own.
	alone   *ops.Screen
	overlay *ops.Overlay
	// lastTop is only compared with, so that a top that is shown again does not move the model on.
	lastTop *frame.Frame
	// reported is the number of screens found that the user has been told of, or -1 before any word.
	reported int
}

func (k *key) Change(keyer filter.Filter) error {
	options := keyer.(*greenscreen)
	if options.color != k.options.color { // the model starts afresh
		k.reported, k.lastTop = -1, nil
	}
	k.options = options
	k.model.Control(options.controls(k.setup.Input.Format))
	return nil
}

// Resize starts the model afresh, as the graph does when the filter runs alone.
func (k *key) Resize(top frame.Format) error {
	setup, reported := k.setup, k.reported
	setup.Input.Format = top
	resized, err := k.options.OpenKey(setup)
	if err == nil {
		k.Close()
		*k = *resized.(*key)
		k.reported = reported
	}
	return err
}

func (k *key) look(picture *frame.Frame) error {
	if picture == k.lastTop {
		return nil
	}
	if err := k.model.Look(picture); err != nil {
		return err
	}
	if k.setup.Main != nil {
		k.lastTop = picture
	}
	c, finds := k.model.Screen()
	if finds == k.reported {
		return nil
	}
	k.reported = finds
	name := fmt.Sprintf("0x%02X%02X%02X", c.R, c.G, c.B)
	switch {
	case finds > 0:
		k.setup.Logger.Info("greenscreen found a screen of colour " + name)
	case k.options.controls(k.setup.Input.Format).Keep.Empty():
		k.setup.Logger.Warn(fmt.Sprintf("greenscreen's margins leave nothing of a picture of %dx%d, so all of it is clear",
			k.setup.Input.Format.Width, k.setup.Input.Format.Height))
	case c.A > 0:
		k.setup.Logger.Warn("greenscreen sees no screen like " + name + ", and removes just that colour until it does")
	default:
		k.setup.Logger.Warn("greenscreen sees no screen, and leaves the picture opaque until it does; " +
			"if the screen is small or pale, name it with the option color")
	}
	return nil
}

func (k *key) Apply(picture *frame.Frame) (*frame.Frame, error) {
	if err := k.look(picture); err != nil {
		return nil, err
	}
	return k.keyed(picture)
}

// keyed is for the picture last looked at.
func (k *key) keyed(picture *frame.Frame) (_ *frame.Frame, err error) {
	if k.alone == nil {
		if k.alone, err = ops.NewScreen(k.setup.Device, k.setup.Input.Format); err != nil {
			return nil, err
		}
	}
	return k.alone.Apply(picture, k.model, k.options.finish)
}

func (k *key) Blend(main, top *frame.Frame, x, y int) (*frame.Frame, error) {
	if err := k.look(top); err != nil {
		return nil, err
	}
	if k.options.finish == (ops.Finish{}) {
		return k.onePass.Apply(main, top, x, y, k.model)
	}
	keyed, err := k.keyed(top)
	if err != nil {
		return nil, err
	}
	defer keyed.Release()
	if k.overlay == nil {
		if k.overlay, err = ops.NewOverlay(k.setup.Device, main.Format(), keyed.Format()); err != nil {
			return nil, err
		}
	}
	return k.overlay.Apply(main, keyed, x, y)
}

func (k *key) Close() {
	if k.overlay != nil {
		k.overlay.Close()
	}
	if k.onePass != nil {
		k.onePass.Close()
	}
	if k.alone != nil {
		k.alone.Close()
	}
	k.model.Close()
}
