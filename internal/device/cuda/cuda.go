// Package cuda is the only caller of the CUDA driver. It loads the driver on first use, so that one
// binary serves machines with and without a card.
package cuda

/*
#cgo CFLAGS: -Wall
#cgo LDFLAGS: -ldl
#include "driver.h"
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
)

// ErrNoDriver means that libcuda could not be loaded.
var ErrNoDriver = errors.New("the NVIDIA driver could not be loaded")

// Error is a CUresult other than success.
type Error int

// The results that callers tell apart.
const (
	ErrOutOfMemory    Error = 2
	ErrNoDevice       Error = 100
	ErrNotFound       Error = 500
	ErrDriverMismatch Error = 803
)

func (e Error) Error() string {
	var text, name *C.char // the driver leaves them nil for a code that it does not know
	C.gf_cuGetErrorString(C.int(e), &text)
	C.gf_cuGetErrorName(C.int(e), &name)
	return fmt.Sprintf("%s (%s)", cmp.Or(C.GoString(text), "unknown error"), C.GoString(name))
}

func check(action string, result C.int) error {
	switch err := Error(result); err {
	case 0:
		return nil
	case ErrOutOfMemory:
		return fmt.Errorf("CUDA could not %s: %w; nvidia-smi shows what holds it", action, err)
	default:
		return fmt.Errorf("CUDA could not %s: %w", action, err)
	}
}

var load = sync.OnceValue(func() error {
	if message := C.GoString(C.gf_cuda_load()); message != "" {
		return fmt.Errorf("%w: %s", ErrNoDriver, message)
	}
	return check("start", C.gf_cuInit(0))
})

// Version is a major and a minor number.
type Version struct{ Major, Minor int }

// Before reports whether v is older than other.
func (v Version) Before(other Version) bool {
	return v.Major < other.Major || v.Major == other.Major && v.Minor < other.Minor
}

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// Card describes one GPU.
type Card struct {
	Name        string
	Capability  Version
	Driver      Version // the newest CUDA that its driver supports
	MemoryBytes int
	CacheBytes  int // of the L2 cache
}

// Cards loads the driver and lists the GPUs by index.
func Cards() ([]Card, error) {
	if err := load(); err != nil {
		return nil, err
	}
	var count C.int
	if err := check("count the GPUs", C.gf_cuDeviceGetCount(&count)); err != nil {
		return nil, err
	}
	cards := make([]Card, count)
	for index := range count {
		if err := cards[index].query(index); err != nil {
			return nil, err
		}
	}
	return cards, nil
}

func (c *Card) query(index C.int) error {
	const cacheSize, capabilityMajor, capabilityMinor = 38, 75, 76 // CUdevice_attribute
	var name [256]C.char
	var memory C.size_t
	var card, driver, major, minor, cache C.int
	if err := check("describe a GPU", C.gf_cuDeviceGet(&card, index)); err != nil {
		return err
	}
	if err := check("describe a GPU", cmp.Or(
		C.gf_cuDriverGetVersion(&driver),
		C.gf_cuDeviceGetName(&name[0], C.int(len(name)), card),
		C.gf_cuDeviceTotalMem_v2(&memory, card),
		C.gf_cuDeviceGetAttribute(&major, capabilityMajor, card),
		C.gf_cuDeviceGetAttribute(&minor, capabilityMinor, card),
		C.gf_cuDeviceGetAttribute(&cache, cacheSize, card),
	)); err != nil {
		return err
	}
	*c = Card{
		Name: C.GoString(&name[0]), Capability: Version{int(major), int(minor)},
		Driver:      Version{int(driver) / 1000, int(driver) % 1000 / 10},
		MemoryBytes: int(memory), CacheBytes: int(cache),
	}
	return nil
}

// Context is a CUDA context with the stream on which its work is queued. It is safe for
// concurrent use.
type Context struct{ handle, stream C.GfHandle }

// Borrow wraps a context and a stream that someone else owns.
func Borrow(handle, stream uintptr) (Context, error) {
	return Context{C.GfHandle(handle), C.GfHandle(stream)}, load()
}

// Create makes a context on the GPU with the given index, for Destroy to end.
func Create(index int) (Context, error) {
	if err := load(); err != nil {
		return Context{}, err
	}
	var card C.int
	var handle C.GfHandle
	result := C.gf_cuDeviceGet(&card, C.int(index))
	if result == 0 {
		result = C.gf_cuda_create(&handle, card)
	}
	return Context{handle: handle}, check("create a context", result)
}

// Destroy ends a context from Create, and frees all that it holds.
func (c Context) Destroy() error { return check("destroy a context", C.gf_cuCtxDestroy_v2(c.handle)) }

// Handles returns what Borrow takes.
func (c Context) Handles() (handle, stream uintptr) { return uintptr(c.handle), uintptr(c.stream) }

// Card returns the index of the context's GPU.
func (c Context) Card() (int, error) {
	var card C.int
	err := check("find the GPU of a context", C.gf_cuCtxGetDevice(c.handle, &card))
	return int(card), err
}

// Wait returns when all queued work is done, with its error if it failed. It sleeps on an event, since in a
// context with the default flags a wait for the stream itself spins.
func (c Context) Wait() error {
	if mark, err := c.Mark(); err == nil && mark.Finish() == nil {
		return nil
	}
	return check("finish its work", C.gf_cuStreamSynchronize(c.handle, c.stream))
}

// IsIdle reports whether all queued work is done.
func (c Context) IsIdle() bool { return C.gf_cuStreamQuery(c.handle, c.stream) == 0 }

// NewStream returns the same context with a queue that runs beside this one, for DestroyStream to end.
func (c Context) NewStream() (Context, error) {
	var stream C.GfHandle
	err := check("create a stream", C.gf_cuStreamCreate(c.handle, &stream, C.STREAM_NON_BLOCKING))
	return Context{c.handle, stream}, err
}

// DestroyStream ends a queue from NewStream.
func (c Context) DestroyStream() error {
	return check("destroy a stream", C.gf_cuStreamDestroy_v2(c.handle, c.stream))
}

// Follow holds back what is queued from now on, until an event of another queue is reached.
func (c Context) Follow(event Event) error {
	return check("join two streams", C.gf_cuStreamWaitEvent(c.handle, c.stream, event.handle, 0))
}
