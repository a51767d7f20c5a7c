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
	assert.Equal(t, image.Rect(10, 20, 650, 380), s.screen.Region)
	assert.Equal(t, []string{"alsa", "hw:0,1"}, []string{s.audio.Format, s.audio.URL})
	assert.Equal(t, pipeline.Options{"crf": "18", "preset": "slow"}, s.options)
}

func TestWrongSettings(t *testing.T) {
	for command, want := range map[string]string{
		"":                           "name one output",
		"a.mp4 b.mp4":                "name one output",
		"--fps 0 a.mp4":              "--fps must be from 1 to 1000",
		"--replay -1s a.mp4":         "cannot be negative",
		"--region 0x10 a.mp4":        "1280x720+100+50",
		"--region 10x10+5 a.mp4":     "1280x720+100+50",
		"--region 10x10+-5+0 a.mp4":  "1280x720+100+50",
		"--region 10x10+5+5px a.mp4": "1280x720+100+50",
		"--audio pulse a.mp4":        "pulse:default",
	} {
		_, err := parse(strings.Fields(command), io.Discard)
		assert.ErrorContains(t, err, want, command)
	}
}
