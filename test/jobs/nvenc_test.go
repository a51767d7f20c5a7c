package jobs

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func newSimulatedFixture(t *testing.T) *fixture {
	t.Helper()
	testenv.RequireSimulator(t)
	return newFixture(t, hwctx.CUDA)
}

func requireAV1NVENC(t *testing.T) {
	t.Helper()
	if _, found := av.FindEncoder("av1_nvenc"); !found {
		t.Skip("this FFmpeg has no av1_nvenc")
	}
}

// nvencSettings encodes one picture, and returns what NVENC was told.
func (f *fixture) nvencSettings(source string, video Video, options Options) testenv.NVENCSettings {
	f.t.Helper()
	video.Frames = 1
	return testenv.NVENCSettingsIn(f.t, f.convert(lavfi(source), Output{URL: "out.mkv", Video: video, Options: options}))[0]
}

func firstNumbers(count int) (numbers []int) {
	for number := range count {
		numbers = append(numbers, number)
	}
	return numbers
}

func TestNVENCKeepsTimesThroughBFrames(t *testing.T) {
	for _, rate := range []string{"30000/1001", "1/3"} {
		for name, options := range map[string]Options{
			"default": nil, "look-ahead": {"preset": "p7"}, "pyramid": {"bf": "4", "b_ref_mode": "middle", "g": "11"},
		} {
			for _, codec := range []string{"h264", "hevc"} {
				t.Run(rate+"/"+name+"/"+codec, func(t *testing.T) {
					out := Output{URL: "out.mp4", Video: Video{Codec: codec, Frames: 43}, Options: options}
					path := newSimulatedFixture(t).convert(lavfi("testsrc2=size=160x64:rate="+rate), out)
					testmedia.AssertReordered(t, path, rate, firstNumbers(43))
				})
			}
		}
	}
}

func TestNVENCKeepsTheTimesOfStreamsShorterThanItsDelay(t *testing.T) {
	f := newSimulatedFixture(t)
	for frames := 1; frames <= 5; frames++ {
		out := Output{URL: "out.mp4", Video: Video{Frames: int64(frames)}}
		assertTimes(t, evenly(frames, 30000./1001), f.convert(lavfi("testsrc2=size=160x64:rate=30000/1001"), out))
	}
}

func TestNVENCOutlivesThePoolsOfAChangingStream(t *testing.T) {
	f := newSimulatedFixture(t)
	var stream []byte
	for _, size := range []string{"192x108", "208x108", "224x108"} {
		stream = append(stream, testmedia.FFmpeg(t, "-f lavfi -i testsrc2=size=%s -frames:v 9 -pix_fmt yuv420p -c:v h264_nvenc -f h264 -", size)...)
	}
	const keptPools = 4 // by the encoder
	stream = bytes.Repeat(stream, keptPools)
	require.NoError(t, os.WriteFile(f.path("in.h264"), stream, 0o600))
	in := Input{URL: f.path("in.h264")}

	want := newFixture(t, hwctx.CPU).convert(in, Output{URL: "out.yuv"})
	assertFileHolds(t, testmedia.Pixels(t, f.convert(in, Output{URL: "out.mp4"}), ""), want)
}

func TestConstantQualityHasRoomForItsBits(t *testing.T) {
	// This is as many pixels a second as 4K has at 30 fps.
	const uhd, driversCeiling = "color=size=960x540:rate=480", 20_000_000
	f := newSimulatedFixture(t)
	for _, codec := range []string{"h264", "hevc"} {
		usual := f.nvencSettings(uhd, Video{Codec: codec}, nil)
		fine := f.nvencSettings(uhd, Video{Codec: codec}, Options{"crf": "17"})
		assert.Greater(t, usual["max_bit_rate"], 2*driversCeiling, codec)
		assert.Greater(t, fine["max_bit_rate"], 3*usual["max_bit_rate"]/2, codec)
		assert.LessOrEqual(t, fine["max_bit_rate"], 240_000_000, "%s must fit level 5.2", codec)
		assert.Equal(t, codec == "hevc", fine["high_tier"] == 1)
	}
	assert.Greater(t, f.nvencSettings(uhd, Video{Codec: "hevc_nvenc"}, Options{"cq": "20"})["max_bit_rate"], 2*driversCeiling)
	assert.Equal(t, 3_000_000, f.nvencSettings(uhd, Video{}, Options{"maxrate": "3M"})["max_bit_rate"])
	assert.Equal(t, driversCeiling, f.nvencSettings(uhd, Video{}, Options{"level": "5.1"})["max_bit_rate"], "a level is a ceiling")

	hd := f.nvencSettings("color=size=1920x1080:rate=30", Video{Codec: "hevc"}, nil)
	assert.Equal(t, []int{20_000_000, 0}, []int{hd["max_bit_rate"], hd["high_tier"]}, "ordinary HD must fit level 4.1")
}

func TestAV1ReachesNVENC(t *testing.T) {
	requireAV1NVENC(t)
	f := newSimulatedFixture(t)
	for pixel, depth := range map[string]int{"rgb24": 8, "bgra": 8, "yuv422p": 8, "yuv444p": 8, "yuv422p10le": 10, "yuv444p12le": 10} {
		settings := f.nvencSettings(testVideo+",format="+pixel, Video{Codec: "av1"}, nil)
		assert.Equal(t, []int{depth, 35}, []int{settings["depth"], settings["cq"]}, pixel)
	}
	assert.Equal(t, 60, f.nvencSettings(testVideo, Video{Codec: "av1"}, Options{"crf": "60"})["cq"])
	assert.Equal(t, 51, f.nvencSettings(testVideo, Video{Codec: "hevc"}, Options{"crf": "60"})["cq"])
}

func TestAQuantiserScaleSuitsNVENC(t *testing.T) {
	f := newSimulatedFixture(t)
	assert.Equal(t, 23, f.nvencSettings(testVideo, Video{}, Options{"q:v": "2"})["cq"], "as libx264 would")
	assert.Equal(t, 19, f.nvencSettings(testVideo, Video{Codec: "h264_nvenc"}, Options{"q:v": "19"})["qp"])
	assert.Equal(t, 25, f.nvencSettings(testVideo, Video{Codec: "hevc_nvenc"}, Options{"global_quality": "25"})["qp"])

	out := Output{URL: "out.mp4", Video: Video{Codec: "h264_nvenc"}, Options: Options{"q:v": "80"}}
	assert.ErrorIs(t, Run(f.ctx, f.complete(Job{Inputs: []Input{lavfi(testVideo)}, Outputs: []Output{out}})), ErrInvalidJob)
}

func TestABitRateThatNVENCRefusesStillTakesEffect(t *testing.T) {
	for name, settings := range map[string][]testenv.Setting{"taken": nil, "refused": {testenv.Fail("nvEncReconfigureEncoder", 0)}} {
		t.Run(name, func(t *testing.T) {
			f := newSimulatedFixture(t)
			testenv.Use(t, settings...)
			var p *Pipeline
			out := Output{URL: "out.mp4", Video: Video{BitRate: 1_000_000}, Options: Options{"g": "50"}}
			out.Packets = func(context.Context, Packet) error { return p.SetBitRate(0, 300_000) }
			p, err := Open(f.ctx, f.complete(Job{Inputs: []Input{lavfi(testVideo)}, Outputs: []Output{out}}))
			require.NoError(t, err)
			defer p.Close()
			require.NoError(t, p.Run(f.ctx))

			told := testenv.NVENCSettingsIn(t, f.path("out.mp4"))
			assert.Equal(t, []int{1_000_000, 300_000}, []int{told[0]["bit_rate"], told[len(told)-1]["bit_rate"]})
			testmedia.AssertReordered(t, f.path("out.mp4"), "30", firstNumbers(60))
		})
	}
}

func TestNVENCMakesKeyframesAtEveryTuning(t *testing.T) {
	const long = "color=size=160x64:rate=30:duration=9"
	f := newSimulatedFixture(t)
	for _, out := range []Output{{Video: Video{LowLatency: true}}, {Options: Options{"tune": "zerolatency"}}, {Options: Options{"tune": "ll"}}} {
		out.URL = "out.mp4"
		assert.Equal(t, []int{0, 250}, testmedia.Keyframes(t, f.convert(lavfi(long), out)))
	}
	for length, want := range map[string][]int{"1": {0, 1, 2, 3, 4}, "2": {0, 2, 4}, "4": {0, 4}} {
		out := Output{URL: "out.mp4", Video: Video{Codec: "h264_nvenc", Frames: 5}, Options: Options{"g": length}}
		assert.Equal(t, want, testmedia.Keyframes(t, f.convert(lavfi(long), out)))
	}
}

func TestLiveJobsDoNotLookAhead(t *testing.T) {
	format := frame.Format{Width: 160, Height: 64, Pixel: frame.NV12}
	for _, options := range []Options{{"preset": "p6"}, {"preset": "veryslow"}, {"preset": "p7", "tune": "hq"}, {"preset": "p7", "crf": "0"}} {
		t.Run(fmt.Sprint(options), func(t *testing.T) {
			f := newSimulatedFixture(t)
			source := NewSource(SourceConfig{Format: format, FrameRate: frame.Rational{Num: 30, Den: 1}})
			packets := make(chan struct{}, 20)
			go func() {
				defer source.Close()
				for range cap(packets) {
					assert.NoError(t, source.PushBytes(f.ctx, bytes.Repeat([]byte{99}, 160*64*3/2), nil))
					select {
					case <-packets:
					case <-f.ctx.Done():
						return
					}
				}
			}()
			out := Output{URL: "out.mkv", Options: options, Packets: func(context.Context, Packet) error { packets <- struct{}{}; return nil }}
			assert.Zero(t, testenv.NVENCSettingsIn(t, f.convert(Input{Source: source}, out))[0]["lookahead"])
			assert.NotContains(t, f.log.String(), "WARN")
		})
	}
}

func TestNVENCsH264Profile(t *testing.T) {
	f := newSimulatedFixture(t)
	for want, options := range map[string]Options{"High": nil, "Main": {"profile:v": "main"}, "Baseline": {"profile:v": "baseline"}} {
		for _, codec := range []string{"h264", "h264_nvenc"} {
			path := f.convert(lavfi(testVideo), Output{URL: "out.mp4", Video: Video{Codec: codec, Frames: 5}, Options: options})
			assert.Equal(t, want, f.probe(path).First("video").Profile)
			testenv.NVENCSettingsIn(t, path)
		}
	}
}

func TestNVENCsStreamSaysWhereItsChromaLies(t *testing.T) {
	const rgb = "testsrc=size=192x108:rate=30:duration=0.3"
	f := newSimulatedFixture(t)
	want := f.convert(lavfi(rgb), Output{URL: "want.yuv", Video: Video{Filter: "colorconv=format=yuv420p"}})
	for _, codec := range []string{"h264", "hevc"} {
		for _, name := range []string{"out.mp4", "out.ts", "out." + codec} {
			path := f.convert(lavfi(rgb), Output{URL: name, Video: Video{Codec: codec, Filter: "colorconv"}})
			assert.Equal(t, "center", f.probe(path).First("video").Siting, "%s in %s", codec, name)
			assertFileHolds(t, testmedia.Pixels(t, path, ""), want)
		}
		path := f.convert(Input{URL: makeClip(t)}, Output{URL: "left.mp4", Video: Video{Codec: codec, Frames: 2}})
		assert.Equal(t, "left", f.probe(path).First("video").Siting)
	}
}

func TestX264sNameFor444ReachesNVENC(t *testing.T) {
	for pixel, profile := range map[frame.PixelFormat]string{frame.YUV444P: "High 4:4:4 Predictive", frame.YUV420P: "High"} {
		f := newSimulatedFixture(t)
		path := f.convert(lavfi(testVideo), Output{URL: "out.mp4", Video: Video{Pixel: pixel, Frames: 1}, Options: Options{"profile:v": "high444"}})
		assert.Equal(t, profile, f.probe(path).First("video").Profile)
		assert.Contains(t, f.log.String(), "with h264_nvenc")
	}
}
