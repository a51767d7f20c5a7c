package ops

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/kernel"
)

// MaxMatteRadius is the most by which a matte can shrink or be feathered, in pixels.
const MaxMatteRadius = kernel.MaxMatteRadius

// View is what a Screen shows.
type View int

// The views. All but the result are opaque and grey.
const (
	ViewResult View = iota
	ViewMatte       // alpha, from black to white
	ViewStatus      // black for clear, white for solid, and one grey for all between
)

// Finish is what is done to a matte once it is made.
type Finish struct {
	Shrink, Feather int
	View            View
}

// Screen keys pictures by a ScreenModel. Its results have the format that Keyed gives.
type Screen struct {
	keying
	// scratch holds a matte between its passes across and down.
	scratch *hwctx.Pool
}

// NewScreen opens a key.
func NewScreen(device *hwctx.Device, in frame.Format) (*Screen, error) {
	base, err := newKeying(device, in, kernel.ScreenPTX)
	return &Screen{keying: base}, err
}

// Apply keys the picture that the model last looked at.
func (s *Screen) Apply(source *frame.Frame, model *ScreenModel, finish Finish) (*frame.Frame, error) {
	return s.produce(source, func(result *frame.Frame) error {
		KeepTags(result, source)
		keyed := imageOf(result, s.to)
		if err := s.run(kernel.Screen{Src: imageOf(source, s.from), Dst: keyed, Settings: model.kernelSettings()}); err != nil {
			return err
		}
		if err := s.rework(keyed, kernel.Erode, finish.Shrink); err != nil {
			return err
		}
		if err := s.rework(keyed, kernel.Blur, finish.Feather); err != nil {
			return err
		}
		return s.show(keyed, finish.View)
	})
}

func (s *Screen) rework(keyed kernel.Image, pass func(int, kernel.Direction) kernel.MattePass, radius int) (err error) {
	if radius == 0 {
		return nil
	}
	if s.scratch == nil {
		if s.scratch, err = s.newPlanePool(s.in, s.to); err != nil {
			return err
		}
	}
	between, err := s.scratch.Get()
	if err != nil {
		return err
	}
	defer between.Release()
	if err := s.run(matteJob(keyed, keyed.A, planeOf(between, 0), pass(radius, kernel.Across))); err != nil {
		return err
	}
	return s.run(matteJob(keyed, planeOf(between, 0), keyed.A, pass(radius, kernel.Down)))
}

func matteJob(of kernel.Image, src, dst kernel.Plane, pass kernel.MattePass) kernel.Matte {
	return kernel.Matte{Src: src, Dst: dst, Width: of.Width, Height: of.Height, Depth: of.Depth, Pass: pass}
}

func (s *Screen) show(keyed kernel.Image, view View) error {
	if view == ViewResult {
		return nil
	}
	code, opaque := float32(int(1)<<(keyed.Depth-8)), float32(int(1)<<keyed.Depth-1)
	black, span := 16*code, 219*code
	if s.in.Range == frame.RangeFull {
		black, span = 0, opaque
	}
	luma := kernel.Paint(black, span/opaque, 0)
	if view == ViewStatus {
		luma = kernel.Paint(black, 0, span/2)
	}
	chroma := keyed
	chroma.Width, chroma.Height = keyed.ChromaWidth(), keyed.ChromaHeight()
	neutral := kernel.Paint(128*code, 0, 0)
	for _, job := range []kernel.Matte{
		matteJob(keyed, keyed.A, keyed.Y, luma), matteJob(keyed, keyed.Y, keyed.A, kernel.Paint(opaque, 0, 0)),
		matteJob(chroma, keyed.Y, keyed.U, neutral), matteJob(chroma, keyed.Y, keyed.V, neutral),
	} {
		if err := s.run(job); err != nil {
			return err
		}
	}
	return nil
}

// CanScreenOverlay reports whether ScreenOverlay takes a pair of formats: Overlay's, without alpha.
func CanScreenOverlay(main, top frame.PixelFormat) bool {
	return CanOverlay(main, top) && !main.HasAlpha() && !top.HasAlpha()
}

// ScreenOverlay gives the bytes of a Screen of the top with no Finish and then an Overlay, in one pass.
type ScreenOverlay struct{ layers }

// NewScreenOverlay opens the pair. top is the format before the key.
func NewScreenOverlay(device *hwctx.Device, main, top frame.Format) (*ScreenOverlay, error) {
	base, err := newLayers(device, main, top, CanScreenOverlay(main.Pixel, top.Pixel), kernel.ScreenPTX, kernel.RepackPTX)
	return &ScreenOverlay{base}, err
}

// Apply is as Overlay's, for the top that the model last looked at.
func (s *ScreenOverlay) Apply(main, top *frame.Frame, x, y int, model *ScreenModel) (*frame.Frame, error) {
	return s.compose(main, top, x, y, func(job kernel.Overlay) error {
		return s.run(kernel.ScreenOverlay{Main: job.Main, Top: job.Top, Dst: job.Dst, X: x, Y: y, Settings: model.kernelSettings()})
	})
}
