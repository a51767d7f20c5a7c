package ops

import (
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/kernel"
)

// CanOverlay reports whether Overlay takes a pair of formats: YUV of one depth and subsampling.
func CanOverlay(main, top frame.PixelFormat) bool {
	under, knownUnder := layoutOf(main)
	over, knownOver := layoutOf(top)
	return knownUnder && knownOver && sameGrid(under, over)
}

// CanKeyOverlay reports whether KeyOverlay takes a pair of formats: 4:2:0 without alpha.
func CanKeyOverlay(main, top frame.PixelFormat) bool {
	layout, _ := layoutOf(main)
	return CanOverlay(main, top) && layout.ChromaShiftY == 1 && !main.HasAlpha() && !top.HasAlpha()
}

// layers is a step that puts one picture on another.
type layers struct {
	step
	top         frame.Format
	under, over kernel.Layout
}

func newLayers(device *hwctx.Device, main, top frame.Format, possible bool, module string) (layers, error) {
	if !possible || main.Memory != top.Memory {
		return layers{}, fmt.Errorf("cannot overlay %v on %v", top, main)
	}
	base, err := newStep(device, main, main, module)
	under, _ := layoutOf(main.Pixel)
	over, _ := layoutOf(top.Pixel)
	return layers{base, top, under, over}, err
}

func (l layers) compose(main, top *frame.Frame, x, y int, run func(kernel.Overlay) error) (*frame.Frame, error) {
	if err := l.accept(top, l.top); err != nil {
		return nil, err
	}
	return l.produce(main, func(result *frame.Frame) error {
		KeepTags(result, main)
		offerHDR(result, top)
		return run(kernel.Overlay{
			Main: imageOf(main, l.under), Top: imageOf(top, l.over), Dst: imageOf(result, l.under), X: x, Y: y,
		})
	})
}

// Overlay blends a top picture over a main one.
type Overlay struct {
	layers
	// scratch is for the alpha with which a top covers a main that has alpha of its own.
	scratch *hwctx.Pool
}

// NewOverlay opens an overlay.
func NewOverlay(device *hwctx.Device, main, top frame.Format) (*Overlay, error) {
	base, err := newLayers(device, main, top, CanOverlay(main.Pixel, top.Pixel), kernel.OverlayPTX)
	if err != nil {
		return nil, err
	}
	overlay := &Overlay{layers: base}
	if base.under.Alpha && base.over.Alpha {
		overlay.scratch, err = overlay.newPlanePool(top, base.over)
	}
	return opened(overlay, err)
}

// Apply puts the top's corner at x and y, rounded down to the chroma grid.
func (o *Overlay) Apply(main, top *frame.Frame, x, y int) (*frame.Frame, error) {
	return o.compose(main, top, x, y, o.blend)
}

func (o *Overlay) blend(job kernel.Overlay) error {
	if !o.under.Alpha {
		return o.run(job)
	}
	coverage := kernel.Coverage{Main: job.Main, Top: job.Top, X: job.X, Y: job.Y, Alpha: job.Dst.A}
	if o.over.Alpha {
		effective, err := o.scratch.Get()
		if err != nil {
			return err
		}
		defer effective.Release()
		coverage.Effective = planeOf(effective, 0)
		job.Top.A = coverage.Effective
	}
	if err := o.run(coverage); err != nil {
		return err
	}
	return o.run(job)
}

// KeyOverlay gives the bytes of a Key of the top and then an Overlay, in one pass.
type KeyOverlay struct {
	layers
	settings KeySettings
}

// NewKeyOverlay opens the pair. top is the format before the key.
func NewKeyOverlay(device *hwctx.Device, main, top frame.Format, settings KeySettings) (*KeyOverlay, error) {
	base, err := newLayers(device, main, top, CanKeyOverlay(main.Pixel, top.Pixel), kernel.KeyOverlayPTX)
	return &KeyOverlay{base, settings}, err
}

// Apply is as Overlay's.
func (k *KeyOverlay) Apply(main, top *frame.Frame, x, y int) (*frame.Frame, error) {
	return k.compose(main, top, x, y, func(job kernel.Overlay) error {
		return k.run(kernel.KeyOverlay{Main: job.Main, Top: job.Top, Dst: job.Dst, X: x, Y: y, Settings: k.settings})
	})
}
