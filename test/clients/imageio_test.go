package clients

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// debianPython sees Debian's packages, which another python3 on the PATH may not.
const debianPython = "/usr/bin/python3"

func TestImageioReadsAndSeeks(t *testing.T) {
	testenv.Long(t)
	var report struct {
		Size            []int
		SourceSize      []int `json:"source_size"`
		FPS, Duration   float64
		NFrames         int
		Corners, Sought [][]byte
	}
	newLink(t).run(t, debianPython, testdata("use_imageio.py"), "read", clip(t)).decode(t, &report)

	assert.Equal(t, []int{320, 180}, report.Size)
	assert.Equal(t, []int{320, 180}, report.SourceSize)
	assert.Equal(t, 25.0, report.FPS)
	assert.Equal(t, 4.0, report.Duration)
	assert.Equal(t, 100, report.NFrames)
	require.Len(t, report.Corners, 100)
	for i, pixel := range report.Corners {
		assertColor(t, [][]byte{red, green, blue, white}[i/25], pixel)
	}
	for i, color := range [][]byte{white, blue, green, red} {
		assertColor(t, color, report.Sought[i])
	}
}

func TestImageioWrites(t *testing.T) {
	testenv.Long(t)
	l := newLink(t)
	l.run(t, debianPython, testdata("use_imageio.py"), "write", "out.mp4")

	require.Equal(t, "h264 320x192, 20 frames", videoOf(t, l.file("out.mp4")))
	assert.Equal(t, "10/1", testmedia.Probe(t, l.file("out.mp4")).First("video").Rate)
	assertColor(t, red, corner(t, l.file("out.mp4"), 9))
	assertColor(t, blue, corner(t, l.file("out.mp4"), 10))
}
