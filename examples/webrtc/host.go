package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"log/slog"
	"maps"
	"sync"
	"time"

	"github.com/gofilter/gofilter/compose"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/pipeline"
)

// screen has the even sides that H.264 needs. band_hash withholds its pictures while they do not change.
func (c config) screen() pipeline.Input {
	screen := pipeline.Input{URL: c.display, Format: "x11grab", Options: pipeline.Options{"framerate": "30"}}
	screen.PerStream = []pipeline.InputStreamSettings{{Specifier: "v", Filters: []graph.Filter{
		graph.Use("crop", graph.Set("w", "iw-mod(iw,2)"), graph.Set("h", "ih-mod(ih,2)"), graph.Set("x", 0), graph.Set("y", 0)),
		graph.Use("band_hash", graph.Set("drop", true)),
	}}}
	maps.Copy(screen.Options, c.inputOptions)
	return screen
}

// pictureSize is that of the programme, which has the screen's shape or else 16:9.
func (c config) pictureSize(ctx context.Context) (size image.Point, err error) {
	size = image.Pt(1280, 720)
	if c.display != "" {
		measure := pipeline.Output{Video: pipeline.Video{Frames: 1}, Frames: func(_ context.Context, f *frame.Frame) error {
			size = image.Pt(f.Format().Width, f.Format().Height)
			return nil
		}}
		err = pipeline.Run(ctx, pipeline.Job{Inputs: []pipeline.Input{c.screen()}, Outputs: []pipeline.Output{measure}})
	}
	height := cmp.Or(c.height, size.Y)
	return image.Pt(height*size.X/size.Y&^1, height), err
}

// startHost puts on the stage what the command line names. It plays until ctx ends, on goroutines of players.
func (s *studio) startHost(ctx context.Context, c config, players *sync.WaitGroup) error {
	host := source{input: s.compositor.AddInput(compose.InputConfig{Name: "the host", Fallback: noPicture})}
	var play func() error
	switch {
	case c.display != "":
		host.Name, play = "Screen", func() error { return host.input.Play(ctx, c.screen()) }
	case c.camera != "":
		camera := pipeline.Input{URL: c.camera, Options: c.inputOptions, Repeat: pipeline.Forever}
		host.Name, host.Keyed, play = "Host", true, func() error { return host.input.Play(ctx, camera) }
		if err := s.startBackground(ctx, c.background, players); err != nil {
			return err
		}
	default:
		host.Name, host.Keyed, play = "Presenter", true, func() error { return present(ctx, host.input, s.compositor.Bounds().Size()) }
		s.stage.Caption = "Live from the gofilter studio"
	}
	if err := keepPlaying(ctx, host.input, play, players); err != nil {
		return fmt.Errorf("cannot show the host: %w", err)
	}
	_, err := s.add(host)
	return err
}

// startBackground loops a clip, but decodes a still picture only once.
func (s *studio) startBackground(ctx context.Context, url string, players *sync.WaitGroup) error {
	input := s.compositor.AddInput(compose.InputConfig{Name: "the background", Hold: compose.Forever})
	input.SetMuted(true)
	s.stage.background = input
	err := keepPlaying(ctx, input, func() error {
		if err := input.Play(ctx, pipeline.Input{URL: url}); err != nil || input.Stats().Frames <= 1 {
			return err
		}
		return input.Play(ctx, pipeline.Input{URL: url, Repeat: pipeline.Forever})
	}, players)
	if err != nil {
		return fmt.Errorf("cannot show the background: %w", err)
	}
	return nil
}

// keepPlaying returns when play has given a first picture, or has ended without one. After a later failure, such as
// that of a camera that is unplugged, the programme goes on and play is tried again.
func keepPlaying(ctx context.Context, input *compose.Input, play func() error, players *sync.WaitGroup) error {
	const retryAfter, lookEvery = 2 * time.Second, 10 * time.Millisecond
	failed := make(chan error, 1)
	players.Go(func() {
		err := play()
		if input.Stats().Frames == 0 {
			failed <- cmp.Or(err, errors.New("it has no picture"))
			return
		}
		for ; err != nil && ctx.Err() == nil; err = play() {
			slog.Warn("a source has failed, and will be tried again", "error", err)
			select {
			case <-time.After(retryAfter):
			case <-ctx.Done():
			}
		}
	})
	for input.Stats().Frames == 0 {
		select {
		case err := <-failed:
			return err
		case <-time.After(lookEvery):
		}
	}
	return nil
}
