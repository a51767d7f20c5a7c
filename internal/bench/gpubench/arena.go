package gpubench

import (
	"errors"
	"image"
	"math/rand/v2"

	"github.com/gofilter/gofilter/internal/device/cuda"
	"github.com/gofilter/gofilter/internal/kernel"
)

// libav's pools round strides up to this on most cards.
const strideAlignment = 512

// arena hands out planes from two regions of device memory, each several times the cache. Sources
// hold random bytes and are never written.
type arena struct {
	gpu              cuda.Context
	size             image.Point
	sources, results region
	movedBytes       int
	textures         []uintptr
	tables           map[string]uintptr
	plate            *modelledPlate
	err              error // any failure to make a texture or a table
}

type region struct {
	address    uintptr
	size, used int
}

func newArena(gpu cuda.Context, card cuda.Card, size image.Point) (*arena, error) {
	// No workload reads or writes more than this in a frame.
	largestFrame := 3 * max(alignedStride(2*size.X+2)*(size.Y+1), alignedStride(size.Y+1)*size.X)
	bytes := alignedStride(max(8*card.CacheBytes, 2*largestFrame))
	address, err := gpu.Allocate(2 * bytes)
	if err != nil {
		return nil, err
	}
	a := &arena{gpu: gpu, size: size, sources: region{address, bytes, 0}, results: region{address + uintptr(bytes), bytes, 0}}
	a.tables = map[string]uintptr{}
	noise := make([]byte, min(bytes, 16<<20))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it cannot fail
	for at := 0; at < bytes && err == nil; at += len(noise) {
		err = gpu.Write(address+uintptr(at), noise[:min(len(noise), bytes-at)])
	}
	if err != nil {
		return nil, errors.Join(err, a.close())
	}
	return a, nil
}

func alignedStride(rowBytes int) int {
	return (rowBytes + strideAlignment - 1) / strideAlignment * strideAlignment
}

// rotate builds as many frames of work as the arena holds, and counts the bytes that one moves.
func (a *arena) rotate(build func(*arena) []kernel.Launch) (frames [][]kernel.Launch, movedBytes int) {
	a.sources.used, a.results.used, a.movedBytes = 0, 0, 0
	frames = append(frames, build(a))
	movedBytes = a.movedBytes
	for count := min(a.sources.size/max(a.sources.used, a.results.used), mostFrames); len(frames) < count; {
		frames = append(frames, build(a))
	}
	return frames, movedBytes
}

func (a *arena) take(from *region, rowBytes, rows int) kernel.Plane {
	plane := kernel.Plane{Address: from.address + uintptr(from.used), Stride: alignedStride(rowBytes)}
	from.used += plane.Stride * rows
	a.movedBytes += rowBytes * rows
	return plane
}

func (a *arena) texture(plane kernel.Plane, size image.Point, channels int, normalized bool) uintptr {
	object, err := a.gpu.CreateTexture(cuda.Texture{
		Address: plane.Address, Stride: plane.Stride, Width: size.X, Height: size.Y,
		Channels: channels, ChannelBits: 8, Normalized: normalized,
	})
	if err != nil {
		a.err = errors.Join(a.err, err)
		return 0
	}
	a.textures = append(a.textures, object)
	return object
}

// copying returns a copy that reads and writes as many bytes in all.
func (a *arena) copying(movedBytes int) contender {
	spacing := alignedStride(movedBytes / 2)
	return func(frame int) error {
		offset := uintptr(frame % (a.sources.size / spacing) * spacing)
		return a.gpu.Copy(a.results.address+offset, a.sources.address+offset, movedBytes/2)
	}
}

func (a *arena) occupy() error {
	const passes = 4
	var err error
	for range passes {
		err = errors.Join(err, a.gpu.Copy(a.results.address, a.sources.address, a.sources.size))
	}
	return err
}

func (a *arena) close() error {
	err := a.gpu.Wait()
	for _, texture := range a.textures {
		err = errors.Join(err, a.gpu.DestroyTexture(texture))
	}
	for _, table := range a.tables {
		err = errors.Join(err, a.gpu.Free(table))
	}
	return errors.Join(err, a.gpu.Free(a.sources.address))
}

// table returns the address of a copy of some data, which is made once.
func (a *arena) table(data []byte) uintptr {
	address, known := a.tables[string(data)]
	if !known {
		var err error
		if address, err = a.gpu.Allocate(len(data)); err == nil {
			a.tables[string(data)] = address
			err = a.gpu.Write(address, data)
		}
		a.err = errors.Join(a.err, err)
	}
	return address
}
