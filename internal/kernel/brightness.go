package kernel

// #include "jobs.h"
import "C"

import (
	"image"
	"strconv"
)

// Brightness says how a ToAlpha reads a pixel.
type Brightness struct {
	layout     Layout
	pixelBytes int
	// A pixel is its samples times the weights, less dark, on a scale from 0 to 1.
	weights [4]float64
	dark    float64
}

// LumaBrightness reads luma or grey.
func LumaBrightness(layout Layout, fullRange bool) Brightness {
	l := levelsOf(fullRange, layout.Depth)
	return Brightness{layout, layout.SampleBytes(), [4]float64{1 / l.lumaGain}, l.black / l.lumaGain}
}

// RGBBrightness reads pixels of four bytes, which have the channels at these offsets. It has the weights of BT.601, by
// which FFmpeg makes grey.
func RGBBrightness(offsets [3]int) Brightness {
	b := Brightness{layout: Layout{Depth: 8}, pixelBytes: 4}
	for channel, offset := range offsets {
		var signals [3]float64
		signals[channel] = 1.0 / 255
		b.weights[offset], _, _ = BT601.yuv(signals[0], signals[1], signals[2])
	}
	return b
}

// ToAlpha makes a plane of alpha from the brightness of a picture.
type ToAlpha struct {
	Src        Plane
	Brightness Brightness
	Dst        Raster
	Depth      int
}

// Units counts rows.
func (j ToAlpha) Units() int { return j.Dst.Height }

// Run implements Job.
func (j ToAlpha) Run(tier Tier, from, to int) { run(tier, C.JOB_brightness, j.args(), from, to) }

func (j ToAlpha) args() C.BrightnessArgs {
	b, opaque := j.Brightness, float64(maxSample(j.Depth))
	args := C.BrightnessArgs{
		src: j.Src.args(), dst: j.Dst.args(), src_layout: b.layout.args(), pixel_bytes: C.int32_t(b.pixelBytes), depth: C.int32_t(j.Depth),
		offset: C.float(0.5 - float64(b.dark*opaque)),
	}
	for i, weight := range b.weights {
		args.weights[i] = C.float(weight * opaque)
	}
	return args
}

// Launches implements DeviceJob.
func (j ToAlpha) Launches() []Launch {
	list := newLaunchList(BrightnessPTX, j.args())
	var tiled image.Rectangle
	if j.Src.alignedTo(vectorBytes) && j.Dst.alignedTo(vectorBytes) {
		tile := image.Pt(C.BRIGHTNESS_TILE_PIXELS, 1)
		tiled = wholeTiles(j.Dst.pixels(), tile)
		list.add("brightness_"+strconv.Itoa(j.Brightness.pixelBytes)+Layout{Depth: j.Depth}.sampleSuffix(), tiled, tile)
	}
	list.addMargins("brightness_scalar", j.Dst.pixels(), tiled)
	return list.launches
}
