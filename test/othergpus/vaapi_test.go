package othergpus

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	va "github.com/gofilter/gofilter/internal/testkit/vadriver"
)

const (
	width, height, frames = 128, 96, 40
	pictureBytes          = width * height * 3 / 2
	// Without B-frames, the stand-in gets its pictures in the order in which they are shown.
	inOrder = " -bf 0"
)

func clip(t *testing.T) string {
	return testmedia.Make(t, "in.mp4", "-f lavfi -i testsrc2=s=128x96:r=20:d=2 -c:v libx264 -preset veryfast -g 10 -sc_threshold 0"+inOrder)
}

// onVAAPI runs a job in which NODE stands for the stand-in's render node.
func onVAAPI(t *testing.T, config va.Config, output, job string, values ...string) (result, va.Report) {
	t.Helper()
	driver := va.New(t, config)
	r := run(t, driver.Env, output, strings.ReplaceAll(job, "NODE", driver.Node), values...)
	return r, driver.Report(t)
}

// onCPU returns the pictures of a job with no VAAPI, as NV12.
func onCPU(t *testing.T, job string, values ...string) []byte {
	t.Helper()
	pictures, err := os.ReadFile(run(t, nil, "out.yuv", "--device cpu "+job+" -f rawvideo -pix_fmt nv12", values...).path)
	require.NoError(t, err)
	return pictures
}

func assertSame(t *testing.T, want, got []byte) {
	t.Helper()
	assert.True(t, len(want) > 0 && bytes.Equal(want, got), "the pictures differ: %d bytes were expected, and %d came", len(want), len(got))
}

func TestSurfacesThatNoFilterReadsGoStraightToTheEncoder(t *testing.T) {
	in := clip(t)
	config := va.Config{Decoded: testmedia.Pixels(t, in, "nv12")}
	for job, filters := range map[string]string{
		"-hwaccel vaapi -hwaccel_device NODE -hwaccel_output_format vaapi -i %s -c:v h264_vaapi":                         "null",
		"-init_hw_device vaapi=va:NODE -init_hw_device qsv=qs@va -filter_hw_device qs -c:v h264_qsv -i %s -c:v hevc_qsv": "format=qsv|nv12,hwupload",
		"--device vaapi:NODE -i %s": "fps=10,trim=start=0.5",
	} {
		r, report := onVAAPI(t, config, "out.mp4", job+inOrder+" -vf "+filters, in)
		assert.Contains(t, r.messages, " with VAAPI\n")
		assertSame(t, onCPU(t, "-i %s -vf "+filters, in), report.Encoded)
		assert.Empty(t, slices.Concat(report.Uploads, report.Downloads), job)
	}
}

func TestFilteredPicturesGoDownAndUpOnce(t *testing.T) {
	in := clip(t)
	want := onCPU(t, "-i %s -vf scale=64:48,eq=contrast=1.3,hqdn3d", in)
	for _, device := range []string{"auto", "opencl"} {
		_, report := onVAAPI(t, va.Config{Decoded: testmedia.Pixels(t, in, "nv12")}, "out.mkv", "--device "+device+
			" -vaapi_device NODE -hwaccel vaapi -i %s -vf scale_vaapi=64:48,hwdownload,eq=contrast=1.3,hqdn3d,hwupload -c:v h264_vaapi"+inOrder, in)
		assertSame(t, want, report.Encoded)
		assert.Len(t, report.Downloads, frames)
		assert.Len(t, report.Uploads, frames)
	}
}

func TestFiltersMayHoldMorePicturesThanTheDecoderHasSurfaces(t *testing.T) {
	in := testmedia.Make(t, "in.mp4", "-f lavfi -i testsrc2=s=128x96:r=50:d=2 -c:v libx264 -preset ultrafast")
	for _, filters := range []string{"reverse", "split[a][b];[a][b]concat", "shuffleframes=" + strings.Repeat("0|", 60) + "60"} {
		r, report := onVAAPI(t, va.Config{Decoded: testmedia.Pixels(t, in, "nv12")}, "out.mkv", "--device vaapi:NODE -i %s -vf "+filters+inOrder, in)
		assert.NotContains(t, r.messages, "decoding part of")
		assertSame(t, onCPU(t, "-i %s -vf "+filters, in), report.Encoded)
	}
}

func TestSurfacesAreJoinedWithPicturesFromTheHost(t *testing.T) {
	in := clip(t)
	for _, graph := range []string{
		"[0][1]concat", "[1][0]concat,format=nv12,hwupload", "[0][1]interleave", "[1]format=rgb24[b];[0][b]concat", "[1]nullsink;[0]tpad=3",
		"[1]split[a][b];[0]split[c][d];[a][c][b][d]concat=4", "[1]trim=end_frame=1,loop=2:1[b];[0]fps=20[a];[b][a]concat",
	} {
		const inputs = "-i %s -f lavfi -i testsrc2=s=128x96:r=20:d=0.2 -filter_complex %s"
		_, report := onVAAPI(t, va.Config{Decoded: testmedia.Pixels(t, in, "nv12")}, "out.mkv", "--device vaapi:NODE "+inputs+inOrder, in, graph)
		assertSame(t, onCPU(t, inputs+" -fps_mode vfr", in, graph), report.Encoded)
	}
}

func TestSoftwareDecodesWhatVAAPICannot(t *testing.T) {
	in := clip(t)
	pictures := testmedia.Pixels(t, in, "nv12")
	for said, decoded := range map[string]int{"with h264, because VAAPI cannot decode this h264": 0, "decoding part of": 25} {
		for _, filters := range []string{"null", "setpts=2*PTS", "hflip"} {
			r, report := onVAAPI(t, va.Config{Decoded: pictures[:decoded*pictureBytes]}, "out.mkv", "--device vaapi:NODE -i %s -vf "+filters+inOrder, in)
			assert.Contains(t, r.messages, said)
			assertSame(t, onCPU(t, "-i %s -vf "+filters, in), report.Encoded)
		}
	}
	for source, said := range map[string]string{
		"-c:v mpeg2video": "VAAPI is not used for mpeg2video", "-c:v libx264 -pix_fmt yuv444p": "VAAPI is not used for h264 in yuv444p",
		"-c:v libvpx-vp9 -deadline realtime": "VAAPI cannot decode this vp9",
	} {
		other := testmedia.Make(t, "in.mkv", "-f lavfi -i testsrc2=s=128x96:d=0.2 "+source)
		r, _ := onVAAPI(t, va.Config{}, "out.nut", "-hwaccel vaapi -hwaccel_device NODE -i %s -c:v rawvideo", other)
		assert.Contains(t, r.messages, said)
		assertSame(t, testmedia.Pixels(t, other, ""), testmedia.Pixels(t, r.path, ""))
	}
	r := run(t, nil, "out.nut", "-hwaccel vaapi -hwaccel_device /dev/dri/missing -i %s -c:v rawvideo", in)
	assert.Contains(t, r.messages, "with h264, because VAAPI is not available: open /dev/dri/missing: no such file")
}

func TestDecodedSurfacesAreCroppedAndMayChangeSize(t *testing.T) {
	var stream, decoded []byte
	for _, part := range []struct{ size, coded string }{{"120x90", "128:96"}, {"64x48", "64:48"}} {
		path := testmedia.Make(t, "part.264", "-f lavfi -i testsrc2=d=0.4:s="+part.size+" -c:v libx264 -preset ultrafast")
		bitstream, err := os.ReadFile(path)
		require.NoError(t, err)
		stream, decoded = append(stream, bitstream...), append(decoded, testmedia.FFmpeg(t, "-i %s -vf pad="+part.coded+" -pix_fmt nv12 -f rawvideo -", path)...)
	}
	in := t.TempDir() + "/in.264"
	require.NoError(t, os.WriteFile(in, stream, 0o600))
	r, report := onVAAPI(t, va.Config{Decoded: decoded}, "out.yuv", "--device vaapi:NODE -i %s -f rawvideo -pix_fmt nv12", in)
	assert.Len(t, report.Decodes, 20)
	got, err := os.ReadFile(r.path)
	require.NoError(t, err)
	assertSame(t, onCPU(t, "-i %s", in), got)

	_, report = onVAAPI(t, va.Config{Decoded: decoded}, "out.mkv", "--device vaapi:NODE -i %s"+inOrder, in)
	assert.True(t, report.Encodes[9].FromDecoder)
	assertSame(t, got[len(got)/2:], report.Encoded[10*pictureBytes:])
}

func TestTenBitsAndColourReachTheEncoder(t *testing.T) {
	hdr := testmedia.Make(t, "hdr.mkv", "-f lavfi -i %s -c:v libx265 -preset ultrafast -x265-params log-level=none:bframes=0"+
		" -color_trc smpte2084 -color_primaries bt2020 -colorspace bt2020nc", // FFmpeg 5.1 goes by these, and 9 by the frames
		"testsrc2=s=128x96:d=0.2,format=yuv420p10le,setparams=color_trc=smpte2084:color_primaries=bt2020:colorspace=bt2020nc")
	config := va.Config{Decoded: testmedia.Pixels(t, hdr, "p010le")}
	r, report := onVAAPI(t, config, "out.mp4", "--device vaapi:NODE -i %s -c:v hevc"+inOrder, hdr)
	assertSame(t, config.Decoded, report.Encoded)
	assert.Equal(t, va.HEVCMain10, report.Encoders[0].Profile)
	assert.Equal(t, "smpte2084\n", tagOf(t, r.path, "color_transfer"))

	r, report = onVAAPI(t, config, "out.mp4", "-vaapi_device NODE -hwaccel vaapi -i %s -c:v h264_vaapi"+inOrder, hdr)
	assertSame(t, onCPU(t, "-i %s", hdr), report.Encoded)
	assert.Equal(t, "bt709\n", tagOf(t, r.path, "color_transfer"))

	const screen = "-f lavfi -i testsrc=s=127x95:d=0.2"
	r, report = onVAAPI(t, va.Config{}, "out.mp4", "-vaapi_device NODE "+screen+" -c:v h264_vaapi"+inOrder)
	assertSame(t, testmedia.Pixels(t, run(t, nil, "out.mp4", screen+" -crf 0").path, "nv12"), report.Encoded)
	assert.Equal(t, "bt709\n", tagOf(t, r.path, "color_space"))
}

func TestSettingsAreTranslated(t *testing.T) {
	type settings struct {
		profile                            va.Profile
		mode                               va.RateControl
		quality, quantiser, bitRate, level int
	}
	const mesa = va.CQP | va.CBR | va.VBR
	for _, c := range []struct {
		options string
		has     va.RateControl
		want    settings
	}{
		{"-c:v h264_vaapi -crf 21", 0, settings{profile: va.H264High, mode: va.ICQ, quality: 21}},
		{"-c:v h264_vaapi -crf 21 -b:v 1M", mesa, settings{profile: va.H264High, mode: va.CQP, quantiser: 21}},
		{"-c:v h264_vaapi -crf 21 -maxrate 2M -bufsize 4M", 0, settings{profile: va.H264High, mode: va.QVBR, quality: 21, bitRate: 2e6}},
		{"-c:v h264_vaapi -crf 21 -maxrate 2M -bufsize 4M", mesa, settings{profile: va.H264High, mode: va.VBR, bitRate: 2e6}},
		{"-c:v h264_vaapi -qp 30 -profile:v baseline -preset veryfast", 0, settings{profile: va.H264ConstrainedBaseline, mode: va.CQP, quantiser: 30, level: 7}},
		{"-c:v h264_vaapi -q:v 25", 0, settings{profile: va.H264High, mode: va.CQP, quantiser: 25}},
		{"-c:v h264_vaapi -b:v 3M -maxrate 3M", 0, settings{profile: va.H264High, mode: va.CBR, bitRate: 3e6}},
		{"-c:v hevc_qsv -global_quality 24 -look_ahead 1 -preset slow", 0, settings{profile: va.HEVCMain, mode: va.ICQ, quality: 24, level: 3}},
		{"-c:v h264_qsv -global_quality 23 -maxrate 1M -low_power auto", 0, settings{profile: va.H264High, mode: va.QVBR, quality: 23, bitRate: 1e6}},
		{"-c:v hevc_qsv -profile:v main10 -q:v 20", 0, settings{profile: va.HEVCMain10, mode: va.CQP, quantiser: 20}},
		{"-c:v hevc", mesa, settings{profile: va.HEVCMain, mode: va.CQP, quantiser: 28}},
		{"-c:v av1_vaapi -crf 30", mesa, settings{profile: va.AV1, mode: va.CQP, quantiser: 120}},
	} {
		t.Run(c.options, func(t *testing.T) {
			if _, found := av.FindEncoder("av1_vaapi"); !found && c.want.profile == va.AV1 {
				t.Skip("this FFmpeg has no av1_vaapi")
			}
			r, report := onVAAPI(t, va.Config{RateControls: c.has}, "out.mkv", "--device vaapi:NODE -f lavfi -i testsrc2=s=128x96:d=0.2 "+c.options)
			assert.NotContains(t, r.messages, "not used")
			last := report.Encoders[len(report.Encoders)-1]
			got := settings{profile: last.Profile, mode: last.RateControl}
			if last.RateControl == va.CQP {
				got.quantiser = report.Pictures[1].Quantiser // AV1 gives a keyframe a finer one
			} else {
				got.bitRate = report.Rates[0].BitRate
			}
			if last.RateControl == va.ICQ || last.RateControl == va.QVBR {
				got.quality = report.Rates[0].Quality
			}
			if len(report.Speeds) > 0 {
				got.level = report.Speeds[0].Level
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestQuickSyncsLevelsAreTenTimesTheirName(t *testing.T) {
	for options, want := range map[string]string{
		"hevc_qsv -level 51": "153", "hevc_qsv -level 4.1": "123", "hevc_qsv -level 5": "150", "h264_qsv -level 41": "41", "hevc_vaapi -level 153": "153",
	} {
		r, _ := onVAAPI(t, va.Config{}, "out.mp4", "-vaapi_device NODE -f lavfi -i testsrc2=s=128x96:d=0.1 -c:v "+options)
		assert.Equal(t, want+"\n", tagOf(t, r.path, "level"), options)
	}
}

func TestBFramesAndKeyframesKeepTheirTimes(t *testing.T) {
	r, report := onVAAPI(t, va.Config{}, "out.mp4",
		"-vaapi_device NODE -f lavfi -i testsrc2=s=128x96:r=30000/1001 -frames:v 12 -c:v h264_vaapi -bf 2 -force_key_frames 0,0.23")
	assert.Len(t, report.Encodes, 12)
	testmedia.AssertReordered(t, r.path, "30000/1001", []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11})
	assert.Equal(t, []int{0, 7}, testmedia.Keyframes(t, r.path))
}

func TestAnEncoderThatIsNamedFailsAndACodecFallsBack(t *testing.T) {
	const source = " -f lavfi -i testsrc2=s=128x96:d=0.1"
	driver := va.New(t, va.Config{OnlyH264: true})
	for job, said := range map[string]string{
		"-vaapi_device " + driver.Node + source + " -c:v hevc_vaapi":        "hevc_vaapi cannot be used: the GPU or its driver does not encode this hevc",
		"-vaapi_device " + driver.Node + source + " -c:v h264_vaapi -crf 0": "VAAPI cannot encode without loss",
		"-vaapi_device /dev/dri/missing" + source + " -c:v h264_qsv":        "no such file or directory; gofilter doctor lists the devices; -c:v h264 would fall back to software",
		"--device vaapi:/dev/dri/missing" + source:                          "VAAPI is not available",
	} {
		r := try(t, driver.Env, "out.mp4", job)
		assert.NotZero(t, r.status)
		assert.Contains(t, r.messages, said)
		assert.NoFileExists(t, r.path)
	}
	for options, encoder := range map[string]string{"-c:v hevc -preset ultrafast": "libx265", "-crf 0": "libx264", "-pix_fmt yuv444p": "libx264"} {
		r := run(t, driver.Env, "out.mp4", "--device vaapi:"+driver.Node+source+" "+options)
		assert.Contains(t, r.messages, " with "+encoder+", because ")
	}
	r := run(t, driver.Env, "out.mp4", "-vaapi_device "+driver.Node+" -hwaccel vaapi -i %s -c:v h264", clip(t))
	assert.Contains(t, r.messages, "out.mp4 with libx264\n")
}

func TestDoctorTriesVAAPIAndPrintsTheOptions(t *testing.T) {
	driver := va.New(t, va.Config{OnlyH264: true})
	doctor := exec.CommandContext(t.Context(), testenv.Command(t), "doctor", driver.Node, "/dev/dri/missing")
	doctor.Env = append(testenv.EnvWithoutDriver(), driver.Env...)
	report, err := doctor.Output()
	require.NoError(t, err)
	assert.Regexp(t, `h264_vaapi +works\n +hevc_vaapi .* does not encode this hevc`, string(report))
	assert.Contains(t, string(report), "--device vaapi:"+driver.Node+"\n")
	assert.Contains(t, string(report), "VAAPI /dev/dri/missing:\n  cannot be used: ")
}
