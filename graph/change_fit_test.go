package graph_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

func TestOverlayTakesEachTopAtItsOwnSize(t *testing.T) {
	clips := parts(t, "32x64", "96x54", "64x64", "32x64", "128x32")
	const text = "split[a][b];[a]scale=64:36,setsar=1,negate[bg];[b]scale=64:36:force_original_aspect_ratio=decrease,%s[fg];[bg][fg]overlay=(W-w)/2:(H-h)/2%s"
	for _, c := range [][2]string{
		{"null", ""}, {"null", ":eval=init"}, {"null", ":enable='gt(t,0.55)'"}, {"setpts=PTS", ""}, {"format=rgba,colorchannelmixer=aa=0.5", ""},
		{"chromakey=red:0.2", ""}, {"chromakey=0x806040:0.01", ""}, {"greenscreen=color=green", ""},
	} {
		job := gt.Job{Graph: fmt.Sprintf(text, c[0], c[1]), Inputs: []gt.Clip{joined(clips)}}
		result := job.RunOnBoth(t)
		assert.Equal(t, eachAlone(t, job, clips).Hashes(), result.Outputs[0].Hashes(), job.Graph)
		assert.NotContains(t, result.Log, "fitted", job.Graph)
		assert.LessOrEqual(t, strings.Count(result.Log, "removes almost nothing"), 1, result.Log)
	}
}

func TestLibavfiltersOverlayTakesEachTopAtItsOwnSize(t *testing.T) {
	background := gt.Source(t, "color=blue:s=64x48:r=10:d=1.2")
	for _, pixel := range []string{"yuv420p", "yuva420p", "rgb24"} {
		clips := parts(t, "32x24,format="+pixel, "16x40,format="+pixel, "48x16,format="+pixel)
		for _, text := range []string{"[0][1]lavfi.overlay=W-w:H-h", "[0]null[m];[1]negate[t];[m][t]overlay=W-w:format=rgb"} {
			result := gt.Job{Graph: text, Inputs: []gt.Clip{background, joined(clips)}}.RunOnBoth(t)
			for i, clip := range clips {
				want := gt.Filter(t, text, background, clip).Hashes()
				assert.Equal(t, want[i*framesInPart:][:framesInPart], result.Outputs[0].Hashes()[i*framesInPart:][:framesInPart], "%s of %s", text, pixel)
			}
			assert.NotContains(t, result.Log, "fitted", text)
		}
	}
}

func TestTopsOfAnySizeMayWaitForALateMainInput(t *testing.T) {
	clip := gt.Source(t, "testsrc2=s=32x24:r=10:d=4").Then(gt.Source(t, "testsrc2=s=16x32:r=10:d=1,setpts=PTS+40"))
	const text = "split[a][b];[a]scale=64:48,reverse,reverse[bg];[b]hflip[fg];[bg][fg]overlay=W-w"
	job := gt.Job{Graph: text, Inputs: []gt.Clip{clip}, Config: graph.Config{Device: gt.Device(t, hwctx.CUDA), Placement: graph.OnCUDA}}
	assert.Equal(t, gt.Filter(t, strings.Replace(text, ",reverse,reverse", "", 1), clip).Hashes(), job.Run(t).Outputs[0].Hashes())
}

func TestATopIsFittedWithTheMainInputThatItWasCutFrom(t *testing.T) {
	clip := joined(parts(t, "64x48", "32x24", "128x96"))
	for _, text := range []string{"split[a][b];[b]hflip[t];[a][t]overlay", "split[a][b];[b]setpts=PTS,hflip[t];[a][t]overlay"} {
		assert.Equal(t, gt.Filter(t, "hflip", clip).Hashes(), gt.Filter(t, text, clip).Hashes(), text)
	}
}

// The layers are put together as they are, and only the result is fitted.
func TestBranchesOfOneStreamMeetAtTheirOwnSize(t *testing.T) {
	clips := parts(t, "64x48", "32x64", "64x48", "128x48")
	for _, text := range []string{
		"split[a][b];[b]scale=iw/2:ih/2[t];[a][t]overlay=W-w:2:enable='gt(t,0.55)'", "split[a][b];[b]scale=iw/2:ih/2[t];[a][t]lavfi.overlay=W-w:shortest=1",
		"negate,split[a][b];[b]lavfi.crop=16:16,avgblur[t];[a][t]lavfi.overlay=4:4",
	} {
		want, got := gt.Filter(t, "null", eachAlone(t, gt.Job{Graph: text}, clips)), gt.Filter(t, text, joined(clips))
		assert.Equal(t, want.Hashes(), got.Hashes(), text)
		assert.Equal(t, want.Milliseconds(), got.Milliseconds(), text)
	}
	for _, text := range []string{
		"split[a][b];[b]hflip[t];[a][t]overlay=enable='%s'", "split[a][b];[b]hflip[t];[a][t]lavfi.overlay=enable='%s'",
	} {
		byTime := gt.Filter(t, fmt.Sprintf(text, "eq(mod(round(t*10),3),1)"), joined(clips))
		assert.Equal(t, byTime.Hashes(), gt.Filter(t, fmt.Sprintf(text, "eq(mod(n,3),1)"), joined(clips)).Hashes(), text)
	}
}

func TestTheBordersOfAFittedTopHideNothing(t *testing.T) {
	background := gt.Source(t, "color=blue:s=64x48:r=10:d=0.8")
	for pixel, texts := range map[string][]string{
		"rgba": {"tmix=1[t];[m][t]overlay", "tmix=1[t];[m][t]lavfi.overlay"}, "yuva420p": {"tmix=1[t];[m][t]overlay"}, "rgba64": {"tmix=1[t];[m][t]overlay=format=yuv420"},
	} {
		for _, text := range texts {
			out := gt.Filter(t, "[0]null[m];[1]"+text, background, joined(parts(t, "32x24,format="+pixel, "16x24,format="+pixel)))
			assert.Equal(t, background.Pixel(0, 2, 10), out.Pixel(framesInPart, 2, 10), "%s of %s", text, pixel)
			assert.NotEqual(t, background.Pixel(0, 16, 2), out.Pixel(framesInPart, 16, 2), "%s of %s", text, pixel)
		}
	}
	white := gt.Source(t, "color=white:s=64x48:r=10:d=0.1").Then(gt.Source(t, "color=white:s=32x48:r=10:d=0.1,setpts=1"))
	const inset = "split[a][b];[b]setpts=PTS,scale=iw/2:ih/2[t];[a][t]overlay=(W-w)/2:(H-h)/2"
	assert.Equal(t, gt.Filter(t, "null", white).Hashes(), gt.Filter(t, inset, white).Hashes())
}

// crop goes by the size that the scale before it has told it, so no format that gofilter inserts may hide that.
func TestACropFollowsAScaleThatZooms(t *testing.T) {
	clip := gt.Source(t, "testsrc2=s=32x24:r=10:d=0.3,format=rgb24")
	const text = "lavfi.scale=%s:24%s,lavfi.crop=32:24:%s:0,negate"
	got := gt.Filter(t, fmt.Sprintf(text, "'32+if(gt(t,0),round(160*t))'", ":eval=frame", "round(160*t)"), clip).Hashes()
	for n := range got {
		assert.Equal(t, gt.Filter(t, fmt.Sprintf(text, strconv.Itoa(32+16*n), "", strconv.Itoa(16*n)), clip).Hashes()[n], got[n], n)
	}
}

func TestAFadeOfLessThanOneTickHappensOnce(t *testing.T) {
	clips := parts(t, "64x48", "32x48", "64x48", "96x72")
	const slide = "scale=64:48:force_original_aspect_ratio=decrease,pad=64:48:-1:-1"
	for _, fade := range []string{"fade=in:d=0.04", "fade=out:st=0.3:d=0.04", "fps=2,fade=in:d=0.2", "fade=in:d=1"} {
		want := gt.Filter(t, fade, gt.Filter(t, slide, joined(clips)))
		assert.Equal(t, want.Hashes(), gt.Filter(t, slide+","+fade, joined(clips)).Hashes(), fade)
	}
	const first = "fade=in:d=0.04"
	assert.Equal(t, gt.Filter(t, first, gt.Filter(t, "null", joined(clips))).Hashes(), gt.Filter(t, first, joined(clips)).Hashes())
}

func TestPicturesFillTheSizeThatAScaleGivesThem(t *testing.T) {
	clips := parts(t, "32x64", "96x54", "48x48")
	for _, text := range []string{"scale=64:36", "lavfi.scale=s=64x36", "scale=64:36,fps=10,hflip", "scale=64:36,tmix=1", "scale=63:35"} {
		job := gt.Job{Graph: text, Inputs: []gt.Clip{joined(clips)}, Config: graph.Config{Outputs: []graph.Output{{EvenSize: true}}}}
		result := job.RunOnBoth(t)
		assert.Equal(t, eachAlone(t, job, clips).Hashes(), result.Outputs[0].Hashes(), text)
		assert.NotContains(t, result.Log, "fitted", text)
	}
}

func TestABroadcastThatChangesItsAspectKeepsItsShape(t *testing.T) {
	for _, text := range []string{"null", "lavfi.scale=flags=bilinear"} {
		result := gt.Job{Graph: text, Inputs: []gt.Clip{joined(parts(t, "80x64,setdar=16/9", "80x64,setdar=4/3"))}}.Run(t)
		assert.Equal(t, []int{16, 128, 128}, result.Outputs[0].Pixel(framesInPart, 9, 32), text)
		assert.NotEqual(t, []int{16, 128, 128}, result.Outputs[0].Pixel(framesInPart, 10, 32), text)
		assert.Equal(t, 1, strings.Count(result.Log, "changes shape in mid-stream, and is fitted into 80x64"), result.Log)
	}
}

func TestChannelsThatAStreamGainsAreMixedDownWithinFullScale(t *testing.T) {
	stereo := gt.Source(t, "aevalsrc=0.25|0.25:d=1:s=8000,aformat=fltp")
	clip := stereo.Then(gt.Source(t, "aevalsrc=0.6:c=5.1:d=1:s=8000,aformat=fltp,asetpts=PTS+1/TB"))
	config := graph.Config{Outputs: []graph.Output{{Samples: []frame.SampleFormat{"fltp"}}}}
	for _, text := range []string{"anull", "asetpts=PTS-STARTPTS", "volume=1,asetpts=PTS", "aresample=16000"} {
		result := gt.Job{Graph: text, Inputs: []gt.Clip{clip}, Config: config}.Run(t)
		frames := result.Outputs[0].Frames
		assert.InDelta(t, 0.6, math.Float32frombits(binary.LittleEndian.Uint32(frames[len(frames)-3].SampleData()[0])), 0.01, text)
		assert.Contains(t, result.Log, "mixed down to stereo", text)
	}
	config.Outputs[0].Samples[0] = "s16"
	result := gt.Job{Graph: "aformat=channel_layouts=stereo", Inputs: []gt.Clip{clip}, Config: config}.Run(t)
	last := result.Outputs[0].Frames[len(result.Outputs[0].Frames)-1]
	assert.InEpsilon(t, 0.6*math.MaxInt16, binary.LittleEndian.Uint16(last.SampleData()[0]), 0.01)
	assert.NotContains(t, result.Log, "mixed down")
}
