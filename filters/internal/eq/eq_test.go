package eq_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// everyCode has all 256 codes in each plane.
func everyCode(t *testing.T, pixel string) gt.Clip {
	if pixel == "nv12" {
		pixel += ",setparams=range=tv" // libswscale would add this tag as it splits the chroma
	}
	return gt.Source(t, "nullsrc=s=75x41:r=10:d=0.4,format=yuva444p,geq='mod(X+Y*75+N,256)':'mod(X/2+Y*19,256)':'mod(Y*19-X/2+512,256)':'X':i=n,"+
		"scale=flags=neighbor,format="+pixel)
}

func requireFFmpegsFrames(t *testing.T, options string, in gt.Clip) (plan string) {
	t.Helper()
	ours := gt.Job{Graph: "eq" + options, Inputs: []gt.Clip{in}}.RunOnBoth(t)
	theirs := gt.Job{Graph: "lavfi.eq" + options, Inputs: []gt.Clip{in}}.Run(t)
	require.Equal(t, theirs.Outputs[0].Digest(), ours.Outputs[0].Digest(), "eq%s of %v", options, in.Format)
	return ours.Plan
}

func TestSeededOptionsGiveFFmpegsBytes(t *testing.T) {
	random, in := rand.New(rand.NewPCG(1, 2)), everyCode(t, "yuv444p")
	ranges := []struct {
		name      string
		low, high float64
	}{
		{"contrast", -9, 9}, {"brightness", -1.1, 1.1}, {"saturation", -0.1, 3.1}, {"gamma", 0, 4},
		{"gamma_r", 0.5, 2}, {"gamma_g", 0.5, 2}, {"gamma_b", 0.5, 2}, {"gamma_weight", 0, 1},
	}
	for range 150 {
		options := []string{"eval=init"}
		for i, r := range ranges {
			if random.IntN(2+i/3*2) == 0 {
				options = append(options, fmt.Sprintf("%s=%.2f", r.name, r.low+(r.high-r.low)*random.Float64()))
			}
		}
		assert.NotContains(t, requireFFmpegsFrames(t, "="+strings.Join(options, ":"), in), "libavfilter")
	}
}

func TestEveryFormatAndExpressionGivesFFmpegsFrames(t *testing.T) {
	for pixel, isNative := range map[string]bool{
		"yuv420p": true, "nv12": true, "yuv422p": true, "yuva420p": true, "yuva444p": true,
		"yuvj420p": false, "gray": false, "bgra": false,
	} {
		in := everyCode(t, pixel)
		for _, options := range []string{
			"", "=1.2:0.06:1.4", "=gamma=1.3:gamma_b=0.8", "=contrast=1000", "=brightness=t+n", "=contrast=0/0",
			"=brightness='t-0.1':gamma=1+n/r:eval=frame", "=saturation=0:enable='mod(n,2)'",
		} {
			plan := requireFFmpegsFrames(t, options, in)
			assert.Equal(t, isNative, !strings.Contains(plan, "libavfilter"), plan)
		}
	}
}

func TestTheFilePositionIsLeftToLibavfilter(t *testing.T) {
	for _, options := range []string{"=brightness=pos/100000:eval=frame", "=1.5:enable='gt(pos,9000)'"} {
		job := gt.Job{Graph: "lavfi.eq" + options, Inputs: []gt.Clip{everyCode(t, "yuv420p")}}
		if _, err := job.Try(t); err != nil {
			t.Skipf("this libavfilter has no pos: %v", err)
		}
		assert.Contains(t, requireFFmpegsFrames(t, options, job.Inputs[0]), "libavfilter")
	}
}

func TestItFusesWithItsNeighboursAndGivesTheSameBytes(t *testing.T) {
	toNV12 := []graph.Output{{Pixels: []frame.PixelFormat{frame.NV12}}}
	for _, c := range []struct {
		pixel, graph, step string
		outputs            []graph.Output
	}{
		{"yuv420p", "eq=1.2,eq=gamma=2:enable='mod(n,2)',eq=saturation=n:eval=frame", "eq+eq+eq", nil},
		{"nv12", "eq=1.2", "eq+repack", toNV12},
		{"p010le", "format=yuv420p,eq=gamma=2,format=yuv420p10le", "recolor+eq+recolor", nil},
		{"bgra", "colorconv,eq=gamma=2", "colorconv+eq+repack", toNV12},
		{"yuv444p", strings.Repeat("eq=1.1,", 9) + "eq=0.7", strings.Repeat("eq+", 7) + "eq", nil},
	} {
		job := gt.Job{Graph: c.graph, Inputs: []gt.Clip{everyCode(t, c.pixel)}, Config: graph.Config{Outputs: c.outputs}}
		fused := job.RunOnBoth(t)
		assert.Contains(t, fused.Plan, c.step)
		assert.NotRegexp(t, "written once\n.*written once", fused.Plan)
		job.Config.NoFuse = true
		assert.Equal(t, job.Run(t).Outputs[0].Digest(), fused.Outputs[0].Digest(), c.graph)
	}
}

func TestUnchangedBandsAreRedrawnWhenTheValuesChange(t *testing.T) {
	still := gt.Source(t, "testsrc2=s=64x64:r=10:d=0.1,format=yuv420p,loop=3:1,setpts=N")
	const text = "eq=brightness='0.1*gte(n,2)+0.1':eval=frame"
	got := gt.Job{Graph: "band_hash," + text, Inputs: []gt.Clip{still}}.Run(t).Outputs[0]
	assert.Equal(t, gt.Filter(t, text, still).Hashes(), got.Hashes())
	var changed []int
	for _, f := range got.Frames {
		changed = append(changed, len(f.Bands().Changed))
	}
	assert.Equal(t, []int{2, 0, 2, 0}, changed)
}

// FFmpeg's eq has only 8 bits, so geq works out the formula.
func TestDeepVideoKeepsItsDepth(t *testing.T) {
	for pixel, codes := range map[string]int{"yuv420p10le": 1024, "yuva444p10le": 1024, "yuv422p12le": 4096} {
		in := gt.Source(t, fmt.Sprintf("nullsrc=s=128x32:d=0.04,format=%s,geq='mod(X+128*Y,%d)':'mod(X+64*Y,%[2]d)':%[2]d/2:X", pixel, codes))
		for options, formula := range map[string]string{
			"contrast=1.2:brightness=0.03:saturation=1.5": "'clip((p(X,Y)-M/2)*1.2+M/2+0.03*M,0,M-1)':'clip((p(X,Y)-M/2)*1.5+M/2,0,M-1)'",
			"gamma=2:gamma_b=4":                           "'min(M*sqrt(p(X,Y)/(M-1)),M-1)':'min(M*sqrt(p(X,Y)/(M-1)),M-1)'",
		} {
			want := gt.Filter(t, "geq="+strings.ReplaceAll(formula, "M", fmt.Sprint(codes))+":'p(X,Y)':'p(X,Y)':i=n", in)
			for _, before := range []string{"", "lavfi.hflip,lavfi.hflip,"} {
				got := gt.Filter(t, before+"eq="+options, in)
				require.Equal(t, in.Format.Pixel, got.Format.Pixel)
				wanted, samples := gt.Samples(want.Frames[0]), gt.Samples(got.Frames[0])
				for i := 0; i < len(wanted); i += 2 {
					require.InDelta(t, binary.LittleEndian.Uint16(wanted[i:]), binary.LittleEndian.Uint16(samples[i:]), 1, "%s of %s", options, pixel)
				}
			}
		}
	}
	planar := everyCode(t, "yuv420p10le")
	assert.Equal(t, gt.Filter(t, "eq=1.3", planar).Hashes(), gt.Filter(t, "format=p010le,eq=1.3", planar).Hashes())
}

func TestPicturesAreFFmpegs(t *testing.T) {
	for which, pixel := range []frame.PixelFormat{"yuv420p", "yuva420p"} {
		result := gt.BesideFFmpeg(t, "@eq=1.3:0.1:1.4:1.2", gt.Pictures(t, which, pixel, 130, 74, 3))
		assert.Equal(t, []int{0, 100, 200}, result.Outputs[0].Milliseconds())
	}
}
