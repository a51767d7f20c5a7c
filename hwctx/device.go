// Package hwctx is the device that filters run on: the CPU's threads and SIMD, and optionally a
// CUDA context that is shared with libav, so that NVDEC, the filters and NVENC exchange frames
// with no copy. It allocates frames, moves them between host and GPU, wraps an application's own
// GPU memory as frames, and launches kernels.
package hwctx

import (
	"fmt"
	"runtime"
	"unsafe"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// Kind says which device is wanted.
type Kind int

// The kinds of device.
const (
	Auto Kind = iota // CUDA if it works, otherwise the CPU alone
	CPU              // never loads the driver
	CUDA             // fails without a usable GPU
)

// Config chooses a device. The zero Config takes the first GPU if there is one, and all of the CPU.
type Config struct {
	Kind Kind
	// Index chooses among the GPUs that Cards lists.
	Index int
	// Borrow, unless it is zero, has the device work in the application's context, in place of a new
	// one on the GPU of Index. Its handles must outlive the device and every frame on it.
	Borrow Handles
	// Threads limits the threads of one CPU kernel. The default is GOMAXPROCS.
	Threads int
	// MaxSIMD caps the instruction set. Results do not depend on it.
	MaxSIMD SIMD
}

// Device is the CPU, with or without a GPU. It is safe for concurrent use, and any number of graphs
// may share it.
type Device struct {
	kind     Kind
	threads  int
	simd     SIMD
	gpu      *gpu
	fallback error
}

// Open opens a device, which the caller closes.
func Open(config Config) (*Device, error) {
	device := &Device{kind: config.Kind, threads: config.Threads, simd: config.MaxSIMD.available()}
	if device.threads <= 0 {
		device.threads = runtime.GOMAXPROCS(0)
	}
	if config.Kind == CPU {
		return device, nil
	}
	device.gpu, device.fallback = openGPU(config)
	if device.fallback != nil && config.Kind == CUDA {
		return nil, device.fallback
	}
	return device, nil
}

// Kind returns what was asked for, which tells a GPU that was demanded from one that was found.
func (d *Device) Kind() Kind { return d.kind }

// HasCUDA reports whether the device has a GPU.
func (d *Device) HasCUDA() bool { return d.gpu != nil }

// Fallback says why a device opened with Auto has no GPU. Otherwise it is nil.
func (d *Device) Fallback() error { return d.fallback }

// Name describes the device, as in "CUDA (NVIDIA L4)" or "CPU (AVX2)".
func (d *Device) Name() string {
	if d.gpu != nil {
		return fmt.Sprintf("CUDA (%s)", d.gpu.card.Name)
	}
	return fmt.Sprintf("CPU (%v)", d.simd)
}

// AVDevice returns libav's device context, an AVBufferRef that is borrowed until Close, for a
// decoder's hw_device_ctx. With no GPU it is nil.
func (d *Device) AVDevice() unsafe.Pointer {
	if d.gpu == nil {
		return nil
	}
	return d.gpu.av.Pointer()
}

// Handles returns the device's context and stream, which are borrowed until Close. With no GPU they are zero.
func (d *Device) Handles() (handles Handles) {
	if d.gpu != nil {
		handles.Context, handles.Stream = av.CUDAHandles(d.gpu.av)
	}
	return handles
}

// Holds reports whether the device can read the frame: one on the host, or in its own CUDA context.
func (d *Device) Holds(f *frame.Frame) bool {
	return f.Format().Memory == frame.Host || d.gpu != nil && av.FrameAt(f.AVFrame()).IsOn(d.gpu.av)
}

var errNoGPU = fmt.Errorf("%w: the device was opened without a GPU, or is closed", ErrNoCUDA)

// Close ends the device, after the graphs, pools and transfers that use it. Frames stay valid until
// they are released.
func (d *Device) Close() error {
	if d.gpu == nil {
		return nil
	}
	err := d.gpu.close()
	d.gpu = nil
	return err
}
