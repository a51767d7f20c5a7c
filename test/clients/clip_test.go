package clients

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// clip returns 4 s of 320x180 H.264 at 25 fps, with AAC. Each second starts with a keyframe, and is red,
// green, blue or white, in that order, so that a picture shows where it is from.
func clip(t *testing.T) string {
	t.Helper()
	const colors = "color=red:size=320x180:rate=25,drawbox=c=lime:t=fill:enable='gte(t,1)'," +
		"drawbox=c=blue:t=fill:enable='gte(t,2)',drawbox=c=white:t=fill:enable='gte(t,3)'"
	return testmedia.Make(t, "clip.mp4", "-f lavfi -i %s -f lavfi -i sine -t 4 -c:v libx264 -g 25 -sc_threshold 0", colors)
}

var (
	red   = []byte{255, 0, 0}
	green = []byte{0, 255, 0}
	blue  = []byte{0, 0, 255}
	white = []byte{255, 255, 255}
)

// assertColor allows for lossy codecs.
func assertColor(t *testing.T, want, pixel []byte) {
	t.Helper()
	assert.InDeltaSlice(t, want, pixel, 12)
}

// corner returns the top left pixel of a frame.
func corner(t *testing.T, path string, frame int) []byte {
	t.Helper()
	video := testmedia.Probe(t, path).First("video")
	return testmedia.Pixels(t, path, "rgb24")[3*video.Width*video.Height*frame:][:3]
}

// videoOf describes a file's video, as in "h264 320x180, 100 frames".
func videoOf(t *testing.T, path string) string {
	t.Helper()
	video := testmedia.Probe(t, path).First("video")
	return fmt.Sprintf("%s %dx%d, %d frames", video.Codec, video.Width, video.Height, video.Frames)
}
