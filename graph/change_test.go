package graph_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

const framesInPart = 4

// parts returns a clip of each of the formats, such as "64x48,format=gray". Their times follow each other.
func parts(t *testing.T, formats ...string) (clips []gt.Clip) {
	t.Helper()
	for i, format := range formats {
		size, rest, _ := strings.Cut(format+",null", ",")
		text := fmt.Sprintf("testsrc2=s=%s:r=10,trim=start_frame=%d:end_frame=%d,%s", size, i*framesInPart, (i+1)*framesInPart, rest)
		clips = append(clips, gt.Source(t, text))
	}
	return clips
}

func joined(clips []gt.Clip) gt.Clip {
	all := clips[0]
	for _, clip := range clips[1:] {
		all = all.Then(clip)
	}
	return all
}

// eachAlone returns what a graph gives if it is opened for each of the clips.
func eachAlone(t *testing.T, job gt.Job, clips []gt.Clip) gt.Clip {
	t.Helper()
	var results []gt.Clip
	for _, clip := range clips {
		job.Inputs = []gt.Clip{clip}
		results = append(results, job.Run(t).Outputs[0])
	}
	return joined(results)
}

func anySize() graph.Config { return graph.Config{Outputs: []graph.Output{{AnySize: true}}} }

func TestChangedFramesReachTheFiltersAsTheyAre(t *testing.T) {
	clips := parts(t, "32x24", "96x64,format=yuv444p10", "48x64,format=rgb24", "32x24,format=gray", "32x24", "64x32,format=yuva420p",
		"64x32,format=yuvj420p", "64x32,setsar=2", "48x32,format=nv12")
	for _, text := range []string{
		"null", "scale=iw/2:-2,pad=iw+8:ih+8:4:4", "lavfi.scale=40:30,negate", "crop=iw/2:ih/2,hflip", "chromakey=red:0.2",
		"drawbox=2:2:8:8:red:fill:enable='gt(t,0.55)'", "split[a][b];[a]nullsink;[b]transpose", "eq=contrast=1.5",
		"hflip,setpts=PTS,unsharp",
	} {
		job := gt.Job{Graph: text, Inputs: []gt.Clip{joined(clips)}, Config: anySize()}
		got, want := job.RunOnBoth(t).Outputs[0], eachAlone(t, job, clips)
		assert.Equal(t, want.Hashes(), got.Hashes(), text)
		assert.Equal(t, want.Milliseconds(), got.Milliseconds(), text)
	}
}

// Behind a scale to one size, a changing stream must give what the scaled one does in a graph of its own.
func TestFiltersKeepTheirStateThroughAChange(t *testing.T) {
	clips := parts(t, "32x24", "96x72", "64x48", "32x24", "128x96")
	for _, scale := range []string{"scale=64:48", "lavfi.scale=64:48"} {
		scaled := eachAlone(t, gt.Job{Graph: scale}, clips)
		behind := []string{"tmix=3", "fade=in:2:12", "hqdn3d=20:20:30:30", "tblend=average", "greenscreen", "vignette", "split[a][b];[a]reverse[r];[b][r]hstack"}
		anywhere := []string{
			"fps=25", "fps=3", "setpts=N*2", "trim=start_frame=3:end_frame=14,setpts=PTS-STARTPTS", "select='not(mod(n,3))',fps=10", "reverse",
			"loop=2:6:2", "framestep=3", "tpad=stop=2:stop_mode=clone", "shuffleframes=2 0 1", "settb=1/1000",
		}
		for _, text := range slices.Concat(behind, anywhere) {
			want := gt.Job{Graph: text, Inputs: []gt.Clip{scaled}}.Run(t).Outputs[0]
			texts := []string{scale + "," + text}
			if slices.Contains(anywhere, text) {
				texts = append(texts, text+","+scale)
			}
			for _, text := range texts {
				got := gt.Filter(t, text, joined(clips))
				assert.Equal(t, want.Hashes(), got.Hashes(), text)
				assert.Equal(t, want.Milliseconds(), got.Milliseconds(), text)
			}
		}
	}
}

func TestFiltersThatAreOpenedAgainGoOnCounting(t *testing.T) {
	clips := parts(t, "32x24", "96x72", "32x24", "64x48")
	for _, text := range []string{
		"negate=enable='%s'", "chromakey=red:0.9:enable='%s'", "eq=brightness=0.5:enable='%s'", "crop=iw/2:ih:'iw/2*%s'", "crop=iw/2:ih:'iw/2*%s',fps=10",
	} {
		run := func(condition string) []string {
			return gt.Job{Graph: fmt.Sprintf(text, condition), Inputs: []gt.Clip{joined(clips)}, Config: anySize()}.RunOnBoth(t).Outputs[0].Hashes()
		}
		assert.Equal(t, run("eq(mod(round(t*10),3),1)"), run("eq(mod(n,3),1)"), text)
		assert.NotEqual(t, run("0"), run("eq(mod(n,3),1)"), text)
	}
}

// A change of nothing but a tag must not show in the pixels, whichever of libavfilter's filters is opened again for it.
func TestTheTableOfFiltersThatRestartIsTrue(t *testing.T) {
	const tagged = "64x48,setparams=color_primaries="
	steady, changing := joined(parts(t, tagged+"bt709", tagged+"bt709")), joined(parts(t, tagged+"bt709", tagged+"smpte170m"))
	options := map[string]string{"fade": "=in:st=0.2:d=0.5", "geq": "=lum='lum(X,Y)+T*50':cb=128", "hue": "=h=t*100", "vignette": "=dither=0"}
	tried := 0
	for _, kind := range av.Filters() {
		f := lavfi.Use(kind.Name())
		if !f.Has(lavfi.Restarts) && f.Name != "fade" || f.Has(lavfi.Remembers) && options[f.Name] == "" {
			continue
		}
		job := gt.Job{Graph: "lavfi." + f.Name + options[f.Name], Inputs: []gt.Clip{steady}}
		if want, err := job.Try(t); err == nil && len(want.Outputs) == 1 { // it may need options, or sound
			job.Inputs, tried = []gt.Clip{changing}, tried+1
			assert.Equal(t, want.Outputs[0].Hashes(), job.Run(t).Outputs[0].Hashes(), f.Name)
		}
	}
	assert.Greater(t, tried, 50)
}

func TestAFilterThatWouldLoseItsStateGetsFittedFrames(t *testing.T) {
	clip := joined(parts(t, "64x48", "32x48", "64x48,format=bgra"))
	fitted := gt.Filter(t, "null", clip)
	assert.Equal(t, []int{16, 128, 128}, fitted.Pixel(framesInPart, 15, 24), "the border")
	assert.NotEqual(t, []int{16, 128, 128}, fitted.Pixel(framesInPart, 16, 24))
	for _, text := range []string{"tmix=3", "fade=in:2:8", "geq=lum='lum(X,Y)+N':cb=128", "sendcmd=c='0.5 hue s 0',hue,lavfi.scale=32:24", "[0][0]hstack"} {
		assert.Equal(t, gt.Filter(t, text, fitted).Hashes(), gt.Filter(t, text, clip).Hashes(), text)
	}
}

func TestNoFrameIsLostAtTheEndOfAChangedStream(t *testing.T) {
	// The first is deinterlaced a frame late, to be fitted. In the second, fps is told the end in another time base.
	for text, formats := range map[string][]string{
		"select='mod(n,3)'": {"64x32", "32x24,setfield=tff"}, "trim=0.1:0.7,yadif=1,fps=15": {"32x24,format=yuyv422", "48x32"},
	} {
		steady := gt.Filter(t, text, joined(parts(t, formats[0], formats[0])))
		assert.Equal(t, steady.Milliseconds(), gt.Filter(t, text, joined(parts(t, formats...))).Milliseconds(), text)
	}
}

func TestAChangeOnOneBranchLeavesTheOthersAlone(t *testing.T) {
	clips := parts(t, "32x24", "96x72", "64x48")
	const rest = "[1]tmix=4[b];[a][b]hstack"
	steady := pattern(t, 12)
	want := gt.Filter(t, "[0]null[a];"+rest, eachAlone(t, gt.Job{Graph: "scale=64:48"}, clips), steady)
	assert.Equal(t, want.Hashes(), gt.Filter(t, "[0]scale=64:48[a];"+rest, joined(clips), steady).Hashes())
}

func TestEachFrameIsTurnedByItsOwnOrientation(t *testing.T) {
	turns := map[frame.Orientation]string{
		{}: "null", {Degrees: 90}: "transpose=clock", {Degrees: 180}: "hflip,vflip", {Degrees: -90}: "transpose=cclock", {Degrees: 30}: "rotate=PI/6",
		{Mirrored: true}: "hflip", {Mirrored: true, Degrees: 90}: "hflip,transpose=clock", {Mirrored: true, Degrees: 180}: "vflip",
		{Mirrored: true, Degrees: 270}: "hflip,transpose=cclock",
	}
	for first := range turns {
		clip := pattern(t, len(turns))
		var want []string
		for orientation, text := range turns {
			one := gt.Clip{Input: clip.Input, Frames: clip.Frames[len(want):][:1]}
			want = append(want, gt.Job{Graph: text + ",crop=20:20:0:0", Inputs: []gt.Clip{one}}.Run(t).Outputs[0].Hashes()...)
			one.Frames[0].SetOrientation(orientation)
		}
		clip.Orientation = first
		got := gt.Filter(t, "fps=10,crop=20:20:0:0", clip)
		assert.Equal(t, want, got.Hashes(), "after %v", first)
		assert.Zero(t, got.Frames[1].Orientation())
	}
}

func TestOptionsAndStatisticsOutliveAChange(t *testing.T) {
	// The native pad and eq give way to libavfilter's for rgb24.
	clips := parts(t, "32x24", "64x48", "96x72,format=rgb24", "32x24")
	const text = "pad=iw*2:ih*2:0:0:%s,hue=s=%d,scale=64:48"
	onEveryRoute(t, "options", func(t *testing.T, config graph.Config) {
		showing := func(color string, saturation int) []string {
			return gt.Filter(t, fmt.Sprintf(text, color, saturation), joined(clips)).Hashes()
		}
		s := start(t, gt.Job{Graph: fmt.Sprintf(text, "red", 1), Inputs: []gt.Clip{joined(clips)}, Config: config})
		var want []string
		for i, color := range []string{"red", "blue", "green", "white"} {
			s.take(2)
			want = append(want, showing([]string{"red", "red", "blue", "green"}[i], max(i, 1))[4*i:][:2]...)
			require.NoError(t, s.SetOptions("pad", graph.Set("color", color)))
			require.NoError(t, s.SetOptions("hue", graph.Set("s", i+1)))
			s.take(2)
			want = append(want, showing(color, i+1)[4*i+2:][:2]...)
			for _, name := range []string{"input 0", "pad", "hue", "scale"} {
				assert.EqualValues(t, len(want), s.statsOf(name).Frames, name)
			}
		}
		assert.Equal(t, want, s.out.Hashes())
	})
}

func TestAChangeOfOptionsReachesAStillPictureOfAnotherSize(t *testing.T) {
	const text = "[clip]null[c];[still]scale=32:24,hue=s=%d[s];[c][s]overlay"
	clip, second := pattern(t, 4), gt.Source(t, "smptebars=s=128x96:d=0.04,format=rgb24")
	second.Input = live(picture(t, false)).Input
	showing := func(saturation int) []string {
		return gt.Filter(t, fmt.Sprintf(text, saturation), clip, second).Hashes()
	}
	s := start(t, gt.Job{Graph: fmt.Sprintf(text, 1), Inputs: []gt.Clip{clip, second}})
	s.take(2)
	require.NoError(t, s.SetOptions("hue", graph.Set("s", 0)))
	s.take(2)
	assert.Equal(t, slices.Concat(showing(1)[:2], showing(0)[2:]), s.out.Hashes())
}

func TestFilesThatFiltersWriteOutliveAChange(t *testing.T) {
	clip, dir := joined(parts(t, "32x24", "64x48", "96x72", "32x24", "64x48")), t.TempDir()
	for name, text := range map[string]string{
		`{"frame":%d,`: "band_hash=stats_file=%s,scale=48:36", "frame:%-4d": "metadata=add:a:b,metadata=print:file=%s,scale=48:36",
	} {
		path := filepath.Join(dir, "stats")
		held := testenv.NoteHoldings()
		gt.Job{Graph: fmt.Sprintf(text, path), Inputs: []gt.Clip{clip}}.Run(t)
		assert.Empty(t, held.FilesAdded())
		written, err := os.ReadFile(path)
		require.NoError(t, err)
		for number := range clip.Frames {
			assert.Equal(t, 1, strings.Count(string(written), fmt.Sprintf(name, number)), "%s in %s", text, written)
		}
	}
}

func TestBandsStayTrueOfTheOutputAfterAChange(t *testing.T) {
	idle := func(size string) gt.Clip { return gt.Source(t, "color=red:r=10:d=0.3:s="+size) }
	out := gt.Filter(t, "band_hash=rows=16", idle("64x48").Then(idle("32x48")))
	assert.Equal(t, []int{0, 1, 2}, out.Frames[3].Bands().Changed)
	assert.Equal(t, 16, out.Frames[4].Bands().Rows)
	assert.Empty(t, out.Frames[4].Bands().Changed)
}

// delay holds each frame back until the next, and notes the widths that it is opened for.
type delay struct {
	reopens bool
	widths  *[]int
	held    *frame.Frame
}

func (*delay) Options() []filter.Option { return nil }
func (d *delay) Traits() filter.Traits {
	return filter.Traits{Inputs: []filter.Pad{{Pixels: []frame.PixelFormat{frame.YUV420P}}}, Reopens: d.reopens}
}
func (*delay) Output(in []filter.Stream) (frame.Format, error) { return in[0].Format, nil }
func (d *delay) Open(setup filter.Setup) (filter.Processor, error) {
	*d.widths = append(*d.widths, setup.Output.Width)
	return &delay{}, nil
}
func (d *delay) Close() error { d.held.Release(); return nil }
func (d *delay) Process(in filter.Input, emit filter.Emit) error {
	err := d.Flush(emit)
	d.held = in.Frames[0].Ref()
	return err
}

func (d *delay) Flush(emit filter.Emit) error {
	if d.held != nil {
		emit(d.held)
	}
	d.held = nil
	return nil
}

func TestAnApplicationsFilterIsOpenedAgainOnlyIfItSaysSo(t *testing.T) {
	clip := joined(parts(t, "32x24", "64x48", "96x72", "32x24"))
	for _, c := range []struct {
		text    string
		reopens bool
		widths  []int
	}{{"delay", false, []int{32}}, {"delay", true, []int{32, 64, 96, 32}}, {"scale=48:36,delay", true, []int{48}}} {
		var widths []int
		extra := filter.Definition{Name: "delay", New: func() filter.Filter { return &delay{reopens: c.reopens, widths: &widths} }}
		out := gt.Job{Graph: c.text + ",fps=10", Inputs: []gt.Clip{clip}, Extra: []filter.Definition{extra}}.Run(t).Outputs[0]
		assert.Equal(t, c.widths, widths, c)
		assert.Equal(t, gt.Filter(t, strings.Replace(c.text, "delay", "null", 1), clip).Hashes(), out.Hashes(), c)
	}
}

func TestFramesThatAFilterRefusesAreFittedBeforeIt(t *testing.T) {
	clip := joined(parts(t, "64x48", "32x24", "16x12", "96x72"))
	for text, limits := range map[string]graph.Limits{"crop=60:40": {}, "lavfi.crop=60:40": {}, "pad=70:50": {}, "scale=iw*2:ih*2": {FrameSide: 128}} {
		result := gt.Job{Graph: text, Inputs: []gt.Clip{clip}, Limits: limits}.RunOnBoth(t)
		refused := framesInPart
		if !strings.Contains(text, "crop") {
			refused = 3 * framesInPart
		}
		assert.Equal(t, gt.Filter(t, text, gt.Filter(t, "null", clip)).Hashes()[refused], result.Outputs[0].Hashes()[refused], text)
		assert.Equal(t, 1, strings.Count(result.Log, "level=WARN"), result.Log)
	}
	_, err := gt.Job{Graph: "scale=32:24", Inputs: []gt.Clip{clip}, Limits: graph.Limits{FrameSide: 64}}.Try(t)
	assert.ErrorAs(t, err, new(*graph.LimitError))
}

func TestALaterColourSpaceIsConvertedOnlyIfItIsHDROrWide(t *testing.T) {
	const sdr = "format=yuv420p10,setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv"
	const hlg = sdr + ",colorconv=yuv420p10:transfer=hlg:primaries=bt2020"
	for _, c := range []struct{ first, later, conversion string }{
		{sdr, hlg, "colorconv=yuv420p10:transfer=bt709:primaries=bt709"},
		{hlg, sdr, "colorconv=yuv420p10:transfer=hlg:primaries=bt2020"},
		{sdr, sdr + ",setparams=color_primaries=smpte170m:color_trc=iec61966-2-1", "null"},
	} {
		clips := parts(t, "32x24,"+c.first, "32x24,"+c.later)
		for _, text := range []string{"null", "fps=10", "tmix=1"} {
			out := gt.Filter(t, text, joined(clips))
			assert.Equal(t, gt.Filter(t, c.conversion+","+text, clips[1]).Hashes(), out.Hashes()[framesInPart:], "%s, %s", c.later, text)
			assert.Equal(t, out.Frames[0].Format(), out.Frames[framesInPart].Format())
		}
	}
	// HDR that ends in SDR is mapped before filters that work on colours, as it was for the first frame.
	clips := parts(t, "32x24,"+hlg, "64x48,"+hlg)
	job := gt.Job{Graph: "negate,fps=10,scale=32:24", Inputs: []gt.Clip{joined(clips)}}
	job.Config.Outputs = []graph.Output{{Pixels: []frame.PixelFormat{frame.YUV420P}}}
	result := job.RunOnBoth(t)
	assert.Equal(t, eachAlone(t, job, clips).Hashes(), result.Outputs[0].Hashes())
	assert.Equal(t, 1, strings.Count(result.Log, "BT.709"), result.Log)
}

func TestASequenceHasRoomForColourAndAlphaThatItsFirstPictureLacks(t *testing.T) {
	picture := func(color, pixel string, second int) gt.Clip {
		clip := gt.Source(t, fmt.Sprintf("color=%s:s=32x24:r=1:d=1,format=rgba,format=%s,setpts=%d", color, pixel, second))
		clip.Sequence = true
		return clip
	}
	for _, text := range []string{"null", "tmix=1", "scale=16:12,tmix=1,hflip", "[0][0]hstack"} {
		out := gt.Filter(t, text, picture("gray", "gray", 0).Then(picture("0xE02020", "rgb24", 1)))
		assert.InDeltaSlice(t, []byte{224, 32, 32, 255}, rgbaAt(t, out, 1, 4, 4), 2, text)
	}
	assert.EqualValues(t, "gray", gt.Filter(t, "format=gray,tmix=1", picture("gray", "gray", 0)).Format.Pixel)
	for _, text := range []string{
		"overlay", "lavfi.overlay", "[0]null[a];[1]tmix=1[b];[a][b]overlay",
		"[0]null[a];[1]hqdn3d[b];[a][b]overlay", "[0]null[a];[1]photosensitivity[b];[a][b]overlay",
		"[0]null[a];[1]scale=16:12,fps=1,deblock,hqdn3d[b];[a][b]lavfi.overlay",
	} {
		for _, first := range []string{"rgb24", "yuvj420p", "yuv444p10", "rgb48"} {
			out := gt.Filter(t, text, gt.Source(t, "color=blue:s=32x24:r=1:d=2"), picture("red", first, 0).Then(picture("red@0", "rgba", 1)))
			assert.InDeltaSlice(t, []byte{255, 0, 0, 255}, rgbaAt(t, out, 0, 4, 4), 4, "%s after %s", text, first)
			assert.InDeltaSlice(t, []byte{0, 0, 255, 255}, rgbaAt(t, out, 1, 4, 4), 3, "%s after %s", text, first)
		}
	}
}

func TestSoundKeepsItsSamplesAndChannelsThroughAChange(t *testing.T) {
	stereo := gt.Source(t, "aevalsrc=0.25|0.25:d=1:s=8000,aformat=fltp")
	surround := gt.Source(t, "aevalsrc=0|0|0.5|0|0|0:c=5.1:d=1:s=8000,aformat=fltp,asetpts=PTS+1/TB")
	config := graph.Config{Outputs: []graph.Output{{Samples: []frame.SampleFormat{"fltp"}, Channels: []frame.ChannelLayout{"5.1"}}}}
	for text, samples := range map[string]int{
		"anull": 16000, "volume=1": 16000, "atrim=0.5:1.5": 8000, "atrim=start_sample=100:end_sample=9000,asetpts=N/SR/TB": 8900,
		"aresample=16000,asetpts=PTS-STARTPTS": 32000, "aformat=channel_layouts=5.1,adelay=0": 16000, "afade=in:d=0.5": 16000,
	} {
		out := gt.Job{Graph: text, Inputs: []gt.Clip{stereo.Then(surround)}, Config: config}.Run(t).Outputs[0]
		assert.Equal(t, samples, samplesIn(out), text)
		last := out.Frames[len(out.Frames)-1]
		assert.InDelta(t, 0.5, math.Float32frombits(binary.LittleEndian.Uint32(last.SampleData()[2])), 0.01, "the centre after %s", text)
		for i, f := range out.Frames[1:] {
			assert.InDelta(t, out.Frames[i].PTS()+int64(out.Frames[i].Samples()), f.PTS(), 1, text)
		}
	}
}

func TestAChangedFrameIsFittedOnTheGPU(t *testing.T) {
	device := gt.Device(t, hwctx.CUDA)
	clips := parts(t, "64x48", "32x48", "96x40,format=yuv420p10")
	decoded := joined([]gt.Clip{asDecoded(t, device, clips[0], frame.NV12), asDecoded(t, device, clips[1], frame.NV12), asDecoded(t, device, clips[2], frame.P010)})
	for _, text := range []string{"null", "reverse,hflip"} {
		before := testenv.ReadCounters(t)
		job := gt.Job{Graph: text, Inputs: []gt.Clip{decoded}, Config: graph.Config{Device: device, Outputs: []graph.Output{nvenc}}}
		job.Run(t)
		require.NoError(t, device.Wait())
		assert.Zero(t, testenv.ReadCounters(t).Since(before).BytesDownloaded, text)
		job.Config.Outputs = nil
		assert.Equal(t, gt.Filter(t, text, joined(clips)).Hashes(), job.Run(t).Outputs[0].Hashes(), text)
	}
}

func TestAStreamThatChangesSizeOnEveryFrameHoldsNoMoreAndMore(t *testing.T) {
	for _, text := range []string{"scale=64:48,chromakey", "loop=1:2:0,lavfi.scale=64:48,tmix", "band_hash,fps=10,hflip"} {
		t.Run(text, func(t *testing.T) {
			device, first := gt.Device(t, hwctx.CUDA), pattern(t, 1)
			s := start(t, gt.Job{Graph: text, Inputs: []gt.Clip{first}, Config: graph.Config{Device: device, Placement: graph.OnCUDA}})
			type holdings struct{ frames, allocations, handles, objects int64 }
			number := 0
			after := func(count int) holdings {
				for range count {
					format := first.Format
					format.Width, format.Height, number = 16+2*(number%40), 16+2*(number/40), number+1
					f, err := frame.New(format)
					require.NoError(t, err)
					f.SetPTS(int64(number))
					s.send(0, f)
					f.Release()
					s.drain()
					s.out.Release()
					s.out.Frames = nil
				}
				require.NoError(t, device.Wait())
				counters := testenv.ReadCounters(t) // whose first call fills caches
				var memory runtime.MemStats
				runtime.GC()
				runtime.GC() // what sync.Pools hold survives the first
				runtime.ReadMemStats(&memory)
				return holdings{int64(av.LiveFrames()), counters.LiveAllocations, counters.LiveHandles, int64(memory.HeapObjects)}
			}
			const changes = 400 // the runtime's own objects vary by up to 100
			early, late := after(40), after(changes)
			assert.Less(t, late.objects-early.objects, int64(changes))
			assert.LessOrEqual(t, late.frames, early.frames)
			assert.LessOrEqual(t, late.allocations, early.allocations)
			assert.LessOrEqual(t, late.handles, early.handles)
		})
	}
}

func TestAStreamThatKeepsChangingIsMentionedOnce(t *testing.T) {
	log := gt.Job{Graph: "chromakey=red", Inputs: []gt.Clip{joined(parts(t, "32x24", "64x48", "48x48", "32x24", "96x72"))}}
	log.Config.Outputs = []graph.Output{{Pixels: []frame.PixelFormat{frame.YUV420P}}}
	text := log.Run(t).Log
	assert.Equal(t, 1, strings.Count(text, "is fitted into 32x24"), text)
	assert.Equal(t, 1, strings.Count(text, "the alpha of chromakey"), text)
}
