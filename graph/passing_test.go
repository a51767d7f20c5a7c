package graph_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

const (
	tripFrames       = 10
	tripPictureBytes = 64 * 48 * 3 / 2
)

// trip is what a graph moved between host and GPU, in pictures of tripPictureBytes.
type trip struct{ down, up float64 }

// onCard runs graphs from NVDEC's frames to NVENC's.
type onCard struct {
	device *hwctx.Device
	// software gives, for each clip on the GPU by its first frame, what software decoding would give.
	software map[*frame.Frame]gt.Clip
}

func newOnCard(t *testing.T) onCard {
	testenv.RequireSimulator(t)
	return onCard{gt.Device(t, hwctx.CUDA), map[*frame.Frame]gt.Clip{}}
}

func tripClip(t *testing.T, filters string) gt.Clip {
	return gt.Source(t, fmt.Sprintf("testsrc2=s=64x48:r=%d:d=1,%s", tripFrames, filters))
}

func (c onCard) decoded(t *testing.T, clip gt.Clip, pixel frame.PixelFormat) gt.Clip {
	decoded := asDecoded(t, c.device, clip, pixel)
	c.software[decoded.Frames[0]] = clip
	return decoded
}

// run checks that a job gives the CPU's frames, and returns what it moved and its plan.
func (c onCard) run(t *testing.T, job gt.Job) (trip, string) {
	t.Helper()
	cpu := job
	cpu.Inputs = slices.Clone(job.Inputs)
	for i, input := range cpu.Inputs {
		if software, found := c.software[input.Frames[0]]; found {
			cpu.Inputs[i] = software
		}
	}
	want := cpu.Run(t).Outputs

	job.Config.Device = c.device
	for _, output := range want {
		sink := graph.Output{}
		if output.Format.Media == frame.Video {
			sink.Memory = frame.CUDA
		}
		job.Config.Outputs = append(job.Config.Outputs, sink)
	}
	require.NoError(t, c.device.Wait())
	before := testenv.ReadCounters(t)
	got := job.Run(t)
	require.NoError(t, c.device.Wait())
	used := testenv.ReadCounters(t).Since(before)

	for i, output := range got.Outputs {
		require.NotEmpty(t, output.Frames)
		assert.Equal(t, want[i].Digest(), c.onHost(t, output, want[i].Format.Pixel).Digest(), "output %d\n%s", i, got.Plan)
	}
	return trip{float64(used.BytesDownloaded) / tripPictureBytes, float64(used.BytesUploaded) / tripPictureBytes}, got.Plan
}

// onHost takes each frame by itself, so that it keeps its own tags.
func (c onCard) onHost(t *testing.T, clip gt.Clip, pixel frame.PixelFormat) (downloaded gt.Clip) {
	if clip.Format.Media == frame.Audio {
		return clip
	}
	config := graph.Config{Device: c.device, Outputs: []graph.Output{{Pixels: []frame.PixelFormat{pixel}}}}
	for rest := clip.Frames; len(rest) > 0; {
		part := gt.Clip{Input: graph.Input{Format: rest[0].Format()}}
		for ; len(rest) > 0 && rest[0].Format() == part.Format; rest = rest[1:] {
			part.Frames = append(part.Frames, rest[0])
		}
		require.True(t, part.Format.SameSamples(clip.Format), "%v where %v was planned", part.Format, clip.Format)
		downloaded = downloaded.Then(gt.Job{Graph: "null", Inputs: []gt.Clip{part}, Config: config}.Run(t).Outputs[0])
	}
	return downloaded
}

func TestFiltersThatReadNoPixelsMoveNoFrame(t *testing.T) {
	card := newOnCard(t)
	clip := card.decoded(t, tripClip(t, "format=yuv420p"), frame.NV12)
	texts := []string{
		"copy", "perms=rw", "settb=1/90000,setpts=2*PTS", "setsar=2,setdar=2,setfield=tff", "setrange=full",
		"setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084:range=pc",
		"trim=0.2:0.7,fps=25,framestep=2", `select=not(mod(n\,3))`, `select=e=mod(n\,2)+1:n=2`, "loop=2:3:1", "loop=2:3:1,fps=7,reverse",
		"reverse", "shuffleframes=2 0 1", "random=4:1", "tpad=2:3:clone:clone", "dejudder", "realtime=speed=1000", "cue", "segment=frames=4",
		"metadata=add:a:b,metadata=select:a", "sidedata=delete", "bench=start,bench=stop", "latency", "vfrdet", "addroi=0:0:16:16", "qp=2",
		"showinfo=checksum=0", "sendcmd=c='0.5 setsar@none r 2',fps=20", "split[a][b];[b]nullsink;[a]fps=5",
		"[v]fps=5[a];[v][a]concat", "[v]setpts=PTS+5[a];[v][a]interleave", "[v]reverse[a];[v][a]streamselect=map=1", "[v][v]freezeframes=2:5:0",
		"noformat=rgb24", "format=yuv444p|yuv420p", "format=nv12|cuda", "format=cuda", "format=pix_fmts=cuda|yuv420p", "lavfi.format=yuv420p",
		"fps=5,format=yuv420p", "fps=5,format=nv12,setsar=1", "setsar=1,format=yuv420p,setparams=range=tv",
		"hwdownload,format=nv12,fps=5,format=nv12|cuda,hwupload_cuda,select=1",
		"select=1,hflip,loop=1:2,crop=32:32,setparams=range=pc,vflip",
		// These convert.
		"fps=5,format=yuv444p", "setsar=1,format=p010,fps=20", "trim=0.2,format=yuv444p|yuv422p10,tpad=stop=1:stop_mode=clone", "noformat=yuv420p",
		"[v]setsar=1,format=yuv444p[a];[v]fps=5,format=yuv444p[b];[a][b]concat,format=yuv420p10",
		"[v]format=nv12[a];[v][a]concat",
	}
	for _, optional := range []string{"fifo", "ccrepack"} {
		if hasFilter(optional) {
			texts = append(texts, optional)
		}
	}
	if hasFilter("fsync") {
		times := filepath.Join(t.TempDir(), "times")
		require.NoError(t, os.WriteFile(times, []byte("0 0 1/10\n0 1 1/10\n4 2 1/10\n"), 0o600))
		texts = append(texts, "fsync="+graph.Quote(times))
	}
	for _, text := range texts {
		t.Run(text, func(t *testing.T) {
			moved, plan := card.run(t, gt.Job{Graph: text, Inputs: []gt.Clip{clip}})
			assert.Zero(t, moved.down, plan)
			assert.NotContains(t, plan, "upload")
			if !strings.Contains(plan, "resample") { // which uploads its weights
				assert.Zero(t, moved.up, plan)
			}
		})
	}
}

func TestEveryLayoutOfNVDECsPassesUnread(t *testing.T) {
	card := newOnCard(t)
	for software, hardware := range map[string]frame.PixelFormat{
		"yuvj420p": frame.NV12, "yuv420p10le": frame.P010, "yuv444p10le": frame.YUV444P16, "yuv444p": frame.YUV444P, "bgr0": frame.BGRX,
	} {
		clip := tripClip(t, "format="+software)
		decoded := card.decoded(t, clip, hardware)
		for _, text := range []string{"reverse,tpad=stop=2:stop_mode=clone", "setrange=limited,select=1", "fps=5,format=yuv420p,setsar=1"} {
			t.Run(software+" "+text, func(t *testing.T) {
				moved, plan := card.run(t, gt.Job{Graph: text, Inputs: []gt.Clip{decoded}})
				assert.Zero(t, moved.down, plan)
				assert.NotContains(t, plan, "upload")
			})
		}
	}
}

func TestOnlyTheStreamsThatAreReadMakeTheTrip(t *testing.T) {
	card := newOnCard(t)
	clips := map[rune]gt.Clip{
		'g': card.decoded(t, tripClip(t, "format=yuv420p"), frame.NV12),
		'd': card.decoded(t, tripClip(t, "format=yuv420p10"), frame.P010),
		'f': card.decoded(t, tripClip(t, "format=yuv444p"), frame.YUV444P),
		'h': tripClip(t, "negate,format=yuv420p"),
		'p': tripClip(t, "negate,format=yuv420p").AsStill(false),
		'a': gt.Source(t, "sine=d=0.8"),
	}
	for _, c := range []struct {
		text, inputs string
		want         trip
	}{
		{"[0]setsar=1[v];[1]volume=0.5[a];[v][a][2][3]concat=a=1", "gaga", trip{}},
		{"[0][1][2]concat=3", "hgh", trip{up: 20}},
		{"[0]loop=4:1[a];[a][1]concat", "pg", trip{up: 1}},
		{"color=red:s=64x48:r=10:d=0.3,setsar=1[c];[c][0]concat", "g", trip{up: 3}},
		{"tpad=2:1:color=red", "g", trip{up: 3}},
		{"[0]lutyuv=y=negval[a];[a][1]concat,tpad=stop=1:stop_mode=clone,reverse", "gg", trip{10, 10}},
		{"[0]lutyuv=y=negval[a];[a][1]concat,hflip", "hg", trip{up: 10}},
		{"[0][1]concat", "gd", trip{}},
		{"[0][1]concat", "dg", trip{}},
		{"[0]setparams=colorspace=bt709[a];[a][1]concat", "gg", trip{}},
		// libswscale converts the second input, which is twice as large.
		{"[0][1]concat", "gf", trip{20, 10}},
		{"[1]format=yuv420p[b];[0][b]concat", "dg", trip{}},
		{"fps=2,lutyuv=y=negval", "g", trip{2, 2}},
		{"trim=0.3:0.6,setpts=2*PTS,lutyuv=y=negval", "g", trip{3, 3}},
		{"setpts=2*PTS,select=lt(n\\,4),lavfi.yadif", "g", trip{4, 4}},
		{"select=lt(n\\,4),lutyuv=y=negval,fps=10", "g", trip{4, 10}},
		{"setsar=1,split[a][b];[a]lutyuv=y=negval[x];[b]fps=20[y]", "g", trip{10, 10}},
		{"framestep=2,loop=1:3,lutyuv=y=negval", "g", trip{8, 8}},
		{"select=lt(n\\,3)", "h", trip{up: 3}},
		{"fps=30", "h", trip{up: 10}},
	} {
		t.Run(c.text, func(t *testing.T) {
			job := gt.Job{Graph: c.text}
			for _, letter := range c.inputs {
				job.Inputs = append(job.Inputs, clips[letter])
			}
			moved, plan := card.run(t, job)
			assert.Equal(t, c.want, moved, plan)
		})
	}
}

func TestAConcatOfUnequalStreamsGivesTheCPUsFrames(t *testing.T) {
	card := newOnCard(t)
	first := card.decoded(t, tripClip(t, "format=yuv420p"), frame.NV12)
	for _, filters := range []string{"scale=40:40,setsar=1", "setparams=colorspace=bt709:range=pc"} {
		software := tripClip(t, "format=yuv420p,"+filters)
		for _, second := range []gt.Clip{software, card.decoded(t, software, frame.NV12)} {
			card.run(t, gt.Job{Graph: "concat=unsafe=1", Inputs: []gt.Clip{first, second}})
			card.run(t, gt.Job{Graph: "concat=unsafe=1,hflip", Inputs: []gt.Clip{second, first}})
		}
	}
}

func TestFiltersThatReadPixelsGetThemOnTheHost(t *testing.T) {
	card := newOnCard(t)
	cut := gt.Source(t, "color=red:s=64x48:r=10:d=0.4[a];color=white:s=64x48:r=10:d=0.6[b];[a][b]concat,format=yuv420p")
	clip := card.decoded(t, cut, frame.NV12)
	for _, text := range []string{
		`select=gt(scene\,0.3)`, `select=e='gt(scene,0.3)'`, `select=expr=1:e='gt(s\cene,0.3)'`, `setsar=1,select='gt(scene,0.3)',setsar=1`,
		"scdet=s=1", "showinfo", "cropdetect", "blackdetect", "signalstats", "lavfi.format=yuv444p", "fps=10,format=gray",
	} {
		t.Run(text, func(t *testing.T) {
			moved, plan := card.run(t, gt.Job{Graph: text, Inputs: []gt.Clip{clip}})
			assert.EqualValues(t, tripFrames, moved.down, plan)
			if strings.Contains(text, "cene") {
				assert.Equal(t, []int{400}, gt.Filter(t, text, cut).Milliseconds())
			}
		})
	}
}

func TestNoCommandStartsSceneDetection(t *testing.T) {
	card := newOnCard(t)
	clip := card.decoded(t, tripClip(t, "format=yuv420p"), frame.NV12)
	moved, plan := card.run(t, gt.Job{Graph: "sendcmd=c='0 select expr scene;0 perms mode rw',perms,split[a][b];[a]select[x];[b]null[y]", Inputs: []gt.Clip{clip}})
	assert.Zero(t, moved, plan)

	description, err := graph.Parse("select,perms", nil)
	require.NoError(t, err)
	g, err := graph.New(description, graph.Config{Device: card.device, Inputs: []graph.Input{clip.Input}, Outputs: []graph.Output{nvenc}})
	require.NoError(t, err)
	defer g.Close()
	assert.ErrorIs(t, g.SetOptions("select", graph.Set("expr", "scene")), graph.ErrNotLive)
	require.NoError(t, g.SetOptions("perms", graph.Set("mode", "rw")))
	require.NoError(t, g.Send(0, clip.Frames[0]))
	f, err := g.Receive(t.Context(), 0)
	require.NoError(t, err)
	defer f.Release()
	assert.Equal(t, clip.Frames[0].Plane(0).Address, f.Plane(0).Address)
}

func TestNativeFiltersAndOutputsSeeTheTagsOfSetparams(t *testing.T) {
	card := newOnCard(t)
	software := tripClip(t, "format=yuv420p")
	clip := card.decoded(t, software, frame.NV12)
	for _, tags := range []string{"colorspace=bt709:range=pc", "colorspace=bt2020nc:range=tv"} {
		tagged := gt.Filter(t, "setparams="+tags, software)
		for _, native := range []string{"pad=80:60:color=red", "chromakey=red:0.2", "format=yuvj420p"} {
			text := "setparams=" + tags + "," + native
			moved, plan := card.run(t, gt.Job{Graph: text, Inputs: []gt.Clip{clip}})
			assert.Less(t, moved.down, 1.0, plan)
			assert.Equal(t, gt.Filter(t, native, tagged).Digest(), gt.Filter(t, text, software).Digest(), text)
		}
	}
}

func TestAFormatBesideOtherFiltersConvertsAsItDoesAlone(t *testing.T) {
	for source, pixels := range map[string][]string{"yuv420p10": {"yuv420p", "nv12", "yuv444p"}, "bgr0": {"yuv420p", "p010"}} {
		clip := tripClip(t, "format="+source)
		for _, pixel := range pixels {
			want := gt.Filter(t, "format="+pixel, clip).Hashes()
			assert.Equal(t, want, gt.Filter(t, "setsar=1,format="+pixel+",fps=10", clip).Hashes(), "%s to %s", source, pixel)
		}
	}
}

func TestAStreamEndsOnTimeBehindNativeGeometry(t *testing.T) {
	clip := tripClip(t, "format=yuv420p")
	for _, before := range []string{`select=lt(n\,3)`, "trim=end=0.45", "framestep=4", "setpts=PTS/2", "reverse", "[v]fps=7[a];[v][a]concat"} {
		for _, after := range []string{"fps=20", "tpad=stop=2:stop_mode=clone"} {
			want := gt.Filter(t, before+",lavfi.hflip,"+after, clip)
			got := gt.Filter(t, before+",hflip,"+after, clip)
			assert.Equal(t, want.Milliseconds(), got.Milliseconds(), "%s, then %s", before, after)
			assert.Equal(t, want.Hashes(), got.Hashes())
		}
	}
}
