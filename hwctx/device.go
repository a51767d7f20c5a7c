// Package hwctx is the device that filters run on: the CPU's threads and SIMD, and optionally a GPU.
// That is a CUDA context which is shared with libav, so that NVDEC, the filters and NVENC exchange frames
// with no copy, or on request an OpenCL or a VAAPI device. The package allocates frames, moves them between host
// and GPU, wraps an application's own CUDA memory as frames, and launches CUDA kernels.
package hwctx

import (
	"fmt"
	"runtime"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/device/nvidia"
	"github.com/gofilter/gofilter/internal/device/opencl"
	"github.com/gofilter/gofilter/internal/device/vaapi"
)

// Kind says which device is wanted.
type Kind int

// The kinds of device.
const (
	Auto   Kind = iota // CUDA if it works, otherwise the CPU alone
	CPU                // never loads the driver
	CUDA               // fails without a usable GPU
	OpenCL             // runs the native filters on any maker's GPU, or fails. Auto never chooses it
	VAAPI              // decodes and encodes on a GPU of Intel or AMD and filters on the CPU, or fails. Auto never chooses it
)

// Config chooses a device. The zero Config takes the first GPU if there is one, and all of the CPU.
type Config struct {
	Kind Kind
	// Index chooses among the GPUs that Cards lists, or for OpenCL among those of OpenCLDevices.
	Index int
	// RenderNode is the file of the VAAPI device, such as /dev/dri/renderD128. The default is the first that has a driver.
	// A job uses it for the VAAPI codecs that it names, whatever the Kind.
	RenderNode string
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
	sealed
	kind Kind
	simd SIMD
	// cuda is the accelerator, for what only CUDA offers.
	cuda     nvidia.GPU
	fallback error
}

// sealed is an alias so that the embedded field is not exported.
type sealed = device.Sealed

// Open opens a device, which the caller closes.
func Open(config Config) (*Device, error) {
	threads := &device.Threads{Count: config.Threads, MinStripBytes: device.WorthAThread}
	if threads.Count <= 0 {
		threads.Count = runtime.GOMAXPROCS(0)
	}
	d := &Device{kind: config.Kind, simd: config.MaxSIMD.available()}
	gpu, err := d.openGPU(config, threads)
	if err != nil && config.Kind != Auto {
		return nil, err
	}
	d.fallback, d.sealed = err, device.Seal(device.Device{Threads: threads, Host: device.NewHost(threads, d.simd.tier()), GPU: gpu})
	return d, nil
}

func (d *Device) openGPU(config Config, threads *device.Threads) (_ device.Accelerator, err error) {
	switch config.Kind {
	case CPU:
		return nil, nil
	case OpenCL:
		return opencl.Open(opencl.Config{Index: config.Index, Threads: threads})
	case VAAPI:
		return vaapi.Open(config.RenderNode)
	default:
		d.cuda, err = nvidia.Open(nvidia.Config{
			Index: config.Index, Context: config.Borrow.Context, Stream: config.Borrow.Stream, Demanded: config.Kind == CUDA, Threads: threads,
		})
		return d.cuda, err
	}
}

func (d *Device) gpu() device.Accelerator { return device.Of(d).GPU }

// Kind returns what was asked for, which tells a GPU that was demanded from one that was found.
func (d *Device) Kind() Kind { return d.kind }

// Memory returns where the device's GPU keeps pictures, or frame.Host if it has none.
func (d *Device) Memory() frame.Memory {
	if d.gpu() == nil {
		return frame.Host
	}
	return d.gpu().Memory()
}

// Fallback says why a device opened with Auto has no GPU. Otherwise it is nil.
func (d *Device) Fallback() error { return d.fallback }

// Name describes the device, as in "CUDA (NVIDIA L4)" or "CPU (AVX2)".
func (d *Device) Name() string {
	cpu := fmt.Sprintf("CPU (%v)", d.simd)
	switch d.Memory() {
	case frame.Host:
		return cpu
	case frame.VAAPI:
		return cpu + " and " + d.gpu().Name()
	default:
		return d.gpu().Name()
	}
}

// Holds reports whether the device can read the frame: one on the host, or on its own GPU and in its context.
func (d *Device) Holds(f *frame.Frame) bool {
	return f.Format().Memory == frame.Host || d.gpu() != nil && d.gpu().Holds(f)
}

// Needing returns the device for work that needs so many bytes of GPU memory. That is d itself, unless it
// was opened with Auto and less is free: then it is d's CPU alone, whose Fallback says so, and which
// needs no Close. Nothing is reserved.
func (d *Device) Needing(bytes int) *Device {
	if d.cuda == nil || d.kind != Auto {
		return d
	}
	shortage := d.cuda.CheckRoom(bytes)
	if shortage == nil {
		return d
	}
	cpu := *d
	cpu.cuda, device.Of(&cpu).GPU, cpu.fallback = nil, nil, shortage
	return &cpu
}

// Close ends the device, after the graphs, pools and transfers that use it. Frames stay valid until
// they are released.
func (d *Device) Close() error {
	if d.gpu() == nil {
		return nil
	}
	err := d.gpu().Close()
	d.cuda, device.Of(d).GPU = nil, nil
	return err
}
