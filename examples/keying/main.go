// Keying puts a green-screen clip over a picture, on the GPU if there is one.
//
//	go run ./examples/keying talk.mp4 studio.png out.mp4
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"

	"github.com/gofilter/gofilter/pipeline"
)

func main() {
	if len(os.Args) != 4 {
		fmt.Fprintln(os.Stderr, "usage: keying CLIP BACKGROUND OUTPUT")
		os.Exit(2)
	}
	if err := key(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		fmt.Fprintln(os.Stderr, "keying:", err)
		os.Exit(1)
	}
}

func key(clip, background, output string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	return pipeline.Run(ctx, pipeline.Job{
		Inputs:  []pipeline.Input{{URL: clip}, {URL: background}},
		Graphs:  []string{"[0:v]chromakey=0x30A038:0.09:0.04[fg];[1:v][fg]overlay"},
		Outputs: []pipeline.Output{{URL: output, Options: pipeline.Options{"crf": "20"}}},
	})
}
