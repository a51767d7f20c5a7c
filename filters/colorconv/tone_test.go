package colorconv_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// ramp has every 10-bit grey.
func ramp() (greys []triple) {
	for code := range 877 {
		greys = append(greys, triple{1, 1, 1}.times(float64(code)/876))
	}
	return greys
}

func TestAGreyRampHasNoBandingOrReversal(t *testing.T) {
	for from, peaks := range map[space][]float64{pq: {400, 1000, 4000, 10000}, hlg: {400, 1000}} {
		in := newChart(t, from.format(frame.YUV420P10), 2, ramp())
		// Here the two pixels of a block differ.
		dense := newChart(t, from.format(frame.YUV420P10), 1, ramp())
		for _, peak := range peaks {
			for _, c := range []struct {
				in    chart
				pixel frame.PixelFormat
			}{{in, frame.YUV444P10}, {dense, frame.YUV420P10}, {dense, frame.NV12}} {
				out := c.in.through(t, fmt.Sprintf("colorconv=%s:transfer=bt709:peak=%g", c.pixel, peak))
				// Each grey is the exact curve, rounded, so no step is more than a code larger than it has to be.
				requireReference(t, c.in, out, peak, 0.6)
				lumas := make([]float64, out.patches())
				for patch := range lumas {
					lumas[patch] = out.code(0, patch)
				}
				require.True(t, slices.IsSorted(lumas), "%v at %g nits", from, peak)
				require.Equal(t, codesOf(out.Format(), triple{1, 1, 1})[0], lumas[len(lumas)-1])
			}
		}
	}
}

func TestColoursAreToneMappedAsTheReferenceDoes(t *testing.T) {
	for _, c := range [][2]space{{pq, bt709}, {hlg, bt709}, {pq, displayP3}, {hlg, srgb}, {pq, hlg}, {hlg, pq}} {
		for _, pixel := range []frame.PixelFormat{frame.P010, "yuv422p10le", frame.YUV444P10} {
			in := newChart(t, c[0].format(pixel), 2, someColors(256))
			requireReference(t, in, in.through(t, fmt.Sprintf("colorconv=same:%v:peak=4000", c[1])), 4000, 1)
		}
	}
}

// Within a block, luma follows the curve of the greys, which may compress it less than its colour's would.
func TestDetailWithinABlockSurvivesToneMapping(t *testing.T) {
	var pairs []triple
	for _, color := range []triple{{0.5, 0.45, 0.4}, {0.3, 0.4, 0.3}, {0.4, 0.45, 0.55}, {0.65, 0.62, 0.6}} {
		pairs = append(pairs, color, color.each(func(v float64) float64 { return v + 0.04 }))
	}
	for _, from := range []space{pq, hlg} {
		in := newChart(t, from.format(frame.YUV420P10), 1, pairs)
		out := in.through(t, "colorconv=transfer=bt709")
		exact := func(patch int) float64 {
			signal, _ := from.convert(in.signal(patch), bt709, 1000)
			return codesOf(out.Format(), signal)[0]
		}
		for left := 0; left < len(pairs); left += 2 {
			dark, bright := out.code(0, left), out.code(0, left+1)
			assert.InDelta(t, (exact(left)+exact(left+1))/2, (dark+bright)/2, 1.5, "the mean of %v at %d", from, left)
			assert.Greater(t, bright-dark, exact(left+1)-exact(left)-2, "the contrast of %v at %d", from, left)
		}
	}
}

// hueOf is the hue angle of CIELUV, in degrees.
func hueOf(p frame.Primaries, light triple) float64 {
	uv := func(rgb triple) (u, v float64) {
		xyz := mix(columnsOf(p), rgb)
		sum := xyz[0] + 15*xyz[1] + 3*xyz[2]
		return 4 * xyz[0] / sum, 9 * xyz[1] / sum
	}
	u, v := uv(light)
	whiteU, whiteV := uv(triple{1, 1, 1})
	return math.Atan2(v-whiteV, u-whiteU) * 180 / math.Pi
}

func TestColoursOutsideTheGamutKeepTheirHue(t *testing.T) {
	for from, nits := range map[space]float64{bt2020: 200, displayP3: 60, pq: 900, hlg: 250} {
		var edge []triple
		for step := range 60 {
			wave := func(phase int) float64 { return min(max(math.Abs(float64((step+phase)%60-30))/10-1, 0), 1) }
			edge = append(edge, from.signal(triple{wave(0), wave(20), wave(40)}.times(nits)))
		}
		in := newChart(t, from.format(frame.YUV420P10), 2, edge)
		out := in.through(t, "colorconv=p010:transfer=bt709:primaries=bt709")
		for patch := range edge {
			turn := hueOf(from.primaries, in.nits(patch)) - hueOf(bt709.primaries, out.nits(patch))
			require.InDelta(t, 0, math.Remainder(turn, 360), 0.5, "%v of %v", in.signal(patch), from)
		}
	}
}

// hdr10 gives x265's parameters for a mastering display and a content light level.
func hdr10(displayNits float64, maxCLL, maxFALL int) string {
	return fmt.Sprintf("log-level=none:master-display=G(8500,39850)B(6550,2300)R(35400,14600)WP(15635,16450)L(%.0f,0):max-cll=%d,%d",
		displayNits*10000, maxCLL, maxFALL)
}

// stating gives a chart the side data with which an HDR10 stream is decoded.
func (c chart) stating(t *testing.T, parameters string) chart {
	path := testmedia.Make(t, "hdr.mkv", "-f lavfi -i color=s=64x64:d=0.04 -pix_fmt yuv420p10le -c:v libx265 -x265-params "+parameters)
	require.NoError(t, c.CopyProperties(gt.Source(t, "movie="+path).Frames[0]))
	return c
}

func levelsOf(f *frame.Frame) av.LightLevels {
	return av.FrameAt(f.AVFrame()).StaticHDR().LightLevels()
}

func TestThePeakIsTheStreamsOwnUnlessThatIsNonsense(t *testing.T) {
	for parameters, peak := range map[string]float64{
		hdr10(4000, 600, 200):    600,
		hdr10(4000, 0, 0):        4000,
		hdr10(2000, 65535, 200):  2000,
		hdr10(2000, 300, 400):    2000,
		hdr10(0.1, 1, 1):         1000,
		"log-level=none:hdr10=0": 1000,
	} {
		first := newChart(t, pq.format(frame.P010), 2, ramp()).stating(t, parameters)
		second := newChart(t, pq.format(frame.P010), 2, ramp())
		second.SetPTS(1)
		job := first.job("colorconv=p010:transfer=bt709")
		job.Inputs[0].Frames = append(job.Inputs[0].Frames, second.Frame)
		for _, out := range job.RunOnBoth(t).Outputs[0].Frames {
			requireReference(t, first, chart{out, 2}, peak, 0.6)
			assert.Zero(t, levelsOf(out))
		}
	}
}

func TestThePeakCanChangeAndBeOverridden(t *testing.T) {
	in := newChart(t, pq.format(frame.P010), 2, ramp()).stating(t, hdr10(1000, 600, 100))
	later := newChart(t, pq.format(frame.P010), 2, ramp()).stating(t, hdr10(4000, 3000, 100))
	later.SetPTS(1)
	job := in.job("colorconv=p010:transfer=bt709")
	job.Inputs[0].Frames = append(job.Inputs[0].Frames, later.Frame)
	requireReference(t, later, chart{job.RunOnBoth(t).Outputs[0].Frames[1], 2}, 3000, 0.6)

	requireReference(t, in, in.through(t, "colorconv=p010:transfer=bt709:peak=2000"), 2000, 0.6)
	assert.Equal(t, levelsOf(in.Frame), levelsOf(in.through(t, "colorconv=primaries=display-p3").Frame), "they still hold")

	// The second conversion must not see the peak that the first has dropped.
	twice := in.through(t, "colorconv=transfer=hlg,colorconv=p010:transfer=bt709")
	requireReference(t, in.through(t, "colorconv=transfer=hlg"), twice, 1000, 0.6)
}

func TestJellyfinsCommandLines(t *testing.T) {
	in := newChart(t, pq.format(frame.YUV420P10), 2, someColors(64))
	for line, want := range map[string]struct {
		format string
		peak   float64
	}{
		"tonemap_cuda=format=yuv420p:p=bt709:t=bt709:m=bt709:tonemap=bt2390:peak=100:desat=0":                                 {"yuv420p bt709 tv", 1000},
		"tonemap_cuda=format=nv12:p=bt709:t=bt709:m=bt709:tonemap=hable:peak=400:desat=0.5:tonemap_mode=lum:param=1:range=pc": {"nv12 bt709 pc", 4000},
		"tonemapx=tonemap=bt2390:desat=0:peak=0:t=bt709:m=bt709:p=bt709:format=yuv420p:apply_dovi=0":                          {"yuv420p bt709 tv", 1000},
		"tonemapx=r=pc": {"yuv420p10le bt709 pc", 1000},
	} {
		out := in.through(t, line)
		assert.Equal(t, "128x2 "+want.format+" host", out.Format().String())
		assert.Equal(t, bt709, out.space())
		requireReference(t, in, out, want.peak, 1)
	}
	assert.Contains(t, in.job("tonemapx=hable").Run(t).Log, "not hable")
	keyed := newChart(t, hlg.format("yuva420p10le"), 2, someColors(8))
	assert.Equal(t, keyed.code(3, 1), keyed.through(t, "tonemapx").code(3, 1))
}
