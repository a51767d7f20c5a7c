package graph_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

// changingSide gives each of sidesInTurn for a tenth of a second.
const changingSide = "'if(lt(t,0.05)+isnan(t),40,if(lt(t,0.15),120,if(lt(t,0.25),24,40)))'"

var sidesInTurn = []int{40, 120, 24, 40}

// assertEachSizeAsAlone compares each frame with what the graph gives if its scale has only that size.
func assertEachSizeAsAlone(t *testing.T, text string, tolerance int, inputs ...gt.Clip) {
	t.Helper()
	got := gt.Filter(t, fmt.Sprintf(text, changingSide), inputs...)
	require.Len(t, got.Frames, len(sidesInTurn), text)
	for i, side := range sidesInTurn[:3] {
		want := gt.Filter(t, fmt.Sprintf(text, strconv.Itoa(side)), inputs...)
		assert.LessOrEqual(t, distance(want.Frames[i], got.Frames[i]), tolerance, "%s, frame %d", text, i)
	}
}

func TestFiltersBehindAScaleThatChangesSizeTakeEachSize(t *testing.T) {
	clip := gt.Source(t, "testsrc2=s=64x64:r=10:d=0.4")
	for _, chain := range []string{
		"unsharp,scale=48:48", "boxblur=2,crop=24:24", "setsar=1,gblur,scale=48:48", "fade=in:0:4,hflip,scale=48:48", "scale=48:48",
		"pad=iw+8:ih+8:eval=frame,unsharp,scale=48:48", "split[a][b];[a]unsharp,crop=24:24[c];[b]vflip,crop=24:24[d];[c][d]hstack",
	} {
		assertEachSizeAsAlone(t, "scale=%s:ow:eval=frame,"+chain, 0, clip)
	}
}

func TestAFilterWithStateBehindAScaleThatChangesSizeGetsFittedFrames(t *testing.T) {
	clip, text := gt.Source(t, "testsrc2=s=64x64:r=10:d=0.4"), "scale="+changingSide+":ow:eval=frame"
	assert.Equal(t, gt.Filter(t, "tmix=2", gt.Filter(t, text, clip)).Hashes(), gt.Filter(t, text+",tmix=2", clip).Hashes())
}

func TestALogoThatChangesSizeIsFilteredAtEachSize(t *testing.T) {
	still := orangeDisc(t, "rgba")
	still.Still, still.Loop = true, true
	for _, c := range []struct{ chain, overlay, pixel string }{
		{"scale=%s:ow:eval=frame,gblur=2", "overlay=", "yuv420p10le"},
		{"lavfi.scale=%s:ow:eval=frame,rotate=t:c=none", "overlay=", "yuv420p"},
		{"lavfi.scale=%s:ow:eval=frame,boxblur=2", "lavfi.overlay=", "yuv420p"},
		{"lavfi.scale=%s:ow:eval=frame,hqdn3d,setpts=PTS", "lavfi.overlay=format=yuv444:", "yuv420p"},
	} {
		background := gt.Source(t, "color=0x2060C0:s=128x128:r=10:d=0.4,format="+c.pixel)
		text := "[m]null[a];[t]" + c.chain + "[b];[a][b]" + c.overlay + "x=(W-w)/2:y=(H-h)/2:shortest=1,format=yuv420p"
		assertEachSizeAsAlone(t, text, 2, background, still)
	}
}

// With sendcmd the run is not cut, so the conversions for both filters follow each other in it.
func TestWeighedFiltersInOneRunEndThoughTheSizeChanges(t *testing.T) {
	clip := gt.Filter(t, "loop=3:1,setpts=N", orangeDisc(t, "rgba"))
	assert.Len(t, gt.Filter(t, "sendcmd=c='9 gblur sigma 1',scale='20+40*t':ow:eval=frame,gblur", clip).Frames, 4)
}
