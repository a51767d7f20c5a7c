package pipeline

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/ops"
)

// nvencSurfaces copies an application's GPU memory into pictures that NVENC can take. NVENC finds
// every plane from the first, remembers memory by its address even after that is freed, and holds more
// pictures than an application's ring of buffers may have.
type nvencSurfaces struct {
	format frame.Format
	copier *ops.Repack
}

// adopt borrows a frame, and returns a reference to it or to a copy.
func (s *nvencSurfaces) adopt(device *hwctx.Device, f *frame.Frame) (*frame.Frame, error) {
	if !av.FrameAt(f.AVFrame()).IsOutsideCUDAPool() {
		return f.Ref(), nil
	}
	if format := f.Format(); format != s.format {
		copier, err := ops.NewRepack(device, format, format)
		if err != nil {
			return nil, err
		}
		s.close()
		s.format, s.copier = format, copier
	}
	return s.copier.Apply(f)
}

func (s *nvencSurfaces) close() {
	if s.copier != nil {
		s.copier.Close()
	}
	*s = nvencSurfaces{}
}
