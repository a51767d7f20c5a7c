// Package compose makes one live programme of many inputs. Scenes of layers are drawn on a clock, sound is mixed by
// its timestamps, and both go to the outputs of a pipeline at a steady rate, whatever the inputs do. With a GPU the
// pictures stay on it, from NVDEC to NVENC, and are the same bytes as on the CPU.
package compose

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"log/slog"
	"sync"
	"time"

	"github.com/gofilter/gofilter/compose/internal/mixer"
	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/pipeline"
)

// Config describes a programme.
type Config struct {
	// Width and Height are even. The default is 1280x720.
	Width, Height int
	// FrameRate defaults to 30.
	FrameRate frame.Rational
	// SampleRate is a multiple of 50. The default is 48000 Hz, in stereo.
	SampleRate int
	Channels   frame.ChannelLayout
	// NoAudio makes a programme of pictures alone. The sound of its inputs is discarded.
	NoAudio bool
	// Outputs get the pictures, in 8-bit BT.709, as the stream "0:v", and the sound as "1:a". There may be none, until one is added.
	Outputs []pipeline.Output

	// These are as in a pipeline.Job. The Confinement is for the graphs of layers and outputs, and for Input.Play.
	Device       *hwctx.Device
	DeviceConfig hwctx.Config
	Filters      []filter.Definition
	Limits       graph.Limits
	Confinement  *graph.Confinement
	Logger       *slog.Logger

	// Clock replaces the system's.
	Clock Clock
}

// Compositor runs one programme. Its methods may be called from any goroutine.
type Compositor struct {
	config     Config
	ownsDevice bool
	// epoch is the zero of all times that are not the programme's own.
	epoch        time.Time
	job          *pipeline.Pipeline
	video, audio *pipeline.Source
	// These belong to the goroutine that makes the programme.
	painter *painter
	mixer   *mixer.Mixer

	// life ends with Run or Close, which waits for the users of the device.
	life    context.Context
	end     context.CancelCauseFunc
	users   sync.WaitGroup
	closing sync.Once

	// changing lets one SetScene work at a time, and guards the pictures of the present scene's colours and texts.
	changing sync.Mutex
	drawn    drawings

	progress progress

	mu     sync.Mutex
	inputs []*Input
	shots  shots
	// start is the programme's zero, once it runs, and latest is the time of its latest frame.
	running       bool
	start, latest time.Duration
	stats         Stats
}

// Stats says how a programme is going.
type Stats struct {
	// Frames counts those that have been made. Skipped counts those that have not, because the machine or an output
	// was more than a quarter of a second behind.
	Frames, Skipped int64
	// Scaled counts the pictures of layers that have been resized.
	Scaled int64
	// Busy is the time spent making frames. On a GPU that is the time to launch the kernels.
	Busy time.Duration
}

// Open checks the config and opens the device and the encoders. It writes nothing. ctx bounds only this call. The
// caller closes the Compositor.
func Open(ctx context.Context, config Config) (*Compositor, error) {
	if err := config.complete(); err != nil {
		return nil, err
	}
	c := &Compositor{config: config, epoch: config.Clock.Now(), mixer: mixer.New(config.SampleRate, config.Channels)}
	c.life, c.end = context.WithCancelCause(context.WithoutCancel(ctx))
	if err := c.open(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func invalid(format string, arguments ...any) error {
	return fault.Mark(pipeline.ErrInvalidJob, fmt.Errorf(format, arguments...))
}

func (c *Config) complete() error {
	if c.Width == 0 && c.Height == 0 {
		c.Width, c.Height = 1280, 720
	}
	c.FrameRate, c.SampleRate = cmp.Or(c.FrameRate, frame.Rational{Num: 30, Den: 1}), cmp.Or(c.SampleRate, 48_000)
	c.Channels, c.Logger, c.Limits = cmp.Or(c.Channels, "stereo"), cmp.Or(c.Logger, slog.Default()), c.Limits.WithDefaults()
	if c.Clock == nil {
		c.Clock = systemClock{}
	}
	if c.Filters == nil {
		c.Filters = filters.All()
	}
	const highestFrameRate, highestSampleRate = 1000, 768_000
	switch {
	case min(c.Width, c.Height) < 2 || c.Width%2 != 0 || c.Height%2 != 0:
		return invalid("a programme cannot be %dx%d: its sides must be even", c.Width, c.Height)
	case min(c.FrameRate.Num, c.FrameRate.Den) < 1 || c.FrameRate.Float() > highestFrameRate:
		return invalid("%v is not a frame rate", c.FrameRate)
	case c.SampleRate < 0 || c.SampleRate > highestSampleRate || c.SampleRate%int(time.Second/mixer.BlockLength) != 0:
		return invalid("sound cannot be mixed at %d Hz; mix at 48000, and give an Output the SampleRate that it needs", c.SampleRate)
	case av.ChannelCount(string(c.Channels)) == 0:
		return invalid("%q is not a channel layout, such as stereo or 5.1", c.Channels)
	}
	return c.Limits.CheckSize(c.Width, c.Height)
}

func (c *Compositor) open(ctx context.Context) (err error) {
	config := &c.config
	if config.Device == nil {
		if config.Device, err = hwctx.Open(config.DeviceConfig); err != nil {
			return err
		}
		c.ownsDevice = true
	}
	if c.painter, err = newPainter(config); err != nil {
		return err
	}
	c.video = pipeline.NewSource(pipeline.SourceConfig{Format: c.painter.format, SoftwarePixel: frame.YUV420P, FrameRate: config.FrameRate, Optional: true})
	c.audio = pipeline.NewSource(pipeline.SourceConfig{Format: c.mixer.Format(), Optional: true})
	job := config.job([]pipeline.Input{{Source: c.video}}, config.Outputs)
	if !config.NoAudio {
		job.Inputs = append(job.Inputs, pipeline.Input{Source: c.audio})
	}
	_, job.RealTime = config.Clock.(systemClock)
	c.job, err = pipeline.Open(ctx, job)
	return err
}

func (c *Config) job(inputs []pipeline.Input, outputs []pipeline.Output) pipeline.Job {
	return pipeline.Job{
		Inputs: inputs, Outputs: outputs, Device: c.Device, Filters: c.Filters, Limits: c.Limits, Confinement: c.Confinement, Logger: c.Logger,
	}
}

// Bounds returns the rectangle of the whole picture.
func (c *Compositor) Bounds() image.Rectangle {
	return image.Rect(0, 0, c.config.Width, c.config.Height)
}

// Pipeline returns the job that encodes the programme, for keyframes, bit rates and changes of outputs. The
// Compositor runs it and closes it.
func (c *Compositor) Pipeline() *pipeline.Pipeline { return c.job }

// Stop makes Run finish the outputs and return nil. It does not wait for that.
func (c *Compositor) Stop() { c.job.Stop() }

// Stats may be called at any time, also after Close.
func (c *Compositor) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stats
}

// Time returns how long the programme has run, and so the timestamp of what is being made now.
func (c *Compositor) Time() time.Duration {
	now := c.now()
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.running {
		return 0
	}
	return now - c.start
}

func (c *Compositor) now() time.Duration { return c.config.Clock.Now().Sub(c.epoch) }

// use reports whether the Compositor is still open. If so, it stays open until the caller marks c.users as done.
func (c *Compositor) use() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.life.Err() != nil {
		return false
	}
	c.users.Add(1)
	return true
}

// Close ends all inputs and goroutines, and frees everything. A Run or a Play in progress returns
// pipeline.ErrClosed, and Close waits for that, so an Output's callback must not call it.
func (c *Compositor) Close() { c.closing.Do(c.close) }

func (c *Compositor) close() {
	c.mu.Lock()
	c.end(pipeline.ErrClosed)
	c.mu.Unlock()
	if c.job != nil {
		c.job.Close()
	}
	c.users.Wait()
	for _, in := range c.listInputs() {
		in.Close()
		in.free()
	}
	if c.painter != nil {
		c.painter.close()
	}
	if c.ownsDevice {
		_ = c.config.Device.Close() // nothing is left that a failure could cost
	} else if c.config.Device != nil {
		c.config.Device.AwaitReleases()
	}
}
