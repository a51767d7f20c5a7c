package blur_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var (
	shallow = []frame.PixelFormat{"yuv420p", "yuva420p", "yuv422p", "yuvj420p", "yuva444p"}
	deep    = []frame.PixelFormat{"yuv420p10le", "yuva422p10le", "yuv444p10le"}
)

func pick[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

func eachSeed(t *testing.T, pixels []frame.PixelFormat, test func(random *rand.Rand, clip gt.Clip)) {
	for seed := range gt.Seeds(len(pixels)) {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		test(random, gt.Pictures(t, seed, pixels[seed%len(pixels)], 100+random.IntN(100), 70+random.IntN(60), 2))
	}
}

func TestBoxblurBesideFFmpeg(t *testing.T) {
	eachSeed(t, slices.Concat(shallow, deep), func(random *rand.Rand, clip gt.Clip) {
		text := fmt.Sprintf("boxblur=%s:%d:%s:%d:ar=%d:ap=%d:enable=%s", pick(random, "1", "7.9", "h/9", `min(w\,h)/2-1`), random.IntN(5),
			pick(random, "0", "3", "ch/5", `min(cw\,ch)/2-1`, "hsub*vsub"), random.IntN(4)-1, random.IntN(30), random.IntN(4)-1, pick(random, "1", "n"))
		ours := gt.BesideFFmpeg(t, "@"+text, clip).Outputs[0]
		if clip.Format.Pixel.Depth() == 8 {
			assert.Equal(t, gt.Filter(t, "lavfi."+text, clip).Hashes(), ours.Hashes(), text)
		}
	})
}

func TestBoxblurGivesFFmpegsBytesWhileSumsFitSixteenBits(t *testing.T) {
	for pixel, text := range map[frame.PixelFormat]string{"yuv444p": "boxblur=128", "yuv444p10le": "boxblur=31"} {
		clip := gt.Pictures(t, 3, pixel, 270, 260, 1)
		assert.Equal(t, gt.Filter(t, "lavfi."+text, clip).Hashes(), gt.Filter(t, text, clip).Hashes(), pixel)
	}
}

func TestGblurIsWithinOneCodeOfFFmpegs(t *testing.T) {
	clip := gt.Pictures(t, 4, frame.YUV420P, 200, 120, 1)
	for _, text := range []string{"gblur", "gblur=3:6", "gblur=20", "gblur=80:2"} {
		assert.InDeltaSlice(t, gt.Samples(gt.Filter(t, "lavfi."+text, clip).Frames[0]), gt.Samples(gt.Filter(t, text, clip).Frames[0]), 1, text)
	}
}

func TestGblurBesideFFmpeg(t *testing.T) {
	eachSeed(t, slices.Concat(shallow, deep), func(random *rand.Rand, clip gt.Clip) {
		sigma := func() float64 { return pick(random, 1.0, 4, 30, 1000) * (0.1 + 0.9*random.Float64()) }
		planes := pick(random, 15, random.IntN(16))
		if clip.Format.Pixel.HasAlpha() {
			planes = pick(random, 7, 9, 14)
		}
		across, down, steps := sigma(), pick(random, -1, sigma()), 1+random.IntN(6)
		if max(across, down) > 100 { // FFmpeg's floats would overflow
			steps = min(steps, 3)
		}
		gt.BesideFFmpeg(t, fmt.Sprintf("@gblur=%g:%d:%d:%g:enable=%s", across, steps, planes, down, pick(random, "1", "n")), clip)
	})
}

func randomUnsharp(random *rand.Rand) string {
	text := "unsharp="
	for range 3 {
		x := 1 + random.IntN(pick(random, 2, 11))
		y := 1 + random.IntN(pick(random, min(2, 12-x), 12-x))
		text += fmt.Sprintf("%d:%d:%.3f:", 2*x+1, 2*y+1, pick(random, 0, 1, 7*random.Float64()-2, 7*random.Float64()-2))
	}
	return text + "enable=" + pick(random, "1", "n")
}

func TestUnsharpGivesFFmpegsBytes(t *testing.T) {
	eachSeed(t, shallow, func(random *rand.Rand, clip gt.Clip) {
		text := randomUnsharp(random) + ":aa=0"
		assert.Equal(t, gt.Filter(t, "lavfi."+text, clip).Hashes(), gt.BesideFFmpeg(t, "@"+text, clip).Outputs[0].Hashes(), text)
	})
}

// FFmpeg 5.1 is no reference for these: it crashes on alpha, and divides the amount by 256 at 10 bits.
func TestUnsharpTreatsAlphaAndDeepPicturesAsItDoesLuma(t *testing.T) {
	clip := gt.Pictures(t, 0, "yuva444p", 131, 77, 1)
	luma := gt.Filter(t, "extractplanes=a,setparams=range=pc,format=yuvj444p,lavfi.unsharp=7:3:4,extractplanes=y", clip)
	assert.Equal(t, luma.Hashes(), gt.Filter(t, "extractplanes=a", gt.Filter(t, "unsharp=la=0:ax=7:ay=3:aa=4", clip)).Hashes())

	eachSeed(t, shallow[:1], func(random *rand.Rand, clip gt.Clip) {
		text := randomUnsharp(random)
		want := gt.Filter(t, "lavfi."+text+",format=yuv420p10le", clip)
		got := gt.Job{Graph: text, Inputs: []gt.Clip{gt.Filter(t, "lavfi.format=yuv420p10le", clip)}}.RunOnBoth(t).Outputs[0]
		assert.GreaterOrEqual(t, slices.Min(gt.Decibels(t, want.Frames[1], got.Frames[1])), float64(gt.LeastDecibels), text)
	})
}

func TestInterleavedChromaGivesTheSameSamples(t *testing.T) {
	for planar, interleaved := range map[frame.PixelFormat]frame.PixelFormat{frame.YUV420P: frame.NV12, frame.YUV420P10: frame.P010} {
		clip := gt.Pictures(t, 1, planar, 75, 41, 1)
		pairs := gt.Filter(t, "format="+string(interleaved), clip)
		for _, text := range []string{"boxblur=3", "gblur=4:2", "gblur=4:planes=2", "gblur=4:planes=5", "unsharp=ca=2"} {
			got := gt.Job{Graph: text, Inputs: []gt.Clip{pairs}}.RunOnBoth(t).Outputs[0]
			require.Equal(t, interleaved, got.Format.Pixel)
			assert.Equal(t, gt.Filter(t, text, clip).Hashes(), gt.Filter(t, "format="+string(planar), got).Hashes(), "%s on %s", text, interleaved)
		}
	}
}

func TestABlurInPlaceLeavesOtherBranchesAlone(t *testing.T) {
	clip := gt.Pictures(t, 2, frame.YUV420P, 80, 48, 2)
	for _, blur := range []string{"boxblur=3:1:0", "gblur=2"} {
		mirrored := gt.Filter(t, "hflip", clip)
		out := gt.Job{Graph: "hflip,split[a][b];[a]" + blur + "[x];[b]null[y]", Inputs: []gt.Clip{clip}}.Run(t).Outputs
		assert.Equal(t, mirrored.Hashes(), out[1].Hashes(), blur)
		assert.Equal(t, out[0].Hashes(), gt.Filter(t, "hflip,"+blur, clip).Hashes(), blur)
	}
}

func TestAWideBoxKeepsWhiteWhite(t *testing.T) {
	clip := gt.Source(t, "color=white:s=620x620:d=0.04,format=yuvj444p")
	assert.Equal(t, clip.Hashes(), gt.Filter(t, "boxblur=300", clip).Hashes())
}

func TestASigmaOfZeroLeavesThatDirectionAlone(t *testing.T) {
	stripes := gt.Source(t, "nullsrc=s=40x40:d=0.04,format=yuv444p,geq='255*mod(Y,2)':128:128")
	assert.Equal(t, stripes.Hashes(), gt.Filter(t, "gblur=5:sigmaV=0", stripes).Hashes())
	assert.Equal(t, stripes.Hashes(), gt.Filter(t, "gblur=0:sigmaV=5", stripes).Hashes())
}

func TestAHugeSigmaInManyStepsKeepsAFlatPicture(t *testing.T) {
	clip := gt.Source(t, "color=tan:s=40x40:d=0.04,format=yuv420p")
	assert.Equal(t, clip.Hashes(), gt.Filter(t, "gblur=1000:6", clip).Hashes())
}

func TestMistakesAreExplained(t *testing.T) {
	clip := gt.Source(t, "testsrc2=s=64x48:d=0.04,format=yuv420p")
	for text, want := range map[string]string{
		"boxblur=25:cr=1": "luma_radius is 25, but for a plane of 64x48 it must be from 0 to 24",
		"boxblur=13":      "chroma_radius is 13, but for a plane of 32x24 it must be from 0 to 12",
		"boxblur=ar=-1":   "alpha_radius is -1",
		"boxblur=0/0":     "luma_radius is NaN",
		"unsharp=4:5":     "the luma matrix is 4x5, but its sides must be odd",
		"unsharp=15:13":   "matrix",
	} {
		_, err := gt.Job{Graph: text, Inputs: []gt.Clip{clip}}.Try(t)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestOtherFormatsAndEndlessPowersAreLeftToLibavfilter(t *testing.T) {
	for pixel, text := range map[string]string{"gray": "gblur", "gbrp": "boxblur", "yuv420p12le": "unsharp", "yuv420p": "boxblur=1:1001"} {
		clip := gt.Source(t, "testsrc2=s=32x24:d=0.04,format="+pixel)
		assert.Contains(t, gt.Job{Graph: text, Inputs: []gt.Clip{clip}}.Run(t).Plan, "(libavfilter)", pixel)
	}
}
