package jobs

import (
	"bytes"
	"context"
	"encoding/binary"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

// makeHeldGIF returns ten pictures in 3.9 s, of which the last takes 3.
func makeHeldGIF(t *testing.T) string {
	t.Helper()
	return testmedia.Make(t, "held.gif", "-f lavfi -i testsrc2=s=160x64:r=10:d=1 -final_delay 300")
}

// sampleDurations adds up the first track's table of an MP4, in seconds.
func sampleDurations(file []byte) (sum float64) {
	number := func(box string, at int) int {
		return int(binary.BigEndian.Uint32(file[bytes.LastIndex(file, []byte(box))+4+at:]))
	}
	for i := range number("stts", 4) {
		sum += float64(number("stts", 8+8*i) * number("stts", 12+8*i))
	}
	return sum / float64(number("mdhd", 12))
}

func TestMP4LastsUntilItsLastPictureEnds(t *testing.T) {
	held := Input{URL: makeHeldGIF(t)}
	idle := lavfi(`testsrc2=s=160x64:r=10:d=3.9,select=lt(n\,9)+eq(n\,38)`)
	for name, out := range map[string]Output{
		"x264":        {URL: "out.mp4", Options: Options{"x264-params": "b-adapt=0"}},
		"no B-frames": {URL: "out.mp4", Options: Options{"bf": "0"}},
		"x265":        encodedWith("libx265", "out.mov"),
		"MPEG-4":      {URL: "out.mov", Video: Video{Codec: "mpeg4"}, Options: Options{"bf": "2"}},
		"NVENC":       encodedWith("h264_nvenc", "out.mp4"),
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, hwctx.CPU)
			if name == "NVENC" {
				f = newSimulatedFixture(t)
			}
			for in, times := range map[*Input][]float64{&held: evenly(10, 10), &idle: append(evenly(9, 10), 3.8)} {
				path := f.convert(*in, out)
				assert.InDelta(t, 3.9, sampleDurations(readFile(t, path)), 0.002, "the samples of %s", in.URL)
				assert.InDelta(t, 3.9, f.probe(path).Format.Duration, 0.002, "the file of %s", in.URL)
				assertTimes(t, times, path)
			}
		})
	}
}

func TestCopiedAndFragmentedMP4LastUntilTheLastPictureEnds(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	idle := testmedia.Make(t, "idle.mkv", `-f lavfi -i testsrc2=s=160x64:r=10:d=3.9,select=lt(n\,9)+eq(n\,38) -fps_mode passthrough -c:v libx264`)
	assert.InDelta(t, 3.9, sampleDurations(readFile(t, f.convert(Input{URL: idle}, encodedWith(Copy, "copy.mp4")))), 0.002)

	for _, source := range []string{idle, makeHeldGIF(t)} {
		path := f.convert(Input{URL: source}, Output{URL: "parts.mp4", Options: Options{"movflags": "frag_keyframe+empty_moov", "g": "6"}})
		assert.InDelta(t, 3.9, f.probe(path).First("video").Duration, 0.002, source)
	}
}

// delays reads those of an animation's pictures, in seconds, from the chunks of a name.
func delays(file []byte, chunk string, read func(body []byte) float64) (all []float64) {
	for _, body := range bytes.Split(file, []byte(chunk))[1:] {
		all = append(all, read(body))
	}
	return all
}

func TestAnAnimationKeepsTheDelayOfItsLastPicture(t *testing.T) {
	f, source := newFixture(t, hwctx.CPU), Input{URL: makeHeldGIF(t)}
	want := []float64{0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 3}
	ofGIF := func(in Input, options Options) []float64 {
		file := readFile(t, f.convert(in, Output{URL: "out.gif", Options: options}))
		return delays(file, "\x21\xF9\x04", func(b []byte) float64 { return float64(binary.LittleEndian.Uint16(b[1:])) / 100 })
	}
	assert.Equal(t, want, ofGIF(source, nil))
	assert.Equal(t, want, ofGIF(Input{URL: f.convert(source, Output{URL: "between.mp4", Options: Options{"bf": "0"}})}, nil))
	assert.InDelta(t, 0.5, ofGIF(source, Options{"final_delay": "50"})[9], 0, "the user's wins")

	assert.Equal(t, want, delays(readFile(t, f.convert(source, Output{URL: "out.apng"})), "fcTL", func(b []byte) float64 {
		return float64(binary.BigEndian.Uint16(b[20:])) / float64(binary.BigEndian.Uint16(b[22:]))
	}))
	for _, codec := range []string{"libwebp_anim", "libwebp"} {
		assert.Equal(t, want, delays(readFile(t, f.convert(source, encodedWith(codec, "out.webp"))), "ANMF", func(b []byte) float64 {
			return float64(binary.LittleEndian.Uint32(b[16:])&0xFFFFFF) / 1000
		}), codec)
	}
	assert.InDelta(t, 3.9, f.probe(f.convert(source, Output{URL: "out.mkv"})).Format.Duration, 0.002)
}

func TestAHeldLastPictureLastsThroughFilters(t *testing.T) {
	held := Input{URL: makeHeldGIF(t)}
	for graph, want := range map[string]float64{
		"split[a][b];[a]palettegen[p];[b][p]paletteuse": 3.9, "setpts=PTS-STARTPTS": 3.9, "setpts=2*PTS": 7.8, "settb=1/1000": 3.9,
		"trim=start=0.5,setpts=PTS-STARTPTS": 3.4, "split,hstack": 3.9, "[0][0]vstack": 3.9, "[0][0]lavfi.overlay": 3.9, "tmix": 3.9,
		"yadif": 3.9, "lavfi.yadif": 3.9, "lavfi.bwdif": 3.9, "format=yuv420p,bwdif": 3.9, "fps=10": 3.9, "setpts=N/10/TB": 1,
		"trim=end=2": 2, "trim=0.5:2,setpts=PTS-STARTPTS": 1.5, "trim=start=0.5:duration=2,setpts=PTS-STARTPTS": 2, "setpts=2*PTS,trim=duration=5": 5,
	} {
		t.Run(graph, func(t *testing.T) {
			f := newFixture(t, hwctx.CPU)
			path := f.run(Job{Inputs: []Input{held}, Graphs: []string{graph}, Outputs: []Output{{URL: "out.gif"}}})
			assert.InDelta(t, want, f.probe(path).Format.Duration, 0.002)
		})
	}
}

func TestAHeldPictureDoesNotFreezeTheOneBesideIt(t *testing.T) {
	var durations []time.Duration
	out := Output{Frames: func(_ context.Context, f *frame.Frame) error {
		durations = append(durations, time.Duration(float64(f.Duration())*f.Format().TimeBase.Float()*1e9).Round(time.Millisecond))
		return nil
	}}
	inputs := []Input{{URL: makeHeldGIF(t)}, lavfi("testsrc2=s=160x64:r=10:d=4")}
	newFixture(t, hwctx.CPU).run(Job{Inputs: inputs, Graphs: []string{"hstack"}, Outputs: []Output{out}})
	assert.Equal(t, slices.Repeat([]time.Duration{100 * time.Millisecond}, 40), durations)
}

func TestAHeldLastPictureIsReadFromMP4WithBFrames(t *testing.T) {
	source := newFixture(t, hwctx.CPU).convert(Input{URL: makeHeldGIF(t)}, Output{URL: "held.mp4", Options: Options{"x264-params": "b-adapt=0"}})
	f := newFixture(t, hwctx.CPU)
	for _, out := range []Output{encodedWith(Copy, "copy.mp4"), {URL: "again.mp4"}, {URL: "out.gif"}} {
		assert.InDelta(t, 3.9, f.probe(f.convert(Input{URL: source}, out)).Format.Duration, 0.002, out.URL)
	}
	assert.InDelta(t, 7.8, f.probe(f.convert(Input{URL: source, Repeat: 1}, Output{URL: "twice.gif"})).Format.Duration, 0.002)
}

func TestADurationShortensAHeldLastPicture(t *testing.T) {
	f, source := newFixture(t, hwctx.CPU), makeHeldGIF(t)
	for _, out := range []Output{{URL: "out.gif"}, {URL: "out.mp4"}, encodedWith(Copy, "copy.gif")} {
		assert.InDelta(t, 2, f.probe(f.convert(Input{URL: source, Duration: 2 * time.Second}, out)).Format.Duration, 0.002, "the input's, to %s", out.URL)
		out.Duration = 2 * time.Second
		assert.InDelta(t, 2, f.probe(f.convert(Input{URL: source}, out)).Format.Duration, 0.002, "that of %s", out.URL)
	}
}

func TestADurationShortensAHeldPictureBeforePadding(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	out := Output{URL: "out.gif", Duration: 2 * time.Second, Video: Video{Filter: "tpad=stop=5:stop_mode=clone"}}
	assert.InDelta(t, 2, f.probe(f.convert(Input{URL: makeHeldGIF(t)}, out)).Format.Duration, 0.002)
}

func TestConcatWaitsForAHeldLastPicture(t *testing.T) {
	inputs := []Input{{URL: makeHeldGIF(t)}, {URL: makeHeldGIF(t)}, lavfi("sine=d=0.5"), lavfi("sine=d=0.5")}
	want := evenly(10, 10)
	for _, at := range evenly(10, 10) {
		want = append(want, 3.9+at)
	}
	for name, kind := range bothDevices {
		for _, graph := range []string{
			"[0][1]concat", "[0][0]concat", "[0]hflip[a];[1]hflip[b];[a][b]concat,scale=80:32", "[0][2][1][3]concat=a=1",
			"[0]setpts=PTS-STARTPTS,lavfi.hflip[a];[a][1]concat,lavfi.vflip", "[0]split[a][b];[a][b]concat",
			"[0]trim=end=9[a];[1]trim=end=9[b];[a][b]concat", "[0]split[a][b];[a]select=1,tmix=1[x];[b]negate[y];[x][y]concat",
			"[0]setpts=2*PTS,setpts=PTS/2[a];[a][1]concat", "[0]sendcmd=c='9 hue h 1',hue,trim=0[a];[a][1]concat",
			"movie=" + inputs[0].URL + "[a];[a][1]concat",
		} {
			t.Run(name+" "+graph, func(t *testing.T) {
				f := newFixture(t, kind)
				path := f.run(Job{Inputs: inputs, Graphs: []string{graph}, Outputs: []Output{{URL: "out.mov", Video: Video{Codec: "mjpeg"}}}})
				const halfTick = 0.0056 // of a GIF, by which the join may be rounded, and a tenth more for concat's mean
				assert.InDelta(t, 7.8, f.probe(path).First("video").Duration, halfTick)
				got := testmedia.Times(t, path)
				require.Len(t, got, len(want))
				assert.InDeltaSlice(t, want, got, halfTick)
			})
		}
	}
}

func TestConcatWaitsForWhatTrimLeavesOfAHeldPicture(t *testing.T) {
	held := []Input{{URL: makeHeldGIF(t)}}
	onBothDevices(t, func(t *testing.T, f *fixture) {
		for graph, want := range map[string][]float64{
			"split[a][b];[a]trim=0.8:2,setpts=PTS-STARTPTS[x];[b]trim=end=0.2[y];[x][y]concat":               {0, 0.1, 1.2, 1.3},
			"split[a][b];[a]trim=start_frame=9,setpts=PTS-STARTPTS[x];[b]trim=end=0.2[y];[x][y]concat":       {0, 3, 3.1},
			"trim=start=0.8,setpts=PTS-STARTPTS,split=3[a][b][c];[a][b]concat[ab];[ab][c]concat,lavfi.hflip": {0, 0.1, 3.1, 3.2, 6.2, 6.3},
		} {
			got := testmedia.Times(t, f.run(Job{Inputs: held, Graphs: []string{graph}, Outputs: []Output{encodedWith("mjpeg", "out.mov")}}))
			require.Len(t, got, len(want), graph)
			assert.InDeltaSlice(t, want, got, 0.011, graph)
		}
	})
}

func TestAStartWithinAHeldPictureShowsIt(t *testing.T) {
	gif := makeHeldGIF(t)
	last := testmedia.Pixels(t, gif, "rgb24")
	last = last[len(last)-160*64*3:]
	idle := testmedia.Make(t, "idle.mkv", `-f lavfi -i testsrc2=s=160x64:r=10:d=4,select=lt(n\,9)+gte(n\,38) -fps_mode passthrough -c:v libx264`)
	onBothDevices(t, func(t *testing.T, f *fixture) {
		const start = 2 * time.Second
		for _, source := range []string{gif, f.convert(Input{URL: gif}, Output{URL: "held.mp4"})} {
			assert.InDelta(t, 1.9, f.probe(f.convert(Input{URL: source, Start: start}, Output{URL: "in.mp4"})).Format.Duration, 0.002, source)
			assert.InDelta(t, 1.9, f.probe(f.convert(Input{URL: source}, Output{URL: "out.mp4", Start: start})).Format.Duration, 0.002, source)
			both := Input{URL: source, Start: start, Duration: time.Second}
			assert.InDelta(t, 1, f.probe(f.convert(both, Output{URL: "both.gif"})).Format.Duration, 0.002, source)
		}
		assert.Equal(t, last, testmedia.Pixels(t, f.convert(Input{URL: gif, Start: start}, Output{URL: "out.png"}), "rgb24"))
		assertTimes(t, []float64{0, 1.8, 1.9}, f.convert(Input{URL: idle, Start: start}, Output{URL: "gap.mp4"}))
	})
}

func TestAHeldLastPictureLastsThroughFiltersThatMixOrPad(t *testing.T) {
	inputs := []Input{{URL: makeHeldGIF(t)}, lavfi("testsrc2=s=160x64:r=10:d=2"), lavfi("testsrc2=s=160x64:r=10:d=5"), {URL: makeHeldGIF(t)}}
	for graph, want := range map[string]struct {
		seconds float64
		frames  int
	}{
		"[0]tpad=stop_duration=1:stop_mode=clone": {4.9, 20}, "[0]tpad=stop=10:stop_mode=clone,fps=10": {4.9, 49}, "[0]tpad=stop=10": {4.9, 20},
		"[0][1]overlay": {3.9, 21}, "[0][1]overlay=shortest=1": {2, 20}, "[0][1]overlay=eof_action=pass": {3.9, 21},
		"[1][0]overlay": {3.9, 21}, "[1][0]overlay=shortest=1": {2, 20}, "[1][0]overlay=eof_action=pass": {2, 20},
		"[0][2]overlay": {5, 50}, "[0][2]overlay=shortest=1": {3.9, 39}, "[2][0]overlay=shortest=1": {3.9, 39},
		"[0][3]overlay": {3.9, 10}, "[0][3]overlay=shortest=1": {3.9, 10}, "[0][3]hstack": {3.9, 10},
		"[0][1]hstack": {3.9, 39}, "[1][0]vstack": {3.9, 39}, "[0][1]hstack=shortest=1": {2, 20}, "[2][0]lavfi.overlay=shortest=1": {3.9, 39},
		"[0][1]lavfi.hstack": {3.9, 39}, "[0][3]lavfi.hstack": {3.9, 10},
		"[0][3]xfade=fade:1:2.5": {6.4, 64}, "[0]framerate=20": {3.9, 78},
	} {
		t.Run(graph, func(t *testing.T) {
			f := newFixture(t, hwctx.CPU)
			path := f.run(Job{Inputs: inputs, Graphs: []string{graph}, Outputs: []Output{encodedWith("mjpeg", "out.mov")}})
			assert.InDelta(t, want.seconds, f.probe(path).First("video").Duration, 0.002)
			assert.Len(t, testmedia.Times(t, path), want.frames)
		})
	}
}

func TestAnOverlayThatPassesShowsAHeldTopUntilItEnds(t *testing.T) {
	top := testmedia.Make(t, "white.gif", "-f lavfi -i color=white:s=16x16:r=10:d=1 -final_delay 300")
	onBothDevices(t, func(t *testing.T, f *fixture) {
		inputs := []Input{lavfi("color=black:s=16x16:r=10:d=5"), {URL: top}}
		path := f.run(Job{Inputs: inputs, Graphs: []string{"overlay=eof_action=pass"}, Outputs: []Output{encodedWith("ffv1", "out.mkv")}})
		var shown []bool
		for picture := range slices.Chunk(testmedia.Pixels(t, path, "gray"), 16*16) {
			shown = append(shown, picture[0] > 128)
		}
		assert.Equal(t, slices.Concat(slices.Repeat([]bool{true}, 39), make([]bool, 11)), shown)
	})
}

func TestAHeldLastPictureIsReadFromMatroska(t *testing.T) {
	f, gif := newFixture(t, hwctx.CPU), Input{URL: makeHeldGIF(t)}
	for _, between := range []Output{{URL: "held.mkv"}, encodedWith("ffv1", "intra.mkv")} {
		source := Input{URL: f.convert(gif, between)}
		for _, out := range []Output{{URL: "out.mp4"}, encodedWith(Copy, "copy.mkv")} {
			assert.InDelta(t, 3.9, f.probe(f.convert(source, out)).Format.Duration, 0.002, "%s to %s", between.URL, out.URL)
		}
	}

	path := f.convert(gif, encodedWith("ffv1", "cut.mkv"))
	whole := readFile(t, path)
	require.NoError(t, os.WriteFile(path, whole[:len(whole)/2], 0o600))
	assert.Less(t, f.probe(f.convert(Input{URL: path}, Output{URL: "cut.mp4"})).Format.Duration, 1.0, "a file that is cut off")
}

func TestShortestCutsAHeldLastPicture(t *testing.T) {
	f, gif := newFixture(t, hwctx.CPU), Input{URL: makeHeldGIF(t)}
	for sound, want := range map[string]float64{"sine=d=2": 2, "sine=d=5": 3.9} {
		for _, video := range []Video{{}, {FrameRate: frame.Rational{Num: 20, Den: 1}}} {
			path := f.run(Job{Inputs: []Input{gif, lavfi(sound)}, Outputs: []Output{{URL: "out.mov", Video: video, Shortest: true}}})
			assert.InDelta(t, want, f.probe(path).First("video").Duration, 0.002, "%s at %v", sound, video.FrameRate)
		}
	}
}
