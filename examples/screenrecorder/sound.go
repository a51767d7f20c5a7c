package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline"
)

var soundFormat = frame.Format{Media: frame.Audio, SampleRate: 48000, Channels: "stereo", Sample: "fltp"}

const (
	// warmUp lets what the device has buffered pass before the recording starts.
	warmUp = 200 * time.Millisecond
	// drainTimeout is how long the end of the recording waits for the device's last samples.
	drainTimeout = 2 * time.Second
)

var errHeardAll = errors.New("the sound has reached the end of the recording")

// sound reads a device with a pipeline of its own, and pushes what is heard outside pauses into a
// Source, at its place on the timeline.
type sound struct {
	source   *pipeline.Source
	timeline *timeline
	clock    deviceClock
	// heard is called with every frame.
	heard func()
	// until is when the recording ended, once it has.
	until atomic.Pointer[time.Time]

	cancel context.CancelCauseFunc
	// ended is closed when the device is, and then failure is final.
	ended   chan struct{}
	failure error
}

// openSound returns once the device delivers.
func openSound(ctx context.Context, device pipeline.Input, timeline *timeline) (*sound, error) {
	// For the default monitor, PipeWire 0.3.65 gives the microphone. But it takes any unknown name that ends in
	// .monitor for the default sink's. PulseAudio refuses such a name, and understands the other.
	if device.Format+":"+device.URL == desktopSound {
		monitor := device
		monitor.URL = "@DEFAULT_SINK@.monitor"
		if s, err := openDevice(ctx, monitor, timeline); err == nil || ctx.Err() != nil {
			return s, err
		}
	}
	return openDevice(ctx, device, timeline)
}

func openDevice(ctx context.Context, device pipeline.Input, timeline *timeline) (*sound, error) {
	warm := make(chan struct{})
	s := &sound{
		source:   pipeline.NewSource(pipeline.SourceConfig{Format: soundFormat}),
		timeline: timeline,
		heard:    sync.OnceFunc(func() { time.AfterFunc(warmUp, func() { close(warm) }) }),
		ended:    make(chan struct{}),
	}
	var listening context.Context
	listening, s.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
	go s.listen(listening, device)
	select {
	case <-warm:
		return s, nil
	case <-s.ended:
		return nil, s.failure
	case <-ctx.Done():
		s.close()
		return nil, context.Cause(ctx)
	}
}

// listen closes the Source however the device ends, so that the picture goes on without it.
func (s *sound) listen(ctx context.Context, device pipeline.Input) {
	defer close(s.ended)
	defer s.source.Close()
	err := pipeline.Run(ctx, pipeline.Job{
		Inputs: []pipeline.Input{device},
		Outputs: []pipeline.Output{{
			Frames: s.place,
			Video:  pipeline.Video{Disabled: true},
			Audio:  pipeline.Audio{SampleRate: soundFormat.SampleRate, Channels: 2, Sample: soundFormat.Sample},
		}},
	})
	switch {
	case errors.Is(err, errHeardAll) || errors.Is(err, pipeline.ErrClosed):
		return
	case err == nil:
		s.failure = fmt.Errorf("the sound of %s has ended", device.URL)
	default:
		s.failure = fmt.Errorf("cannot record sound: %w", err)
	}
	if position, _ := s.timeline.at(time.Now()); position > 0 {
		slog.Warn("the recording goes on without this sound", "cause", s.failure)
	}
}

func (s *sound) place(ctx context.Context, f *frame.Frame) error {
	s.heard()
	stamp, _ := f.Time()
	length := time.Duration(f.Samples()) * time.Second / time.Duration(soundFormat.SampleRate)
	began := s.clock.moment(stamp+length, time.Now()).Add(-length)
	if until := s.until.Load(); until != nil && began.After(*until) {
		return errHeardAll
	}
	position, recorded := s.timeline.at(began)
	if !recorded {
		return nil
	}
	placed := f.Ref()
	defer placed.Release()
	placed.SetTime(position)
	return s.source.Push(ctx, placed)
}

// finishSounds ends the Sources with the sound of this moment, and returns why any device has failed.
func finishSounds(sounds []*sound) (failures error) {
	now := time.Now()
	for _, s := range sounds {
		s.until.Store(&now)
	}
	for _, s := range sounds {
		select {
		case <-s.ended:
		case <-time.After(drainTimeout - time.Since(now)):
			s.close()
		}
		failures = errors.Join(failures, s.failure)
	}
	return failures
}

func (s *sound) close() {
	s.cancel(errHeardAll)
	<-s.ended
}
