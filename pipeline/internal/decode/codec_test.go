package decode

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
)

func TestOnlyTheSmallPicturesOfAFileAreDecodedOnOneThread(t *testing.T) {
	threads := func(kind endpoint.Kind, width, height int) string {
		stream := &av.Stream{Kind: av.VideoStream, Width: width, Height: height, FrameRate: av.Rational{Num: 60, Den: 1}}
		return Config{Input: &endpoint.Input{Kind: kind}, Stream: stream}.threading()["threads"]
	}
	assert.Equal(t, "1", threads(endpoint.File, 320, 180))
	assert.Empty(t, threads(endpoint.File, 640, 360))
	assert.Empty(t, threads(endpoint.File, 0, 0))
	assert.Empty(t, threads(endpoint.Capture, 320, 180), "it may grow, and must keep up")
}
