package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func TestAStreamThatGetsNoFrameIsWarnedOf(t *testing.T) {
	t.Parallel()
	clip := testmedia.Make(t, "clip.nut", "-f lavfi -i color=size=64x48 -f lavfi -i sine=sample_rate=8000 -t 0.4")
	for filters, kind := range map[string]string{"-vf trim=10": "video", "-af atrim=10": "audio"} {
		messages := gofilter(t, "--device cpu -v warning -i "+clip+" "+filters+" out.mp4").succeeds().stderr.String()
		assert.Contains(t, messages, "warning: no frames reached the "+kind+" of out.mp4; check -ss, -t and the filters\n")
	}
}

func TestAMovieEndsWithoutAWarning(t *testing.T) {
	t.Parallel()
	clip := testmedia.Make(t, "clip.nut", "-f lavfi -i color=size=64x48 -t 0.4")
	assert.Empty(t, gofilter(t, "--device cpu -v warning -filter_complex movie="+clip+" out.mp4").succeeds().stderr.String())
}
