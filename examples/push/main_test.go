package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func TestThePacketsDecodeToWhatWasPushed(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "out.h264"))
	require.NoError(t, err)
	defer file.Close()
	stdout := os.Stdout
	os.Stdout = file
	main()
	os.Stdout = stdout

	video := testmedia.Probe(t, file.Name()).First("video")
	assert.Equal(t, []any{"h264", 1280, 720, "30/1", "bt709"}, []any{video.Codec, video.Width, video.Height, video.Rate, video.Matrix})
	pixels := testmedia.FFmpeg(t, "-i %s -vf crop=2:2,format=bgra -fps_mode passthrough -f rawvideo -", file.Name())
	require.Len(t, pixels, 60*2*2*4)
	for i := range byte(60) {
		assert.InDeltaSlice(t, []byte{4 * i, 64, 200, 255}, pixels[int(i)*16:][:4], 5, "frame %d", i)
	}
}

func TestTheReadmeShowsThisProgramInFortyLines(t *testing.T) {
	source, err := os.ReadFile("main.go")
	require.NoError(t, err)
	readme, err := os.ReadFile("../../README.md")
	require.NoError(t, err)
	assert.LessOrEqual(t, strings.Count(string(source), "\n"), 40)
	_, program, _ := strings.Cut(string(source), "\n")
	assert.Contains(t, string(readme), program, "README.md should hold main.go from its package clause on")
}
