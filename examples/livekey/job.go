package main

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline"
)

const keyer = "greenscreen"

// scene takes a width and a height. The background fills the picture, and the subject stands on its
// lower edge. overlay gives a frame for each of its first input, so a canvas made from the camera goes
// under both: a slow background then cannot make the subject stutter.
//
// Only numbers are written into it. Names and options reach the library as values, and need no quoting.
const scene = `
	[0:v]scale=%[1]d:%[2]d:force_original_aspect_ratio=decrease:force_divisible_by=2,split[camera][beat];
	[1:v]scale=%[1]d:%[2]d:force_original_aspect_ratio=increase:force_divisible_by=2,crop=%[1]d:%[2]d[background];
	[camera]` + keyer + `[subject];
	[beat]crop=2:2:0:0,pad=%[1]d:%[2]d[canvas];
	[canvas][background]overlay=shortest=1[set];
	[set][subject]overlay=(W-w)/2:H-h[scene]`

// job gives send what streaming services ask for: H.264 at a constant frame rate with a keyframe every
// two seconds, and AAC in stereo.
func (s settings) job(send func(context.Context, pipeline.Packet) error, log *slog.Logger) pipeline.Job {
	inputs, sound := []pipeline.Input{s.camera, s.background}, "0:a:0?"
	if s.sound.URL != "" {
		inputs, sound = append(inputs, s.sound), "2:a:0"
	}
	return pipeline.Job{
		Inputs: inputs,
		Graphs: []string{fmt.Sprintf(scene, s.height*16/9&^1, s.height)},
		Logger: log,
		Outputs: []pipeline.Output{{
			Packets: send,
			Streams: []string{"[scene]", sound},
			Video: pipeline.Video{
				Codec:            "h264",
				FrameRate:        frame.Rational{Num: s.frameRate, Den: 1},
				BitRate:          int64(s.kilobits) * 1000,
				KeyframeInterval: 2 * time.Second,
				LowLatency:       true,
			},
			Audio: pipeline.Audio{Codec: "aac", SampleRate: 48000, Channels: 2},
		}},
	}
}
