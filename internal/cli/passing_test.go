package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func makeForNVDEC(t *testing.T, seconds string) string {
	t.Helper()
	return testmedia.Make(t, "nvdec.mp4", "-f lavfi -i testsrc2=size=192x108:rate=30 -f lavfi -i sine -t %s -pix_fmt yuv420p -c:v h264_nvenc", seconds)
}

func TestFiltersThatReadNoPixelsLeaveFramesOnTheGPU(t *testing.T) {
	testenv.RequireSimulator(t)
	clip := makeForNVDEC(t, "0.5")
	for _, options := range []string{
		"-vf scale=256:144,setsar=1,format=yuv420p",
		"-vf setparams=colorspace=bt709:range=pc:color_trc=bt709,select=mod(n\\,3),loop=1:4,realtime=speed=100,format=nv12|cuda",
		"-vf hwdownload,format=nv12,reverse,hwupload_cuda -r 25 -t 0.4 -pix_fmt yuv420p",
		"-filter_complex [0:v]fps=20,format=yuv420p[v];[0:a]volume=0.5[a];[0:v][0:a][v][a]concat=a=1",
	} {
		t.Run(options, func(t *testing.T) {
			cpu := gofilter(t, "-i %s "+options+" --device cpu -crf 0 out.mp4", clip).succeeds()
			gpu := gofilter(t, "-i %s "+options+" out.mp4", clip).succeeds()

			assertSamePictures(t, cpu, gpu)
			want, got := cpu.probe("out.mp4").First("video"), gpu.probe("out.mp4").First("video")
			assert.Equal(t, []string{want.Matrix, want.Range, want.Transfer}, []string{got.Matrix, got.Range, got.Transfer})
			counters := gpu.counters()
			assert.Positive(t, counters.FramesDecoded)
			assert.EqualValues(t, want.Frames, counters.FramesEncoded)
			assert.Zero(t, counters.BytesDownloaded)
			assert.Less(t, counters.BytesUploaded, int64(frameBytes/2), "more than the weights of scale")
			assert.Zero(t, counters.LiveAllocations)
		})
	}
}

func TestFramesThatTheCardHasNoRoomForWaitOnTheHost(t *testing.T) {
	testenv.RequireSimulator(t)
	const frames, bytesOnCard = 300, 512 * 108 * 3 / 2
	clip := makeForNVDEC(t, "10")
	cpu := gofilter(t, "-i %s -an -vf reverse --device cpu -crf 0 -preset ultrafast out.mp4", clip).succeeds()
	gpu := gofilter(t, "-i %s -an -vf reverse --device cuda out.mp4", clip)
	counters := gpu.with(testenv.Env(testenv.FreeMemory(frames * bytesOnCard * 3 / 4))).succeeds().counters()

	assertSamePictures(t, cpu, gpu)
	assert.EqualValues(t, frames, counters.FramesEncoded)
	assert.Greater(t, counters.BytesDownloaded, int64(frames*frameBytes/4))
	assert.Less(t, counters.BytesDownloaded, int64(frames*frameBytes*9/10))
	assert.Equal(t, counters.BytesDownloaded, counters.BytesUploaded)
}
