package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/pipeline"
)

const recorderFilters = "band_hash=drop=1:settle=0.25,colorconv=format=nv12"

// warmUpFrames are not timed: they fill the pools and the encoder's buffers.
const warmUpFrames = 10

// route is a running pipeline that gives one result for each frame.
type route struct {
	pipeline *pipeline.Pipeline
	source   *pipeline.Source
	arrived  chan time.Time
	// result is the last frame that came out, if the route does not encode.
	result *frame.Frame
	ended  chan error
	delays []time.Duration
}

func openRoute(device *hwctx.Device, format frame.Format, filters string, encodes bool) (r *route, err error) {
	r = &route{arrived: make(chan time.Time, 1), ended: make(chan error, 1)}
	r.source = pipeline.NewSource(pipeline.SourceConfig{Format: format, FrameRate: frame.Rational{Num: fps, Den: 1}})
	output := pipeline.Output{Video: pipeline.Video{Filter: filters}}
	if encodes {
		output.Video.Codec, output.Video.LowLatency, output.Options = "libx264", true, pipeline.Options{"preset": "ultrafast"}
		output.Packets = func(context.Context, pipeline.Packet) error {
			r.arrived <- time.Now()
			return nil
		}
	} else {
		output.Frames = func(_ context.Context, f *frame.Frame) error {
			now := time.Now()
			r.result.Release()
			r.result = f.Ref()
			r.arrived <- now
			return nil
		}
	}
	r.pipeline, err = pipeline.Open(context.Background(), pipeline.Job{
		Inputs: []pipeline.Input{{Source: r.source}}, Outputs: []pipeline.Output{output},
		Device: device, Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return nil, err
	}
	go func() { r.ended <- r.pipeline.Run(context.Background()) }()
	return r, nil
}

func (r *route) time(f *frame.Frame) error {
	pushed := time.Now()
	if err := r.source.Push(context.Background(), f); err != nil {
		return err
	}
	select {
	case arrived := <-r.arrived:
		r.delays = append(r.delays, arrived.Sub(pushed))
		return nil
	case err := <-r.ended:
		return err
	case <-time.After(time.Minute):
		return fmt.Errorf("frame %d went in and nothing came out", len(r.delays))
	}
}

func (r *route) close() {
	r.pipeline.Close()
	r.result.Release()
}

// compareDelay sends each picture through the filters alone, through the filters and the encoder, and,
// already converted, through the encoder alone. Both encoders therefore do the same work.
func (s settings) compareDelay(out io.Writer) error {
	if s.frames < 1 {
		return nil
	}
	device, err := hwctx.Open(hwctx.Config{Kind: hwctx.CPU})
	if err != nil {
		return err
	}
	defer device.Close()
	screen := frame.Format{Width: s.width, Height: s.height, Pixel: frame.BGRX}
	converted := frame.Format{Width: s.width, Height: s.height, Pixel: frame.NV12}
	filters, err := openRoute(device, screen, recorderFilters, false)
	if err != nil {
		return err
	}
	defer filters.close()
	both, err := openRoute(device, screen, recorderFilters, true)
	if err != nil {
		return err
	}
	defer both.close()
	encoder, err := openRoute(device, converted, "", true)
	if err != nil {
		return err
	}
	defer encoder.close()

	page := newPage(screen)
	for number := range warmUpFrames + s.frames {
		for _, r := range []*route{filters, both, encoder} {
			// As in a recording, the threads have gone to sleep, and the picture has just been written.
			time.Sleep(time.Second / fps / 3)
			var f *frame.Frame
			if r == encoder {
				f = filters.result.Ref()
			} else if f, err = page.capture(number); err != nil {
				return err
			}
			err := r.time(f)
			if f.Release(); err != nil {
				return err
			}
		}
	}
	return s.writeDelays(out, filters.delays[warmUpFrames:], both.delays[warmUpFrames:], encoder.delays[warmUpFrames:])
}

func (s settings) writeDelays(out io.Writer, filters, both, encoder []time.Duration) error {
	lines := []string{"\tmedian ms\t99th percentile ms\ttarget"}
	add := func(name, target string, at func(percent int) time.Duration) {
		lines = append(lines, fmt.Sprintf("%s\t%.2f\t%.2f\t%s", name, at(50).Seconds()*1000, at(99).Seconds()*1000, target))
	}
	add("push to packet, with the filters", "", func(p int) time.Duration { return percentile(both, p) })
	add("push to packet, already converted", "", func(p int) time.Duration { return percentile(encoder, p) })
	add("the difference", "3", func(p int) time.Duration { return percentile(both, p) - percentile(encoder, p) })
	add("push to frame, with no encoder", "3", func(p int) time.Duration { return percentile(filters, p) })
	return writeTable(out, fmt.Sprintf("Delay of %s, %dx%d, every row changed, libx264 ultrafast, %d frames",
		recorderFilters, s.width, s.height, s.frames), lines)
}
