package hwctx

import (
	"fmt"
	"unsafe"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/device/nvidia"
)

// ErrNoCUDA is in every error that means that there is no usable GPU.
var ErrNoCUDA = device.ErrNoGPU

// Card describes one GPU.
type Card struct {
	Name string
	// Capability is the compute capability, such as "8.9".
	Capability string
	// Driver is the newest version of CUDA that the driver supports, such as "12.4".
	Driver      string
	MemoryBytes int
	// Problem says why the filters cannot run on this card, and is nil if they can.
	Problem error
}

// Cards lists the GPUs by index. With none, the error gives the cause and the remedy.
func Cards() ([]Card, error) {
	found, err := nvidia.Cards()
	var cards []Card
	for _, card := range found {
		cards = append(cards, Card{card.Name, card.Capability.String(), card.Driver.String(), card.MemoryBytes, nvidia.Problem(card)})
	}
	return cards, err
}

// Handles are the CUDA driver's names for where a device works.
//
// The decoder, the filters and the encoder all queue their work on Stream, and none waits for another
// stream. So an application that writes a frame either queues that on Stream too, or has Stream wait
// for it (cuStreamWaitEvent), or finishes it first. To read a frame it does the converse.
type Handles struct {
	// Context is a CUcontext. That of a program on the CUDA runtime is what cuCtxGetCurrent gives.
	Context uintptr
	// Stream is a CUstream of that context, or 0 for its default stream.
	Stream uintptr
}

// Handles returns the device's context and stream, which are borrowed until Close. With no GPU they are zero.
func (d *Device) Handles() (handles Handles) {
	if d.cuda != nil {
		handles.Context, handles.Stream = av.CUDAHandles(d.cuda.AV())
	}
	return handles
}

func (d *Device) onlyCUDA() (device.Accelerator, error) {
	if d.cuda == nil && d.gpu() != nil {
		return nil, fmt.Errorf("%w: the device is %s", ErrNoCUDA, d.Name())
	}
	return device.Of(d).Accelerator()
}

// HasCUDA reports whether the device's GPU is CUDA's.
func (d *Device) HasCUDA() bool { return d.cuda != nil }

// AVDevice returns libav's device context, an AVBufferRef that is borrowed until Close, for a
// decoder's hw_device_ctx. With no GPU it is nil.
func (d *Device) AVDevice() unsafe.Pointer {
	if d.cuda == nil {
		return nil
	}
	return d.cuda.AV().Pointer()
}
