package simdriver_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// Neither side is a multiple of the codecs' block size.
const width, height, frameCount = 210, 122, 6

const pattern = "-f lavfi -i testsrc2=s=256x144:r=10:d=1,format=yuv420p"

// ffmpeg takes options that hold no spaces, and then any that may.
func ffmpeg(options string, more ...string) *exec.Cmd {
	return exec.Command("ffmpeg", append(strings.Fields("-v error -y "+options), more...)...)
}

func probe(t *testing.T, entries, path string) []string {
	t.Helper()
	return strings.Fields(string(output(t,
		exec.Command("ffprobe", "-v", "error", "-show_entries", entries, "-of", "default=nw=1", path))))
}

// noise is rich in the small values that a bitstream must escape.
func noise(samples, depth int) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	var data []byte
	for range samples {
		sample := random.IntN(1<<depth) >> random.IntN(2*depth)
		if depth == 8 {
			data = append(data, byte(sample))
		} else {
			data = binary.LittleEndian.AppendUint16(data, uint16(sample<<(16-depth)))
		}
	}
	return data
}

func TestRoundTripIsLossless(t *testing.T) {
	testenv.RequireSimulator(t)
	const subsampled, full = width * height * 3 / 2, width * height * 3
	for _, test := range []struct {
		codec, pixels  string
		samples, depth int
		nvdecFrames    int64
	}{
		{"h264", "nv12", subsampled, 8, frameCount},
		{"h264", "yuv420p", subsampled, 8, frameCount},
		{"h264", "yuv444p", full, 8, 0},
		{"hevc", "nv12", subsampled, 8, frameCount},
		{"hevc", "p010le", subsampled, 10, frameCount},
		{"hevc", "yuv444p", full, 8, frameCount},
		{"hevc", "yuv444p16le", full, 10, frameCount},
	} {
		for memory, upload := range map[string]string{"host": "", "cuda": "-init_hw_device cuda -vf hwupload"} {
			t.Run(test.codec+"/"+test.pixels+"/"+memory, func(t *testing.T) {
				t.Parallel()
				frames, path := noise(test.samples*frameCount, test.depth), filepath.Join(t.TempDir(), "out.mp4")
				encode := ffmpeg(fmt.Sprintf("-f rawvideo -pix_fmt %s -s %dx%d -i - %s -g 5 -c:v %s_nvenc",
					test.pixels, width, height, upload, test.codec), path)
				encode.Stdin = bytes.NewReader(frames)
				output(t, encode)
				assert.EqualValues(t, frameCount, testenv.CountersOf(t, encode).FramesEncoded)

				raw := []string{path, "-pix_fmt", test.pixels, "-f", "rawvideo", "-"}
				assert.True(t, bytes.Equal(frames, output(t, ffmpeg("-xerror -i", raw...))), "software differs")
				decode := ffmpeg("-hwaccel cuda -i", raw...)
				assert.True(t, bytes.Equal(frames, output(t, decode)), "NVDEC differs")
				counters := testenv.CountersOf(t, decode)
				assert.Equal(t, test.nvdecFrames, counters.FramesDecoded)
				assert.Zero(t, counters.LiveAllocations)
				assert.Zero(t, counters.LiveHandles)
			})
		}
	}
}

func TestStreamCarriesTagsAndKeyFrames(t *testing.T) {
	testenv.RequireSimulator(t)
	for _, codec := range []string{"h264", "hevc"} {
		t.Run(codec, func(t *testing.T) {
			// A bare stream has no container to supply what the encoder left out.
			path := filepath.Join(t.TempDir(), "out."+codec)
			output(t, ffmpeg(pattern+",setsar=4/3,"+
				"setparams=range=pc:colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084 "+
				"-color_range pc -colorspace bt2020nc -color_primaries bt2020 -color_trc smpte2084 "+
				"-g 4 -bf 2 -force_key_frames 0.5 -forced-idr 1 -c:v "+codec+"_nvenc", path))
			assert.ElementsMatch(t, []string{
				"sample_aspect_ratio=4:3", "color_range=pc", "color_space=bt2020nc",
				"color_primaries=bt2020", "color_transfer=smpte2084",
			}, probe(t, "stream=sample_aspect_ratio,color_range,color_space,color_primaries,color_transfer", path))

			var keyFrames []int
			for i, flags := range probe(t, "packet=flags", path) {
				if strings.Contains(flags, "K") {
					keyFrames = append(keyFrames, i)
				}
			}
			assert.Equal(t, []int{0, 4, 5, 9}, keyFrames)
		})
	}
}

func TestDecoderRefusesOrdinaryStreams(t *testing.T) {
	testenv.RequireSimulator(t)
	for encoder, message := range map[string]string{
		"mpeg4":   "Hardware is lacking required capabilities",
		"libx264": "cuvidDecodePicture",
	} {
		t.Run(encoder, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "out.mp4")
			output(t, ffmpeg(pattern+" -c:v "+encoder, path))
			decode := ffmpeg("-hwaccel cuda -i", path, "-f", "null", "-")
			// Whether ffmpeg then gives up depends on its version.
			messages, _ := decode.CombinedOutput()
			assert.Contains(t, string(messages), message)
			assert.Zero(t, testenv.CountersOf(t, decode).FramesDecoded)
		})
	}
}

func TestEncoderFailsLikeRealMachines(t *testing.T) {
	testenv.RequireSimulator(t)
	for name, test := range map[string]struct {
		env              []string
		options, message string
	}{
		"no driver":  {testenv.EnvWithoutDriver(), "", "Cannot load libcuda.so.1"},
		"no card":    {testenv.Env(testenv.NoCard), "", "CUDA_ERROR_NO_DEVICE"},
		"no NVENC":   {testenv.Env(testenv.NoNVENC), "", "unsupported device (2)"},
		"old driver": {testenv.Env(testenv.OldDriver), "", "does not support the required nvenc API version"},
		"on demand":  {testenv.Env(testenv.Fail("nvEncEncodePicture", 3)), "", "EncodePicture failed"},
		"too small":  {nil, "-s 64x64", "InitializeEncoder failed"},
		"short GOP":  {nil, "-g 3", "the GOP must be longer"},
		"odd size":   {nil, "-s 255x144", "4:2:0 needs an even size"},
	} {
		t.Run(name, func(t *testing.T) {
			encode := ffmpeg(pattern + " -v warning " + test.options + " -c:v h264_nvenc -f null -")
			encode.Env = test.env
			messages, err := encode.CombinedOutput()
			require.Error(t, err)
			assert.Contains(t, string(messages), test.message)
		})
	}
}

func TestPresetsReorderPictures(t *testing.T) {
	testenv.RequireSimulator(t)
	for options, want := range map[string][]int64{
		"-b_ref_mode disabled": {0, 4, 1, 2, 3, 8, 5, 6, 7, 9},
		"-b_ref_mode middle":   {0, 4, 2, 1, 3, 8, 6, 5, 7, 9},
		"-preset p7 -bf 1":     {0, 2, 1, 4, 3, 6, 5, 8, 7, 9},
		"-b_ref_mode 0 -g 7":   {0, 4, 1, 2, 3, 6, 5, 7, 9, 8},
		"-preset p1":           {0, 1, 2, 3, 4, 5, 6, 7, 8, 9},
		"-preset p7 -tune ull": {0, 1, 2, 3, 4, 5, 6, 7, 8, 9},
	} {
		t.Run(options, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "out.mp4")
			output(t, ffmpeg(pattern+" -c:v h264_nvenc -video_track_timescale 10 "+options, path))
			packets, _ := testmedia.Packets(t, path)
			var order []int64
			for _, packet := range packets {
				order = append(order, packet.PTS)
			}
			assert.Equal(t, want, order)
			assert.Equal(t, output(t, ffmpeg(pattern+" -f rawvideo -")), testmedia.Pixels(t, path, ""))
			assert.Equal(t, options == "-preset p7 -bf 1", testenv.NVENCSettingsIn(t, path)[0]["lookahead"] > 0)
		})
	}
}
