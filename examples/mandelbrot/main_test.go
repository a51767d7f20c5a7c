package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/pipeline"
)

const threeFrames = "fractal=160x64:2600:6050:dx=8:duration=0.1"

func rawVideo(t *testing.T, job pipeline.Job) []byte {
	path := filepath.Join(t.TempDir(), "frames.yuv")
	job.Device, job.Outputs = open(t, hwctx.CPU), []pipeline.Output{{URL: path, Video: pipeline.Video{Pixel: frame.YUV420P}}}
	require.NoError(t, render(job))
	samples, err := os.ReadFile(path)
	require.NoError(t, err)
	return samples
}

func TestFramesReachNVENCWithoutLeavingTheGPU(t *testing.T) {
	video := filepath.Join(t.TempDir(), "out.mp4")
	job := newJob(threeFrames, pipeline.Output{
		URL: video, Video: pipeline.Video{Codec: "h264_nvenc"}, Options: pipeline.Options{"tune": "lossless"},
	})
	job.Device = open(t, hwctx.CUDA)
	p, err := pipeline.Open(t.Context(), job)
	require.NoError(t, err)
	defer p.Close()
	assert.NotRegexp(t, "upload|download", p.Plan().String())
	require.NoError(t, p.Run(t.Context()))

	want := rawVideo(t, newJob(threeFrames, pipeline.Output{}))
	require.Len(t, want, 3*160*64*3/2)
	assert.Equal(t, want, rawVideo(t, pipeline.Job{Inputs: []pipeline.Input{{URL: video}}}))
}

func TestCountsThroughThePaletteAreTheSameVideo(t *testing.T) {
	colored := rawVideo(t, newJob(threeFrames+":counts=1,band_hash,palette", pipeline.Output{}))
	assert.Equal(t, rawVideo(t, newJob(threeFrames, pipeline.Output{})), colored)
}

func TestItWorksAmongOtherFilters(t *testing.T) {
	turned := rawVideo(t, newJob(threeFrames+",hflip,lavfi.hflip", pipeline.Output{}))
	assert.Equal(t, rawVideo(t, newJob(threeFrames, pipeline.Output{})), turned)
}

func TestAMistakeInAnOptionIsExplained(t *testing.T) {
	err := render(newJob("fractal=x=12800", pipeline.Output{URL: filepath.Join(t.TempDir(), "out.mp4")}))
	assert.ErrorContains(t, err, "12800 is out of range: it must be from 0 to 12799")
}
