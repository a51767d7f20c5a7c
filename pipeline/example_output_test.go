package pipeline_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline"
)

// Take the filtered frames, in a format of your choice.
func ExampleOutput_frames() {
	err := pipeline.Run(context.Background(), pipeline.Job{
		Inputs: []pipeline.Input{{URL: "color=red:size=64x36:rate=2:duration=1,format=rgb24", Format: "lavfi"}},
		Outputs: []pipeline.Output{{
			Video: pipeline.Video{Filter: "negate", Pixel: frame.BGRA},
			Frames: func(_ context.Context, f *frame.Frame) error {
				at, _ := f.Time()
				fmt.Printf("%v %d\n", at, f.Plane(0).Row(0)[:4])
				return nil
			},
		}},
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// 0s [255 255 0 255]
	// 500ms [255 255 0 255]
}

// A replay buffer keeps the latest packets, and saves them when asked.
func ExampleOpenMuxer() {
	ctx := context.Background()
	var latest []pipeline.Packet
	err := pipeline.Run(ctx, pipeline.Job{
		Logger: slog.New(slog.DiscardHandler),
		Inputs: []pipeline.Input{{URL: "testsrc2=size=320x180:rate=10:duration=5", Format: "lavfi"}},
		Outputs: []pipeline.Output{{
			Video: pipeline.Video{LowLatency: true, KeyframeInterval: time.Second},
			Packets: func(_ context.Context, p pipeline.Packet) error {
				for latest = append(latest, p); p.PTS-latest[0].PTS >= 2*time.Second; {
					latest = latest[1:]
				}
				return nil
			},
		}},
	})
	if err != nil {
		log.Fatal(err)
	}

	folder, err := os.MkdirTemp("", "replay")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	muxer, err := pipeline.OpenMuxer(ctx, pipeline.MuxerConfig{URL: filepath.Join(folder, "replay.mp4")})
	if err != nil {
		panic(err)
	}
	for _, p := range latest {
		if muxer.Write(p) != nil {
			break // Close says why
		}
	}
	fmt.Println(len(latest), "packets of", latest[0].Stream.Codec, "from", latest[0].PTS, muxer.Close())
	// Output: 20 packets of h264 from 3s <nil>
}
