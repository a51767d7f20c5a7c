package cli

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// recipeResults has, by the name of its output, what each command of docs/recipes.md must give.
var recipeResults = map[string]func(t *testing.T, run *invocation, output string){
	"ladder%v.m3u8": func(t *testing.T, run *invocation, _ string) {
		master, err := os.ReadFile(run.path("master.m3u8"))
		require.NoError(t, err)
		for _, size := range []string{"1280x720", "854x480", "480x270"} {
			assert.Regexp(t, "RESOLUTION="+size+`.*AUDIO="group_sound"`, string(master))
		}
	},
	"marked.mp4": changesOnly(24, 24+160), "burnt.mp4": changesOnly(600, 720), "drawn.mp4": changesOnly(640, 680),
	"cropped.mp4": isVertical, "vertical.mp4": isVertical,
	"sdr.mp4": isSDR, "sdr-hevc.mp4": isSDR,
	"subtitled.mp4": func(t *testing.T, run *invocation, output string) {
		assert.Equal(t, []string{"h264", "aac", "mov_text"}, run.probe(output).Codecs())
		assert.Equal(t, "eng", run.probe(output).First("subtitle").Tags["language"])
	},
	"words.vtt": func(t *testing.T, run *invocation, output string) {
		assert.Equal(t, []string{"webvtt"}, run.probe(output).Codecs())
	},
}

func isVertical(t *testing.T, run *invocation, output string) {
	video := run.probe(output).First("video")
	assert.Equal(t, []any{720, 1280, "1:1"}, []any{video.Width, video.Height, video.Aspect})
}

func isSDR(t *testing.T, run *invocation, output string) {
	video := run.probe(output).First("video")
	assert.Equal(t, []string{"yuv420p", "bt709", "bt709"}, []string{video.Pixel, video.Transfer, video.Primaries})
}

// changesOnly checks that the input's first frame has been drawn on between two rows, and nowhere else.
func changesOnly(top, bottom int) func(*testing.T, *invocation, string) {
	return func(t *testing.T, run *invocation, output string) {
		const width, height, noise = 1280, 720, 40
		input := run.Args[slices.IndexFunc(run.Args, func(word string) bool { return strings.HasPrefix(word, "-i=") })][len("-i="):]
		before, after := testmedia.Pixels(t, run.path(input), "gray"), testmedia.Pixels(t, run.path(output), "gray")
		var rows []int
		for i := range width * height {
			if max(before[i], after[i])-min(before[i], after[i]) > noise {
				rows = append(rows, i/width)
			}
		}
		require.Greater(t, len(rows), 100)
		assert.GreaterOrEqual(t, slices.Min(rows), top)
		assert.Less(t, slices.Max(rows), bottom)
	}
}
