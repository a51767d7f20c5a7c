package compose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/gofilter/gofilter/compose/internal/mixer"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline"
)

// maxLag is how late a frame may be made. Beyond that, frames are skipped, so that a slow machine loses smoothness
// and does not fall ever further behind.
const maxLag = 250 * time.Millisecond

// Run makes the programme until Stop, until ctx ends or until the outputs have ended, and may be called once. It
// returns what pipeline.Pipeline.Run does. No input can make it fail.
func (c *Compositor) Run(ctx context.Context) error {
	if !c.use() {
		return pipeline.ErrClosed
	}
	defer c.users.Done()
	if !c.begin() {
		return fmt.Errorf("the programme has run already: %w", pipeline.ErrClosed)
	}
	making, stop := context.WithCancel(ctx)
	made := make(chan error, 1)
	go func() {
		defer c.video.Close()
		defer c.audio.Close()
		if err := c.make(making); making.Err() == nil && !errors.Is(err, io.EOF) {
			made <- err
		}
		close(made)
	}()
	err := c.job.Run(ctx)
	stop()
	c.end(pipeline.ErrClosed) // so that nothing waits for a programme that is over
	return cmp.Or(<-made, err)
}

func (c *Compositor) begin() bool {
	now := c.now()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.running {
		return false
	}
	c.running, c.start = true, now
	return true
}

// make takes turns at frames and blocks of sound. A frame is made at its time, and a block at its end.
func (c *Compositor) make(ctx context.Context) error {
	period := av.Rational(c.painter.format.TimeBase)
	for number := int64(0); ctx.Err() == nil; {
		frameAt := time.Duration(av.Rescale(number, period, av.Microsecond)) * time.Microsecond
		blockEnd := c.mixer.Start() + mixer.BlockLength
		if c.config.NoAudio {
			blockEnd = Forever
		}
		err := c.config.Clock.SleepUntil(ctx, c.epoch.Add(c.start+min(frameAt, blockEnd)))
		switch lag := c.now() - c.start - frameAt; {
		case err != nil:
		case blockEnd <= frameAt:
			err = c.makeBlock(ctx)
		case lag > maxLag && number > 0:
			skipped := max(av.Rescale((lag-maxLag).Microseconds(), av.Microsecond, period), 1)
			number += skipped
			c.noteSkipped(skipped)
		default:
			err = c.makeFrame(ctx, number, frameAt)
			number++
		}
		if err != nil {
			return err
		}
		c.progress.move(c.start + min(frameAt, blockEnd))
	}
	return context.Cause(ctx)
}

func (c *Compositor) noteSkipped(count int64) {
	c.mu.Lock()
	isFirst := c.stats.Skipped == 0
	c.stats.Skipped += count
	c.mu.Unlock()
	if isFirst {
		c.config.Logger.Warn("the programme skips frames, because its layers, an encoder or an output cannot keep up")
	}
}

func (c *Compositor) listInputs() []*Input {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.inputs)
}

func (c *Compositor) makeFrame(ctx context.Context, number int64, at time.Duration) error {
	began := time.Now()
	c.mu.Lock()
	c.latest = at
	views, inputs := c.shots.at(at), slices.Clone(c.inputs)
	c.mu.Unlock()
	var spent []*Input
	for _, in := range inputs {
		if !in.advance(c.start + at) {
			in.free()
			spent = append(spent, in)
		}
	}
	picture, err := c.painter.paint(ctx, views, number)
	if err != nil {
		return fmt.Errorf("cannot draw the scene: %w", err)
	}
	c.mu.Lock()
	c.inputs = slices.DeleteFunc(c.inputs, func(in *Input) bool { return slices.Contains(spent, in) })
	c.stats.Frames, c.stats.Scaled, c.stats.Busy = c.stats.Frames+1, c.painter.scaled, c.stats.Busy+time.Since(began)
	c.mu.Unlock()
	return send(ctx, c.video, picture)
}

func (c *Compositor) makeBlock(ctx context.Context) error {
	for _, in := range c.listInputs() {
		in.mixInto(c.mixer, c.start+c.mixer.Start())
	}
	block, err := c.mixer.Take()
	if err != nil {
		return err
	}
	return send(ctx, c.audio, block)
}

// send takes over a frame. One stream may end before the other, and the job itself reports why.
func send(ctx context.Context, to *pipeline.Source, f *frame.Frame) error {
	defer f.Release()
	if err := to.Push(ctx, f); !errors.Is(err, pipeline.ErrClosed) {
		return err
	}
	return nil
}
