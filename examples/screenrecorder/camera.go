package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/pipeline"
)

// corner is a value of --camera-corner.
type corner string

// positions has the options of overlay for each corner. There is no margin, since the camera's own edge cuts the subject off.
var positions = map[corner]string{"top-left": "0:0", "top-right": "W-w:0", "bottom-left": "0:H-h", "bottom-right": "W-w:H-h"}

// noKey as --camera-key shows the camera's whole picture.
const noKey = "none"

type cameraSettings struct {
	// device has no URL if there is to be no camera.
	device pipeline.Input
	corner corner
	// size is the most of the screen's width and height that the camera takes.
	size float64
	key  string
}

// filter scales first, so that there is less to key. The format has alpha even with no key, so that a lost camera can vanish.
func (s cameraSettings) filter(screen frame.Format) string {
	side := func(whole int) int { return max(int(float64(whole)*s.size), 2) }
	filters := []graph.Filter{graph.Use("scale", graph.Set("w", side(screen.Width)), graph.Set("h", side(screen.Height)),
		graph.Set("force_original_aspect_ratio", "decrease"), graph.Set("force_divisible_by", 2))}
	if s.key != noKey {
		filters = append(filters, graph.Use("greenscreen", graph.Set("color", s.key)))
	}
	return graph.Chain{Filters: append(filters, graph.Use("format", graph.Set("pix_fmts", string(frame.YUVA420P))))}.String()
}

var errCameraClosed = errors.New("the camera is no longer needed")

// camera reads and keys a device with a pipeline of its own, and keeps the latest picture until the recording takes
// it. A nil camera does nothing.
type camera struct {
	// source is Still, so that the screen never waits for it.
	source *pipeline.Source
	format frame.Format
	// latest is nil once it has been taken, and wake has a value when it may not be.
	latest atomic.Pointer[frame.Frame]
	wake   chan struct{}

	cancel context.CancelCauseFunc
	// ended is closed when the device is, and then failure is final.
	ended   chan struct{}
	failure error
}

// openCamera returns once the device delivers.
func openCamera(ctx context.Context, s cameraSettings, screen frame.Format) (*camera, error) {
	c := &camera{wake: make(chan struct{}, 1), ended: make(chan struct{})}
	var watching context.Context
	watching, c.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
	go c.watch(watching, s.device, s.filter(screen))
	select {
	case <-c.wake:
		c.source = pipeline.NewSource(pipeline.SourceConfig{Format: c.format, Still: true})
		return c, nil
	case <-c.ended:
		return nil, c.finish()
	case <-ctx.Done():
		_ = c.finish()
		return nil, context.Cause(ctx)
	}
}

func (c *camera) watch(ctx context.Context, device pipeline.Input, filter string) {
	defer close(c.ended)
	err := pipeline.Run(ctx, pipeline.Job{
		Inputs:  []pipeline.Input{device},
		Outputs: []pipeline.Output{{Frames: c.receive, Video: pipeline.Video{Filter: filter}, Audio: pipeline.Audio{Disabled: true}}},
	})
	switch {
	case errors.Is(err, errCameraClosed):
		return
	case err == nil:
		c.failure = fmt.Errorf("the picture of %s has ended", device.URL)
	default:
		c.failure = fmt.Errorf("cannot record the camera: %w", err)
	}
	if c.format.Width > 0 {
		slog.Warn("the recording goes on without the camera", "cause", c.failure)
		c.failure = errors.Join(c.failure, c.vanish())
	}
}

func (c *camera) receive(_ context.Context, f *frame.Frame) error {
	if c.format.Width == 0 {
		c.format = f.Format()
	}
	c.offer(f.Ref())
	return nil
}

// vanish replaces the last picture, which would stay frozen, with a transparent one.
func (c *camera) vanish() error {
	blank, err := frame.New(c.format)
	if err != nil {
		return err
	}
	for i := range blank.Planes() {
		for y := range blank.Plane(i).Rows {
			clear(blank.Plane(i).Row(y))
		}
	}
	c.offer(blank)
	return nil
}

func (c *camera) offer(f *frame.Frame) {
	c.latest.Swap(f).Release()
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *camera) hasNews() bool { return c != nil && c.latest.Load() != nil }

// news has a value when hasNews may have become true.
func (c *camera) news() <-chan struct{} {
	if c == nil {
		return nil
	}
	return c.wake
}

// push passes on the latest picture, if that is new.
func (c *camera) push() error {
	if !c.hasNews() {
		return nil
	}
	f := c.latest.Swap(nil)
	defer f.Release()
	return c.source.Push(context.Background(), f)
}

// finish closes the device, and returns why it failed, if it has. It may be called again.
func (c *camera) finish() error {
	if c == nil {
		return nil
	}
	c.cancel(errCameraClosed)
	<-c.ended
	c.latest.Swap(nil).Release()
	if c.source != nil {
		c.source.Close()
	}
	return c.failure
}
