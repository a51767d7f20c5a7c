package drawbox_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/frame"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestBoxesAreFFmpegs(t *testing.T) {
	for seed := range gt.Seeds(12) {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		pixel := gt.NativePixels[seed%len(gt.NativePixels)]
		if pixel == "yuvj420p" { // on which FFmpeg draws in limited range
			pixel = frame.YUV420P
		}
		width := 90 + random.IntN(40)
		if pixel == frame.P010 { // libswscale loses the last chroma of an odd width
			width &^= 1
		}
		clip := gt.Pictures(t, seed, pixel, width, 60+random.IntN(20), 2)
		paint := fmt.Sprintf("0x%06X", random.IntN(1<<24))
		for _, options := range []string{
			fmt.Sprintf("%d:%d:%d:%d:%s@%.2f:fill", random.IntN(50)-9, random.IntN(40)-9, random.IntN(150), random.IntN(60), paint, random.Float64()),
			fmt.Sprintf("x=(iw-w)/2:y=ih-h-t:w=h*dar:h=%d:t=%d+hsub:c=%s@0.6:replace=1", 9+random.IntN(40), random.IntN(7), paint),
			fmt.Sprintf("%d:5:fill:fill:invert:%d:enable=n", random.IntN(50), random.IntN(20)), "c=" + paint,
		} {
			gt.BesideFFmpeg(t, "@drawbox="+options, clip)
		}
	}
}

func TestABoxIsTheSameInPlaceAndLeavesASharedPictureAlone(t *testing.T) {
	const box = "drawbox=5:7:40:21:orange@0.6:3"
	for _, pixel := range []frame.PixelFormat{"yuva420p", "p010le"} {
		clip := gt.Pictures(t, 0, pixel, 71, 33, 1)
		assert.Equal(t, gt.Filter(t, box, clip).Hashes(), gt.Filter(t, "hflip,hflip,"+box, clip).Hashes(), pixel)
		both := gt.Job{Graph: "hflip,hflip,split[a][plain];[a]" + box + "[drawn];[plain]null[kept]", Inputs: []gt.Clip{clip}}.Run(t)
		assert.Equal(t, clip.Hashes(), both.Outputs[1].Hashes(), pixel)
	}
}

func TestABoxHasItsColourInThePicturesCoding(t *testing.T) {
	for _, coding := range []string{"yuv420p:bt709:limited", "yuv420p:bt601:full", "yuv444p10:bt2020:limited"} {
		flat := func(color string) gt.Clip {
			return gt.Source(t, "color="+color+":s=8x8:d=0.04,format=bgra,colorconv="+coding)
		}
		assert.Equal(t, flat("orange").Hashes(), gt.Filter(t, "drawbox=c=orange:t=fill", flat("navy")).Hashes(), coding)
	}
}
