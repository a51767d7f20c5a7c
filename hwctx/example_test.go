package hwctx_test

import (
	"fmt"
	"image"
	"log"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
)

// A device opened with the zero Config always works, and says why if it has no GPU.
func ExampleOpen() {
	device, err := hwctx.Open(hwctx.Config{Index: 99})
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()
	fmt.Println(device.HasCUDA(), device.Fallback() != nil)
	// Output: false true
}

func ExampleDevice_ForEachStrip() {
	device, err := hwctx.Open(hwctx.Config{Kind: hwctx.CPU})
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()
	pool, err := device.NewPool(frame.Format{Width: 1920, Height: 1080, Pixel: "gray"})
	if err != nil {
		panic(err)
	}
	defer pool.Close()
	picture, err := pool.Get()
	if err != nil {
		panic(err)
	}
	defer picture.Release()

	plane := picture.Plane(0)
	device.ForEachStrip(plane.Rows, plane.RowBytes, func(from, to int) {
		for y := from; y < to; y++ {
			row := plane.Row(y)
			for x := range row {
				row[x] = byte(x ^ y)
			}
		}
	})
	fmt.Printf("%d\n", plane.Row(1027)[:4])
	// Output: [3 2 1 0]
}

// Memory that the application has filled on the GPU becomes a frame, for a graph or a pipeline's Source.
func ExampleDevice_WrapPointer() {
	device, err := hwctx.Open(hwctx.Config{Kind: hwctx.CUDA})
	if err != nil {
		log.Fatal(err)
	}
	defer device.Close()
	format := frame.Format{Width: 1280, Height: 720, Pixel: frame.BGRA, Memory: frame.CUDA}

	// A pool stands in for the application's cuMemAllocPitch in the context of device.Handles().
	pool, err := device.NewPool(format)
	if err != nil {
		panic(err)
	}
	defer pool.Close()
	own, err := pool.Get()
	if err != nil {
		panic(err)
	}
	defer own.Release()

	buffer := hwctx.Buffer{Address: own.Plane(0).Address, Stride: own.Plane(0).Stride}
	wrapped, err := device.WrapPointer(format, func() { fmt.Println("free to draw again") }, buffer)
	if err != nil {
		panic(err)
	}
	fmt.Println("copied:", wrapped.Plane(0).Address != buffer.Address)
	wrapped.Release()
	// Output:
	// copied: false
	// free to draw again
}

// The module examples/mandelbrot has whole filters with their kernels.
func ExampleDevice_Launch() {
	var (
		device  *hwctx.Device // from filter.Setup
		picture *frame.Frame  // from a Pool in CUDA memory
		// From: extern "C" __global__ void fill(char *pixels, long long stride, int width, int height)
		ptx string
	)
	plane, size, block := picture.Plane(0), image.Pt(picture.Format().Width, picture.Format().Height), image.Pt(32, 8)
	err := device.Launch(hwctx.Launch{
		PTX: ptx, Entry: "fill", Grid: hwctx.GridFor(size, block), Block: block,
		Arguments: []hwctx.Argument{
			hwctx.Arg(plane.Address), hwctx.Arg(int64(plane.Stride)), hwctx.Arg(int32(size.X)), hwctx.Arg(int32(size.Y)),
		},
	})
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleGridFor() {
	fmt.Println(hwctx.GridFor(image.Pt(1920, 1080), image.Pt(32, 16)))
	// Output: (60,68)
}
