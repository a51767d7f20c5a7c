package main

import (
	"encoding/binary"
	"image"
	"math"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
)

// fractal.cu has the same constants and functions.
const (
	pictureSide = 12800
	mostSteps   = 880
)

func drawOnCPU(device *hwctx.Device, picture *frame.Frame, corner image.Point) {
	// A pixel takes as long as copying some hundreds, so even a small window is worth several threads.
	const cost = 200
	plane, width := picture.Plane(0), picture.Format().Width
	device.ForEachStrip(plane.Rows, cost*plane.RowBytes, func(from, to int) {
		for y := from; y < to; y++ {
			row := plane.Row(y)
			for x := range width {
				binary.LittleEndian.PutUint32(row[4*x:], shade(count(float64(corner.X+x), float64(corner.Y+y))))
			}
		}
	})
}

// count is 1 more than the number of steps for which a point stays near the origin. On some processors
// Go fuses a product into a sum, which rounds differently; float64() around the product forbids that.
func count(x, y float64) int {
	ox, oy := float64(x*1024/pictureSide*8e-9), float64(y*1024/pictureSide*8e-9)
	var re, im float64
	for step := range mostSteps {
		re, im = ox+(float64(re*re)-float64(im*im))+0.356888, math.FMA(im, 2*re, oy)-0.645411
		if float64(re*re)+float64(im*im) >= 4 {
			return 1 + step
		}
	}
	return 1 + mostSteps
}

// shade gives each count a colour of its own, as 0xFFRRGGBB. The set itself is black.
func shade(count int) uint32 {
	const opaque = 0xFF << 24
	if count > mostSteps {
		return opaque
	}
	return opaque | wave(count, 149)<<16 | wave(count, 97)<<8 | wave(count, 61)
}

// wave falls from 255 and rises again.
func wave(n, period int) uint32 {
	phase := 2*(n%period) - period
	return uint32(255 * max(phase, -phase) / period)
}
