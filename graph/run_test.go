package graph_test

import (
	"context"
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// pattern returns frames of yuv420p at 10 a second, which all differ.
func pattern(t *testing.T, frames int) gt.Clip {
	return gt.Source(t, fmt.Sprintf("testsrc2=s=64x48:r=10,trim=end_frame=%d,format=yuv420p", frames))
}

// A diamond with a delaying filter on one side, beside audio, through a change of size.
func TestDiamond(t *testing.T) {
	video := pattern(t, 6).Then(gt.Source(t, "color=white:s=32x48:r=10:d=0.6,setpts=PTS+6,format=yuv444p"))
	sound := gt.Source(t, "sine=d=1.2:r=8000")
	result := gt.Job{
		Graph:  "[v]split[a][b];[a]reverse,crop=16:16:24:16[late];[b]band_hash[main];[main][late]overlay=24:32;[s]adelay=100",
		Inputs: []gt.Clip{video, sound},
	}.RunOnBoth(t)

	out := result.Outputs[0]
	require.Equal(t, []int{0, 100, 200, 300, 400, 500, 600, 700, 800, 900, 1000, 1100}, out.Milliseconds())
	assert.Equal(t, video.Pixel(0, 4, 4), out.Pixel(0, 4, 4))
	assert.Equal(t, []int{235, 128, 128}, out.Pixel(0, 30, 40), "the last frame lies over the first")
	assert.Equal(t, video.Pixel(0, 30, 24), out.Pixel(11, 30, 40), "and the first over the last")
	assert.Equal(t, []int{16, 128, 128}, out.Pixel(11, 14, 4), "a narrower picture is centred on black")
	assert.Equal(t, []int{235, 128, 128}, out.Pixel(11, 16, 4))
	assert.Equal(t, 9600+800, samplesIn(result.Outputs[1]))
}

func samplesIn(clip gt.Clip) (count int) {
	for _, f := range clip.Frames {
		count += f.Samples()
	}
	return count
}

// band_hash changes nothing, but cuts libavfilter's run in two wherever it stands.
func TestNativeFiltersBetweenLibavfiltersChangeNothing(t *testing.T) {
	for _, text := range []string{
		"fps=25,%s,hflip",
		"%s,fps=25",
		"setpts=2*PTS,%s,fps=10",
		"%s,tmix=3,%[1]s,reverse",
		"%s,trim=start=0.3:end=0.6,%[1]s,setpts=PTS-STARTPTS",
		"%s,tpad=stop=3:stop_mode=clone",
		"%s,tile=2x2",
		"%s,thumbnail=4",
		"%s,loop=2:3:1",
		"split[a][b];[a]%s[c];[b]negate[d];[c][d]hstack",
		"split[a][b];[a]%s[c];[b]vflip,%[1]s[d];[c][d]concat",
		"split[a][b];[a]%s[c];[b]negate[d];[c][d]xfade=offset=0.5:duration=0.3",
		"%s,split[a][b];[a]palettegen[p];[b][p]paletteuse",
		"%s,split[a][b];[b]nullsink;[a]vflip",
		"%s,select='mod(n,2)':n=2[a][b];[a]%[1]s[c];[b]nullsink;[c]null",
		"%s[in];[in][back]feedback=0:0:16:16[out][loop];[loop]negate[back];[out]null",
	} {
		t.Run(text, func(t *testing.T) {
			clip := pattern(t, 10)
			want := gt.Job{Graph: fmt.Sprintf(text, "lavfi.null"), Inputs: []gt.Clip{clip}}.Run(t).Outputs[0]
			got := gt.Filter(t, fmt.Sprintf(text, "band_hash"), clip)
			require.NotEmpty(t, want.Frames)
			assert.Equal(t, want.Milliseconds(), got.Milliseconds())
			assert.Equal(t, want.Hashes(), got.Hashes())
		})
	}
}

func TestEndlessFiltersWorkOnlyOnDemand(t *testing.T) {
	result := gt.Job{Graph: "loop=-1:2,band_hash;anullsrc", Inputs: []gt.Clip{pattern(t, 10)}, Limit: 7}.Run(t)
	assert.Len(t, result.Outputs[0].Frames, 7)
	assert.Len(t, result.Outputs[1].Frames, 7)
	assert.Less(t, result.Sent[0], 5)
}

func TestAnInputIsNotReadPastTheEndOfItsConsumers(t *testing.T) {
	result := gt.Job{Graph: "band_hash,trim=end_frame=2", Inputs: []gt.Clip{pattern(t, 20)}}.Run(t)
	assert.Len(t, result.Outputs[0].Frames, 2)
	assert.Equal(t, []int{3}, result.Sent)
}

func TestFramesThatABranchDiscardsDoNotPileUp(t *testing.T) {
	clip := pattern(t, 200)
	result := gt.Job{
		Graph:  "[v]trim=start=19.8,setpts=PTS-STARTPTS,band_hash[a];[v]trim=end=0.2,band_hash[b];[a][b]concat",
		Inputs: []gt.Clip{clip}, Limits: graph.Limits{BufferedBytes: 50_000},
	}.Run(t)
	hashes := clip.Hashes()
	assert.Equal(t, []string{hashes[198], hashes[199], hashes[0], hashes[1]}, result.Outputs[0].Hashes())
}

func TestRunawayBufferingIsAnErrorThatNamesThePlace(t *testing.T) {
	for text, place := range map[string]string{
		"split[a][b];[b]trim=start=9[c];[a][c]overlay": "between split and overlay",
		"reverse": "inside reverse",
	} {
		_, err := gt.Job{Graph: text, Inputs: []gt.Clip{pattern(t, 100)}, Limits: graph.Limits{BufferedBytes: 1 << 17}}.Try(t)
		assert.ErrorContains(t, err, "more than 0.125 MiB of frames are waiting "+place)
	}
}

func TestOutputsKeepPaceWithEachOther(t *testing.T) {
	result := gt.Job{
		Graph:  "split=3[a][b][c];[a]band_hash[x];[b]fps=40[y];[c]select=0[z]",
		Inputs: []gt.Clip{pattern(t, 100)}, Limits: graph.Limits{BufferedBytes: 50_000},
	}.Run(t)
	assert.Len(t, result.Outputs[0].Frames, 100)
	assert.Len(t, result.Outputs[1].Frames, 400)
	assert.Empty(t, result.Outputs[2].Frames)
}

func open(t *testing.T, text string, inputs ...gt.Clip) *graph.Graph {
	return start(t, gt.Job{Graph: text, Inputs: inputs}).Graph
}

func TestOneFrameInGivesOneFrameOut(t *testing.T) {
	clip := pattern(t, 3)
	g := open(t, "[a]hflip,chromakey=red[k];[b][k]overlay,vflip", clip, clip)
	for _, f := range clip.Frames {
		require.NoError(t, g.Send(0, f))
		_, err := g.Receive(t.Context(), 0)
		require.Equal(t, &graph.NeedInputError{Input: 1}, err)
		require.NoError(t, g.Send(1, f))
		out, err := g.Receive(t.Context(), 0)
		require.NoError(t, err)
		assert.Equal(t, f.PTS(), out.PTS())
		out.Release()
	}
	g.CloseInput(0)
	g.CloseInput(1)
	_, err := g.Receive(t.Context(), 0)
	assert.Equal(t, io.EOF, err)
	assert.ErrorContains(t, g.Send(0, clip.Frames[0]), "input [a] is closed")
}

func TestClosingMidStreamFreesEveryFrame(t *testing.T) {
	clip := pattern(t, 5)
	before := av.LiveFrames()
	g := open(t, "split[a][b];[a]reverse[c];[b]band_hash=drop=1[d];[d][c]overlay", clip)
	for _, f := range clip.Frames {
		require.NoError(t, g.Send(0, f))
	}
	_, err := g.Receive(t.Context(), 0)
	require.Equal(t, &graph.NeedInputError{}, err)
	require.NoError(t, g.Close())
	assert.Equal(t, before, av.LiveFrames())
	_, err = g.Receive(t.Context(), 0)
	assert.ErrorContains(t, err, "closed")
}

func TestClosingAnOutputReleasesItsInput(t *testing.T) {
	clip := pattern(t, 1)
	g := open(t, "[a]hflip,band_hash[x];[b]null[y]", clip, clip)
	g.CloseOutput(0)
	assert.False(t, g.Wants(0))
	assert.True(t, g.Wants(1))
	next, ok := g.NextOutput()
	assert.True(t, ok)
	assert.Equal(t, 1, next)
}

func TestCancellationStopsAGraphThatNeverEmits(t *testing.T) {
	g := open(t, "color=s=16x16,band_hash=drop=1:keepalive=0,trim=start_frame=1")
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := g.Receive(ctx, 0)
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestMissingTimestampsFollowTheRate(t *testing.T) {
	clip := pattern(t, 3)
	for _, f := range clip.Frames {
		f.SetPTS(frame.NoTimestamp)
		f.SetDuration(0)
	}
	assert.Equal(t, []int{0, 100, 200}, gt.Filter(t, "null", clip).Milliseconds())
}

func TestChangesInMidStreamAreBroughtToTheFirstFormat(t *testing.T) {
	first := gt.Source(t, "color=red:s=33x25:r=10:d=0.1,scale=33:25,setsar=1,format=rgb24,colorconv=yuv420p:range=full")
	for name, later := range map[string]string{
		"size":      "s=66x50,format=rgb24,colorconv=yuv420p:range=full",
		"RGB":       "s=66x50,format=bgra",
		"matrix":    "s=66x50,format=rgb24,scale=33:25,colorconv=yuv444p:bt601",
		"depth":     "s=66x50,format=rgb24,colorconv=p010",
		"time base": "s=66x50,format=bgra,settb=1/1000",
	} {
		t.Run(name, func(t *testing.T) {
			out := gt.Filter(t, "band_hash", first.Then(gt.Source(t, "color=red:r=10:d=0.1:"+later+",setpts=PTS+0.1/TB")).Then(first))
			assert.Equal(t, []int{0, 100, 0}, out.Milliseconds())
			assert.Equal(t, out.Frames[0].Format(), out.Frames[1].Format())
			assert.InDeltaSlice(t, out.Pixel(0, 32, 24), out.Pixel(1, 32, 24), 3)
			assert.Equal(t, out.Hashes()[0], out.Hashes()[2])
		})
	}
}

func TestAudioThatChangesItsRateKeepsItsLength(t *testing.T) {
	sound := gt.Source(t, "sine=d=1:r=8000").Then(gt.Source(t, "sine=d=1:r=16000,aformat=fltp:cl=stereo,asetpts=PTS+1/TB"))
	result := gt.Job{
		Graph: "anull", Inputs: []gt.Clip{sound},
		Config: graph.Config{Outputs: []graph.Output{{Samples: []frame.SampleFormat{"fltp"}, SampleRates: []int{48000}}}},
	}.Run(t)
	assert.Equal(t, "48000 Hz mono fltp", result.Outputs[0].Format.String())
	assert.InDelta(t, 96000, samplesIn(result.Outputs[0]), 10)
}

func TestChannelsWithoutNamesPass(t *testing.T) {
	sound := gt.Source(t, "sine=d=0.1,pan=9C|c8=c0")
	assert.EqualValues(t, "9 channels", gt.Job{Graph: "volume=2", Inputs: []gt.Clip{sound}}.Run(t).Outputs[0].Format.Channels)
}
