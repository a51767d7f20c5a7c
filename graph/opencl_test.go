package graph_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/bench/assets"
	"github.com/gofilter/gofilter/internal/bench/everyday"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
)

func TestEveryNativeFilterRunsOnOpenCL(t *testing.T) {
	for _, native := range filters.All() {
		traits := native.New().Traits()
		assert.Equal(t, traits.CUDA, traits.OpenCL, native.Name)
	}
}

func TestOpenCLHasThePlansOfCUDAAndTheBytesOfTheCPU(t *testing.T) {
	const width, height, seconds = 192, 96, 0.2
	folder := t.TempDir()
	require.NoError(t, assets.Write(folder))
	graphs := append(everyday.Graphs(width, height, seconds, folder),
		everyday.Graph{Inputs: []everyday.Input{everyday.Film, everyday.GreenScreen}, Text: "[1:v]greenscreen[k];[0:v][k]overlay=10:6"},
		everyday.Graph{Inputs: []everyday.Input{everyday.GreenScreen}, Text: "bwdif,transpose,pad=iw+9:ih+4,chromakey,reverse,gblur=2"})
	cuda := gt.Device(t, hwctx.CUDA)
	testpicture.OnEachOpenCL(t, func(t *testing.T, device *hwctx.Device) {
		for _, g := range graphs {
			job := gt.Job{Graph: g.Text}
			for _, input := range g.Inputs {
				job.Inputs = append(job.Inputs, gt.Source(t, input.Source(width, height)+",trim=end=0.2"))
			}
			want := job.Run(t)
			job.Config = graph.Config{Device: device, Placement: graph.OnCUDA}
			got := job.Run(t)
			assert.Equal(t, want.Outputs[0].Digest(), got.Outputs[0].Digest(), g.Text)
			job.Config.Device = cuda
			assert.Equal(t, strings.Fields(strings.NewReplacer("cuda", "opencl", "CUDA", "OpenCL").Replace(job.Run(t).Plan)), strings.Fields(got.Plan))
		}
	})
}

// forCUDAAlone is an application's filter, which passes its frames on.
type forCUDAAlone struct{ filter.Filter }

func (f forCUDAAlone) Traits() filter.Traits {
	traits := f.Filter.Traits()
	traits.CUDA = true
	return traits
}

func TestAFilterWithOnlyACUDAKernelRunsOnTheHostBesideOpenCL(t *testing.T) {
	passing := gt.Faulty(func(string) error { return nil })[0]
	own := filter.Definition{Name: "own", New: func() filter.Filter { return forCUDAAlone{passing.New()} }}
	job := gt.Job{Graph: "hflip,own,negate", Inputs: []gt.Clip{pattern(t, 2)}, Extra: []filter.Definition{own}}
	want := job.Run(t)
	job.Config = graph.Config{Device: testpicture.OpenCL(t, true), Placement: graph.OnCUDA}
	got := job.Run(t)
	assert.Equal(t, want.Outputs[0].Digest(), got.Outputs[0].Digest())
	assert.Regexp(t, `(?s)opencl +hflip.*cpu +own.*it has no kernel for OpenCL.*opencl +negate`, got.Plan)

	job.Config.Outputs = []graph.Output{{Memory: frame.CUDA}}
	_, err := job.Try(t)
	assert.ErrorContains(t, err, "frames in cuda memory, and its device is OpenCL")
}
