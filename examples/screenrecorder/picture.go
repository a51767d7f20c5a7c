package main

import (
	"context"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline"
)

// repeatsPerSecond is how often a still picture is pushed again. That needs no capture, and lets
// band_hash see time pass.
const repeatsPerSecond = 2

// picture pushes the screen into a Source. Its timestamps count ticks of the frame rate.
type picture struct {
	screen screen
	// camera is nil unless it was asked for. Each of its pictures needs one of the screen to lie on.
	camera *camera
	source *pipeline.Source
	fps    int64

	// shown was captured last, and pushed at the tick shownAt, which is -1 before the first push.
	shown   *frame.Frame
	shownAt int64
	// captures counts the pictures that were fetched from the screen.
	captures int
}

// openPicture captures at once, so that a recording has a picture however soon the screen is lost.
func openPicture(ctx context.Context, s screenSettings, fps int) (*picture, error) {
	screen, err := openScreen(ctx, s, fps)
	if err != nil {
		return nil, err
	}
	first, err := screen.Capture()
	if err != nil {
		screen.Close()
		return nil, err
	}
	// Push waits for a slow encoder. Ticks then pass unused, but whatever was drawn meanwhile is in the
	// next capture, whereas a dropped frame might be the only one to show an edit.
	source := pipeline.NewSource(pipeline.SourceConfig{
		Format: screen.Format(), FrameRate: frame.Rational{Num: fps, Den: 1}, WhenFull: pipeline.Wait, Queue: 1,
	})
	return &picture{screen: screen, source: source, fps: int64(fps), shown: first, shownAt: -1, captures: 1}, nil
}

func (p *picture) tickAt(position time.Duration) int64 {
	return int64(position) * p.fps / int64(time.Second)
}

// rest returns the time to the next tick. On a quiet screen it returns that to the next repeat, and
// channels that end the rest early.
func (p *picture) rest(position time.Duration) (length time.Duration, drawn, filmed <-chan struct{}) {
	next := p.tickAt(position) + 1
	if p.screen.Quiet() && !p.camera.hasNews() {
		next, drawn, filmed = max(next, p.nextRepeat()), p.screen.Wake(), p.camera.news()
	}
	return time.Duration(next*int64(time.Second)/p.fps) + 1 - position, drawn, filmed
}

// nextRepeat returns a tick. Repeats are on a grid, so that some are exactly band_hash's keepalive apart.
func (p *picture) nextRepeat() int64 {
	repeat := p.shownAt*repeatsPerSecond/p.fps + 1
	return (repeat*p.fps + repeatsPerSecond - 1) / repeatsPerSecond
}

// update pushes the screen if it or the camera has changed, or a repeat is due.
func (p *picture) update(position time.Duration) error {
	tick := p.tickAt(position)
	if tick <= p.shownAt {
		return nil
	}
	switch changed, err := p.screen.Changed(); {
	case err != nil:
		return err
	case changed:
		return p.capture(tick)
	case p.shownAt < 0 || tick >= p.nextRepeat() || p.camera.hasNews():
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
	if err := p.camera.push(); err != nil {
		return err
	}
	p.shownAt = tick
	p.shown.SetPTS(tick)
	return p.source.Push(context.Background(), p.shown)
}

func (p *picture) close() {
	_ = p.camera.finish()
	p.shown.Release()
	p.screen.Close()
}
