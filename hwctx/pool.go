package hwctx

import (
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/inspect"
)

// Pool allocates pictures of one format and reuses the memory of those that have been released.
// Get is safe for concurrent use.
type Pool struct {
	format frame.Format
	layout layout
	// frames is libav's pool, or only a description of the pictures in blocks. On the host it is zero.
	frames av.Buffer
	blocks *recycler
	closed bool
}

// NewPool returns a pool in the Memory that the format names, which the caller closes. On the GPU,
// pictures that NVENC could take come from one of libav's own pools.
func (d *Device) NewPool(format frame.Format) (*Pool, error) {
	switch {
	case format.Memory == frame.Host:
		return newHostPool(format, allocateOnHost)
	case format.Memory != frame.CUDA:
		return nil, fmt.Errorf("cannot allocate %v: textures come from their owner", format)
	case d.gpu == nil:
		return nil, errNoGPU
	default:
		return d.gpu.newPool(format)
	}
}

func newHostPool(format frame.Format, allocate allocator) (*Pool, error) {
	placed, err := layoutOf(format, hostAlignment)
	if err != nil {
		return nil, err
	}
	inspect.OpenPools.Add(1)
	return &Pool{format: format, layout: placed, blocks: &recycler{size: placed.size, allocate: allocate}}, nil
}

func (g *gpu) newPool(format frame.Format) (*Pool, error) {
	placed, err := layoutOf(format, gpuAlignment)
	if err != nil {
		return nil, err
	}
	pool := &Pool{format: format, layout: placed}
	if suitsNVENC(format) {
		pool.frames, err = av.NewCUDAFrames(g.av, format.Width, format.Height, placed.pixel)
	} else {
		pool.frames, err = av.DescribeCUDAFrames(g.av, format.Width, format.Height, placed.pixel)
		pool.blocks = &recycler{size: placed.size, allocate: g.allocate}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot allocate %v: %w", format, err)
	}
	inspect.OpenPools.Add(1)
	return pool, nil
}

// At odd sizes the chroma planes of libav's pools overlap, and NVENC refuses those sizes anyway.
func suitsNVENC(format frame.Format) bool {
	switch format.Pixel {
	case frame.NV12, frame.YUV420P, frame.P010:
		return format.Width%2 == 0 && format.Height%2 == 0
	case frame.YUV444P, frame.YUV444P16, frame.BGRX, frame.RGBX:
		return true
	default:
		return false
	}
}

// Get returns a picture with uninitialised pixels and no timestamp, which the caller releases.
func (p *Pool) Get() (*frame.Frame, error) {
	if p.closed {
		return nil, fmt.Errorf("cannot allocate %v: the pool is closed", p.format)
	}
	return build(p.format, func(empty av.Frame) error {
		if p.blocks == nil {
			return empty.AllocateCUDAPicture(p.frames)
		}
		return p.fillFromBlock(empty)
	})
}

func (p *Pool) fillFromBlock(empty av.Frame) error {
	if p.format.Memory == frame.Host {
		empty.SetPicture(p.format.Width, p.format.Height, p.layout.pixel)
	} else if err := empty.SetHardwareFrames(p.frames); err != nil {
		return err
	}
	memory, err := p.blocks.take()
	if err != nil {
		return err
	}
	for index, plane := range p.layout.planes {
		empty.SetPlane(index, memory.address+uintptr(plane.offset), plane.stride)
	}
	return empty.HoldMemory(memory.address, p.layout.size, func() { p.blocks.giveBack(memory) })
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
	if p.closed {
		return
	}
	p.closed = true
	inspect.OpenPools.Add(-1)
	if p.blocks != nil {
		p.blocks.close()
	}
	p.frames.Unref()
}
