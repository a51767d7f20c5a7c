package greenscreen

import (
	"fmt"
	"log/slog"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/ops"
)

// keyer follows the screen of one stream, alone or fused into an overlay.
type keyer struct {
	device  *hwctx.Device
	format  frame.Format
	logger  *slog.Logger
	options *greenscreen
	model   *ops.ScreenModel
	// step is opened when it is first needed.
	step *ops.Screen
	// reported is the number of screens found that the user has been told of, or -1 before any word.
	reported int
}

func (g *greenscreen) newKeyer(setup filter.Setup, input filter.Stream) (*keyer, error) {
	model, err := ops.NewScreenModel(setup.Device, input.Format, input.Matrix, g.controls(input.Format))
	if err != nil {
		return nil, err
	}
	return &keyer{device: setup.Device, format: input.Format, logger: setup.Logger, options: g, model: model, reported: -1}, nil
}

func (k *keyer) change(options *greenscreen) {
	if options.color != k.options.color {
		k.reported = -1
	}
	k.options = options
	k.model.Control(options.controls(k.format))
}

func (k *keyer) look(picture *frame.Frame) error {
	if err := k.model.Look(picture); err != nil {
		return err
	}
	c, finds := k.model.Screen()
	if finds == k.reported {
		return nil
	}
	k.reported = finds
	name := fmt.Sprintf("0x%02X%02X%02X", c.R, c.G, c.B)
	switch {
	case finds > 0:
		k.logger.Info("greenscreen found a screen of colour " + name)
	case c.A > 0:
		k.logger.Warn("greenscreen sees no screen like " + name + ", and removes just that colour until it does")
	default:
		k.logger.Warn("greenscreen sees no screen, and leaves the picture opaque until it does; " +
			"if the screen is small or pale, name it with the option color")
	}
	return nil
}

// key is for the picture last looked at.
func (k *keyer) key(picture *frame.Frame) (_ *frame.Frame, err error) {
	if k.step == nil {
		if k.step, err = ops.NewScreen(k.device, k.format); err != nil {
			return nil, err
		}
	}
	return k.step.Apply(picture, k.model, k.options.finish)
}

func (k *keyer) close() {
	if k.step != nil {
		k.step.Close()
	}
	k.model.Close()
}
