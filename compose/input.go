package compose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/gofilter/gofilter/compose/internal/mixer"
	"github.com/gofilter/gofilter/compose/internal/playout"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline"
)

// Forever as InputConfig.Hold keeps the last picture until the input is closed, as suits slides or a screen.
const Forever time.Duration = math.MaxInt64

// InputConfig describes an Input. The zero one suits a guest's camera and microphone.
type InputConfig struct {
	// Name is what messages call it.
	Name string
	// Hold is how long the last picture stays when no other comes. The default is 2 s.
	Hold time.Duration
	// Fallback is shown before the first picture and after the Hold, without the layer's Filter. With nil the layer
	// is left out.
	Fallback Content
	// MaxDelay bounds how long frames are held back to make up for uneven arrival. Within it, the delay follows the
	// jitter that is measured. The default is 500 ms, and a negative one is none.
	MaxDelay time.Duration
}

// Input is the pictures and the sound of one guest, camera or clip. Its sound is heard whether or not a layer shows
// it. Its methods may be called from any goroutine.
type Input struct {
	config     InputConfig
	compositor *Compositor
	// life ends with Close.
	life context.Context
	end  context.CancelFunc

	// shown, which belongs to the goroutine that makes the programme, is the picture of the present frame, or nil.
	shown   *frame.Frame
	shownAt time.Duration
	// serial counts the pictures that have been shown, and changes those that were not the one before again.
	serial, changes uint64

	mu       sync.Mutex
	live     playout.Schedule
	recorded *recording
	pictures []picture
	voice    mixer.Voice
	// soundEnd is the timestamp at which the latest sound ends.
	soundEnd time.Duration
	gain     float32
	muted    bool
	decoders []*pipeline.Decoder
	stats    InputStats
	// warned is set once sound could not be converted.
	warned, closed bool
}

// InputStats says how an input is doing.
type InputStats struct {
	// Frames counts the pictures that have come, and Dropped those that a later one replaced before they were shown.
	Frames, Dropped int64
	// HasPicture is false while the Fallback stands in.
	HasPicture bool
	// Delay is how long frames are held back now.
	Delay time.Duration
	// LateSound is how much was discarded because it came after its time.
	LateSound time.Duration
	// Level is the peak of the sound before gain and mute, and falls by 46 dB a second. Full scale is 1.
	Level float64
}

// AddInput adds one, before Run or during it. It stays until it is closed. After the Compositor's Close it takes no frames.
func (c *Compositor) AddInput(config InputConfig) *Input {
	config.Name, config.Hold = cmp.Or(config.Name, "an input"), cmp.Or(config.Hold, 2*time.Second)
	in := &Input{config: config, compositor: c, gain: 1}
	in.live.MaxDelay, in.voice.Gain = max(cmp.Or(config.MaxDelay, 500*time.Millisecond), 0), 1
	c.mu.Lock()
	defer c.mu.Unlock()
	in.life, in.end = context.WithCancel(c.life)
	if in.closed = c.life.Err() != nil; !in.closed {
		c.inputs = append(c.inputs, in)
	}
	return in
}

// Push borrows a picture or a frame of sound, in any format, as it happens. It never waits. Timestamps may count from
// any zero, and keep pictures and sound together if both count from the same. A frame with none is timed by its
// arrival. After Close it gives pipeline.ErrClosed.
func (in *Input) Push(_ context.Context, f *frame.Frame) error {
	config := &in.compositor.config
	if f == nil || f.AVFrame() == nil {
		return errors.New("the frame is nil or has been released")
	}
	if err := config.Limits.CheckSize(f.Format().Width, f.Format().Height); err != nil {
		return err
	}
	if !in.compositor.use() {
		return pipeline.ErrClosed
	}
	defer in.compositor.users.Done()
	if !config.Device.Holds(f) {
		return fmt.Errorf("%v is on another device than the programme; give the Config the one that it was made on", f.Format())
	}
	displaced, err := in.add(f, in.compositor.now())
	release(displaced) // without the lock, since it may call the application
	return err
}

// SetGain multiplies the input's sound by a factor from 0 to 100. It starts at 1.
func (in *Input) SetGain(factor float64) error {
	if !(factor >= 0 && factor <= 100) {
		return invalid("%g is not a gain from 0 to 100; it is a factor, and not in decibels", factor)
	}
	in.adjust(func() { in.gain = float32(factor) })
	return nil
}

// SetMuted silences the input, or gives it its gain again.
func (in *Input) SetMuted(muted bool) { in.adjust(func() { in.muted = muted }) }

func (in *Input) adjust(change func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	change()
	if in.voice.Gain = in.gain; in.muted {
		in.voice.Gain = 0
	}
}

// Stats may be called at any time, also after Close.
func (in *Input) Stats() InputStats {
	in.mu.Lock()
	defer in.mu.Unlock()
	stats := in.stats
	stats.Delay, stats.LateSound, stats.Level = in.live.Delay(), in.voice.Lost, float64(in.voice.Peak)
	return stats
}

// NewDecoder returns one that pushes the frames of a stream of packets into the input, and decodes on the
// programme's device. The input closes it, if the caller has not.
func (in *Input) NewDecoder(config pipeline.PacketConfig) (*pipeline.Decoder, error) {
	c := in.compositor
	d, err := pipeline.NewDecoder(pipeline.DecoderConfig{
		PacketConfig: config, Frames: in.Push, Now: c.now, Device: c.config.Device, Limits: c.config.Limits, Logger: c.config.Logger,
	})
	if err != nil {
		return nil, err
	}
	in.mu.Lock()
	isOpen := in.life.Err() == nil
	if isOpen {
		in.decoders = append(in.decoders, d)
	}
	in.mu.Unlock()
	if !isOpen {
		return nil, cmp.Or(d.Close(in.life), pipeline.ErrClosed)
	}
	return d, nil
}

// Close removes the input. What has been pushed is still played, and layers that name it then go on to its Fallback.
func (in *Input) Close() {
	in.end()
	in.mu.Lock()
	decoders := slices.Clone(in.decoders) // they stay listed, so that a second Close waits for them too
	in.mu.Unlock()
	for _, d := range decoders {
		_ = d.Close(in.life) // only its last few pictures could be lost
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.closed = true
}

// free comes after Close, and not while a frame is being made.
func (in *Input) free() {
	in.mu.Lock()
	left := append(in.take(len(in.pictures)), picture{Frame: in.shown})
	in.voice.Clear()
	in.shown, in.stats.HasPicture, in.voice.Peak = nil, false, 0
	in.mu.Unlock()
	release(left)
}
