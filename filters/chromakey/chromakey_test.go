package chromakey_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func flat(t *testing.T, u, v int) gt.Clip {
	return gt.Source(t, fmt.Sprintf("color=s=8x8:r=10:d=0.3,format=yuv420p,geq=90:%d:%d", u, v))
}

func alpha(clip gt.Clip, number int) int { return clip.Pixel(number, 4, 4)[3] }

func TestColorsBecomeFFmpegsKeys(t *testing.T) {
	for options, key := range map[string][2]int{
		"0x00FF00": {44, 21}, "lime": {44, 21}, "green": {86, 74}, "#0000FF": {255, 107}, "0x102030:yuv=1": {0x20, 0x30},
	} {
		text := "chromakey=" + options + ":similarity=0.001"
		assert.Equal(t, []int{90, key[0], key[1], 0}, gt.Filter(t, text, flat(t, key[0], key[1])).Pixel(0, 4, 4), options)
		assert.Equal(t, 255, alpha(gt.Filter(t, text, flat(t, key[0], key[1]+1)), 0), options)
	}
}

func TestBlendIsWithinOneCodeOfFFmpegs(t *testing.T) {
	for _, u := range []int{60, 80, 100, 120} {
		clip := flat(t, u, 40)
		want := gt.Job{Graph: "lavfi.chromakey=lime:0.08:0.1", Inputs: []gt.Clip{clip}}.Run(t).Outputs[0]
		assert.InDelta(t, alpha(want, 0), alpha(gt.Filter(t, "chromakey=lime:2/25:0.1", clip), 0), 1)
	}
}

func TestKeyspaceFrameFollowsTheFramesColors(t *testing.T) {
	for _, colors := range []string{"bt709:limited", "bt709:full", "bt601:limited", "bt2020:limited"} {
		clip := gt.Source(t, "color=0x30A038:s=8x8:d=0.04,format=rgb24,colorconv=nv12:"+colors)
		assert.Equal(t, 0, alpha(gt.Filter(t, "chromakey=0x30A038:0.001:keyspace=frame", clip), 0), colors)
		assert.Equal(t, 255, alpha(gt.Filter(t, "chromakey=0x30A038:0.001", clip), 0), colors)
	}
}

func TestEachInputGivesTheYUVAOfItsGridAndDepth(t *testing.T) {
	for in, out := range map[string]frame.PixelFormat{
		"nv12": "yuva420p", "yuvj420p": "yuva420p", "yuv422p": "yuva422p", "rgb24": "yuva444p", "rgba": "yuva444p",
		"p010": "yuva420p10le", "yuv444p12": "yuva444p12le", "pal8": "yuva444p", "yuyv422": "yuva422p",
	} {
		clip := gt.Source(t, "testsrc=s=18x10:d=0.04,format="+in)
		assert.Equal(t, out, gt.Filter(t, "chromakey=red:0.2", clip).Frames[0].Format().Pixel, in)
	}
}

func TestChainedKeysKeepTheSmallerAlpha(t *testing.T) {
	assert.Equal(t, 0, alpha(gt.Filter(t, "chromakey=lime:0.1,chromakey=blue:0.1", flat(t, 44, 21)), 0))
}

func TestADisabledKeyIsOpaque(t *testing.T) {
	out := gt.Filter(t, "chromakey=lime:enable='eq(n,1)'", flat(t, 44, 21))
	assert.Equal(t, []int{255, 0, 255}, []int{alpha(out, 0), alpha(out, 1), alpha(out, 2)})
}

func TestAKeyThatRemovesNothingNamesTheColorThatWould(t *testing.T) {
	plate := gt.Source(t, "color=0x407850:s=128x72:d=0.2,drawbox=30:8:68:64:0xE0A080:fill,noise=alls=4")
	for _, then := range []string{"", "[k];[v][k]overlay"} {
		job := gt.Job{Graph: "[v]chromakey=0x00FF00:0.12:0.04" + then, Inputs: []gt.Clip{plate}}
		log := job.RunOnBoth(t).Log
		advice := regexp.MustCompile(`removes almost nothing.* (0x\w+):.*similarity ([\d.]+) and blend ([\d.]+)`).FindStringSubmatch(log)
		require.NotNil(t, advice, log)

		job.Graph = fmt.Sprintf("chromakey=%s:%s:%s", advice[1], advice[2], advice[3])
		result := job.Run(t)
		assert.Empty(t, result.Log)
		assert.Equal(t, 0, result.Outputs[0].Pixel(0, 8, 8)[3], "the screen")
		assert.Equal(t, 255, result.Outputs[0].Pixel(0, 64, 40)[3], "the subject")
	}
}

func TestTheWarningWaitsForATitleToPass(t *testing.T) {
	title := gt.Source(t, "color=black:s=32x18:d=2")
	assert.Contains(t, gt.Job{Graph: "chromakey=lime:0.1", Inputs: []gt.Clip{title}}.Run(t).Log, "no screen")
	clip := title.Then(gt.Source(t, "color=lime:s=32x18:d=2"))
	assert.Empty(t, gt.Job{Graph: "chromakey=lime:0.1", Inputs: []gt.Clip{clip}}.Run(t).Log)
}
