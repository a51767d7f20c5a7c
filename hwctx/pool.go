package hwctx

import (
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device"
)

// Pool allocates pictures of one format and reuses the memory of those that have been released.
// Get is safe for concurrent use.
type Pool struct {
	format frame.Format
	memory device.Pool
	closed bool
}

// NewPool returns a pool in the Memory that the format names, which the caller closes. On the GPU,
// pictures that NVENC could take come from one of libav's own pools.
func (d *Device) NewPool(format frame.Format) (*Pool, error) {
	if format.Memory == frame.CUDATexture {
		return nil, fmt.Errorf("cannot allocate %v: textures come from their owner", format)
	}
	backend, err := device.Of(d).Backend(format.Memory)
	if err != nil {
		return nil, err
	}
	return newPool(backend, format)
}

func newPool(backend device.Backend, format frame.Format) (*Pool, error) {
	memory, err := backend.NewPool(format)
	if err != nil {
		return nil, err
	}
	return &Pool{format: format, memory: memory}, nil
}

// Get returns a picture with uninitialised pixels and no timestamp, which the caller releases.
func (p *Pool) Get() (*frame.Frame, error) {
	if p.closed {
		return nil, fmt.Errorf("cannot allocate %v: the pool is closed", p.format)
	}
	return build(p.format, p.memory.Fill)
}

// build returns a frame of the given format, whose contents fill supplies.
func build(format frame.Format, fill func(empty av.Frame) error) (*frame.Frame, error) {
	contents := av.NewFrame()
	defer contents.Free()
	if err := fill(contents); err != nil {
		return nil, fmt.Errorf("cannot allocate %v: %w", format, err)
	}
	built, err := frame.FromAVFrame(contents.Pointer(), format.TimeBase)
	if err != nil {
		return nil, err
	}
	built.Retag(format)
	return built, nil
}

// Close frees the pool's memory, each part as soon as its picture has been released.
func (p *Pool) Close() {
	if !p.closed {
		p.closed = true
		p.memory.Close()
	}
}
