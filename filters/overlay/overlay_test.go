package overlay_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/frame"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// counting returns frames whose luma is 100 plus their number.
func counting(t *testing.T, size string, rate, frames int, then string) gt.Clip {
	return gt.Source(t, fmt.Sprintf("color=s=%s:r=%d,trim=end_frame=%d,format=yuv420p,geq=100+N:X+Y:128,%s", size, rate, frames, then))
}

// With an opaque top there is no rounding, so libavfilter's overlay is an exact reference.
func assertAsLibavfilter(t *testing.T, options string, main, top gt.Clip) {
	t.Helper()
	want := gt.Job{Graph: "lavfi.overlay=" + options + ",format=yuv420p", Inputs: []gt.Clip{main, top}}.Run(t).Outputs[0]
	result := gt.Job{Graph: "overlay=" + options, Inputs: []gt.Clip{main, top}}.RunOnBoth(t)
	assert.NotContains(t, result.Plan, "libavfilter")
	assert.Equal(t, want.Milliseconds(), result.Outputs[0].Milliseconds(), options)
	assert.Equal(t, want.Hashes(), result.Outputs[0].Hashes(), options)
}

func TestFramesArePairedAsInFFmpeg(t *testing.T) {
	main := counting(t, "32x32", 10, 8, "settb=1/300")
	for name, top := range map[string]gt.Clip{
		"same":    counting(t, "8x8", 10, 8, "null"),
		"faster":  counting(t, "8x8", 25, 20, "null"),
		"slower":  counting(t, "8x8", 3, 3, "null"),
		"shorter": counting(t, "8x8", 10, 3, "null"),
		"longer":  counting(t, "8x8", 10, 12, "null"),
		"late":    counting(t, "8x8", 10, 3, "setpts=PTS+3"),
		"empty":   counting(t, "8x8", 10, 3, "select=0"),
	} {
		t.Run(name, func(t *testing.T) {
			for _, options := range []string{"4:4", "eof_action=pass", "eof_action=endall", "shortest=1", "repeatlast=0"} {
				assertAsLibavfilter(t, options, main, top)
			}
		})
	}
}

func TestPositionsAreFFmpegsExpressions(t *testing.T) {
	main, top := counting(t, "32x24", 10, 6, "null"), counting(t, "8x6", 10, 6, "negate")
	for _, options := range []string{
		"W-w:H-h", "(main_w-overlay_w)/2:(main_h-overlay_h)/2", "5:3", "-3:-2", "28:22", "40:0", "-8:0", "hsub*4:vsub",
		"x='t*40-4':y=t*t*50", "x=n*2", "x=y+2:y=6", "x='if(lt(t,0.25),NAN,4)'", "x=W/2:eval=init", "x='st(0,ld(0)+1)'",
	} {
		assertAsLibavfilter(t, options, main, top)
	}
}

func TestEnable(t *testing.T) {
	main, top := counting(t, "16x16", 10, 5, "null"), counting(t, "8x8", 10, 1, "lutyuv=y=7")
	for _, enable := range []string{"between(t,0.15,0.35)", "eq(n,2)+eq(n,3)*eq(w,16)"} {
		out := gt.Filter(t, "overlay=enable='"+enable+"'", main, top)
		for number, luma := range []int{100, 101, 7, 7, 104} {
			assert.Equal(t, luma, out.Pixel(number, 0, 0)[0], enable)
		}
	}
}

func TestAlphaBlendsWithRounding(t *testing.T) {
	for _, format := range []string{"420", "422", "444"} {
		main := gt.Source(t, "color=s=8x8:d=0.04,format=yuv"+format+"p,geq=10:20:250")
		top := gt.Source(t, "color=s=4x4:d=0.04,format=yuva"+format+"p,geq=200:101:0:64")
		out := gt.Filter(t, "overlay=format=yuv"+format, main, top)
		assert.Equal(t, []int{58, 40, 187}, out.Pixel(0, 1, 1), format)
		assert.Equal(t, []int{10, 20, 250}, out.Pixel(0, 4, 4), format)
	}
}

func TestDeepFormatsKeepTheirDepth(t *testing.T) {
	for _, format := range []string{"yuv420p10", "yuv422p10", "yuv444p10"} {
		clip := gt.Source(t, "color=s=8x8:d=0.04,format="+format+",geq=301+X:302:303")
		assert.Equal(t, clip.Digest(), gt.Filter(t, "overlay=format="+format, clip, clip).Digest(), format)
	}
}

func TestCommandsMoveTheTop(t *testing.T) {
	main, top := counting(t, "16x16", 10, 4, "null"), counting(t, "8x8", 10, 4, "lutyuv=y=7")
	out := gt.Job{Graph: "[m]sendcmd=c='0.2 overlay x 8'[a];[a][t]overlay", Inputs: []gt.Clip{main, top}}.Run(t).Outputs[0]
	assert.Equal(t, []int{7, 103}, []int{out.Pixel(0, 0, 0)[0], out.Pixel(3, 0, 0)[0]})
}

func TestLibavfiltersOverlayRunsWhereOursCannot(t *testing.T) {
	main, top := counting(t, "32x32", 10, 3, "null"), counting(t, "8x8", 10, 3, "null")
	for text, why := range map[string]string{
		"overlay=format=rgb":          "the native overlay lacks format=rgb",
		"overlay=alpha=premultiplied": "the native overlay lacks alpha=premultiplied",
		"overlay=threads=1":           "the native overlay lacks the option threads",
		"[m]scale=32+8*n:32:eval=frame[a];[t]null[b];[a][b]overlay": "the size of an input of overlay changes with time",
	} {
		result := gt.Job{Graph: text, Inputs: []gt.Clip{main, top}}.Run(t)
		assert.Contains(t, result.Plan, why)
		assert.Len(t, result.Outputs[0].Frames, 3)
	}
}

// deepRamp has codes that 8 bits cannot hold.
func deepRamp(t *testing.T, size, pixel string) gt.Clip {
	return gt.Source(t, "color=s="+size+":d=0.08,format=yuv444p12,geq=1201+4*X+N:2005+4*Y:2100,format="+pixel)
}

func TestDeepVideoLosesNothingUnlessAFormatIsNamed(t *testing.T) {
	logo := gt.Source(t, "color=red@0:s=8x8:d=0.04,format=rgba").AsStill(false)
	for _, pixel := range []string{"yuv420p10le", "p010le", "yuv422p10le", "yuv444p10le", "yuv422p12le", "yuv444p12le", "yuv444p16le"} {
		main := deepRamp(t, "48x32", pixel)
		for _, text := range []string{"overlay", "overlay=format=auto", "[m]null[a];[t]fade=in:0:5:alpha=1[b];[a][b]overlay"} {
			assert.Equal(t, main.Hashes(), gt.Filter(t, text, main, logo).Hashes(), "%s on %s", text, pixel)
		}
		assert.Equal(t, frame.YUV420P, gt.Filter(t, "overlay=format=yuv420", main, logo).Format.Pixel)
	}
}

func TestLibavfiltersFiltersBeforeItKeepTheDepth(t *testing.T) {
	main, top := deepRamp(t, "48x32", "yuv420p10le"), gt.Source(t, "color=red@0:s=8x8:d=0.08,format=yuva420p")
	const before = "lavfi.scale=24:16,lutyuv=y=val+1"
	assert.Equal(t, gt.Filter(t, before, main).Hashes(), gt.Filter(t, "[m]"+before+"[a];[a][t]overlay", main, top).Hashes())
}

func TestWhichInputsDeepenIt(t *testing.T) {
	shallow, picture := counting(t, "16x16", 25, 2, "null"), deepRamp(t, "16x16", "rgba64be").AsStill(false)
	for want, inputs := range map[frame.PixelFormat][]gt.Clip{
		"yuv420p":     {shallow, picture},
		"yuv420p10le": {shallow, deepRamp(t, "16x16", "yuva444p12le")},
		"yuv422p10le": {deepRamp(t, "16x16", "rgb24").AsStill(false), deepRamp(t, "16x16", "yuv422p10le")},
		"yuv420p16le": {deepRamp(t, "16x16", "yuv420p12le"), picture},
	} {
		assert.Equal(t, want, gt.Filter(t, "overlay", inputs...).Format.Pixel)
	}
}

func TestKeyersAreFusedAtTenBits(t *testing.T) {
	for _, pixel := range []string{"yuv420p10le", "p010le"} {
		main := deepRamp(t, "96x64", pixel)
		top := gt.Source(t, "color=0x30A038:s=80x48:d=0.08,drawbox=20:10:30:30:tan:fill,format="+pixel)
		for _, keyer := range []string{"chromakey=0x30A038:0.05:0.1", "greenscreen"} {
			assert.Equal(t, frame.PixelFormat("yuva420p10le"), gt.Filter(t, keyer, top).Format.Pixel)
			job := gt.Job{Graph: "[m]null[a];[t]" + keyer + "[k];[a][k]overlay=6:4", Inputs: []gt.Clip{main, top}}
			fused := job.RunOnBoth(t)
			assert.Contains(t, fused.Plan, "+overlay")
			assert.Equal(t, main.Format.Pixel, fused.Outputs[0].Format.Pixel)
			job.Config.NoFuse = true
			assert.Equal(t, job.Run(t).Outputs[0].Digest(), fused.Outputs[0].Digest())
		}
	}
}
