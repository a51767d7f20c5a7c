package graph_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

var nvenc = graph.Output{Pixels: []frame.PixelFormat{frame.YUV420P, frame.NV12, frame.P010, frame.YUV444P16}, Memory: frame.CUDA}

// asDecoded returns a clip as NVDEC gives it.
func asDecoded(t *testing.T, device *hwctx.Device, clip gt.Clip, pixel frame.PixelFormat) gt.Clip {
	config := graph.Config{Device: device, Outputs: []graph.Output{{Pixels: []frame.PixelFormat{pixel}, Memory: device.Memory()}}}
	decoded := gt.Job{Graph: "null", Inputs: []gt.Clip{clip}, Config: config}.Run(t).Outputs[0]
	decoded.SoftwarePixel = clip.Format.Pixel
	return decoded
}

func TestDecodedFramesReachTheEncoderWithNoCopyToTheHost(t *testing.T) {
	const text = "[fg]chromakey=red:0.2:0.1[k];[bg][k]overlay=4:2,format=yuv420p,band_hash=drop=1"
	const pictureBytes = 320 * 240 * 3 / 2
	clip := gt.Source(t, "testsrc2=s=320x240:r=10:d=0.5,format=yuv420p")
	background := gt.Source(t, "color=blue:s=320x240:d=0.04,format=yuv420p").AsStill(false)
	device := gt.Device(t, hwctx.CUDA)
	decoded := asDecoded(t, device, clip, frame.NV12)

	before := testenv.ReadCounters(t)
	job := gt.Job{Graph: text, Inputs: []gt.Clip{decoded, background}, Config: graph.Config{Device: device, Outputs: []graph.Output{nvenc}}}
	encoded := job.Run(t).Outputs[0]
	require.NoError(t, device.Wait())
	used := testenv.ReadCounters(t).Since(before)
	assert.Less(t, used.BytesDownloaded, int64(pictureBytes/20), "only hashes and the key's samples")
	assert.InDelta(t, pictureBytes, used.BytesUploaded, pictureBytes/20, "the background, once")

	downloaded := gt.Job{Graph: "null", Inputs: []gt.Clip{encoded}, Config: graph.Config{Device: device}}.Run(t).Outputs[0]
	assert.Equal(t, gt.Filter(t, text, clip, background).Digest(), downloaded.Digest())
}

func TestTenBitsAreKeyedAndCompositedAsNVDECGivesThem(t *testing.T) {
	device := gt.Device(t, hwctx.CUDA)
	decoded := asDecoded(t, device, gt.Source(t, "testsrc2=s=64x48:r=10:d=0.2,format=yuv420p10le"), frame.P010)
	for _, keyer := range []string{"chromakey=red:0.2", "greenscreen"} {
		config := graph.Config{Device: device, Outputs: []graph.Output{nvenc}}
		result := gt.Job{Graph: "[m]null[a];[t]" + keyer + "[k];[a][k]overlay", Inputs: []gt.Clip{decoded, decoded}, Config: config}.Run(t)
		assert.Equal(t, frame.P010, result.Outputs[0].Format.Pixel)
		assert.NotRegexp(t, "download|repack|recolor", result.Plan)
	}
}

func TestHardwareAndSoftwareDecodingGiveTheSameBytes(t *testing.T) {
	device := gt.Device(t, hwctx.CUDA)
	for software, hardware := range map[string]frame.PixelFormat{
		"yuv420p": frame.NV12, "yuv420p10le": frame.P010, "yuvj420p": frame.NV12, "yuv444p10le": frame.YUV444P16,
	} {
		clip := gt.Source(t, "testsrc2=s=64x48:r=10:d=0.2,format="+software)
		decoded := asDecoded(t, device, clip, hardware)
		for _, text := range []string{
			"null", "hflip", "scale=40:30", "format=rgb24", "format=yuv420p", "chromakey=red:0.2:0.1", "band_hash", "fps=20",
			"greenscreen", "eq=1.2:gamma=2", "split[a][b];[a]greenscreen[k];[b][k]overlay=8:8",
			"setpts=2*PTS,setdar=2,trim=start_frame=1,band_hash,fps=30",
			"split[a][b];[a][b]overlay=8:8", "split[a][b];[a]chromakey=red:0.2[k];[b][k]overlay=8:8", "split[a][b];[a]vflip[c];[b][c]hstack",
		} {
			want := gt.Job{Graph: text, Inputs: []gt.Clip{clip}}.Run(t).Outputs[0]
			for _, placement := range []graph.Placement{graph.Cheapest, graph.OnCPU, graph.OnCUDA} {
				got := gt.Job{Graph: text, Inputs: []gt.Clip{decoded}, Config: graph.Config{Device: device, Placement: placement}}.Run(t)
				assert.Equal(t, want.Digest(), got.Outputs[0].Digest(), "%s from %s\n%s", text, software, got.Plan)
			}
		}
	}
}

func TestADecoderMayChangeDeviceAndSizeInMidStream(t *testing.T) {
	device := gt.Device(t, hwctx.CUDA)
	first, second := pattern(t, 2), gt.Source(t, "testsrc2=s=32x32:r=10:d=0.2,format=yuv420p")
	want := gt.Filter(t, "chromakey=red:0.2", first.Then(first).Then(second))
	decoded := asDecoded(t, device, first, frame.NV12)
	for _, clip := range []gt.Clip{decoded.Then(first), first.Then(decoded)} {
		clip = clip.Then(asDecoded(t, device, second, frame.NV12))
		got := gt.Job{Graph: "chromakey=red:0.2", Inputs: []gt.Clip{clip}, Config: graph.Config{Device: device}}.Run(t)
		assert.Equal(t, want.Digest(), got.Outputs[0].Digest())
	}
}

func TestFusionKeepsTheBytes(t *testing.T) {
	rgb := gt.Source(t, "testsrc=s=63x47:r=10:d=0.3,format=bgr0")
	for text, pixel := range map[string]frame.PixelFormat{
		"format=yuv420p,split[a][b];[a]chromakey=red:0.2:0.2[k];[b][k]overlay=x='t*50-7':y=3": frame.YUV420P,
		"colorconv=yuv444p10": frame.YUV444P16,
		"colorconv=yuv420p":   frame.NV12,
	} {
		job := gt.Job{Graph: text, Inputs: []gt.Clip{rgb}, Config: graph.Config{Outputs: []graph.Output{{Pixels: []frame.PixelFormat{pixel}}}}}
		fused := job.RunOnBoth(t)
		job.Config.NoFuse = true
		apart := job.RunOnBoth(t)
		assert.Contains(t, fused.Plan, "fused")
		assert.NotContains(t, apart.Plan, "fused")
		assert.Equal(t, apart.Outputs[0].Digest(), fused.Outputs[0].Digest(), text)
	}
}

func TestFFmpegsCUDASpellingsRunOnEitherDevice(t *testing.T) {
	clip := pattern(t, 2)
	for spelled, plain := range map[string]string{
		"hwupload_cuda,chromakey_cuda=red:0.2,hwdownload,format=yuva420p":                        "chromakey=red:0.2",
		"hwupload,split[a][b];[a][b]overlay_cuda=x=8:y=8,hwdownload":                             "split[a][b];[a][b]overlay=8:8",
		"[in]scale_cuda=32:-2:interp_algo=lanczos:format=yuv444p:passthrough=0[s];[s]hwdownload": "format=yuv444p,scale=32:-2:flags=lanczos",
		"yadif_cuda=1": "yadif=1",
	} {
		assert.Equal(t, gt.Filter(t, plain, clip).Digest(), gt.Filter(t, spelled, clip).Digest(), spelled)
	}
}

func TestCUDACannotBeHadFromADeviceWithoutIt(t *testing.T) {
	for _, config := range []graph.Config{{Placement: graph.OnCUDA}, {Outputs: []graph.Output{nvenc}}} {
		_, err := gt.Job{Graph: "chromakey", Inputs: []gt.Clip{pattern(t, 1)}, Config: config}.Try(t)
		assert.ErrorIs(t, err, hwctx.ErrNoCUDA)
	}
}

func TestAFailingLaunchNamesTheFilterAndLeaksNothing(t *testing.T) {
	clip := pattern(t, 3)
	device := gt.Device(t, hwctx.CUDA)
	testenv.Use(t, testenv.Fail("cuLaunchKernel", 2))
	config := graph.Config{Device: device, Placement: graph.OnCUDA}
	result, err := gt.Job{Graph: "chromakey", Inputs: []gt.Clip{clip}, Config: config}.Try(t)
	assert.ErrorContains(t, err, "chromakey: ")
	assert.False(t, slices.Contains(result.Sent, len(clip.Frames)))
}
