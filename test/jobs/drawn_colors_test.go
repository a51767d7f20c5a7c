package jobs

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func hex(rgb [3]int) string { return fmt.Sprintf("0x%02X%02X%02X", rgb[0], rgb[1], rgb[2]) }

func TestAColorThatIsDrawnOnHDRLooksAsItDoesInSDR(t *testing.T) {
	for _, transfer := range []string{testmedia.PQ, testmedia.HLG} {
		clip := testmedia.MakeHDR(t, brick, transfer)
		onBothDevices(t, func(t *testing.T, f *fixture) {
			for i, graph := range []string{
				"pad=96:96:32:32:%s", "pad=96:96:32:32:%s:eval=frame,boxblur=0", "drawbox=0:0:16:16:%s:fill", "drawgrid=t=16:c=%s",
				"drawtext=text=.:box=1:boxborderw=32:x=20:y=20:boxcolor=%s", "tpad=start=1:color=%s", "rotate=0:128:128:c=%s",
				"fillborders=16:16:16:16:fixed:%s", "fade=in:st=1:c=%s", "tile=1x1:margin=16:color=%s",
			} {
				rgb := [][3]int{sky, white, {255, 0, 0}}[i%3]
				path := f.convert(Input{URL: clip}, Output{URL: "out.mkv", Video: Video{Codec: deep420.Codec, Pixel: deep420.Pixel, Filter: fmt.Sprintf(graph, hex(rgb))}})
				assert.InDeltaSlice(t, hdrCodes(rgb, transfer), codesAt(t, path, 0, 8, 8), 5, "%s in %s", graph, transfer) // colours have 8 bits
			}
			draw := func(graph string) []int {
				return codesAt(t, f.convert(Input{URL: clip}, Output{URL: "out.mkv", Video: Video{Codec: "ffv1", Filter: graph}}), 0, 8, 8)
			}
			assert.InDeltaSlice(t, hdrCodes(white, transfer), draw("drawtext=text=.:box=1:boxborderw=32:x=20:y=20"), 3, "the default is white")
			assert.GreaterOrEqual(t, draw("lavfi.pad=96:96:32:32:white")[0], 940, "FFmpeg's own takes code values")
		})
	}
}

// boxScript returns subtitles that cover the corner of the picture for its second frame, in a colour of ASS's.
func boxScript(t *testing.T, rgb [3]int, transparency int) string {
	path := filepath.Join(t.TempDir(), "box.ass")
	script := "[Script Info]\nScriptType: v4.00+\nPlayResX: 64\nPlayResY: 48\nYCbCr Matrix: None\n[Events]\nFormat: Layer, Start, End, Style, Text\n" +
		`Dialogue: 0,0:00:00.03,0:00:00.07,Default,{\an7\pos(0,0)\bord0\shad0\c&H%02X%02X%02X&\1a&H%02X&\p1}m 0 0 l 24 0 24 24 0 24` + "\n"
	require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, script, rgb[2], rgb[1], rgb[0], transparency), 0o644))
	return path
}

func TestSubtitlesOnHDRLookAsTheyDoInSDR(t *testing.T) {
	onBothDevices(t, func(t *testing.T, f *fixture) {
		for transfer, name := range map[string]string{testmedia.PQ: "subtitles=", testmedia.HLG: "hue,ass="} {
			clip, behind := testmedia.MakeHDR(t, brick, transfer), hdrCodes(brick, transfer)
			burn := func(rgb [3]int, transparency int) string {
				return f.convert(Input{URL: clip}, Output{URL: "out.mkv", Video: Video{Codec: "ffv1", Filter: name + boxScript(t, rgb, transparency)}})
			}
			path := burn(sky, 0)
			assert.InDeltaSlice(t, hdrCodes(sky, transfer), codesAt(t, path, 1, 8, 8), 2, transfer)
			for _, untouched := range [][]int{codesAt(t, path, 0, 8, 8), codesAt(t, path, 1, 40, 40), codesAt(t, path, 2, 8, 8)} {
				assert.Equal(t, behind, untouched, transfer)
			}
			half := (behind[0] + hdrCodes(white, transfer)[0]) / 2
			assert.InDelta(t, half, codesAt(t, burn(white, 128), 1, 8, 8)[0], 2, transfer)
		}
	})
}

func TestSubtitlesOnAWideGamutKeepTheirColorAndTheFormat(t *testing.T) {
	f, red := newFixture(t, hwctx.CPU), [3]int{224, 48, 32}
	for _, pixel := range []string{"yuv420p", "yuv444p"} {
		clip := testmedia.Make(t, "wide.mkv", "-filter_complex %s -c:v ffv1",
			"color=gray:s=64x48:d=0.12,format="+pixel+",setparams=color_primaries=bt2020:color_trc=bt709:colorspace=bt2020nc:range=tv")
		wide := f.convert(Input{URL: clip}, Output{URL: "wide.mkv", Video: Video{Codec: "ffv1", Filter: "ass=" + boxScript(t, red, 0)}})
		assert.Equal(t, pixel+" bt2020nc bt2020 bt709", f.colorsOf(wide))
		assert.InDeltaSlice(t, red[:], shownAt(t, f.convert(Input{URL: wide}, Output{URL: "out.mp4"}), 1, 8, 8), 6, pixel)
	}
}

func TestSDRKeepsItsColorsInBothOfAnHDRAndAnSDROutput(t *testing.T) {
	pq, sdr := testmedia.MakeHDR(t, brick, testmedia.PQ), flatVideo(t, white, "64x48", "bt709", "tv", true)
	onBothDevices(t, func(t *testing.T, f *fixture) {
		for graph, frame := range map[string]int{
			"[1]scale=24:24[logo];[0][logo]overlay,split[a][b]":                                            1,
			"[1][0]hstack,scale=128:48,drawbox=100:0:4:4,split=3[b][a][c];[c]nullsink":                     1,
			"[0]drawbox=0:0:24:24:white:fill,split[a][c];[c]hflip,hflip[b];[1]nullsink":                    1,
			"[0]ass=" + boxScript(t, white, 0) + ",split[a][b];[1]nullsink":                                1,
			"sine=d=0.12,asplit[s][t];[0][s][1][t]concat=v=1:a=1[v][u];[u]anullsink;[v]fps=25,split[a][b]": 4,
		} {
			path := f.run(Job{
				Inputs: []Input{{URL: pq}, {URL: sdr}}, Graphs: []string{graph},
				Outputs: []Output{{URL: "sdr.mp4", Overwrite: true, Streams: []string{"[a]"}}, {URL: "hdr.mkv", Overwrite: true, Streams: []string{"[b]"}, Video: deep420}},
			})
			assert.InDeltaSlice(t, white[:], shownAt(t, path, frame, 8, 8), 2, graph)
			assert.InDeltaSlice(t, hdrCodes(white, testmedia.PQ), codesAt(t, f.path("hdr.mkv"), frame, 8, 8), 3, graph)
		}
	})
}

func TestColorkeyRemovesTheSameInHDRAsInSDR(t *testing.T) {
	f, backdrop := newFixture(t, hwctx.CPU), flatVideo(t, white, "64x48", "bt709", "tv", true)
	for _, transfer := range []string{testmedia.PQ, testmedia.HLG} {
		for rgb, shown := range map[[3]int][3]int{{48, 208, 56}: white, {64, 192, 72}: white, {136, 152, 136}: {136, 152, 136}} {
			path := f.mixed("[1]colorkey=0x30D038:0.15[top];[0][top]overlay", deep420, backdrop, testmedia.MakeHDR(t, rgb, transfer))
			assert.InDeltaSlice(t, hdrCodes(shown, transfer), codesAt(t, path, 0, 8, 8), 8, "%v in %s", rgb, transfer) // by way of 8-bit RGB
		}
	}
}

func TestAFadeThroughWhiteInHDRGoesAsFarToward203NitsAsFFmpegsDoesToThePeak(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), testmedia.MakeHDR(t, brick, testmedia.PQ)
	const graph = "[0]fps=100[a];[1]fps=100[b];[a][b]%sxfade=fadewhite:0.1:0.01"
	from, top := float64(hdrCodes(brick, testmedia.PQ)[0]), float64(hdrCodes(white, testmedia.PQ)[0])
	frames := []int{2, 4, 8}
	var shares []float64
	path := f.mixed(fmt.Sprintf(graph, "lavfi."), deep420, clip, clip)
	for _, number := range frames {
		shares = append(shares, (float64(codesAt(t, path, number, 8, 8)[0])-from)/(1023-from))
	}
	require.Greater(t, shares[1], 0.8)
	for _, before := range []string{"", "sendcmd=c='9 hue h 0',"} { // commands leave it to libavfilter
		path = f.mixed(strings.Replace(fmt.Sprintf(graph, ""), "fps", before+"fps", 1), deep420, clip, clip)
		for i, number := range frames {
			assert.InDelta(t, from+shares[i]*(top-from), codesAt(t, path, number, 8, 8)[0], 3, "frame %d", number)
		}
	}
}

func TestGreenscreenFindsADullScreenInHDR(t *testing.T) {
	backdrop := flatVideo(t, white, "64x48", "bt709", "tv", true)
	onBothDevices(t, func(t *testing.T, f *fixture) {
		for _, transfer := range []string{testmedia.PQ, testmedia.HLG} {
			for rgb, shown := range map[[3]int][3]int{{88, 144, 96}: white, {160, 224, 128}: white, {72, 96, 160}: white, {208, 160, 128}: {208, 160, 128}} {
				path := f.mixed("[1]greenscreen[top];[0][top]overlay", deep420, backdrop, testmedia.MakeHDR(t, rgb, transfer))
				assert.InDeltaSlice(t, hdrCodes(shown, transfer), codesAt(t, path, 0, 8, 8), 2, "%v in %s", rgb, transfer)
			}
		}
	})
}

func TestAKeyThatWasTunedInSDRRemovesTheSameInHDR(t *testing.T) {
	screen, shade, shirt := [3]int{48, 160, 56}, [3]int{52, 144, 64}, [3]int{104, 136, 112}
	backdrop := flatVideo(t, white, "64x48", "bt709", "tv", true)
	for _, transfer := range []string{testmedia.PQ, testmedia.HLG} {
		onBothDevices(t, func(t *testing.T, f *fixture) {
			keyed := func(rgb [3]int, options string) []int {
				f.log.Reset()
				return codesAt(t, f.mixed("[1]chromakey="+options+"[top];[0][top]overlay", deep420, backdrop, testmedia.MakeHDR(t, rgb, transfer)), 0, 8, 8)
			}
			assert.InDeltaSlice(t, hdrCodes(white, transfer), keyed(screen, hex(screen)+":0.03"), 2, transfer)
			assert.InDeltaSlice(t, hdrCodes(white, transfer), keyed(shade, hex(screen)+":0.07:0.02"), 2, transfer)
			assert.InDeltaSlice(t, hdrCodes(shirt, transfer), keyed(shirt, hex(screen)+":0.07:0.02"), 2, transfer)

			keyed(screen, map[string]string{testmedia.PQ: "black", testmedia.HLG: "0x20A090:0.02"}[transfer])
			advice := regexp.MustCompile(`about (0x\w+): try that, with similarity ([\d.]+)`).FindStringSubmatch(f.log.String())
			require.NotNil(t, advice, f.log.String())
			assert.InDeltaSlice(t, hdrCodes(white, transfer), keyed(screen, advice[1]+":"+advice[2]), 2, advice[0])
			assert.InDeltaSlice(t, hdrCodes(shirt, transfer), keyed(shirt, advice[1]+":"+advice[2]), 2, advice[0])
		})
	}
}
