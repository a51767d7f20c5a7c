package main

import (
	"context"
	"time"

	"github.com/gofilter/gofilter/examples/screenrecorder/internal/x11"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline"
)

// repeatsPerSecond is how often a still picture is pushed again. That needs no capture, and lets
// band_hash see time pass.
const repeatsPerSecond = 2

// picture pushes the screen into a Source. Its timestamps count ticks of the frame rate.
type picture struct {
	screen *x11.Screen
	source *pipeline.Source
	fps    int64

	// shown was pushed last, at the tick shownAt.
	shown   *frame.Frame
	shownAt int64
	// captures counts the pictures that were fetched from the server.
	captures int
}

func openPicture(config x11.Config, fps int) (*picture, error) {
	screen, err := x11.Open(config)
	if err != nil {
		return nil, err
	}
	// Push waits for a slow encoder. Ticks then pass unused, but whatever was drawn meanwhile is in the
	// next capture, whereas a dropped frame might be the only one to show an edit.
	source := pipeline.NewSource(pipeline.SourceConfig{
		Format: screen.Format(), FrameRate: frame.Rational{Num: fps, Den: 1}, WhenFull: pipeline.Wait, Queue: 1,
	})
	return &picture{screen: screen, source: source, fps: int64(fps), shownAt: -1}, nil
}

func (p *picture) tickAt(position time.Duration) int64 {
	return int64(position) * p.fps / int64(time.Second)
}

// rest returns the time to the next tick. On a quiet screen it returns that to the next repeat, and a
// channel that ends the rest early.
func (p *picture) rest(position time.Duration) (length time.Duration, wake <-chan struct{}) {
	next := p.tickAt(position) + 1
	if p.screen.Quiet() {
		next, wake = max(next, p.nextRepeat()), p.screen.Wake()
	}
	return time.Duration(next*int64(time.Second)/p.fps) + 1 - position, wake
}

// nextRepeat returns a tick. Repeats are on a grid, so that some are exactly band_hash's keepalive apart.
func (p *picture) nextRepeat() int64 {
	repeat := p.shownAt*repeatsPerSecond/p.fps + 1
	return (repeat*p.fps + repeatsPerSecond - 1) / repeatsPerSecond
}

// update pushes the screen if it has changed, or a repeat is due.
func (p *picture) update(position time.Duration) error {
	tick := p.tickAt(position)
	if tick <= p.shownAt {
		return nil
	}
	switch changed, err := p.screen.Changed(); {
	case err != nil:
		return err
	case changed || p.shown == nil:
		return p.capture(tick)
	case tick >= p.nextRepeat():
		return p.push(tick)
	}
	return nil
}

// conclude pushes the screen as it is when the recording halts, so that the video reaches a position.
func (p *picture) conclude(position time.Duration) error {
	if _, err := p.screen.Changed(); err != nil {
		return err // the last picture is kept, for extend
	}
	return p.capture(max(p.tickAt(position), p.shownAt+1))
}

// extend makes the video last up to a position, with no new capture.
func (p *picture) extend(position time.Duration) error {
	if last := p.tickAt(position - 1); last > p.shownAt && p.shown != nil {
		return p.push(last)
	}
	return nil
}

func (p *picture) capture(tick int64) (err error) {
	// Released first, its memory takes the new picture too, and may still be in the processor's cache.
	p.shown.Release()
	if p.shown, err = p.screen.Capture(); err != nil {
		return err
	}
	p.captures++
	return p.push(tick)
}

func (p *picture) push(tick int64) error {
	p.shownAt = tick
	p.shown.SetPTS(tick)
	return p.source.Push(context.Background(), p.shown)
}

func (p *picture) close() {
	p.shown.Release()
	p.screen.Close()
}
