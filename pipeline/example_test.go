package pipeline_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/pipeline"
)

func ExampleRun() {
	err := pipeline.Run(context.Background(), pipeline.Job{
		Inputs:  []pipeline.Input{{URL: "testsrc2=size=320x180:duration=1", Format: "lavfi"}},
		Outputs: []pipeline.Output{{URL: "-", Format: "null", Video: pipeline.Video{Filter: "hflip,scael=160:90"}}},
	})
	if refusal, ok := errors.AsType[*graph.Error](err); ok && errors.Is(err, graph.ErrNoSuchFilter) {
		fmt.Println("no such filter:", refusal.Graph[refusal.Offset:])
	}
	// Output: no such filter: scael=160:90
}

func ExampleSource() {
	ctx, format := context.Background(), frame.Format{Width: 320, Height: 180, Pixel: frame.BGRA}
	source := pipeline.NewSource(pipeline.SourceConfig{Format: format})

	// Each buffer comes back when the pipeline has finished with it.
	free := make(chan []byte, 6)
	for range cap(free) {
		free <- make([]byte, 320*180*4)
	}
	go func() {
		defer source.Close()
		for _, at := range []time.Duration{0, 40 * time.Millisecond, 2 * time.Second} {
			pixels := <-free // draw into it here
			f, err := frame.Wrap(format, func() { free <- pixels }, frame.Buffer{Data: pixels})
			if err != nil {
				log.Fatal(err)
			}
			f.SetTime(at)
			err = source.Push(ctx, f)
			if f.Release(); err != nil {
				return // Run says why
			}
		}
	}()

	show := func(_ context.Context, packet pipeline.Packet) error {
		fmt.Println(packet.Stream.Codec, packet.PTS, packet.Key)
		return nil
	}
	err := pipeline.Run(ctx, pipeline.Job{
		Inputs:  []pipeline.Input{{Source: source}},
		Outputs: []pipeline.Output{{Packets: show, Video: pipeline.Video{LowLatency: true}}},
		Logger:  slog.New(slog.DiscardHandler),
	})
	fmt.Println(err, len(free))
	// Output:
	// h264 0s true
	// h264 40ms false
	// h264 2s false
	// <nil> 6
}

// An inset is moved out of the corner, and the background swapped, while the job runs.
func ExamplePipeline_SetOptions() {
	ctx, format := context.Background(), frame.Format{Width: 64, Height: 36, Pixel: frame.RGBA}
	plain := func(r, g, b byte) []byte { return bytes.Repeat([]byte{r, g, b, 255}, 64*36) }
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	camera := pipeline.NewSource(pipeline.SourceConfig{Format: format, WhenFull: pipeline.DropOldest})
	background := pipeline.NewSource(pipeline.SourceConfig{Format: format, Still: true})
	corners := make(chan string)
	look := func(_ context.Context, f *frame.Frame) error {
		corners <- fmt.Sprintf("%d", f.Plane(0).Row(0)[:3])
		return nil
	}
	p, err := pipeline.Open(ctx, pipeline.Job{
		Inputs:  []pipeline.Input{{Source: camera}, {Source: background}},
		Graphs:  []string{"[0:v]scale=16:16[inset];[1:v][inset]overlay@inset=0:0"},
		Outputs: []pipeline.Output{{Frames: look, Video: pipeline.Video{Pixel: frame.RGBA}}},
	})
	check(err)
	defer p.Close()
	done := make(chan error)
	go func() { done <- p.Run(ctx) }()
	nextCorner := func() string {
		check(camera.PushBytes(ctx, plain(0, 0, 0), nil))
		return <-corners
	}

	check(background.PushBytes(ctx, plain(255, 255, 255), nil))
	fmt.Println(nextCorner())
	check(p.SetOptions("overlay@inset", graph.Set("x", 48)))
	fmt.Println(nextCorner())
	check(background.PushBytes(ctx, plain(128, 128, 128), nil))
	fmt.Println(nextCorner())

	p.Stop()
	check(<-done)
	fmt.Println(p.Stats().Frames, "frames")
	// Output:
	// [0 0 0]
	// [255 255 255]
	// [128 128 128]
	// 3 frames
}

func ExampleJob_confined() {
	err := pipeline.Run(context.Background(), pipeline.Job{
		Inputs:      []pipeline.Input{{URL: "private.mp4"}},
		Outputs:     []pipeline.Output{{URL: "-", Format: "null"}},
		Confinement: &graph.Confinement{Protocols: []string{"https", "tls", "tcp"}},
	})
	fmt.Println(errors.Is(err, graph.ErrConfined), err)
	// Output: true cannot read private.mp4: the protocol file is not among the allowed protocols (https, tls, tcp)
}
