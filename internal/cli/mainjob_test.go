package cli

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

const (
	keyingGraph = "[0:v]chromakey=0x30A038:0.09:0.04[fg];[1:v][fg]overlay"
	keyingJob   = "-i %s -i %s -filter_complex " + keyingGraph
	screenJob   = "-f rawvideo -pix_fmt bgra -s 192x108 -r 60 -i %s"
	frameBytes  = 192 * 108 * 3 / 2
)

// makeTalk returns a second of a red box moving over a green screen, with sound.
func makeTalk(t *testing.T, encoding string) string {
	t.Helper()
	const scene = "color=0x30A038:size=192x108:rate=30:duration=1[screen];color=red:size=40x40:rate=30[box];" +
		"[screen][box]overlay=x=20+n*4:y=34:shortest=1,noise=alls=4:allf=t"
	return testmedia.Make(t, "talk.mp4", "-f lavfi -i %s -f lavfi -i %s -pix_fmt yuv420p "+encoding, scene, testAudio)
}

func makeStudio(t *testing.T) string {
	t.Helper()
	return testmedia.Make(t, "studio.png", "-f lavfi -i color=blue:size=192x108 -frames:v 1")
}

// makeScreen returns 60 frames of BGRA that change at frames 20 and 40.
func makeScreen(t *testing.T) string {
	t.Helper()
	return testmedia.Make(t, "screen.raw", "-f lavfi -i testsrc=size=192x108:rate=3:duration=1,fps=60 -pix_fmt bgra -f rawvideo")
}

// assertSamePictures compares the output of the simulated NVENC, which is lossless, with the CPU's.
func assertSamePictures(t *testing.T, cpu, gpu *invocation) {
	t.Helper()
	onCPU, onGPU := testmedia.Pixels(t, cpu.path("out.mp4"), ""), testmedia.Pixels(t, gpu.path("out.mp4"), "")
	assert.True(t, bytes.Equal(onCPU, onGPU), "the pictures differ")
	assert.InDeltaSlice(t, testmedia.Times(t, cpu.path("out.mp4")), testmedia.Times(t, gpu.path("out.mp4")), 1e-6)
}

func TestKeyingJob(t *testing.T) {
	talk, studio := makeTalk(t, "-crf 10"), makeStudio(t)
	for _, device := range devices {
		t.Run(device, func(t *testing.T) {
			run := gofilter(t, keyingJob+" --device %s out.mp4", talk, studio, device).succeeds()

			file := run.probe("out.mp4")
			video := file.First("video")
			assert.Equal(t, []string{"h264", "aac"}, file.Codecs())
			assert.Equal(t, []any{"30/1", 30, "yuv420p"}, []any{video.Rate, video.Frames, video.Pixel})
			assert.InDelta(t, 1, file.First("audio").Duration, 0.03)
			assert.NotContains(t, run.stderr.String(), "warning")
			row := testmedia.Pixels(t, run.path("out.mp4"), "rgb24")[54*192*3:]
			assert.InDeltaSlice(t, []byte{0, 0, 255}, row[150*3:][:3], 8, "the screen")
			assert.InDeltaSlice(t, []byte{255, 0, 0}, row[40*3:][:3], 12, "the subject")
		})
	}
}

func TestKeyingJobStaysOnTheGPU(t *testing.T) {
	testenv.RequireSimulator(t)
	talk, studio := makeTalk(t, "-c:v h264_nvenc"), makeStudio(t)
	cpu := gofilter(t, keyingJob+" --device cpu -crf 0 out.mp4", talk, studio).succeeds()
	for _, device := range []string{"cuda", "auto"} {
		gpu := gofilter(t, keyingJob+" --device %s out.mp4", talk, studio, device).succeeds()

		assertSamePictures(t, cpu, gpu)
		assert.Contains(t, gpu.stderr.String(), "talk.mp4 with NVDEC\n")
		assert.Contains(t, gpu.stderr.String(), "out.mp4 with h264_nvenc\n")
		counters := gpu.counters()
		assert.EqualValues(t, 30, counters.FramesDecoded)
		assert.EqualValues(t, 30, counters.FramesEncoded)
		assert.GreaterOrEqual(t, counters.Launches, int64(30))
		assert.Less(t, counters.BytesDownloaded, int64(frameBytes), "a frame went to the host")
		assert.Less(t, counters.BytesUploaded, int64(2*192*108*4), "more than the background was uploaded")
		assert.Zero(t, counters.LiveAllocations)
		assert.Zero(t, counters.LiveHandles)
	}
}

func TestScreenJob(t *testing.T) {
	screen := makeScreen(t)
	for _, device := range devices {
		t.Run(device, func(t *testing.T) {
			run := gofilter(t, screenJob+" -vf band_hash=drop=1,colorconv=format=nv12 -c:v h264 --device %s out.mp4", screen, device).succeeds()

			assert.InDeltaSlice(t, []float64{0, 20. / 60, 40. / 60, 59. / 60}, testmedia.Times(t, run.path("out.mp4")), 1e-4)
			video := run.probe("out.mp4").First("video")
			assert.Equal(t, []string{"bt709", "tv", "bt709", "bt709"}, []string{video.Matrix, video.Range, video.Primaries, video.Transfer})
		})
	}
}

func TestScreenJobGivesTheCPUsBytesThroughNVENC(t *testing.T) {
	testenv.RequireSimulator(t)
	screen := makeScreen(t)
	for _, c := range []struct{ format, codec, lossless, decoded string }{
		{"nv12", "h264", "-crf 0", "yuv420p"},
		{"yuv420p", "h264", "-crf 0", "yuv420p"},
		{"p010", "hevc", "-x265-params lossless=1", "yuv420p10le"},
		{"yuv444p", "hevc", "-x265-params lossless=1", "yuv444p"},
		{"yuv444p10", "hevc", "-x265-params lossless=1", "yuv444p10le"},
	} {
		t.Run(c.format, func(t *testing.T) {
			job := screenJob + " -vf band_hash=drop=1,colorconv=format=" + c.format + " -c:v " + c.codec
			cpu := gofilter(t, job+" --device cpu "+c.lossless+" out.mp4", screen).succeeds()
			gpu := gofilter(t, job+" --device cuda out.mp4", screen).succeeds()

			assertSamePictures(t, cpu, gpu)
			assert.Contains(t, gpu.stderr.String(), "with "+c.codec+"_nvenc\n")
			assert.Equal(t, c.decoded, gpu.probe("out.mp4").First("video").Pixel)
			counters := gpu.counters()
			assert.EqualValues(t, 4, counters.FramesEncoded)
			assert.Positive(t, counters.Launches)
			assert.Less(t, counters.BytesDownloaded, int64(frameBytes), "a frame went to the host")
		})
	}
}

func TestRawVideoFromStandardInput(t *testing.T) {
	screen, err := os.ReadFile(makeScreen(t))
	require.NoError(t, err)
	run := gofilter(t, screenJob+" -f rawvideo -", "-")
	run.Stdin = bytes.NewReader(screen)
	assert.True(t, bytes.Equal(screen, run.succeeds().stdout.Bytes()))
}

func TestFallbacksGiveOneNoteAndTheSamePictures(t *testing.T) {
	testenv.RequireSimulator(t)
	studio, simulated := makeStudio(t), makeTalk(t, "-c:v h264_nvenc")
	for name, c := range map[string]struct {
		talk string
		env  []string
		note string
	}{
		"NVDEC fails at the first picture": {makeTalk(t, "-c:v libx264"), testenv.Env(), "with h264, because NVDEC cannot decode"},
		"NVDEC cannot be set up":           {makeTalk(t, "-c:v vp8 -deadline realtime -f matroska"), testenv.Env(), "with vp8, because NVDEC cannot decode"},
		"a codec that is not exact":        {makeTalk(t, "-c:v mpeg4 -q:v 2"), testenv.Env(), "with mpeg4, because NVDEC is not used"},
		"no NVENC":                         {simulated, testenv.Env(testenv.NoNVENC), "has no NVENC engine"},
		"an old driver":                    {simulated, testenv.Env(testenv.OldDriver), "with libx264, because the NVIDIA driver is too old"},
	} {
		t.Run(name, func(t *testing.T) {
			cpu := gofilter(t, keyingJob+" --device cpu -crf 0 out.mp4", c.talk, studio).succeeds()
			auto := gofilter(t, keyingJob+" -crf 0 out.mp4", c.talk, studio).with(c.env).succeeds()

			assertSamePictures(t, cpu, auto)
			messages := auto.stderr.String()
			assert.Contains(t, messages, c.note)
			assert.Equal(t, 1, strings.Count(messages, "because"), messages)
			assert.NotContains(t, messages, "warning")
		})
	}
}

func TestACardWithNoNVENCStillDecodesAndFilters(t *testing.T) {
	testenv.RequireSimulator(t)
	run := gofilter(t, keyingJob+" --device cuda out.mp4", makeTalk(t, "-c:v h264_nvenc"), makeStudio(t))
	counters := run.with(testenv.Env(testenv.NoNVENC)).succeeds().counters()

	assert.Contains(t, run.stderr.String(), "with libx264, because")
	assert.EqualValues(t, 30, counters.FramesDecoded)
	assert.GreaterOrEqual(t, counters.Launches, int64(30))
	assert.Equal(t, 30, run.probe("out.mp4").First("video").Frames)
}

// A background that starts late makes the graph hold more of NVDEC's frames than it has surfaces.
func TestHeldFramesDoNotStarveNVDEC(t *testing.T) {
	testenv.RequireSimulator(t)
	clip := testmedia.Make(t, "long.mp4", "-f lavfi -i testsrc2=size=192x108:rate=60:duration=1 -pix_fmt yuv420p -c:v h264_nvenc")
	run := gofilter(t, "--device cuda -i %s -filter_complex split[a][b];[a]reverse[r];[r][b]overlay out.mp4", clip).succeeds()
	assert.EqualValues(t, 60, run.counters().FramesDecoded)
	assert.Equal(t, 60, run.probe("out.mp4").First("video").Frames)
}

func TestTheCPUDeviceLeavesTheDriverAloneUnlessNVENCIsNamed(t *testing.T) {
	testenv.RequireSimulator(t)
	job := "--device cpu -f lavfi -i " + testVideo + " -vf chromakey=red:0.1,format=yuv420p"
	plain := gofilter(t, job+" -crf 0 out.mp4")
	plain.with(append(testenv.Env(), "LD_DEBUG=files")).succeeds()
	assert.NotContains(t, plain.stderr.String(), "libcuda")

	named := gofilter(t, job+" -c:v h264_nvenc out.mp4").succeeds()
	assertSamePictures(t, plain, named)
	assert.EqualValues(t, 30, named.counters().FramesEncoded)
	assert.Zero(t, named.counters().Launches)
}
