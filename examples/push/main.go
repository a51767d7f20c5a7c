// Push encodes BGRA frames from memory, and writes the H.264 packets to standard output.
package main

import (
	"bytes"
	"context"
	"log"
	"os"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline"
)

func main() {
	ctx := context.Background()
	source := pipeline.NewSource(pipeline.SourceConfig{
		Format:    frame.Format{Width: 1280, Height: 720, Pixel: frame.BGRA},
		FrameRate: frame.Rational{Num: 30, Den: 1},
	})
	go func() {
		defer source.Close()
		for i := range byte(60) {
			pixels := bytes.Repeat([]byte{4 * i, 64, 200, 255}, 1280*720)
			if err := source.PushBytes(ctx, pixels, nil); err != nil {
				log.Fatal(err)
			}
		}
	}()
	send := func(_ context.Context, packet pipeline.Packet) error {
		_, err := os.Stdout.Write(packet.Data)
		return err
	}
	err := pipeline.Run(ctx, pipeline.Job{
		Inputs:  []pipeline.Input{{Source: source}},
		Outputs: []pipeline.Output{{Packets: send, Video: pipeline.Video{Codec: "h264", LowLatency: true}}},
	})
	if err != nil {
		log.Fatal(err)
	}
}
