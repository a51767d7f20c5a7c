package pipeline

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/ops"
)

// mostKeptPools bounds the memory that a stream whose format keeps changing leaves behind.
const mostKeptPools = 4

// nvencSurfaces lets NVENC see only memory that lives as long as it does, since libav remembers each
// picture by its address even after that is freed. It keeps the first few pools open, and copies pictures
// from any other. It also copies an application's own memory: NVENC finds every plane from the first, and
// holds more pictures than an application's ring of buffers may have.
type nvencSurfaces struct {
	pools  []av.Buffer
	copier *ops.Repack
}

// adopt borrows a frame, and returns a reference to it or to a copy.
func (s *nvencSurfaces) adopt(device *hwctx.Device, f *frame.Frame) (_ *frame.Frame, err error) {
	if !avFrame(f).IsOutsideCUDAPool() && s.keep(avFrame(f).HardwareFrames()) {
		return f.Ref(), nil
	}
	if s.copier == nil {
		if s.copier, err = ops.NewRepack(device, f.Format(), f.Format()); err != nil {
			return nil, err
		}
	}
	return s.copier.Apply(f)
}

func (s *nvencSurfaces) keep(pool av.Buffer) (kept bool) {
	if slices.ContainsFunc(s.pools, pool.Is) {
		return true
	}
	if len(s.pools) == mostKeptPools {
		return false
	}
	s.pools = append(s.pools, pool.Ref())
	return true
}

// close comes after the encoder's.
func (s *nvencSurfaces) close() {
	for _, pool := range s.pools {
		pool.Unref()
	}
	if s.copier != nil {
		s.copier.Close()
	}
	*s = nvencSurfaces{}
}
