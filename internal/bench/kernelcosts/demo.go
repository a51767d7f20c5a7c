package main

import (
	"context"
	"errors"
	"time"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/bench/gpubench"
)

// demoClip is that of scripts/demo.sh, before it is compressed.
const (
	demoClip   = "color=0x30A038:size=1280x720[screen];testsrc2=size=480x270,hue=s=0.6,lutyuv=v='max(val,128)'[subject];[screen][subject]overlay=400:375"
	demoPixels = 1280 * 720
)

// keyDemo keys the first frame of the demo's clip on the GPU.
func keyDemo() (err error) {
	device, err := hwctx.Open(hwctx.Config{Kind: hwctx.CUDA})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, device.Close()) }()
	description, err := graph.Parse(demoClip, filters.All())
	if err != nil {
		return err
	}
	clip, err := graph.New(description, graph.Config{Device: device, Placement: graph.OnCPU, Outputs: []graph.Output{{Pixels: []frame.PixelFormat{frame.YUV420P}}}})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, clip.Close()) }()
	picture, err := clip.Receive(context.Background(), 0)
	if err != nil {
		return err
	}
	defer picture.Release()
	return gpubench.KeyOnGPU(device, picture, func(time.Duration) bool { return false })
}
