package jobs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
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

// assertSoftwaresFrames requires of the GPU the frames, and their times, that the CPU gives.
func (f *fixture) assertSoftwaresFrames(in Input) {
	f.t.Helper()
	out := Output{URL: "out.md5", Format: "framemd5", Audio: Audio{Disabled: true}}
	cpu := newFixture(f.t, hwctx.CPU)
	want, err := os.ReadFile(cpu.convert(in, out))
	require.NoError(f.t, err)
	got, err := os.ReadFile(f.convert(in, out))
	require.NoError(f.t, err)
	assert.Equal(f.t, string(want), string(got))
	assert.Equal(f.t, cpu.log.holds("had errors in decoding"), f.log.holds("had errors in decoding"), &f.log)
}

func framesOnNVDEC(t *testing.T, work func()) int {
	t.Helper()
	before := testenv.ReadCounters(t)
	work()
	return int(testenv.ReadCounters(t).Since(before).FramesDecoded)
}

func TestTheDecodersOptionsCountOnTheGPU(t *testing.T) {
	testenv.RequireSimulator(t)
	clip := testmedia.Make(t, "clip.webm", "-f lavfi -i %s -frames:v 12 -g 4 -pix_fmt yuv420p "+vp9, testVideo)
	for _, c := range []struct {
		options Options
		onNVDEC int
	}{
		{Options{"skip_frame": "nokey"}, 0}, {Options{"skip_loop_filter:v": "all"}, 0}, {Options{"apply_cropping": "none"}, 0},
		{Options{"threads": "2", "flags": "low_delay", "err_detect": "ignore_err", "color_range": "pc", "apply_cropping": "all"}, 12},
	} {
		f := newFixture(t, hwctx.CUDA)
		assert.Equal(t, c.onNVDEC, framesOnNVDEC(t, func() { f.assertSoftwaresFrames(Input{URL: clip, Options: c.options}) }), "%v: %s", c.options, &f.log)
	}
}

const vp9 = "-c:v libvpx-vp9 -deadline realtime -cpu-used 8"

func TestNVDECDecodesVP9(t *testing.T) {
	for _, pixel := range []string{"yuv420p", "yuv420p10le"} {
		f := newSimulatedFixture(t)
		clip := testmedia.Make(t, "clip.webm", "-f lavfi -i %s -pix_fmt %s -g 25 "+vp9, testVideo, pixel)
		assert.Equal(t, 60, framesOnNVDEC(t, func() { f.assertSoftwaresFrames(Input{URL: clip}) }))
		assert.NotContains(t, f.log.String(), "because")
	}
}

// joined returns a file in which the clips follow each other as they are.
func joined(t *testing.T, name string, clips ...string) string {
	t.Helper()
	list := filepath.Join(t.TempDir(), "list")
	require.NoError(t, os.WriteFile(list, []byte("file "+strings.Join(clips, "\nfile ")), 0o600))
	return testmedia.Make(t, name, "-f concat -safe 0 -i %s -c copy", list)
}

func TestOddSizesAreDecodedInSoftware(t *testing.T) {
	clip := func(size string) string {
		return testmedia.Make(t, "clip.webm", "-f lavfi -i testsrc=duration=0.4:size=%s -pix_fmt yuv420p "+vp9, size)
	}
	for _, size := range []string{"161x121", "160x121", "161x120"} {
		f := newSimulatedFixture(t)
		assert.Zero(t, framesOnNVDEC(t, func() { f.assertSoftwaresFrames(Input{URL: clip(size)}) }))
		assert.Contains(t, f.log.String(), "with vp9, because NVDEC is not used for the odd size "+size)
	}

	f, even := newSimulatedFixture(t), clip("160x120")
	changing := joined(t, "changing.webm", even, clip("161x121"), even)
	assert.GreaterOrEqual(t, framesOnNVDEC(t, func() { f.assertSoftwaresFrames(Input{URL: changing}) }), 20, "NVDEC must take over again")
}

func TestVP9ThatChangesSizeWithNoKeyframe(t *testing.T) {
	const clip = "../../testdata/vp9/resizing.ivf"
	require.Equal(t, []int{0}, testmedia.Keyframes(t, clip))
	f := newSimulatedFixture(t)
	assert.Positive(t, framesOnNVDEC(t, func() { f.assertSoftwaresFrames(Input{URL: clip}) }))
	assert.Contains(t, f.log.String(), "with vp9, because its size changes with no keyframe")

	assert.Zero(t, framesOnNVDEC(t, func() { f.assertSoftwaresFrames(Input{URL: clip, Realtime: true}) }))
}

func TestRealVP9GivesSoftwaresFrames(t *testing.T) {
	testenv.Long(t)
	for _, name := range []string{"size_change.ivf", "odd_161x121.webm"} {
		newSimulatedFixture(t).assertSoftwaresFrames(Input{URL: testenv.Shared(t, "media/formats/"+name)})
	}
}

func TestAPictureThatNVDECRefusesIsDecodedInSoftware(t *testing.T) {
	testenv.RequireSimulator(t)
	for name, encoding := range map[string]string{
		"clip.mp4": "-c:v h264_nvenc", "clip.h264": "-c:v h264_nvenc -b_ref_mode middle", "clip.ts": "-c:v hevc_nvenc", "clip.webm": vp9,
	} {
		clip := testmedia.Make(t, name, "-f lavfi -i %s -frames:v 36 -pix_fmt yuv420p -g 12 "+encoding, testVideo)
		for _, call := range []string{"cuvidDecodePicture", "cuvidMapVideoFrame64"} {
			// These are in the first GOP, on either side of a keyframe, and the last.
			for _, nth := range []int{7, 12, 13, 14, 36} {
				t.Run(fmt.Sprint(name, "/", call, "#", nth), func(t *testing.T) {
					f := newSimulatedFixture(t)
					testenv.Use(t, testenv.Fail(call, nth))
					assert.GreaterOrEqual(t, framesOnNVDEC(t, func() { f.assertSoftwaresFrames(Input{URL: clip}) }), 24)
					assert.Equal(t, 1, strings.Count(f.log.String(), "because NVDEC cannot decode a picture"), &f.log)
					assert.NotContains(t, f.log.String(), "level=ERROR")
				})
			}
		}
		t.Run(name+"/every picture from one on", func(t *testing.T) {
			f := newSimulatedFixture(t)
			testenv.Use(t, testenv.FailFrom("cuvidDecodePicture", 10))
			f.assertSoftwaresFrames(Input{URL: clip})
		})
	}
}

// The simulated NVDEC refuses the middle part, also when it is tried again at one of that part's open GOPs.
func TestSoftwareTakesOverAStreamThatNVDECStopsTaking(t *testing.T) {
	for nvenc, software := range map[string]string{
		"h264_nvenc": "libx264 -x264-params open-gop=1", "hevc_nvenc": "libx265 -preset ultrafast -x265-params open-gop=1:log-level=error",
	} {
		f := newSimulatedFixture(t)
		part := func(encoder string) string {
			return testmedia.Make(t, "part.ts", "-f lavfi -i %s -pix_fmt yuv420p -g 15 -c:v "+encoder, testVideo)
		}
		simulated := part(nvenc)
		clip := joined(t, "all.ts", simulated, part(software), simulated)
		assert.Equal(t, 60, framesOnNVDEC(t, func() { f.assertSoftwaresFrames(Input{URL: clip}) }), nvenc)
	}
}

func TestADamagedStreamGivesTheCPUsFramesOnNVDEC(t *testing.T) {
	f := newSimulatedFixture(t)
	clip := testmedia.Make(t, "clip.h264", "-f lavfi -i %s -pix_fmt yuv420p -g 12 -c:v h264_nvenc", testVideo)
	stream, err := os.ReadFile(clip)
	require.NoError(t, err)
	const lost = 7 * 188
	middle := len(stream) / 2
	require.NoError(t, os.WriteFile(clip, slices.Delete(stream, middle, middle+lost), 0o600))

	assert.Greater(t, framesOnNVDEC(t, func() { f.assertSoftwaresFrames(Input{URL: clip, Options: Options{"threads": "1"}}) }), 40)
	assert.Contains(t, f.log.String(), "because NVDEC cannot decode a picture")
}

func TestInALiveStreamARefusedPictureIsDamage(t *testing.T) {
	testenv.RequireSimulator(t)
	clip := testmedia.Make(t, "clip.mp4", "-f lavfi -i testsrc2=size=192x108:rate=120 -frames:v 36 -pix_fmt yuv420p -g 12 -c:v h264_nvenc")
	for name, c := range map[string]struct {
		failure testenv.Setting
		least   int
	}{
		"not decoded": {testenv.Fail("cuvidDecodePicture", 19), 34}, "not mapped": {testenv.Fail("cuvidMapVideoFrame64", 19), 35},
		"until the next keyframe": {testenv.FailFrom("cuvidDecodePicture", 19), 26},
	} {
		t.Run(name, func(t *testing.T) {
			f := newSimulatedFixture(t)
			testenv.Use(t, c.failure)
			path := f.convert(Input{URL: clip, Realtime: true}, Output{URL: "out.mkv"})
			assert.GreaterOrEqual(t, f.probe(path).First("video").Frames, c.least)
			assert.Contains(t, f.log.String(), "had errors in decoding")
		})
	}
}

func TestNVDECThatFailsForGoodIsAnErrorWhereSoftwareCannotTakeOver(t *testing.T) {
	f := newSimulatedFixture(t)
	clip := testmedia.Make(t, "clip.mp4", "-f lavfi -i color=size=160x64:rate=1000 -frames:v 400 -g 1000 -c:v h264_nvenc")
	testenv.Use(t, testenv.FailFrom("cuvidDecodePicture", 20))
	err := Run(f.ctx, f.complete(Job{Inputs: []Input{{URL: clip, Realtime: true}}, Outputs: []Output{{URL: "out.mp4"}}}))
	assert.ErrorContains(t, err, "NVDEC failed: cuvidDecodePicture")
}

func TestVP9WithTooMuchToKeepMovesToSoftware(t *testing.T) {
	testenv.Long(t)
	f := newSimulatedFixture(t)
	clip := testmedia.Make(t, "clip.webm", "-f lavfi -i color=size=1280x720,noise=alls=100:allf=t -frames:v 70 -lossless 1 -g 1000 "+vp9)
	assert.Less(t, framesOnNVDEC(t, func() { f.assertSoftwaresFrames(Input{URL: clip}) }), 70)
	assert.Contains(t, f.log.String(), "its keyframes are far apart")
}
