package compat_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// A stream adds its rotation and its frames to what testmedia knows.
type stream struct {
	testmedia.Stream
	SideData []struct{ Rotation int } `json:"side_data_list"`

	frames []probedFrame
}

type probedFrame struct {
	Stream        int     `json:"stream_index"`
	Time          float64 `json:"best_effort_timestamp_time,string"`
	Samples       float64 `json:"nb_samples"`
	Width, Height int
	Matrix        string `json:"color_space"`
	Primaries     string `json:"color_primaries"`
	Transfer      string `json:"color_transfer"`
}

// probe returns a file's first moving picture, and its first sound or else the zero stream.
func (f folder) probe(t *testing.T, name string) (video, sound stream) {
	t.Helper()
	text, _ := f.run(t, "ffprobe", "-v error -of json -show_streams -show_frames", "file:"+name)
	var file struct {
		Streams []stream
		Frames  []probedFrame
	}
	require.NoError(t, json.Unmarshal(text, &file))
	for _, each := range file.Frames {
		file.Streams[each.Stream].frames = append(file.Streams[each.Stream].frames, each)
	}
	for _, each := range file.Streams {
		if each.Kind == "video" && each.Disposition["attached_pic"] == 0 && video.Kind == "" {
			video = each
		} else if each.Kind == "audio" && sound.Kind == "" {
			sound = each
		}
	}
	require.NotEmpty(t, video.frames)
	return video, sound
}

// shape returns the ratio of width to height in which a player shows the picture.
func (s stream) shape() float64 {
	wide, tall := 1.0, 1.0
	_, _ = fmt.Sscanf(s.Aspect, "%f:%f", &wide, &tall) // An unknown aspect is square.
	shape := float64(s.frames[0].Width) * wide / (float64(s.frames[0].Height) * tall)
	for _, data := range s.SideData {
		if data.Rotation%180 != 0 {
			return 1 / shape
		}
	}
	return shape
}

func (s stream) soundSeconds() (seconds float64) {
	for _, each := range s.frames {
		seconds += each.Samples / float64(s.SampleRate)
	}
	return seconds
}
