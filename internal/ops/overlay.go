package ops

import (
	"errors"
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

func newLayers(device *hwctx.Device, main, top frame.Format, possible bool, modules ...string) (layers, error) {
	if !possible || main.Memory != top.Memory {
		return layers{}, fmt.Errorf("cannot overlay %v on %v", top, main)
	}
	base, err := newStep(device, main, main, modules...)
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
		return run(l.jobFor(result, main, top, x, y))
	})
}

func (l layers) jobFor(result, main, top *frame.Frame, x, y int) kernel.Overlay {
	return kernel.Overlay{Main: imageOf(main, l.under), Top: imageOf(top, l.over), Dst: imageOf(result, l.under), X: x, Y: y}
}

// Overlay blends a top picture over a main one.
type Overlay struct {
	layers
	// Opacity multiplies the top's alpha. It is from 0 to 1, and starts at 1.
	Opacity float64
	// scratch gives planes that stand in for the top's alpha. It is opened when it is first needed.
	scratch runner
	planes  *hwctx.Pool
}

// NewOverlay opens an overlay.
func NewOverlay(device *hwctx.Device, main, top frame.Format) (*Overlay, error) {
	base, err := newLayers(device, main, top, CanOverlay(main.Pixel, top.Pixel), kernel.OverlayPTX)
	return opened(&Overlay{layers: base, Opacity: 1, scratch: runner{device: device}}, err)
}

// Resize readies the overlay for tops of a size.
func (o *Overlay) Resize(width, height int) {
	if width != o.top.Width || height != o.top.Height {
		o.scratch.Close()
		o.top.Width, o.top.Height, o.planes = width, height, nil
	}
}

// Close ends the step. Its results stay valid until they are released.
func (o *Overlay) Close() {
	o.scratch.Close()
	o.layers.Close()
}

// Apply puts the top's corner at x and y, rounded down to the chroma grid.
func (o *Overlay) Apply(main, top *frame.Frame, x, y int) (*frame.Frame, error) {
	return o.compose(main, top, x, y, o.blend)
}

// Draw is Apply for a main picture on the host whose samples nothing else needs. It may change those, and return a
// reference to them.
func (o *Overlay) Draw(main, top *frame.Frame, x, y int) (*frame.Frame, error) {
	if o.under.Alpha { // which the top's weights are made from while it is replaced
		return o.Apply(main, top, x, y)
	}
	if err := errors.Join(o.accept(main, o.in), o.accept(top, o.top)); err != nil {
		return nil, err
	}
	result := main.Ref()
	offerHDR(result, top)
	if err := o.blend(o.jobFor(result, main, top, x, y)); err != nil {
		result.Release()
		return nil, err
	}
	return result, nil
}

func (o *Overlay) newPlane() (_ *frame.Frame, err error) {
	if o.planes == nil {
		if o.planes, err = o.scratch.newPlanePool(o.top, o.over); err != nil {
			return nil, err
		}
	}
	return o.planes.Get()
}

func (o *Overlay) blend(job kernel.Overlay) error {
	if o.Opacity < 1 {
		thinned, err := o.newPlane()
		if err != nil {
			return err
		}
		defer thinned.Release()
		if err := o.thin(&job.Top, planeOf(thinned, 0), o.Opacity); err != nil {
			return err
		}
	}
	if o.under.Alpha {
		return o.blendOverAlpha(job)
	}
	if job.Dst.Y == job.Main.Y {
		return o.runRows(job, o.top.Height*o.top.Width/o.in.Width)
	}
	return o.run(job)
}

// thin gives the top a plane that holds its alpha times the opacity. For an opaque one, a single row serves for all.
func (r runner) thin(top *kernel.Image, plane kernel.Plane, opacity float64) error {
	job := kernel.Opacity{Src: top.A, Dst: kernel.Raster{Plane: plane, Width: top.Width, Height: top.Height}, Depth: top.Depth, Factor: opacity}
	if !top.Alpha {
		job.Dst.Height, plane.Stride = 1, 0
	}
	top.Alpha, top.A = true, plane
	return r.runRows(job, job.Dst.Height*top.Width/r.in.Width)
}

func (o *Overlay) blendOverAlpha(job kernel.Overlay) error {
	coverage := kernel.Coverage{Main: job.Main, Top: job.Top, X: job.X, Y: job.Y, Alpha: job.Dst.A}
	if job.Top.Alpha {
		effective, err := o.newPlane()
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
