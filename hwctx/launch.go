package hwctx

import (
	"image"

	"github.com/gofilter/gofilter/internal/cuda"
)

// Launch is one call of a CUDA kernel.
type Launch struct {
	// PTX is the text of the module that holds the kernel. A device compiles each text once.
	PTX   string
	Entry string
	// Grid counts blocks, and Block the threads in each.
	Grid, Block image.Point
	// Arguments holds the bytes of each parameter, in the kernel's order.
	Arguments [][]byte
}

// Launch queues a kernel behind all earlier work of the decoder, the filters and the encoder, and
// returns at once. The frames that it uses may be released as soon as it has returned.
func (d *Device) Launch(launch Launch) error {
	if d.gpu == nil {
		return errNoGPU
	}
	return d.gpu.launcher.Queue(cuda.Launch(launch))
}

// Wait returns when all work queued on the GPU is done, with its error if it failed.
func (d *Device) Wait() error {
	if d.gpu == nil {
		return nil
	}
	return d.gpu.context.Wait()
}
