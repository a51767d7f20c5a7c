package clients

import (
	"os"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func ffmpegGo(t *testing.T, args ...string) (l link, printed string) {
	t.Helper()
	l = newLink(t)
	return l, l.run(t, installed(t, "ffmpeggo"), args...).stdout
}

func TestFFmpegGoRunsAGraph(t *testing.T) {
	testenv.Long(t)
	l, _ := ffmpegGo(t, "graph", clip(t))

	require.Equal(t, "h264 320x180, 50 frames", videoOf(t, l.file("out.mp4")))
	pixels := testmedia.Pixels(t, l.file("out.mp4"), "rgb24")
	at := func(frame, x, y int) []byte { return pixels[3*((frame*180+y)*320+x):][:3] }
	assertColor(t, green, at(10, 20, 10))
	assertColor(t, blue, at(10, 120, 90))
	assertColor(t, red, at(40, 20, 10))
}

func TestFFmpegGoReadsAFrameFromAPipe(t *testing.T) {
	testenv.Long(t)
	l, picture := ffmpegGo(t, "frame", clip(t))

	require.NoError(t, os.WriteFile(l.file("out.jpg"), []byte(picture), 0o600))
	assert.Equal(t, "mjpeg 320x180, 1 frames", videoOf(t, l.file("out.jpg")))
	assertColor(t, blue, corner(t, l.file("out.jpg"), 0))
}

func TestFFmpegGoWritesFramesToAPipe(t *testing.T) {
	testenv.Long(t)
	l, _ := ffmpegGo(t, "raw")

	require.Equal(t, "h264 320x180, 20 frames", videoOf(t, l.file("out.mp4")))
	assertColor(t, blue, corner(t, l.file("out.mp4"), 19))
}

func TestFFmpegGoShowsProgress(t *testing.T) {
	testenv.Long(t)
	l, reports := ffmpegGo(t, "progress", clip(t))

	assert.Equal(t, "h264 320x180, 100 frames", videoOf(t, l.file("out.mp4")))
	assert.Regexp(t, `progress=end\n$`, reports)
	times := regexp.MustCompile(`out_time_ms=(\d+)`).FindAllStringSubmatch(reports, -1)
	require.NotEmpty(t, times, reports)
	microseconds, err := strconv.Atoi(times[len(times)-1][1])
	require.NoError(t, err)
	assert.InDelta(t, 4e6, microseconds, 2e5)
}
