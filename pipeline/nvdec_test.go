package pipeline

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testenv"
	"github.com/gofilter/gofilter/internal/testmedia"
)

func TestNVDECGivesSoftwaresBytes(t *testing.T) {
	testenv.RequireSimulator(t)
	for _, pixel := range []string{"yuv420p", "p010le", "yuv444p", "yuv444p16le"} {
		t.Run(pixel, func(t *testing.T) {
			f := newFixture(t, hwctx.CUDA)
			clip := testmedia.Make(t, "clip.mp4", "-f lavfi -i %s -frames:v 5 -pix_fmt %s -c:v hevc_nvenc", testVideo, pixel)

			assertFileHolds(t, testmedia.Pixels(t, clip, ""), f.convert(Input{URL: clip}, Output{URL: "out.yuv"}))
			assert.Contains(t, f.log.String(), `with NVDEC"`)
		})
	}
}

func TestNVDECFailingLaterIsAnError(t *testing.T) {
	f := newFixture(t, hwctx.CUDA)
	testenv.RequireSimulator(t)
	clip := testmedia.Make(t, "clip.mp4", "-f lavfi -i %s -pix_fmt yuv420p -c:v h264_nvenc", testVideo)
	for _, call := range []string{"cuvidDecodePicture", "cuvidMapVideoFrame64"} {
		t.Run(call, func(t *testing.T) {
			testenv.Use(t, testenv.Fail(call, 20))
			err := Run(f.ctx, f.complete(Job{Inputs: []Input{{URL: clip}}, Outputs: []Output{{URL: "out.mp4"}}}))
			assert.ErrorContains(t, err, "NVDEC failed")
			assert.Empty(t, names(t, f.folder))
		})
	}
}
