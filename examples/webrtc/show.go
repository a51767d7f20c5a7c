package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/pipeline"
)

// keyer is the filter that the page controls.
const keyer = "greenscreen"

// scene takes a width and a height. The background fills the picture, and the subject stands on its
// lower edge. The canvas under both makes the camera set the frame rate, and not the background.
const scene = `
	[0:v]scale=%[1]d:%[2]d:force_original_aspect_ratio=decrease:force_divisible_by=2,split[camera][beat];
	[1:v]scale=%[1]d:%[2]d:force_original_aspect_ratio=increase:force_divisible_by=2,crop=%[1]d:%[2]d[background];
	[camera]` + keyer + `[subject];
	[beat]crop=2:2:0:0,pad=%[1]d:%[2]d[canvas];
	[canvas][background]overlay=shortest=1[set];
	[set][subject]overlay=(W-w)/2:H-h`

// show says what is to be seen. Only numbers are written into its graph: names and the page's text
// reach the library as values, so they need no escaping.
type show struct {
	inputs           []pipeline.Input
	graph            string
	keyed            bool
	height, kilobits int
	device           *hwctx.Device
}

func (s *show) useScreen(display string, options pipeline.Options) error {
	if display == "" {
		return errors.New("DISPLAY is not set, and --screen needs an X11 screen")
	}
	screen := pipeline.Input{URL: display, Format: "x11grab", Options: pipeline.Options{"framerate": "30"}}
	maps.Copy(screen.Options, options)
	s.inputs = []pipeline.Input{screen}
	// H.264 needs even sides. band_hash withholds pictures that have not changed, except that it sends
	// one when motion has settled, which Refresh codes sharply.
	s.graph = "[0:v]crop=iw-mod(iw\\,2):ih-mod(ih\\,2):0:0,band_hash=drop=1:settle=0.25,colorconv"
	if s.height != 0 {
		s.graph += fmt.Sprintf(",scale=-2:%d", s.height)
	}
	return nil
}

func (s *show) useCamera(camera, background string, options pipeline.Options) {
	s.inputs = []pipeline.Input{
		{URL: camera, Options: options, Repeat: pipeline.Forever, Realtime: true},
		{URL: background, Repeat: pipeline.Forever, Realtime: true},
	}
	s.keyed, s.height = true, cmp.Or(s.height, 720)
	s.graph = fmt.Sprintf(scene, s.width(), s.height)
}

// width is that of a keyed picture.
func (s *show) width() int { return s.height * 16 / 9 &^ 1 }

// open returns a pipeline that gives H.264 to send, with settings applied to the key.
func (s *show) open(ctx context.Context, settings []graph.Option, send func(context.Context, pipeline.Packet) error) (*pipeline.Pipeline, error) {
	p, err := pipeline.Open(ctx, pipeline.Job{
		Inputs: s.inputs,
		Graphs: []string{s.graph},
		Device: s.device,
		Outputs: []pipeline.Output{{
			Packets: send,
			Options: pipeline.Options{"profile": "baseline"},
			Audio:   pipeline.Audio{Disabled: true},
			Video: pipeline.Video{
				Codec:            "h264",
				LowLatency:       true,
				BitRate:          int64(s.kilobits) * 1000,
				KeyframeInterval: pipeline.OnRequest,
				Refresh:          !s.keyed,
			},
		}},
	})
	if err != nil || len(settings) == 0 {
		return p, err
	}
	if err := p.SetOptions(keyer, settings...); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}
