package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/gofilter/gofilter/pipeline"
)

// recorder joins a picture and a sound to one pipeline, and obeys the user's signals.
type recorder struct {
	timeline timeline
	picture  *picture
	// sound and replay are nil unless they were asked for.
	sound    *sound
	replay   *replay
	pipeline *pipeline.Pipeline
}

// openRecorder checks all that it can before anything is written. The caller closes the recorder.
func openRecorder(ctx context.Context, s settings) (*recorder, error) {
	picture, err := openPicture(s.screen, s.fps)
	if err != nil {
		return nil, err
	}
	r := &recorder{picture: picture, timeline: timeline{length: s.duration}}
	if err := r.open(ctx, s); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *recorder) open(ctx context.Context, s settings) (err error) {
	inputs := []pipeline.Input{{Source: r.picture.source}}
	output := pipeline.Output{
		Options: s.options,
		Video:   pipeline.Video{Filter: s.filters(), Codec: s.codec, Refresh: true},
	}
	if s.replay == 0 {
		if file, err := os.Stat(s.output); err == nil && file.Mode().IsRegular() && !s.overwrite {
			return fmt.Errorf("%s exists; -y would replace it", s.output)
		}
		output.URL, output.Overwrite = s.output, s.overwrite
	} else {
		if r.replay, err = newReplay(ctx, s.output, s.replay); err != nil {
			return err
		}
		// With LowLatency, no picture is still inside the encoder when the signal comes.
		output.Packets, output.Video.LowLatency = r.replay.add, true
		output.Video.KeyframeInterval = r.replay.keyframeInterval()
	}
	if s.audio.Format != "" {
		if r.sound, err = openSound(ctx, s.audio, &r.timeline); err != nil {
			return err
		}
		inputs, output.Audio.Filter = append(inputs, pipeline.Input{Source: r.sound.source}), soundFilter
	}
	r.pipeline, err = pipeline.Open(ctx, pipeline.Job{Inputs: inputs, Outputs: []pipeline.Output{output}})
	return err
}

// run records until stop is closed or the length is reached. If the screen is lost, the file is
// still finished properly.
func (r *recorder) run(stop <-chan struct{}, controls <-chan os.Signal) error {
	var encodeErr error
	encoded := make(chan struct{})
	go func() {
		defer close(encoded)
		encodeErr = r.pipeline.Run(context.Background())
	}()

	r.timeline.resume(time.Now())
	slog.Info("recording", "picture", r.picture.screen.Format().String(), "pid", os.Getpid())
	captureErr := r.follow(stop, encoded, controls)
	if _, running := r.timeline.at(time.Now()); running {
		captureErr = cmp.Or(captureErr, r.pause())
	}
	length, _ := r.timeline.at(time.Now())
	captureErr = cmp.Or(captureErr, r.picture.extend(length))
	r.picture.source.Close()
	soundErr := r.sound.finish()
	if <-encoded; encodeErr != nil {
		return encodeErr // the others only follow from it
	}
	slog.Info("finished", "length", length.Round(time.Millisecond), "captured", r.picture.captures, "encoded", r.pipeline.Stats().Frames)
	return errors.Join(captureErr, soundErr, r.replay.wait())
}

// follow updates the picture at every tick, but sleeps through a pause and most of a quiet time.
func (r *recorder) follow(stop, encoded <-chan struct{}, controls <-chan os.Signal) error {
	tick := time.NewTimer(0)
	defer tick.Stop()
	var wake <-chan struct{}
	for {
		var err error
		select {
		case <-wake:
		case <-stop:
			return nil
		case <-encoded:
			return nil
		case control := <-controls:
			err = r.obey(control)
		case <-tick.C:
			if position, running := r.timeline.at(time.Now()); running {
				err = r.picture.update(position)
			}
		}
		position, running := r.timeline.at(time.Now())
		if err != nil || r.timeline.isOver(position) {
			return err
		}
		if wake = nil; running {
			var sleep time.Duration
			sleep, wake = r.picture.rest(position)
			tick.Reset(r.timeline.bound(position+sleep) - position)
		}
	}
}

func (r *recorder) obey(control os.Signal) error {
	position, running := r.timeline.at(time.Now())
	switch {
	case control == saveSignal && r.replay == nil:
		slog.Warn("there is no replay to save without --replay")
	case control == saveSignal:
		r.replay.save(position)
	case running:
		defer slog.Info("paused", "at", position.Round(time.Millisecond))
		return r.pause()
	default:
		r.timeline.resume(time.Now())
		slog.Info("resumed")
	}
	return nil
}

func (r *recorder) pause() error {
	now := time.Now()
	r.timeline.pause(now)
	position, _ := r.timeline.at(now)
	return r.picture.conclude(position)
}

func (r *recorder) close() {
	if r.pipeline != nil {
		r.pipeline.Close()
	}
	r.sound.close()
	r.picture.close()
}
