package main

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"sync"
	"syscall"
	"time"

	"github.com/gofilter/gofilter/compose"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/pipeline"
)

type result struct {
	// cpu is for one frame in which all nine inputs have changed.
	cpu     time.Duration
	skipped int64
	// making has the delay of each frame after its time, and waiting that of each picture after its push.
	making, waiting []time.Duration
}

// camera pushes a ring of pictures, each of which has its place in the ring as the grey of its corner.
type camera struct {
	pictures []*frame.Frame
	input    *compose.Input
	// pushed is guarded by the run's lock, and seen is the picture that the last frame showed.
	pushed [ring]time.Duration
	seen   int
}

const cornerStep, cornerSide = 256 / ring, 16

func (s settings) film(ctx context.Context) (c *camera, err error) {
	c = &camera{}
	keep := func(_ context.Context, f *frame.Frame) error {
		format := f.Format()
		format.Matrix = frame.MatrixBT709
		marked, err := frame.New(format)
		if err != nil {
			return err
		}
		for i := range f.Planes() {
			for y := range f.Plane(i).Rows {
				row := marked.Plane(i).Row(y)
				copy(row, f.Plane(i).Row(y))
				for x := 0; i == 0 && y < cornerSide && x < cornerSide; x++ {
					row[x] = byte(len(c.pictures)*cornerStep + cornerStep/2)
				}
			}
		}
		c.pictures = append(c.pictures, marked)
		return nil
	}
	return c, pipeline.Run(ctx, pipeline.Job{
		Inputs: []pipeline.Input{{Format: "lavfi", URL: s.source()}}, Outputs: []pipeline.Output{{Frames: keep}}, DeviceConfig: hwctx.Config{Kind: hwctx.CPU},
	})
}

type run struct {
	settings
	result
	compositor *compose.Compositor
	cameras    []*camera
	mu         sync.Mutex
	// The measurement starts after warmUp frames, when so much had been used and scaled.
	count         int
	cpuAtStart    time.Duration
	scaledAtStart int64
}

const warmUp = fps

func (s settings) compose(ctx context.Context, seed uint64) (_ result, err error) {
	r := &run{settings: s}
	r.compositor, err = compose.Open(ctx, compose.Config{
		Width: s.width, Height: s.height, DeviceConfig: hwctx.Config{Kind: hwctx.CPU}, Logger: slog.New(slog.DiscardHandler),
		Outputs: []pipeline.Output{{Frames: r.receive}}, NoAudio: true,
	})
	if err != nil {
		return result{}, err
	}
	defer r.close()
	var layers []compose.Layer
	for range side * side {
		c, err := s.film(ctx)
		if r.cameras = append(r.cameras, c); err != nil {
			return result{}, err
		}
		c.input = r.compositor.AddInput(compose.InputConfig{})
		layers = append(layers, compose.Layer{Content: c.input})
	}
	if err := r.compositor.SetScene(compose.Scene{Layers: compose.Grid(r.compositor.Bounds(), 0, layers...)}, compose.Cut()); err != nil {
		return result{}, err
	}
	var pushers sync.WaitGroup
	failures, random := make([]error, len(r.cameras)), rand.New(rand.NewPCG(seed, 0))
	for i, c := range r.cameras {
		start := time.Now().Add(time.Duration(random.Int64N(int64(period)))) // cameras are not in phase with the programme
		pushers.Go(func() { failures[i] = r.push(ctx, c, start) })
	}
	err = r.compositor.Run(ctx)
	pushers.Wait()
	return r.result, errors.Join(append(failures, err)...)
}

func (r *run) push(ctx context.Context, c *camera, start time.Time) error {
	for n := 0; ; n++ {
		at := time.Duration(n) * time.Second / fps
		time.Sleep(time.Until(start.Add(at)))
		r.mu.Lock()
		c.pushed[n%ring] = r.compositor.Time()
		r.mu.Unlock()
		picture := c.pictures[n%ring]
		picture.SetTime(at)
		if err := c.input.Push(ctx, picture); errors.Is(err, pipeline.ErrClosed) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (r *run) receive(_ context.Context, f *frame.Frame) error {
	now := r.compositor.Time()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.count++
	isMeasured := r.count > warmUp && r.count <= warmUp+r.frames
	for i, c := range r.cameras {
		shown := int(f.Plane(0).Row(i / side * r.height / side)[i%side*r.width/side]) / cornerStep
		if shown != c.seen && isMeasured {
			r.waiting = append(r.waiting, now-c.pushed[shown])
		}
		c.seen = shown
	}
	if at, _ := f.Time(); isMeasured {
		r.making = append(r.making, now-at)
	}
	switch stats := r.compositor.Stats(); r.count {
	case warmUp:
		r.cpuAtStart, r.scaledAtStart = cpuTime(), stats.Scaled
	case warmUp + r.frames:
		r.cpu, r.skipped = (cpuTime()-r.cpuAtStart)*side*side/time.Duration(max(stats.Scaled-r.scaledAtStart, 1)), stats.Skipped
		r.compositor.Stop()
	}
	return nil
}

func (r *run) close() {
	r.compositor.Close()
	for _, c := range r.cameras {
		for _, picture := range c.pictures {
			picture.Release()
		}
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail for this process
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
