package greenscreen_test

import (
	"fmt"
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

func keyed(t *testing.T, options string, clip gt.Clip) *frame.Frame {
	t.Helper()
	return gt.Filter(t, "greenscreen="+options, clip).Frames[0]
}

func column(x int) image.Rectangle { return image.Rect(x, 80, x+1, 160) }

func TestClipsStretchAlpha(t *testing.T) {
	clip := scene(t, 1, brightGreen, skin, "avgblur=8:sizeY=1")
	plain, clipped := keyed(t, "auto", clip).Plane(alphaPlane).Row(100), keyed(t, "black=0.25:white=0.75", clip).Plane(alphaPlane).Row(100)
	require.Greater(t, len(map[byte]bool{plain[106]: true, plain[109]: true, plain[112]: true}), 2)
	for x := range plain {
		assert.InDelta(t, min(max(2*float64(plain[x])-127.5, 0), 255), clipped[x], 2, x)
	}
}

func TestShrinkAndFeatherReachAsFarAsTheySay(t *testing.T) {
	clip := scene(t, 1, brightGreen, "gray")
	plain, shrunk, feathered := keyed(t, "auto", clip), keyed(t, "shrink=5", clip), keyed(t, "feather=8", clip)
	for x := 100; x < 120; x++ {
		assert.InDelta(t, alpha(plain, column(x)), alpha(shrunk, column(x+5)), 40, x)
	}
	assert.Zero(t, alpha(feathered, column(99)))
	assert.InDelta(t, 128, alpha(feathered, image.Rect(109, 80, 111, 160)), 16)
	assert.InDelta(t, 19, alpha(feathered, column(104)), 16)
	assert.Equal(t, 255.0, alpha(feathered, column(121)))
	assert.InDelta(t, mean(plain, 2, inside), mean(feathered, 2, column(104)), 4, "what feathering uncovers is not green")
}

func TestMarginsClearWhateverTheyHold(t *testing.T) {
	clip := scene(t, 1, "gray", "gray")
	f := keyed(t, "left=10:top=20:right=30:bottom=40", clip)
	kept := image.Rect(10, 20, 290, 140)
	assert.Equal(t, 255.0, alpha(f, kept))
	assert.InDelta(t, 255*float64(kept.Dx()*kept.Dy())/(320*180), alpha(f, whole), 1e-9)
	for _, options := range []string{"left=200:right=200", "top=65536", "bottom=181"} {
		assert.Zero(t, alpha(keyed(t, options, clip), whole), options)
		assert.Contains(t, onCPU(t, "greenscreen="+options, clip).Log, "margins leave nothing of a picture of 320x180", options)
	}
}

func TestViewsShowTheMatteAsAnOpaqueGrayPicture(t *testing.T) {
	clip := scene(t, 1, brightGreen, skin, "avgblur=8:sizeY=1")
	result, matte, status := gt.Filter(t, "greenscreen", clip), gt.Filter(t, "greenscreen=view=matte", clip), gt.Filter(t, "greenscreen=view=status", clip)
	for x := range 160 {
		a := result.Pixel(0, x, 100)[alphaPlane]
		assert.Equal(t, []int{16 + (219*a+127)/255, 128, 128, 255}, matte.Pixel(0, x, 100))
		assert.Equal(t, []int{[]int{16, 126, 235}[min(a, 1)+a/255], 128, 128, 255}, status.Pixel(0, x, 100))
	}
}

func TestEveryDepthSubsamplingAndSizeGivesAboutOneMatte(t *testing.T) {
	clip := scene(t, 1, dullGreen, skin, "avgblur=3")
	want := alpha(keyed(t, "auto", clip), whole)
	for _, pixel := range []string{"nv12", "p010", "yuv420p10", "yuv422p10", "yuv444p", "yuv444p12", "yuvj420p", "rgb24"} {
		f := gt.Filter(t, "format="+pixel+",greenscreen,format=yuva444p", clip).Frames[0]
		assert.InDelta(t, want, alpha(f, whole), 1, pixel)
	}
	for _, size := range []string{"1:1", "3:177", "317:3", "101:99"} {
		assert.Zero(t, gt.Filter(t, "crop="+size+":0:0:exact=1,greenscreen", clip).Pixel(0, 0, 0)[alphaPlane], size)
	}
}

func TestAlphaThatIsThereAlreadyIsKept(t *testing.T) {
	f := gt.Filter(t, "format=yuva420p,lutyuv=a=100,greenscreen", scene(t, 1, blue, skin)).Frames[0]
	assert.Equal(t, 100.0, alpha(f, inside))
	assert.Less(t, alpha(f, bare), 1.0)
}

func TestADisabledKeyIsOpaque(t *testing.T) {
	frames := gt.Filter(t, "greenscreen=enable='eq(n,1)'", scene(t, 3, blue, skin)).Frames
	assert.InDeltaSlice(t, []float64{255, 0, 255}, []float64{alpha(frames[0], bare), alpha(frames[1], bare), alpha(frames[2], bare)}, 0.5)
}

func TestFusionKeepsTheBytes(t *testing.T) {
	top := scene(t, 2, brightGreen, skin, "avgblur=3")
	for _, c := range []struct{ key, overlay, main string }{
		{"auto", "0:0", "r=25"}, {"left=30:despill=0.5", "-21:13", "r=50"}, {"shrink=1:feather=2", "8:8", "r=50"},
		{"view=status", "0:0", "r=25"},
	} {
		job := gt.Job{
			Graph:  fmt.Sprintf("[top]greenscreen=%s[k];[main][k]overlay=%s", c.key, c.overlay),
			Inputs: []gt.Clip{top, gt.Source(t, "testsrc2=s=300x200:d=0.08:"+c.main+",setparams=colorspace=bt709")},
		}
		fused := job.RunOnBoth(t)
		require.Contains(t, fused.Plan, "greenscreen+overlay")
		job.Config.NoFuse = true
		assert.Equal(t, job.Run(t).Outputs[0].Digest(), fused.Outputs[0].Digest(), c)
	}
}
