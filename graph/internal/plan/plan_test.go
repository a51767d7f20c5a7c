package plan_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/internal/plan"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
)

var update = flag.Bool("update", false, "rewrite the golden plans")

func video(pixel frame.PixelFormat, change ...func(*plan.Stream)) plan.Stream {
	var s plan.Stream
	s.Format = frame.Format{Width: 1920, Height: 1080, Pixel: pixel, TimeBase: frame.Rational{Num: 1, Den: 30}}
	s.FrameRate = frame.Rational{Num: 30, Den: 1}
	if lavfi.IsYUV(pixel) {
		s.Format.Matrix, s.Format.Range = frame.MatrixBT709, frame.RangeLimited
	}
	for _, apply := range change {
		apply(&s)
	}
	return s
}

func still(s *plan.Stream)  { s.Motion = plan.Picture }
func looped(s *plan.Stream) { s.Motion = plan.Looped }
func odd(s *plan.Stream)    { s.Format.Width, s.Format.Height = 161, 121 }
func bt601(s *plan.Stream)  { s.Format.Matrix = frame.MatrixBT470BG }

var (
	software   = video(frame.YUV420P)
	nvdec      = video(frame.NV12, func(s *plan.Stream) { s.Format.Memory, s.Software = frame.CUDA, frame.YUV420P })
	deepNVDEC  = video(frame.P010, func(s *plan.Stream) { s.Format.Memory, s.Software = frame.CUDA, frame.YUV420P10 })
	fullChroma = video(frame.YUV444P, func(s *plan.Stream) { s.Format.Memory = frame.CUDA })
	sound      = plan.Stream{Stream: filter.Stream{Format: frame.Format{
		Media: frame.Audio, TimeBase: frame.Rational{Num: 1, Den: 48000}, SampleRate: 48000, Sample: "fltp", Channels: "stereo",
	}}}
	screen = video(frame.BGRA)
	png    = video(frame.RGBA, still)

	x264 = plan.Sink{
		Accept:        lavfi.Accept{Pixels: []frame.PixelFormat{frame.YUV420P, frame.NV12, frame.YUV444P, frame.YUV444P10}},
		DefaultPixels: []frame.PixelFormat{frame.YUV420P, frame.NV12}, EvenSize: true,
	}
	nvenc = plan.Sink{
		Accept:        lavfi.Accept{Pixels: []frame.PixelFormat{frame.NV12, frame.YUV420P, frame.P010, frame.YUV444P16}},
		DefaultPixels: []frame.PixelFormat{frame.NV12, frame.YUV420P, frame.P010}, EvenSize: true, Memory: frame.CUDA,
	}
)

const (
	keying    = "[0:v]chromakey=0x30A038:0.09:0.04[fg];[1:v][fg]overlay"
	recording = "band_hash=drop=1,colorconv=format=nv12"
)

type job struct {
	graph     string
	placement plan.Placement
	inputs    []plan.Stream
	outputs   []plan.Sink
}

func (j job) plan(t *testing.T) *plan.Plan {
	graph, err := wiring.Parse(j.graph, wiring.Rules{Natives: filters.All()})
	require.NoError(t, err)
	planned, err := plan.Make(graph, plan.Request{Inputs: j.inputs, Outputs: j.outputs, Placement: j.placement})
	require.NoError(t, err)
	return planned
}

func in(streams ...plan.Stream) []plan.Stream { return streams }
func out(sinks ...plan.Sink) []plan.Sink      { return sinks }

func TestGoldenPlans(t *testing.T) {
	for name, j := range map[string]job{
		"nothing_to_do":           {"null", plan.Cheapest, in(nvdec), out(nvenc)},
		"keying_on_gpu":           {keying, plan.Cheapest, in(nvdec, png), out(nvenc)},
		"keying_on_cpu":           {keying, plan.OnCPU, in(software, png), out(x264)},
		"keying_not_worth_a_trip": {keying, plan.Cheapest, in(software, png), out(x264)},
		"keying_cuda_demanded":    {keying, plan.OnGPU, in(software, png), out(x264)},
		"keying_over_jpeg":        {keying, plan.Cheapest, in(nvdec, video("yuvj444p", still, bt601)), out(x264)},
		"recording":               {recording, plan.Cheapest, in(screen), out(nvenc)},
		"recording_cuda_demanded": {recording, plan.OnGPU, in(screen), out(nvenc)},
		"recording_cpu_filters":   {recording, plan.OnCPU, in(screen), out(nvenc)},
		"deep_444_for_nvenc":      {"colorconv=yuv444p10", plan.Cheapest, in(screen), out(nvenc)},
		"odd_rgb24":               {"null", plan.OnCPU, in(video("rgb24", odd)), out(x264)},
		"looped_picture":          {"null", plan.Cheapest, in(video(frame.RGBX, looped)), out(nvenc)},
		"libavfilter_between":     {"[0]chromakey=lime[k];[1]lavfi.hue=s=0,lavfi.gblur[b];[b][k]overlay", plan.Cheapest, in(nvdec, nvdec), out(nvenc)},
		"two_outputs":             {"split[a][b];[b]lavfi.hue=s=0[c]", plan.Cheapest, in(nvdec), out(nvenc, x264)},
		"format_beside_setsar":    {"scale=256:144,setsar=1,format=yuv420p", plan.Cheapest, in(nvdec), out(nvenc)},
		"format_that_converts":    {"trim=1:5,format=yuv420p,fps=25", plan.Cheapest, in(deepNVDEC), out(nvenc)},
		"concat_with_audio":       {"[0]setparams=range=tv[v];[1]volume=2[a];[v][a][2][3]concat=a=1", plan.Cheapest, in(nvdec, sound, software, sound), out(nvenc, plan.Sink{})},
		"concat_that_converts":    {"concat,reverse", plan.Cheapest, in(nvdec, fullChroma), out(nvenc)},
		"concat_of_two_depths":    {"concat", plan.Cheapest, in(nvdec, deepNVDEC), out(nvenc)},
		"scene_detection":         {"fps=5,select='gt(scene,0.4)'", plan.Cheapest, in(nvdec), out(nvenc)},
		"lacking_option":          {"overlay=format=rgb,lavfi.chromakey", plan.OnCPU, in(screen, screen), out(x264)},
	} {
		t.Run(name, func(t *testing.T) {
			got, path := j.graph+"\n\n"+j.plan(t).String(), filepath.Join("testdata", name+".txt")
			if *update {
				require.NoError(t, os.WriteFile(path, []byte(got), 0o644))
			}
			want, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.Equal(t, string(want), got)
		})
	}
}

// stepsOf returns the names of the steps of a kind, as the plan's JSON gives it.
func stepsOf(t *testing.T, p *plan.Plan, kind string) (names []string) {
	var report struct{ Steps []struct{ Kind, Name string } }
	require.NoError(t, json.Unmarshal(p.JSON(), &report))
	for _, step := range report.Steps {
		if step.Kind == kind {
			names = append(names, step.Name)
		}
	}
	return names
}

func TestFewestTransfers(t *testing.T) {
	for _, c := range []struct {
		job
		want []string
	}{
		{job{"hwupload_cuda,hwdownload,hwupload_cuda", plan.Cheapest, in(software), out(x264)}, nil},
		{job{"hwdownload,format=nv12,hwupload_cuda", plan.Cheapest, in(nvdec), out(nvenc)}, nil},
		{job{"fps=60,trim=1:2,setpts=PTS/2,chromakey,setsar=1", plan.Cheapest, in(nvdec), out(nvenc)}, nil},
		{job{"lavfi.hue,band_hash,lavfi.hue", plan.Cheapest, in(nvdec), out(nvenc)}, []string{"download", "upload"}},
		{job{"lavfi.hue,chromakey,lavfi.hue", plan.Cheapest, in(software), out(x264)}, nil},
		{job{"split=3", plan.Cheapest, in(software), out(nvenc, nvenc, x264)}, []string{"upload"}},
		{job{"[v]lavfi.hue[a];[v]lavfi.negate[b]", plan.Cheapest, in(nvdec), out(x264, x264)}, []string{"download"}},
		{job{"overlay", plan.Cheapest, in(software, software), out(nvenc)}, []string{"upload"}},
		{job{strings.Repeat("chromakey,", 9), plan.Cheapest, in(software), out(x264)}, []string{"upload", "download"}},
	} {
		assert.Equal(t, c.want, stepsOf(t, c.plan(t), "transfer"), c.graph)
	}
}

func TestAChangeOfFormatOnTheHostNeverNeedsAGPU(t *testing.T) {
	first := job{"null", plan.OnCPU, in(video(frame.YUV422P)), out(plan.Sink{})}.plan(t)
	conversion, refusal, err := first.StretchFrom(first.Inputs[0].Out[0]).Replan(plan.Arrival{Format: video(frame.P010).Format}, nil)
	require.NoError(t, errors.Join(refusal, err))
	assert.Equal(t, []string{"recolor"}, stepsOf(t, conversion, "recolor"))
	assert.Empty(t, stepsOf(t, conversion, "transfer"))
}

func TestNeighboringLibavfiltersShareARunThatNeverFeedsItself(t *testing.T) {
	for text, want := range map[string][]string{
		"lavfi.hue,split[a][b];[a]band_hash[c];[b][c]lavfi.hstack":  {"hue, split", "hstack"},
		"lavfi.hue,lavfi.negate,band_hash,lavfi.gblur":              {"hue, negate", "gblur"},
		"band_hash[a];color=s=1920x1080,lavfi.negate[b];[a][b]psnr": {"color, negate, psnr"},
	} {
		assert.Equal(t, want, stepsOf(t, job{text, plan.OnCPU, in(software), out(x264)}.plan(t), "libavfilter"), text)
	}
}

func TestDefaultPixelsGiveWayToAFormatThatTheUserNames(t *testing.T) {
	for text, want := range map[string]frame.PixelFormat{
		"null": frame.YUV420P, "format=rgb24": frame.YUV420P, "format=yuv444p,hue": frame.YUV420P,
		"format=yuv444p": frame.YUV444P, "hue,format=yuv444p": frame.YUV444P, "colorconv=yuv444p10": frame.YUV444P10,
	} {
		planned := job{text, plan.OnCPU, in(screen), out(x264)}.plan(t)
		assert.Equal(t, want, planned.Outputs[0].In[0].Format.Pixel, text)
	}
}

func TestJSONAndGraphvizKeepLabelsAsText(t *testing.T) {
	planned := job{`[a"\\b]chromakey`, plan.OnGPU, in(software), out(plan.Sink{})}.plan(t)
	var report struct {
		Steps []struct {
			ID           int
			Name, Device string
			Inputs       []struct{ From int }
		}
	}
	require.NoError(t, json.Unmarshal(planned.JSON(), &report))
	assert.Equal(t, `[{1 input [a"\b] cpu []} {2 upload cuda [{1}]} {3 chromakey cuda [{2}]} {4 download cpu [{3}]} {5 output 0 cpu [{4}]}]`,
		fmt.Sprint(report.Steps))
	assert.Contains(t, planned.Graphviz(), `1 [label="input [a\"\\b] on cpu", fillcolor=white];`)
	assert.Contains(t, planned.Graphviz(), `3 -> 4 [label="1920x1080 yuva420p bt709 tv cuda, 30 fps"];`)
}
