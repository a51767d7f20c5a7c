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

// recorder joins a picture and sounds to one pipeline, and obeys the user's commands.
type recorder struct {
	timeline timeline
	picture  *picture
	sounds   []*sound
	// replay is nil unless it was asked for.
	replay   *replay
	pipeline *pipeline.Pipeline
}

// openRecorder checks all that it can before anything is written. The caller closes the recorder.
func openRecorder(ctx context.Context, s settings, controls *controls) (*recorder, error) {
	r := &recorder{timeline: timeline{length: s.duration}}
	if err := r.open(ctx, s, controls); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

// open looks at the output before the desktop shows a dialog, and turns on no device until the user has agreed.
func (r *recorder) open(ctx context.Context, s settings, controls *controls) error {
	output, err := r.prepareOutput(ctx, s)
	if err != nil {
		return err
	}
	if s.globalKeys {
		if err := controls.bindGlobalKeys(ctx, r.replay != nil); err != nil {
			return err
		}
	}
	job := pipeline.Job{}
	if job.Inputs, err = r.openInputs(ctx, s); err != nil {
		return err
	}
	job.Graphs, output.Streams = s.graphs()
	job.Outputs = []pipeline.Output{output}
	r.pipeline, err = pipeline.Open(ctx, job)
	return err
}

func (r *recorder) prepareOutput(ctx context.Context, s settings) (output pipeline.Output, err error) {
	output = pipeline.Output{Options: s.options, Video: pipeline.Video{Codec: s.codec, Refresh: true}}
	if s.replay == 0 {
		if file, err := os.Stat(s.output); err == nil && file.Mode().IsRegular() && !s.overwrite {
			return output, fmt.Errorf("%s exists; -y would replace it", s.output)
		}
		output.URL, output.Overwrite = s.output, s.overwrite
		return output, nil
	}
	if r.replay, err = newReplay(ctx, s.output, s.replay); err != nil {
		return output, err
	}
	// With LowLatency, no picture is still inside the encoder when the command comes.
	output.Packets, output.Video.LowLatency = r.replay.add, true
	output.Video.KeyframeInterval = r.replay.keyframeInterval()
	return output, nil
}

// openInputs returns them in the order that the graphs expect.
func (r *recorder) openInputs(ctx context.Context, s settings) (inputs []pipeline.Input, err error) {
	if r.picture, err = openPicture(ctx, s.screen, s.fps); err != nil {
		return nil, err
	}
	inputs = []pipeline.Input{{Source: r.picture.source}}
	if s.camera.device.URL != "" {
		if r.picture.camera, err = openCamera(ctx, s.camera, r.picture.screen.Format()); err != nil {
			return nil, err
		}
		inputs = append(inputs, pipeline.Input{Source: r.picture.camera.source})
	}
	for _, device := range s.sounds {
		sound, err := openSound(ctx, device, &r.timeline)
		if err != nil {
			return nil, err
		}
		r.sounds, inputs = append(r.sounds, sound), append(inputs, pipeline.Input{Source: sound.source})
	}
	return inputs, nil
}

// run records until stop is closed, the user quits or the length is reached. If the screen is lost, the file is
// still finished properly.
func (r *recorder) run(stop <-chan struct{}, commands <-chan command) error {
	var encodeErr error
	encoded := make(chan struct{})
	go func() {
		defer close(encoded)
		encodeErr = r.pipeline.Run(context.Background())
	}()

	r.timeline.resume(time.Now())
	slog.Info("recording", "picture", r.picture.screen.Format().String(), "pid", os.Getpid())
	captureErr := r.follow(stop, encoded, commands)
	if _, running := r.timeline.at(time.Now()); running {
		captureErr = cmp.Or(captureErr, r.pause())
	}
	length, _ := r.timeline.at(time.Now())
	captureErr = cmp.Or(captureErr, r.picture.extend(length))
	r.picture.source.Close()
	deviceErr := errors.Join(finishSounds(r.sounds), r.picture.camera.finish())
	if <-encoded; encodeErr != nil {
		return encodeErr // the others only follow from it
	}
	slog.Info("finished", "length", length.Round(time.Millisecond), "captured", r.picture.captures, "encoded", r.pipeline.Stats().Frames)
	return errors.Join(captureErr, deviceErr, r.replay.wait())
}

// follow updates the picture at every tick, but sleeps through a pause and most of a quiet time.
func (r *recorder) follow(stop, encoded <-chan struct{}, commands <-chan command) error {
	tick := time.NewTimer(0)
	defer tick.Stop()
	var drawn, filmed, lost <-chan struct{}
	for {
		var err error
		select {
		case <-drawn:
		case <-filmed:
		case <-lost:
			return r.picture.screen.Err()
		case <-stop:
			return nil
		case <-encoded:
			return nil
		case order := <-commands:
			if order == quit {
				return nil
			}
			err = r.obey(order)
		case <-tick.C:
			if position, running := r.timeline.at(time.Now()); running {
				err = r.picture.update(position)
			}
		}
		position, running := r.timeline.at(time.Now())
		if err != nil || r.timeline.isOver(position) {
			return err
		}
		// Outside a pause, update finds a loss, once it has taken the last picture.
		if drawn, filmed, lost = nil, nil, nil; !running {
			lost = r.picture.screen.Done()
			continue
		}
		var sleep time.Duration
		sleep, drawn, filmed = r.picture.rest(position)
		tick.Reset(r.timeline.bound(position+sleep) - position)
	}
}

func (r *recorder) obey(order command) error {
	position, running := r.timeline.at(time.Now())
	switch {
	case order == saveReplay && r.replay == nil:
		slog.Warn("there is no replay to save without --replay")
	case order == saveReplay:
		r.replay.save(position)
	case order != togglePause: // a shortcut that is not ours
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
	for _, s := range r.sounds {
		s.close()
	}
	if r.picture != nil {
		r.picture.close()
	}
}
