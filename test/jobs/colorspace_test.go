package jobs

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// brick is dark enough for tone mapping to leave it nearly alone.
var (
	brick = [3]int{128, 64, 48}
	sky   = [3]int{64, 160, 224}
	white = [3]int{255, 255, 255}
)

func onBothDevices(t *testing.T, test func(*testing.T, *fixture)) {
	for name, kind := range map[string]hwctx.Kind{"cpu": hwctx.CPU, "cuda": hwctx.CUDA} {
		t.Run(name, func(t *testing.T) { test(t, newFixture(t, kind)) })
	}
}

func flat(rgb [3]int, size string) string {
	return fmt.Sprintf("color=s=%s:d=0.12,format=rgb24,lutrgb=%d:%d:%d", size, rgb[0], rgb[1], rgb[2])
}

func flatPicture(t *testing.T, rgb [3]int, size string) string {
	return testmedia.Make(t, "picture.png", "-f lavfi -i %s -frames:v 1", flat(rgb, size))
}

// flatVideo returns lossless YUV of a matrix and a range, with or without the tags for them.
func flatVideo(t *testing.T, rgb [3]int, size, matrix, colorRange string, tagged bool) string {
	tags, options := "colorspace=unknown:range=unknown", ""
	if tagged {
		tags = fmt.Sprintf("colorspace=%s:range=%s", matrix, colorRange)
		options = " -color_range " + colorRange // or newer versions convert to limited
	}
	return testmedia.Make(t, "video.mkv", "-filter_complex %s -c:v ffv1"+options,
		fmt.Sprintf("%s,scale=out_color_matrix=%s:out_range=%s,format=yuv420p,setparams=%s", flat(rgb, size), matrix, colorRange, tags))
}

// shownAt returns a pixel of a frame as a player shows it, which takes untagged video above 576 rows for BT.709.
func shownAt(t *testing.T, path string, number, x, y int) []int {
	t.Helper()
	player := "null"
	if stream := testmedia.Probe(t, path).First("video"); stream.Matrix == "" && stream.Height > 576 {
		player = "scale=in_color_matrix=bt709"
	}
	rgb := testmedia.FFmpeg(t, "-i %s -vf %s -frames:v 1 -sws_flags accurate_rnd+full_chroma_int -f rawvideo -", path,
		fmt.Sprintf("trim=start_frame=%d,%s,format=rgb24,crop=1:1:%d:%d", number, player, x, y))
	require.Len(t, rgb, 3)
	return []int{int(rgb[0]), int(rgb[1]), int(rgb[2])}
}

// codesAt returns the samples of a pixel in a frame of 10-bit 4:2:0.
func codesAt(t *testing.T, path string, number, x, y int) []int {
	t.Helper()
	block := testmedia.FFmpeg(t, "-i %s -vf %s -frames:v 1 -f rawvideo -", path, fmt.Sprintf("trim=start_frame=%d,crop=2:2:%d:%d", number, x, y))
	require.Len(t, block, 12, "it is not 10-bit 4:2:0")
	sample := func(i int) int { return int(binary.LittleEndian.Uint16(block[2*i:])) }
	return []int{sample(0), sample(4), sample(5)}
}

func hdrCodes(rgb [3]int, transfer string) []int {
	codes := testmedia.HDRCodes(rgb, transfer)
	return codes[:]
}

func (f *fixture) colorsOf(path string) string {
	s := f.probe(path).First("video")
	return strings.Join(strings.Fields(strings.Join([]string{s.Pixel, s.Matrix, s.Primaries, s.Transfer}, " ")), " ")
}

const (
	sdrColors = "yuv420p bt709 bt709 bt709"
	hlgColors = "yuv420p10le bt2020nc bt2020 arib-std-b67"
	pqColors  = "yuv420p10le bt2020nc bt2020 smpte2084"
	sdrNote   = "is converted to BT.709 for an SDR output"
)

func TestHDRBecomesSDRWhereTheOutputWouldNotShowIt(t *testing.T) {
	clips := []string{testmedia.MakeHDR(t, brick, testmedia.HLG), testmedia.MakeHDR(t, brick, testmedia.PQ)}
	onBothDevices(t, func(t *testing.T, f *fixture) {
		for i, out := range []Output{
			{URL: "out.mp4"},
			{URL: "out.mp4", Video: Video{Filter: "hflip,fps=50,scale=32:24"}},
			{URL: "out.mp4", Video: Video{Filter: "hue,drawbox=20:20:4:4"}},
			{URL: "out.mkv", Video: Video{Codec: "ffv1", Pixel: frame.YUV420P}},
			{URL: "out.mkv", Video: Video{Codec: "ffv1", Filter: "format=yuv420p,hflip"}},
			{URL: "out.mkv", Video: Video{Codec: "ffv1", Filter: "colorconv=yuv420p"}},
			{URL: "out.mp4", Video: Video{Codec: "libx265"}, Options: Options{"profile": "main"}},
			{URL: "out.mp4", Video: Video{Filter: "sendcmd=c='0 drawbox x 40',drawbox=0:0:16:16:t=fill"}},
			{URL: "out.jpg", Video: Video{Filter: "trim=end_frame=1"}},
			{URL: "out.png", Video: Video{Filter: "trim=end_frame=1,scale=32:24"}},
			{URL: "out.gif", Video: Video{Filter: "split[a][b];[a]palettegen[p];[b][p]paletteuse"}},
			{URL: "out.mpg"},
			{URL: "out.mov", Video: Video{Codec: "dnxhd", Width: 256, Height: 120}, Options: Options{"profile": "dnxhr_sq"}},
			{URL: "out.webm", Options: Options{"profile": "0"}},
		} {
			f.log.Reset()
			path := f.convert(Input{URL: clips[i%2]}, out)
			assert.InDeltaSlice(t, brick[:], shownAt(t, path, 0, 8, 8), 8, "%+v", out)
			assert.Equal(t, 1, strings.Count(f.log.String(), sdrNote), "%+v: %s", out, &f.log)
			if extension := filepath.Ext(path); extension == ".mp4" || extension == ".mkv" {
				assert.Equal(t, sdrColors, f.colorsOf(path), "%+v", out)
			} else if extension == ".png" {
				assert.Equal(t, "rgb24", f.probe(path).First("video").Pixel)
			}
		}
	})
}

func TestHDRStaysWhereTheOutputHoldsItOrTheUserAsksForIt(t *testing.T) {
	clip := testmedia.MakeHDR(t, brick, testmedia.HLG)
	onBothDevices(t, func(t *testing.T, f *fixture) {
		for _, out := range []Output{
			{Video: Video{Codec: "hevc"}}, {Video: Video{Codec: "ffv1", Filter: "scale=32:24"}}, {Video: Video{Codec: "vp9"}},
			{Video: Video{Codec: "ffv1", Filter: "drawbox=20:20:4:4"}}, // which takes only 8 bits
			{Video: Video{Pixel: frame.YUV420P10}}, {Video: Video{Filter: "hflip,format=yuv420p10le"}},
			{Options: Options{"color_trc": testmedia.HLG}}, {Video: Video{Codec: "libx264"}, Options: Options{"profile": "high10"}},
			{Video: Video{Filter: "colorconv=transfer=hlg,lavfi.scale=32:24"}},
		} {
			f.log.Reset()
			out.URL = "out.mkv"
			path := f.convert(Input{URL: clip}, out)
			assert.Equal(t, hlgColors, f.colorsOf(path), "%+v", out)
			assert.InDeltaSlice(t, hdrCodes(brick, testmedia.HLG), codesAt(t, path, 0, 8, 8), 4, "%+v", out)
			assert.NotContains(t, f.log.String(), sdrNote)
		}
		assertFileHolds(t, testmedia.Pixels(t, clip, ""), f.convert(Input{URL: clip}, Output{URL: "out.yuv"}))
		assert.Equal(t, testmedia.Pixels(t, clip, ""), testmedia.Pixels(t, f.convert(Input{URL: clip}, Output{URL: "out.y4m"}), ""))
		assert.NotContains(t, f.log.String(), "no tag")
		assert.Equal(t, testmedia.Pixels(t, clip, ""), testmedia.Pixels(t, f.convert(Input{URL: clip}, Output{URL: "out.avi", Video: Video{Codec: "ffv1"}}), ""))
		assert.Contains(t, f.log.String(), "is HDR and has no tag to say so")
	})
}

func TestEachOutputOfOneGraphGetsItsOwnRange(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	sdr := f.run(Job{
		Inputs: []Input{{URL: testmedia.MakeHDR(t, brick, testmedia.PQ)}}, Graphs: []string{"hflip,split[a][b]"},
		Outputs: []Output{{URL: "sdr.mp4", Streams: []string{"[a]"}}, {URL: "hdr.mkv", Streams: []string{"[b]"}, Video: Video{Codec: "ffv1"}}},
	})
	assert.Equal(t, sdrColors, f.colorsOf(sdr))
	assert.Equal(t, pqColors, f.colorsOf(f.path("hdr.mkv")))
	assert.Equal(t, hdrCodes(brick, testmedia.PQ), codesAt(t, f.path("hdr.mkv"), 0, 8, 8))
}

func TestHDRThatHasLostSomeTagsIsMappedAsIfItHadThem(t *testing.T) {
	lacking := func(tags string) string {
		return testmedia.Make(t, "hdr.mkv", "-filter_complex %s -c:v ffv1", testmedia.FlatHDR(brick, testmedia.PQ)+",setparams="+tags)
	}
	noPrimaries, none := lacking("color_primaries=unknown"), lacking("color_primaries=unknown:color_trc=unknown")
	const labelled = "setparams=color_trc=smpte2084:color_primaries=bt2020,hflip"
	f := newFixture(t, hwctx.CPU)
	want := testmedia.Pixels(t, f.convert(Input{URL: testmedia.MakeHDR(t, brick, testmedia.PQ)}, Output{URL: "out.mp4"}), "")
	for filter, clip := range map[string]string{"null": noPrimaries, "tonemapx": noPrimaries, labelled: none} {
		path := f.convert(Input{URL: clip}, Output{URL: "out.mp4", Video: Video{Filter: filter, Pixel: frame.YUV420P}})
		assert.Equal(t, sdrColors, f.colorsOf(path), filter)
		assert.InDeltaSlice(t, want[:1], testmedia.Pixels(t, path, "")[:1], 1, filter)
		assert.InDeltaSlice(t, brick[:], shownAt(t, path, 0, 8, 8), 8, filter)
	}
	jpeg := f.convert(Input{URL: none}, Output{URL: "out.jpg", Video: Video{Filter: labelled, Frames: 1}})
	assert.InDeltaSlice(t, brick[:], shownAt(t, jpeg, 0, 8, 8), 8)
	assert.Equal(t, pqColors, f.colorsOf(f.convert(Input{URL: none}, Output{URL: "out.mp4", Video: Video{Filter: labelled}})))

	path := f.mixed("overlay=32:32", Video{Codec: "ffv1"}, noPrimaries, flatPicture(t, white, "16x16"))
	assert.Equal(t, pqColors, f.colorsOf(path))
	assert.Equal(t, hdrCodes(brick, testmedia.PQ), codesAt(t, path, 0, 8, 8))
	for _, source := range []string{none, flatPicture(t, white, "64x48")} {
		out := Output{URL: "out.mkv", Video: Video{Codec: "ffv1", Pixel: frame.YUV420P10}, Options: Options{"color_trc": testmedia.PQ}}
		assert.Equal(t, pqColors, f.colorsOf(f.convert(Input{URL: source}, out)))
	}
}

func TestWideGamutBecomesBT709InH264Only(t *testing.T) {
	// This is BT.709's red in Display P3, by the matrix of SMPTE RP 177.
	p3 := testmedia.Make(t, "p3.mkv", "-filter_complex %s -c:v ffv1", flat([3]int{235, 62, 47}, "64x48")+
		",scale=out_color_matrix=bt709,format=yuv420p,setparams=colorspace=bt709:color_primaries=smpte432:color_trc=bt709")
	onBothDevices(t, func(t *testing.T, f *fixture) {
		path := f.convert(Input{URL: p3}, Output{URL: "out.mp4"})
		assert.Equal(t, sdrColors, f.colorsOf(path))
		assert.InDeltaSlice(t, []int{255, 0, 0}, shownAt(t, path, 0, 8, 8), 24)
		assert.Equal(t, "yuv420p bt709 smpte432 bt709", f.colorsOf(f.convert(Input{URL: p3}, Output{URL: "out.mp4", Video: Video{Codec: "hevc"}})))
	})
}

func TestAGraphThatMapsTonesIsNotMappedAgain(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), testmedia.MakeHDR(t, white, testmedia.PQ)
	cube := f.path("grey.cube")
	require.NoError(t, os.WriteFile(cube, []byte("LUT_3D_SIZE 2\n"+strings.Repeat("0.5 0.5 0.5\n", 8)), 0o600))
	for filter, want := range map[string]int{
		"colorconv=transfer=bt709:peak=203,hue":                  255,
		"hue,tonemap_cuda=peak=20.3":                             255,
		"lut3d=" + cube:                                          128,
		"setparams=color_trc=bt709:color_primaries=bt709,hflip":  148, // code 573 as it is
		"colorspace=iall=bt2020:all=bt709:fast=1,format=yuv420p": 148,
	} {
		f.log.Reset()
		path := f.convert(Input{URL: clip}, Output{URL: "out.mp4", Video: Video{Filter: filter}})
		assert.InDeltaSlice(t, []int{want, want, want}, shownAt(t, path, 0, 8, 8), 3, filter)
		assert.Equal(t, "bt709", f.probe(path).First("video").Transfer, filter)
		assert.NotContains(t, f.log.String(), sdrNote, filter)
	}
}

func TestNamedColorsConvertATaggedSourceAndTagAnUntaggedOne(t *testing.T) {
	hlg := testmedia.MakeHDR(t, sky, testmedia.HLG)
	sdr := testmedia.Make(t, "sdr.mkv", "-filter_complex %s -c:v ffv1", flat(sky, "64x48")+",setparams=color_primaries=bt709:color_trc=bt709")
	untagged := testmedia.Make(t, "untagged.nut", "-i %s -c:v ffv1", testmedia.MakeHDR(t, sky, testmedia.PQ))
	pq := Options{"color_trc": testmedia.PQ, "color_primaries": "bt2020", "colorspace": "bt2020nc"}
	onBothDevices(t, func(t *testing.T, f *fixture) {
		for _, source := range []string{hlg, sdr, untagged} {
			for _, options := range []Options{pq, {"color_trc": testmedia.PQ, "color_primaries": "bt2020"}} {
				path := f.convert(Input{URL: source}, Output{URL: "out.mkv", Video: Video{Codec: "libx264"}, Options: options})
				assert.Equal(t, pqColors, f.colorsOf(path), source)
				assert.InDeltaSlice(t, hdrCodes(sky, testmedia.PQ), codesAt(t, path, 0, 8, 8), 3, source)
			}
		}
		path := f.convert(Input{URL: testmedia.MakeHDR(t, brick, testmedia.HLG)},
			Output{URL: "out.mkv", Video: Video{Codec: "ffv1"}, Options: Options{"color_trc": "bt709"}})
		assert.Equal(t, "yuv420p10le bt709 bt709 bt709", f.colorsOf(path))
		assert.InDeltaSlice(t, brick[:], shownAt(t, path, 0, 8, 8), 8)

		// RGB is tagged BT.709 on its way to YUV, which is only a guess.
		capture := Output{URL: "out.mkv", Video: Video{Codec: "ffv1", Filter: "colorconv=p010:bt2020"}, Options: pq}
		assert.Equal(t, []int{940, 512, 512}, codesAt(t, f.convert(lavfi(flat(white, "64x48")), capture), 0, 8, 8))
	})
}

// mixers show the first input at 8,8 of frame 0, and the second at a place and in a frame of their own.
var mixers = []struct {
	graph       string
	frame, x, y int
}{
	{"overlay=32:16", 0, 48, 32}, {"lavfi.overlay=32:16", 0, 48, 32}, {"hstack", 0, 72, 8}, {"xstack=layout=0_0|0_h0", 0, 8, 56}, {"concat", 4, 8, 8},
	{"[0]settb=1/25[a];[1]settb=1/25[b];[a][b]xfade=duration=0.04:offset=0.04", 3, 8, 8},
	{"[0]sendcmd=c='9 hue h 0',hue[a];[1]hue[b];[a][b]vstack", 0, 8, 56},
}

// deep420 is for libavfilter's xfade, which works in 4:4:4.
var deep420 = Video{Codec: "ffv1", Pixel: frame.YUV420P10}

func (f *fixture) mixed(graph string, video Video, inputs ...string) string {
	f.t.Helper()
	job := Job{Graphs: []string{graph}, Outputs: []Output{{URL: "out.mkv", Video: video}}}
	for _, input := range inputs {
		job.Inputs = append(job.Inputs, Input{URL: input})
	}
	return f.run(job)
}

func TestSDRThatIsMixedWithHDRHasItsWhiteAt203Nits(t *testing.T) {
	pq, hlg, sdr := testmedia.MakeHDR(t, brick, testmedia.PQ), testmedia.MakeHDR(t, sky, testmedia.HLG), flatVideo(t, sky, "64x48", "bt709", "tv", true)
	onBothDevices(t, func(t *testing.T, f *fixture) {
		for i, mixer := range mixers {
			inputs, colors := [][]string{{pq, sdr}, {sdr, pq}, {pq, hlg}}[i%3], [][3]int{brick, sky}
			if inputs[0] == sdr {
				colors = [][3]int{sky, brick}
			}
			path := f.mixed(mixer.graph, deep420, inputs...)
			require.Equal(t, pqColors, f.colorsOf(path), mixer.graph)
			assert.InDeltaSlice(t, hdrCodes(colors[0], testmedia.PQ), codesAt(t, path, 0, 8, 8), 3, mixer.graph)
			assert.InDeltaSlice(t, hdrCodes(colors[1], testmedia.PQ), codesAt(t, path, mixer.frame, mixer.x, mixer.y), 3, mixer.graph)
		}
		logo := flatPicture(t, white, "16x16")
		for _, graph := range []string{"overlay", "lavfi.overlay", "color=white:s=16x16:d=0.12[c];[0][c]overlay;[1]nullsink"} {
			assert.InDeltaSlice(t, []int{573, 512, 512}, codesAt(t, f.mixed(graph, Video{Codec: "ffv1"}, pq, logo), 0, 8, 8), 1, graph)
			assert.InDeltaSlice(t, []int{721, 512, 512}, codesAt(t, f.mixed(graph, Video{Codec: "ffv1"}, hlg, logo), 0, 8, 8), 1, graph)
		}
		for _, source := range []string{"color=0x40A0E0:d=0.12", "color=0x40A0E0:d=0.12,scale=16:16:eval=frame", "color=0x40A0E0:d=0.12,format=rgba",
			"color=0x40A0E0:d=0.12,format=gbrp", "color=0x40A0E0:d=0.12,format=bgr0", "movie=" + flatPicture(t, sky, "16x16") + ",format=rgba"} {
			path := f.mixed(source+"[c];[0][c]overlay", Video{Codec: "ffv1"}, pq)
			assert.InDeltaSlice(t, hdrCodes(sky, testmedia.PQ), codesAt(t, path, 0, 8, 8), 3, source)
		}
	})
}

func TestSDRThatIsMixedWithHDRKeepsItsColorsInAnSDROutput(t *testing.T) {
	hlg, sdr := testmedia.MakeHDR(t, brick, testmedia.HLG), flatVideo(t, sky, "64x48", "bt709", "tv", true)
	onBothDevices(t, func(t *testing.T, f *fixture) {
		for _, mixer := range mixers {
			path := f.mixed(mixer.graph, Video{}, sdr, hlg)
			assert.InDeltaSlice(t, sky[:], shownAt(t, path, 0, 8, 8), 3, mixer.graph)
			assert.InDeltaSlice(t, brick[:], shownAt(t, path, mixer.frame, mixer.x, mixer.y), 8, mixer.graph)
		}
		path := f.mixed("[0]drawbox=32:0:32:48:white:fill[v];[v][1]overlay", Video{}, hlg, flatPicture(t, white, "16x16"))
		assert.InDeltaSlice(t, white[:], shownAt(t, path, 0, 8, 8), 2)
		assert.InDeltaSlice(t, white[:], shownAt(t, path, 0, 48, 8), 2)
	})
}

func TestMixedStreamsShareAMatrixAndLoseNoDepth(t *testing.T) {
	hd := flatVideo(t, sky, "64x48", "bt709", "tv", true)
	others := []string{flatVideo(t, sky, "64x48", "smpte170m", "tv", false), flatVideo(t, sky, "64x48", "smpte170m", "pc", true)}
	deep := testmedia.Make(t, "deep.mkv", "-filter_complex color=s=64x48:d=0.12,format=yuv420p10le,lutyuv=301:513:515,setparams=range=tv:colorspace=bt709 -c:v ffv1")
	onBothDevices(t, func(t *testing.T, f *fixture) {
		for i, mixer := range mixers {
			path := f.mixed(mixer.graph, Video{Codec: "ffv1"}, [][]string{{hd, others[0]}, {others[1], hd}, {others[0], hd}}[i%3]...)
			assert.InDeltaSlice(t, sky[:], shownAt(t, path, 0, 8, 8), 3, mixer.graph)
			assert.InDeltaSlice(t, sky[:], shownAt(t, path, mixer.frame, mixer.x, mixer.y), 3, mixer.graph)
			assert.Equal(t, []int{301, 513, 515}, codesAt(t, f.mixed(mixer.graph, deep420, hd, deep), mixer.frame, mixer.x, mixer.y), mixer.graph)
		}
	})
}

func TestChromaThatLibavfilterBringsTo444ComesBackToItsPlace(t *testing.T) {
	bar := testmedia.Make(t, "bar.mp4", "-filter_complex color=blue:s=32x16:d=0.2,drawbox=12:0:8:16:red:fill -qp 0")
	onBothDevices(t, func(t *testing.T, f *fixture) {
		for _, graph := range []string{"lavfi.xfade=fade:0.04:0.12", "[0]format=yuv420p,lavfi.format=yuv444p,negate,negate;[1]nullsink"} {
			path := f.mixed(graph, Video{Codec: "ffv1", Pixel: frame.YUV420P}, bar, bar)
			row := testmedia.FFmpeg(t, "-i %s -vf extractplanes=v -frames:v 1 -f rawvideo -", path)[:16]
			for x := range 8 {
				assert.InDelta(t, row[x], row[15-x], 1, "%s: %v is not symmetric", graph, row)
			}
			assert.Contains(t, []string{"left", "unspecified", ""}, f.probe(path).First("video").Siting, graph)
		}
	})
}

func TestMixedStreamsLoseNoAlpha(t *testing.T) {
	deep := testmedia.Make(t, "deep.mkv", "-filter_complex color=s=64x48:d=0.12,format=yuv420p10le -c:v ffv1")
	opaque := []string{flatVideo(t, sky, "64x48", "bt709", "tv", true), deep}
	veil := testmedia.Make(t, "veil.mkv", "-filter_complex color=red@0.4:s=64x48:d=0.12,format=rgba -c:v png")
	paletted := testmedia.Make(t, "paletted.mkv", "-filter_complex color=s=64x48:d=0.12 -pix_fmt pal8 -c:v png")
	alphaAt := func(path string, number, x, y int) byte {
		return testmedia.FFmpeg(t, "-i %s -vf %s -frames:v 1 -f rawvideo -", path, fmt.Sprintf("trim=start_frame=%d,format=rgba,crop=1:1:%d:%d", number, x, y))[3]
	}
	onBothDevices(t, func(t *testing.T, f *fixture) {
		for i, mixer := range mixers[2:6] {
			path := f.mixed(mixer.graph, Video{Codec: "ffv1"}, opaque[i%2], veil)
			assert.EqualValues(t, 255, alphaAt(path, 0, 8, 8), mixer.graph)
			assert.InDelta(t, 102, alphaAt(path, mixer.frame, mixer.x, mixer.y), 1, mixer.graph)
			assert.Equal(t, 8+i%2*2, frame.PixelFormat(f.probe(path).First("video").Pixel).Depth(), mixer.graph)
		}
		assert.Equal(t, 10, frame.PixelFormat(f.probe(f.mixed("hstack", Video{Codec: "ffv1"}, paletted, deep)).First("video").Pixel).Depth())
		assert.InDelta(t, (102+255)/2, alphaAt(f.mixed("blend=all_mode=average", Video{Codec: "ffv1"}, veil, deep), 0, 8, 8), 1)
	})
}

func TestHLGThatIsTurnedScaledKeyedAndCompositedNeverLeavesTheGPU(t *testing.T) {
	f := newSimulatedFixture(t)
	const frames = 12
	clip := testmedia.Make(t, "clip.mp4", "-filter_complex %s -frames:v 12 -pix_fmt p010le -c:v hevc_nvenc",
		testmedia.FlatHDR([3]int{48, 160, 56}, testmedia.HLG)+",scale=384:288,loop=9:1[screen];"+
			testmedia.FlatHDR(brick, testmedia.HLG)+",scale=192:96[subject];[screen][subject]overlay=192:96:format=yuv420p10")
	testmedia.SetDisplayMatrix(t, clip, [4]int32{0, 1, -1, 0})
	background := flatPicture(t, sky, "192x256")

	// chromakey reads a few samples back for its warning, and greenscreen a thumbnail of each frame for its model.
	for keyer, readBack := range map[string]int64{"chromakey=0x30A038:0.1": 1152, "greenscreen": frames * 24 << 10} {
		before := testenv.ReadCounters(t)
		path := f.mixed("[0]scale=192:256,"+keyer+"[fg];[1][fg]overlay", Video{}, clip, background)
		moved := testenv.ReadCounters(t).Since(before)
		assert.EqualValues(t, frames, moved.FramesDecoded)
		assert.EqualValues(t, frames, moved.FramesEncoded)
		assert.Equal(t, readBack, moved.BytesDownloaded, keyer)
		assert.Equal(t, sdrColors, f.colorsOf(path))
		assert.InDeltaSlice(t, sky[:], shownAt(t, path, 5, 8, 8), 3, keyer)
		assert.InDeltaSlice(t, brick[:], shownAt(t, path, 5, 96, 220), 8, keyer)
	}
}
