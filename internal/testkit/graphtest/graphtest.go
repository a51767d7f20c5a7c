// Package graphtest runs graphs for tests, on clips that graphs of sources make.
package graphtest

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
)

// Job is a graph with its inputs.
type Job struct {
	Graph  string
	Inputs []Clip
	// Config needs no Inputs. With no Outputs, they take anything; with no Device, it runs on the CPU.
	Config graph.Config
	// Extra holds native filters besides ours.
	Extra       []filter.Definition
	Limits      graph.Limits
	Confinement *graph.Confinement
	// Limit, if not 0, closes each output after so many frames.
	Limit int
}

// Result is what a job gave. Its frames live until the test ends.
type Result struct {
	Outputs   []Clip
	Plan, Log string
	// Sent counts the frames that the graph asked for on each input.
	Sent []int
}

// Device opens a device until the test ends.
func Device(t testing.TB, kind hwctx.Kind) *hwctx.Device {
	t.Helper()
	device, err := hwctx.Open(hwctx.Config{Kind: kind})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, device.Close()) })
	return device
}

// Source returns the output of a graph with no inputs.
func Source(t testing.TB, text string) Clip {
	t.Helper()
	return Job{Graph: text}.Run(t).Outputs[0]
}

// Filter returns the only output of a graph, having checked that the CPU and the GPU agree on it.
func Filter(t testing.TB, text string, inputs ...Clip) Clip {
	t.Helper()
	return Job{Graph: text, Inputs: inputs}.RunOnBoth(t).Outputs[0]
}

// RunOnBoth runs the job on the CPU and on CUDA, and checks that they give the same frames. With
// GOFILTER_TEST_OPENCL=1, OpenCL takes the place of CUDA.
func (j Job) RunOnBoth(t testing.TB) Result {
	t.Helper()
	cpu := j.Run(t)
	kind := hwctx.CUDA
	if os.Getenv("GOFILTER_TEST_OPENCL") == "1" {
		kind = hwctx.OpenCL
	}
	j.Config.Device, j.Config.Placement = Device(t, kind), graph.OnCUDA
	for i, gpu := range j.Run(t).Outputs {
		require.Equal(t, cpu.Outputs[i].Digest(), gpu.Digest(), "output %d differs on %s", i, j.Config.Device.Name())
	}
	return cpu
}

// Run runs a job that must succeed.
func (j Job) Run(t testing.TB) Result {
	t.Helper()
	result, err := j.Try(t)
	require.NoError(t, err)
	return result
}

// Try runs a job, sending frames only as they are asked for, and checks that none leaks.
func (j Job) Try(t testing.TB) (result Result, err error) {
	t.Helper()
	before := av.LiveFrames()
	defer func() {
		for _, output := range result.Outputs {
			before += len(output.Frames)
			t.Cleanup(output.Release)
		}
		assert.Equal(t, before, av.LiveFrames(), "live frames")
	}()
	description, err := graph.Parser{Natives: append(filters.All(), j.Extra...), Limits: j.Limits, Confinement: j.Confinement}.Parse(j.Graph)
	if err != nil {
		return result, err
	}
	var log bytes.Buffer
	g, err := graph.New(description, j.config(t, description, &log))
	if err != nil {
		return result, err
	}
	result = Result{Plan: g.Plan().String(), Sent: make([]int, len(j.Inputs))}
	for i := range description.Outputs() {
		format, rate := g.Plan().Output(i)
		result.Outputs = append(result.Outputs, Clip{Input: graph.Input{Format: format, FrameRate: rate}})
	}
	err = errors.Join(j.pump(t, g, &result), g.Close())
	result.Log = log.String()
	return result, err
}

func (j Job) config(t testing.TB, description *graph.Description, log io.Writer) graph.Config {
	config := j.Config
	config.Logger = slog.New(slog.NewTextHandler(log, nil))
	if config.Device == nil {
		config.Device = Device(t, hwctx.CPU)
	}
	if config.Outputs == nil {
		config.Outputs = make([]graph.Output, len(description.Outputs()))
	}
	for _, clip := range j.Inputs {
		config.Inputs = append(config.Inputs, clip.Input)
	}
	return config
}

func (j Job) pump(t testing.TB, g *graph.Graph, result *Result) error {
	for output, ok := g.NextOutput(); ok; output, ok = g.NextOutput() {
		f, err := g.Receive(t.Context(), output)
		var need *graph.NeedInputError
		switch {
		case errors.As(err, &need):
			err = j.send(g, need.Input, &result.Sent[need.Input])
		case f != nil:
			clip := &result.Outputs[output]
			if clip.Frames = append(clip.Frames, f); len(clip.Frames) == j.Limit {
				g.CloseOutput(output)
			}
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
	}
	return nil
}

func (j Job) send(g *graph.Graph, input int, sent *int) error {
	frames := j.Inputs[input].Frames
	if *sent == len(frames) {
		g.CloseInput(input)
		return nil
	}
	*sent++
	return g.Send(input, frames[*sent-1])
}

// Clip is frames with their description.
type Clip struct {
	graph.Input
	Frames []*frame.Frame
}
