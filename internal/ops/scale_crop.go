package ops

import (
	"fmt"
	"image"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/kernel"
)

// Scaling says how pictures are brought to a size.
type Scaling struct {
	Size   image.Point
	Method kernel.Method
	// Fields keeps the even and the odd rows apart, and ByAlpha makes it an AlphaScale.
	Fields, ByAlpha bool
}

// ScaleCrop gives the bytes of a Scale and then a Crop, and computes only the part that is kept.
type ScaleCrop struct{ scale *AlphaScale }

// NewScaleCrop opens the pair, for parts of the size of out.
func NewScaleCrop(device *hwctx.Device, in, out frame.Format, scaling Scaling) (*ScaleCrop, error) {
	whole := out
	whole.Width, whole.Height = scaling.Size.X, scaling.Size.Y
	plain, err := newScale(device, in, whole, out, scaling.Method, scaling.Fields)
	scale := &AlphaScale{Scale: plain}
	if err == nil && scaling.ByAlpha {
		scale, err = weighing(plain)
	}
	if err != nil {
		return nil, err
	}
	return &ScaleCrop{scale}, nil
}

// Apply is as Crop's. The corner is in the scaled picture.
func (s *ScaleCrop) Apply(source *frame.Frame, corner image.Point) (*frame.Frame, error) {
	if part := boundsOf(s.scale.out).Add(corner); !part.In(boundsOf(s.scale.whole)) {
		return nil, fmt.Errorf("cannot crop %v from %v", part, s.scale.whole)
	}
	s.scale.corner = corner
	return s.scale.Apply(source)
}

// Close ends the step. Its results stay valid until they are released.
func (s *ScaleCrop) Close() { s.scale.Close() }
