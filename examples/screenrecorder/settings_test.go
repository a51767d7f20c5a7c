package main

import (
	"image"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/pipeline"
)

func TestSettings(t *testing.T) {
	s, err := parse(strings.Fields("--region 640x360+10+20 --audio alsa:hw:0,1 -o crf=18 -o preset=slow a.mp4"), io.Discard)
	require.NoError(t, err)
	assert.Equal(t, image.Rect(10, 20, 650, 380), s.screen.region)
	assert.Equal(t, []string{"alsa", "hw:0,1"}, []string{s.sounds[0].Format, s.sounds[0].URL})
	assert.Equal(t, pipeline.Options{"crf": "18", "preset": "slow"}, s.options)
}

func TestDevices(t *testing.T) {
	s, err := parse(strings.Fields("--audio pulse:default --desktop-sound --microphone --camera /dev/video2 --camera-option input_format=mjpeg a.mp4"), io.Discard)
	require.NoError(t, err)
	assert.Equal(t, []pipeline.Input{
		{Format: "pulse", URL: "default", Realtime: true}, {Format: "pulse", URL: "@DEFAULT_MONITOR@", Realtime: true},
	}, s.sounds)
	assert.Equal(t, pipeline.Input{Format: "v4l2", URL: "/dev/video2", Realtime: true, Options: pipeline.Options{"input_format": "mjpeg"}}, s.camera.device)
}

func TestWrongSettings(t *testing.T) {
	for command, want := range map[string]string{
		"":                             "name one output",
		"a.mp4 b.mp4":                  "name one output",
		"--fps 0 a.mp4":                "--fps must be from 1 to 1000",
		"--replay -1s a.mp4":           "cannot be negative",
		"--region 0x10 a.mp4":          "1280x720+100+50",
		"--region 10x10+5 a.mp4":       "1280x720+100+50",
		"--region 10x10+-5+0 a.mp4":    "1280x720+100+50",
		"--region 10x10+5+5px a.mp4":   "1280x720+100+50",
		"--capture wayland a.mp4":      "auto, x11 and portal",
		"--capture x11 --window a.mp4": "--window needs the portal",
		"--display :1 --window a.mp4":  "--display names an X11 screen",
		"--camera video0 a.mp4":        "/dev/video0",
		"--camera-corner left a.mp4":   "top-left",
		"--camera-size 30 a.mp4":       "at most 1",
		"--camera-size NaN a.mp4":      "at most 1",
		"--camera-key blue a.mp4":      "need --camera",
		"--audio pulse a.mp4":          "pulse:default",
	} {
		_, err := parse(strings.Fields(command), io.Discard)
		assert.ErrorContains(t, err, want, command)
	}
}
