package main

import (
	_ "embed"
	"image"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
)

//go:generate clang-19 -x cuda --cuda-device-only -nocudainc -nocudalib -O2 -S -ffp-contract=off -fno-ident -Wno-unknown-cuda-version --cuda-gpu-arch=sm_52 --cuda-feature=+ptx60 fractal.cu -o fractal.ptx

//go:embed fractal.ptx
var ptx string

// drawOnGPU only queues the kernel. Whatever reads the picture next is queued behind it.
func drawOnGPU(device *hwctx.Device, picture *frame.Frame, corner image.Point) error {
	plane, size, block := picture.Plane(0), image.Pt(picture.Format().Width, picture.Format().Height), image.Pt(32, 8)
	return device.Launch(hwctx.Launch{
		PTX: ptx, Entry: "draw_fractal", Grid: hwctx.GridFor(size, block), Block: block,
		Arguments: []hwctx.Argument{
			hwctx.Arg(plane.Address), hwctx.Arg(int64(plane.Stride)),
			hwctx.Arg(int32(size.X)), hwctx.Arg(int32(size.Y)),
			hwctx.Arg(float64(corner.X)), hwctx.Arg(float64(corner.Y)),
		},
	})
}
