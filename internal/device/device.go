// Package device is where pictures lie and kernels run: the host, and at most one accelerator. Code above it
// asks for the Backend of a picture's memory, and need not know which kind that is.
//
// Package hwctx is its public face, and checks arguments before they get here.
package device

import (
	"errors"
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device/bands"
	"github.com/gofilter/gofilter/internal/kernel"
)

// Backend is one kind of memory, and the processors that work on it. It is safe for concurrent use.
type Backend interface {
	NewPool(format frame.Format) (Pool, error)
	// NewBuffer returns uninitialised memory, for what is written seldom.
	NewBuffer(size int) (Buffer, error)
	// NewMirror returns a Buffer for data that is written or read at every frame. On the host it is data itself.
	// It may be written again only once a Read of some Buffer has returned.
	NewMirror(data []byte) (Buffer, error)
	// Compile prepares modules of kernels, so that their first job need not wait for that.
	Compile(modules ...string) error
	// Run does a job, or queues it. unitBytes is the memory that one of its units touches.
	Run(job kernel.DeviceJob, unitBytes int) error
}

// Accelerator is a Backend that works through one queue, in order, while the host goes on. Memory can be reused
// as soon as its frame is released, since whatever still reads it is ahead in the queue.
type Accelerator interface {
	Backend
	Name() string
	// Memory is that of its own pictures. A Pool in host memory gives those that it can download into fastest.
	Memory() frame.Memory
	MemoryLeft() (int, error)
	// Holds reports whether it can read a picture that is not on the host.
	Holds(picture *frame.Frame) bool
	// NewTransfer brings pictures into the memory of results, from the other.
	NewTransfer(results bands.Pool) Transfer
	// CopyRows queues a copy within its memory.
	CopyRows(to, from kernel.Plane, rowBytes, rows int) error
	// ReadRows waits for the queue, and returns as many rows of each plane, back to back.
	ReadRows(planes []kernel.Plane, rowBytes, rows int) ([]byte, error)
	Launch(launch kernel.Launch) error
	// Wait returns when the queue is empty, with the error of any work that failed.
	Wait() error
	// AwaitReleases returns when it holds no memory that only finished work has needed.
	AwaitReleases()
	Close() error
}

// Pool has the memory for pictures of one format. Fill is safe for concurrent use.
type Pool interface {
	Fill(empty av.Frame) error
	// Close frees each picture's memory as soon as it has been released.
	Close()
}

// Buffer is memory outside any frame that kernels can reach. It is for one goroutine at a time.
type Buffer interface {
	// Address is aligned as a kernel's widest access needs.
	Address() uintptr
	// Write comes after the kernels that are queued, and is done with from when it returns.
	Write(from []byte) error
	// Read waits for the kernels that are queued.
	Read(to []byte) error
	// Close waits for them too, and frees the memory.
	Close()
}

// Transfer moves pictures of one format, as hwctx.Transfer describes.
type Transfer interface {
	Apply(source *frame.Frame) (*frame.Frame, error)
	Close()
}

// ErrNoGPU is in every error that means that there is no usable accelerator.
var ErrNoGPU = errors.New("CUDA is not available")

// Device is what a graph runs on.
type Device struct {
	Threads *Threads
	Host    Backend
	// GPU is nil if there is none.
	GPU Accelerator
}

// Accelerator returns the GPU, or an error if there is none.
func (d *Device) Accelerator() (Accelerator, error) {
	if d.GPU == nil {
		return nil, fmt.Errorf("%w: the device was opened without a GPU, or is closed", ErrNoGPU)
	}
	return d.GPU, nil
}

// Backend returns the one that works on a kind of memory.
func (d *Device) Backend(memory frame.Memory) (Backend, error) {
	if memory == frame.Host {
		return d.Host, nil
	}
	if d.GPU != nil && d.GPU.Memory() != memory.Linear() {
		return nil, fmt.Errorf("%s has no %v memory", d.GPU.Name(), memory)
	}
	return d.Accelerator()
}

// Sealed is embedded in hwctx.Device. It exports nothing, so it adds nothing to the public API.
type Sealed struct{ device Device }

// Seal is the converse of Of.
func Seal(d Device) Sealed { return Sealed{d} }

func (s *Sealed) unseal() *Device { return &s.device }

// Public is a *hwctx.Device.
type Public interface{ unseal() *Device }

// Of returns the Device within it.
func Of(public Public) *Device { return public.unseal() }
