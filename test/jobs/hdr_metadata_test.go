package jobs

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

const (
	// Older versions of ffmpeg tag a stream only by the options, and newer ones only by the filter.
	pqTags          = "setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc -color_primaries bt2020 -color_trc smpte2084 -colorspace bt2020nc"
	masteringSample = "master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(12000000,50):max-cll=850,310"
)

// makeHDR10 returns HEVC that has its metadata only in the bitstream.
func makeHDR10(t *testing.T) string {
	t.Helper()
	return testmedia.Make(t, "hdr10.mp4", "-f lavfi -i testsrc2=s=192x144:r=10:d=0.4,format=yuv420p10le,"+pqTags+
		" -c:v libx265 -preset ultrafast -x265-params log-level=none:"+masteringSample)
}

func assertMastered(t *testing.T, side testmedia.SideData, where string) {
	t.Helper()
	want := map[string]float64{
		"red_x": 0.68, "red_y": 0.32, "green_x": 0.265, "green_y": 0.69, "blue_x": 0.15, "blue_y": 0.06, "white_point_x": 0.3127,
		"white_point_y": 0.329, "max_luminance": 1200, "min_luminance": 0.005, "max_content": 850, "max_average": 310,
	}
	for field, value := range want {
		assert.InDelta(t, value, side.Number(field), 0.0001, "%s in %s", field, where)
	}
}

func assertNotMastered(t *testing.T, path string) {
	t.Helper()
	container, picture := testmedia.SideDataOf(t, path)
	for _, side := range []testmedia.SideData{container, picture} {
		assert.NotContains(t, side, "max_luminance")
		assert.NotContains(t, side, "max_content")
	}
}

var bothDevices = map[string]hwctx.Kind{"cpu": hwctx.CPU, "cuda": hwctx.CUDA}

var fastOptions = map[string]Options{
	"libx265": {"preset": "ultrafast"}, "libsvtav1": {"preset": "12"}, "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8"},
}

func encodedWith(codec, url string) Output {
	return Output{URL: url, Video: Video{Codec: codec}, Options: fastOptions[codec]}
}

func TestHDR10MetadataReachesEveryContainer(t *testing.T) {
	source := makeHDR10(t)
	for url, codec := range map[string]string{"a.mp4": "libx265", "b.mov": "prores", "c.webm": "libvpx-vp9", "d.mkv": "ffv1", "e.mp4": "hevc_nvenc"} {
		t.Run(url, func(t *testing.T) {
			f := newFixture(t, hwctx.CPU)
			if codec == "hevc_nvenc" {
				f = newSimulatedFixture(t)
			}
			out := encodedWith(codec, url)
			out.Video.Filter = "hflip,lavfi.vflip"
			path := f.convert(Input{URL: source}, out)
			container, _ := testmedia.SideDataOf(t, path)
			assertMastered(t, container, "the container")
			container, _ = testmedia.SideDataOf(t, f.convert(Input{URL: path}, encodedWith(Copy, "copy.mkv")))
			assertMastered(t, container, "a copy")
		})
	}
}

func TestHDR10MetadataIsKeptWhereTheSourceHasLostItsTransferTag(t *testing.T) {
	source := testmedia.Make(t, "untagged.mp4", "-f lavfi -i testsrc2=s=192x144:r=10:d=0.2,format=yuv420p10le"+
		" -c:v libx265 -preset ultrafast -x265-params log-level=none:"+masteringSample)
	f := newFixture(t, hwctx.CPU)
	_, picture := testmedia.SideDataOf(t, f.convert(Input{URL: source}, Output{URL: "out.mp4", Video: Video{Codec: "libx265", Filter: "scale=96:72"}}))
	assertMastered(t, picture, "the bitstream")
	assertNotMastered(t, f.convert(Input{URL: source}, Output{URL: "sdr.mp4"}))
}

func TestHDR10MetadataOfAContainerReachesTheBitstream(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	source := f.convert(Input{URL: makeHDR10(t)}, encodedWith("prores", "source.mov"))
	for codec, url := range map[string]string{"libx265": "bare.hevc", "libsvtav1": "bare.ivf"} {
		_, picture := testmedia.SideDataOf(t, f.convert(Input{URL: source}, encodedWith(codec, url)))
		assertMastered(t, picture, url)
	}
	// Older versions of ffprobe do not read it from H.264, so this looks for the SEI of 850 and 310 nits.
	deep := Output{URL: "bare.h264", Video: Video{Codec: "libx264", Pixel: frame.YUV420P10}}
	assert.Contains(t, string(readFile(t, f.convert(Input{URL: source}, deep))), "\x90\x04\x03\x52\x01\x36")
}

func TestEveryDecodedFrameHasHDR10Metadata(t *testing.T) {
	bitstream := makeHDR10(t)
	container := newFixture(t, hwctx.CPU).convert(Input{URL: bitstream}, encodedWith("libvpx-vp9", "vp9.webm"))
	for name, kind := range bothDevices {
		for _, source := range []string{bitstream, container} {
			var peaks []int
			out := Output{Video: Video{Filter: "scale=96:72"}, Frames: func(_ context.Context, picture *frame.Frame) error {
				peak := int(av.FrameAt(picture.AVFrame()).StaticHDR().LightLevels().MaxCLL)
				peaks = append(peaks, peak)
				return nil
			}}
			t.Run(name, func(t *testing.T) {
				newFixture(t, kind).convert(Input{URL: source, Start: 200 * time.Millisecond}, out)
				assert.Equal(t, []int{850, 850}, peaks, source)
			})
		}
	}
}

func TestHDR10MetadataSurvivesMixing(t *testing.T) {
	f, source := newFixture(t, hwctx.CPU), makeHDR10(t)
	plain := testmedia.Make(t, "plain.mkv", "-f lavfi -i color=gray:s=192x144:r=10:d=0.4,format=yuv420p10le,"+pqTags+" -c:v ffv1")
	sdr := Job{Inputs: []Input{lavfi("color=gray:s=192x144:r=10:d=0.4"), {URL: source}}, Graphs: []string{"overlay"}, Outputs: []Output{encodedWith("ffv1", "sdr.mkv")}}
	container, _ := testmedia.SideDataOf(t, f.run(sdr))
	assertMastered(t, container, "an overlay on SDR")
	for _, graph := range []string{"[1][0]overlay=format=yuv420p10", "[1][0]lavfi.overlay=format=yuv420p10", "[0][1]hstack", "[1][0]xstack=layout=0_0|w0_0"} {
		path := f.run(Job{Inputs: []Input{{URL: source}, {URL: plain}}, Graphs: []string{graph}, Outputs: []Output{encodedWith("ffv1", "out.mkv")}})
		container, _ := testmedia.SideDataOf(t, path)
		assertMastered(t, container, graph)
	}
}

func TestHDR10MetadataIsLeftOutWhereItWouldBeFalseOrUnwanted(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	source := f.convert(Input{URL: makeHDR10(t)}, encodedWith("prores", "source.mov"))
	assertNotMastered(t, f.convert(Input{URL: source}, Output{URL: "mapped.mp4"}))
	for _, filter := range []string{"setparams=color_trc=bt709:color_primaries=bt709", "sidedata=delete"} {
		out := encodedWith("libx265", "out.mkv")
		out.Video.Filter = filter
		assertNotMastered(t, f.convert(Input{URL: source}, out))
	}
}

func TestTheUsersHDR10MetadataWins(t *testing.T) {
	out := Output{URL: "out.mkv", Video: Video{Codec: "libx265"}, Options: Options{"preset": "ultrafast", "x265-params": "max-cll=400,100"}}
	container, picture := testmedia.SideDataOf(t, newFixture(t, hwctx.CPU).convert(Input{URL: makeHDR10(t)}, out))
	assert.Equal(t, []float64{400, 1200}, []float64{picture.Number("max_content"), picture.Number("max_luminance")})
	assert.NotEqual(t, "850", container["max_content"])
}

func TestEncodedPicturesClaimNoDolbyVision(t *testing.T) {
	source := testenv.Shared(t, "media/formats/phone_rot90_10bit_hlg.mov")
	claims := func(path string) (kinds []string) {
		container, picture := testmedia.SideDataOf(t, path)
		for _, side := range []testmedia.SideData{container, picture} {
			for kind := range side {
				if strings.Contains(kind, "DOVI") || strings.Contains(kind, "Dolby") {
					kinds = append(kinds, kind)
				}
			}
		}
		return kinds
	}
	require.NotEmpty(t, claims(source))
	out := encodedWith("libx265", "out.mkv")
	out.Video.Filter = "scale=-2:160"
	assert.Empty(t, claims(newFixture(t, hwctx.CPU).convert(Input{URL: source}, out)))
}

func TestHDR10MetadataSurvivesAnIntroWithout(t *testing.T) {
	f, inputs := newFixture(t, hwctx.CPU), []Input{lavfi("color=gray:s=192x144:r=10:d=0.4"), {URL: makeHDR10(t)}}
	for _, graph := range []string{"concat", "[0][1][0]concat=n=3,scale=96:72"} {
		container, picture := testmedia.SideDataOf(t, f.run(Job{Inputs: inputs, Graphs: []string{graph}, Outputs: []Output{encodedWith("libx265", "out.mp4")}}))
		assertMastered(t, container, graph)
		assertMastered(t, picture, graph)
	}
}
