package hwctx

import (
	"fmt"
	"image"
	"reflect"

	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/ptx"
)

// Launch is one call of a CUDA kernel.
type Launch struct {
	// PTX is the text of the module that holds the kernel. A device compiles each text once.
	PTX   string
	Entry string
	// Grid counts blocks, and Block the threads in each.
	Grid, Block image.Point
	// Arguments are in the kernel's order. Their number and sizes are checked against the PTX.
	Arguments []Argument
}

// GridFor returns the least Grid of such blocks that has a thread for each point of size.
func GridFor(size, block image.Point) image.Point {
	return image.Pt((size.X+block.X-1)/block.X, (size.Y+block.Y-1)/block.Y)
}

// Argument is the bytes of one parameter of a kernel. Arg makes one.
type Argument = []byte

// Arg returns an argument that is a number, or an array or struct of numbers, which Go and C lay out
// alike. A pointer is a uintptr, such as the Address of a frame.Plane, and C's int is an int32. Arg panics
// if the type has anything that means nothing on the GPU, such as a slice or a Go pointer.
func Arg[T any](value T) Argument {
	if kind := reflect.TypeFor[T](); !isPlain(kind) {
		panic(fmt.Sprintf("hwctx: a kernel cannot take a %v, which is not made of numbers", kind))
	}
	return device.BytesOf([]T{value})
}

func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !isPlain(field.Type) {
				return false
			}
		}
		return true
	default:
		return reflect.Bool <= t.Kind() && t.Kind() <= reflect.Complex128
	}
}

// Compile has the driver compile PTX now, and not at its first Launch. That can take a second where the driver
// has no cache, so a filter calls it when it opens.
func (d *Device) Compile(ptx ...string) error {
	gpu, err := d.onlyCUDA()
	if err != nil {
		return err
	}
	return gpu.Compile(ptx...)
}

// Launch queues a kernel behind all earlier work of the decoder, the filters and the encoder, and
// returns at once. The frames that it uses may be released as soon as it has returned.
func (d *Device) Launch(launch Launch) error {
	gpu, err := d.onlyCUDA()
	if err != nil {
		return err
	}
	arguments := make([]ptx.Argument, len(launch.Arguments))
	for i, bytes := range launch.Arguments {
		arguments[i].Bytes = bytes
	}
	return gpu.Launch(ptx.Launch{PTX: launch.PTX, Entry: launch.Entry, Grid: launch.Grid, Block: launch.Block, Arguments: arguments})
}

// Wait returns when all work queued on the GPU is done, with its error if it failed.
func (d *Device) Wait() error {
	if d.gpu() == nil {
		return nil
	}
	return d.gpu().Wait()
}
