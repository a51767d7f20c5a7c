package gpufailure

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/pipeline"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// job is a pipeline whose result is lossless, whichever encoder it gets.
type job struct {
	inputs []pipeline.Input
	graph  string
	codec  string
	kind   hwctx.Kind
	// uses names calls that show that the job takes the intended route.
	uses []string
	// want is the pictures that the CPU makes.
	want []byte
}

// The simulated NVDEC reads only what the simulated NVENC wrote.
func clipForNVDEC(t *testing.T) pipeline.Input {
	return pipeline.Input{URL: testmedia.Make(t, "talk.mp4",
		"-f lavfi -i testsrc2=size=160x64 -frames:v 6 -pix_fmt yuv420p -c:v h264_nvenc")}
}

func keyingJob(t *testing.T) job {
	background := testmedia.Make(t, "studio.png", "-f lavfi -i smptebars=size=160x64 -frames:v 1")
	return job{
		inputs: []pipeline.Input{clipForNVDEC(t), {URL: background}},
		graph:  "[0:v]chromakey=lime:0.2:0.1[fg];[1:v][fg]overlay",
		uses:   []string{"cuvidDecodePicture", "cuLaunchKernel", "nvEncRegisterResource"},
	}.withResult(t)
}

// greenscreenJob has a key that is fused and one that is not.
func greenscreenJob(t *testing.T) job {
	return job{
		inputs: []pipeline.Input{{URL: "color=0x30A038:size=160x64:duration=0.12,drawbox=60:20:40:44:tan:fill", Format: "lavfi"}},
		graph:  "[0:v]split=3[a][b][c];[a]greenscreen[d];[b]greenscreen=feather=1[e];[c][d]overlay=20[f];[f][e]overlay=-20",
		uses:   []string{"cuMemAlloc_v2", "cuLaunchKernel"},
	}.withResult(t)
}

func screenJob(t *testing.T) job {
	const typing = "smptebars=size=160x64,drawbox=8:8:8:8:white:fill:enable='gte(n,2)',drawbox=8:48:8:8:red:fill:enable='gte(n,4)'"
	screen := testmedia.Make(t, "screen.nut", "-f lavfi -i %s -frames:v 7 -pix_fmt bgra -c:v rawvideo", typing)
	return job{
		inputs: []pipeline.Input{{URL: screen}},
		graph:  "[0:v]band_hash=rows=16,colorconv",
		uses:   []string{"cuMemcpy2DAsync_v2", "cuLaunchKernel", "nvEncRegisterResource"},
	}.withResult(t)
}

// softwareEncodingJob is what a card with no NVENC does.
func softwareEncodingJob(t *testing.T) job {
	return job{
		inputs: []pipeline.Input{clipForNVDEC(t)},
		graph:  "[0:v]scale=80:32:flags=lanczos,band_hash", codec: "ffv1",
		uses: []string{"cuvidDecodePicture", "cuLaunchKernel", "cuMemAllocHost_v2"},
	}.withResult(t)
}

// hostFramesJob leaves the upload to NVENC.
func hostFramesJob(t *testing.T) job {
	j := job{
		inputs: []pipeline.Input{{URL: "testsrc2=size=160x64:duration=0.2", Format: "lavfi"}},
		graph:  "[0:v]hflip", kind: hwctx.CPU,
		uses: []string{"nvEncLockInputBuffer"},
	}.withResult(t)
	j.codec = "h264_nvenc"
	return j
}

func (j job) on(kind hwctx.Kind) job {
	j.kind = kind
	return j
}

func (j job) withResult(t *testing.T) job {
	result := j.on(hwctx.CPU).run(t)
	require.NoError(t, result.err)
	j.want = result.pictures(t)
	require.NotEmpty(t, j.want)
	return j
}

type outcome struct {
	err       error
	log, path string
	// context is the one that the device had.
	context uintptr
}

func (j job) describe(path string) pipeline.Job {
	output := pipeline.Output{URL: path, Video: pipeline.Video{Codec: j.codec}}
	if j.codec != "ffv1" {
		output.Options = pipeline.Options{"qp": "0"}
	}
	return pipeline.Job{Inputs: j.inputs, Graphs: []string{j.graph}, Outputs: []pipeline.Output{output}}
}

func (j job) run(t *testing.T) outcome {
	device, err := hwctx.Open(hwctx.Config{Kind: j.kind})
	require.NoError(t, err)
	defer device.Close()
	result := j.runOn(t, device)
	result.context = device.Handles().Context
	return result
}

// runOn leaves it to the pipeline to open a device if it is given none.
func (j job) runOn(t *testing.T, device *hwctx.Device) outcome {
	const hung = 2 * time.Minute
	ctx, cancel := context.WithTimeout(t.Context(), hung)
	defer cancel()
	result := outcome{path: filepath.Join(t.TempDir(), "out.mkv")}
	described := j.describe(result.path)
	var log strings.Builder
	described.Device, described.Logger = device, slog.New(slog.NewTextHandler(&log, nil))
	result.err = pipeline.Run(ctx, described)
	require.NoError(t, ctx.Err(), "the job hangs")
	result.log = log.String()
	return result
}

// pictures decodes the output in software.
func (o outcome) pictures(t *testing.T) []byte {
	device, err := hwctx.Open(hwctx.Config{Kind: hwctx.CPU})
	require.NoError(t, err)
	raw := o.path + ".yuv"
	require.NoError(t, pipeline.Run(t.Context(), pipeline.Job{
		Inputs: []pipeline.Input{{URL: o.path}}, Outputs: []pipeline.Output{{URL: raw}},
		Device: device, Logger: slog.New(slog.DiscardHandler),
	}))
	pictures, err := os.ReadFile(raw)
	require.NoError(t, err)
	return pictures
}

func (j job) requireRight(t *testing.T, o outcome) {
	t.Helper()
	require.NoError(t, o.err, o.log)
	got := o.pictures(t)
	require.True(t, bytes.Equal(j.want, got), "the pictures are wrong: %d bytes, where the CPU gives %d\n%s", len(got), len(j.want), o.log)
}
