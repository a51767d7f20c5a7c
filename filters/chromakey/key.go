package chromakey

import (
	"github.com/gofilter/gofilter/filters/internal/keying"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/ops"
)

// CanBlend implements keying.Keyer.
func (*chromakey) CanBlend(main, top frame.PixelFormat) bool { return ops.CanKeyOverlay(main, top) }

// OpenKey implements keying.Keyer.
func (c *chromakey) OpenKey(setup keying.Setup) (keying.Key, error) {
	k := &openKey{setup: setup, watch: &watch{key: c.keyFor(setup.Input), setup: setup.Setup}}
	return k, k.open(c)
}

// openKey has the step that its setup calls for. One that blends opens the other when it is first needed.
type openKey struct {
	setup    keying.Setup
	settings ops.KeySettings
	watch    *watch
	alone    *ops.Key
	blended  *ops.KeyOverlay
}

func (k *openKey) open(c *chromakey) (err error) {
	k.settings = c.keyFor(k.setup.Input).settings
	if k.setup.Main == nil {
		k.alone, err = ops.NewKey(k.setup.Device, k.setup.Input.Format, k.settings)
	} else {
		k.blended, err = ops.NewKeyOverlay(k.setup.Device, *k.setup.Main, k.setup.Input.Format, k.settings)
	}
	return err
}

func (k *openKey) Apply(picture *frame.Frame) (_ *frame.Frame, err error) {
	if err = k.watch.look(picture); err == nil && k.alone == nil {
		k.alone, err = ops.NewKey(k.setup.Device, k.setup.Input.Format, k.settings)
	}
	if err != nil {
		return nil, err
	}
	return k.alone.Apply(picture)
}

func (k *openKey) Blend(main, top *frame.Frame, x, y int) (*frame.Frame, error) {
	if err := k.watch.look(top); err != nil {
		return nil, err
	}
	return k.blended.Apply(main, top, x, y)
}

func (k *openKey) Resize(top frame.Format) error {
	resized, err := ops.NewKeyOverlay(k.setup.Device, *k.setup.Main, top, k.settings)
	if err == nil {
		k.closeSteps()
		k.blended, k.setup.Input.Format = resized, top
	}
	return err
}

func (k *openKey) Change(keyer filter.Filter) error {
	k.watch.stop()
	k.Close()
	return k.open(keyer.(*chromakey))
}

func (k *openKey) Close() {
	k.watch.finish()
	k.closeSteps()
}

func (k *openKey) closeSteps() {
	if k.alone != nil {
		k.alone.Close()
	}
	if k.blended != nil {
		k.blended.Close()
	}
	k.alone, k.blended = nil, nil
}
