package graph_test

import (
	"errors"
	"io"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

// session is an open graph of one output, which a test drives frame by frame.
type session struct {
	*graph.Graph
	t      *testing.T
	inputs []gt.Clip
	sent   []int
	out    gt.Clip
}

// start opens the job's graph until the test ends, and then checks that no frame has leaked.
func start(t *testing.T, job gt.Job) *session {
	t.Helper()
	before := av.LiveFrames()
	parser := graph.Parser{Natives: append(filters.All(), job.Extra...), Limits: job.Limits, Confinement: job.Confinement}
	description, err := parser.Parse(job.Graph)
	require.NoError(t, err)
	config := job.Config
	config.Logger, config.Outputs = slog.New(slog.DiscardHandler), make([]graph.Output, len(description.Outputs()))
	if config.Device == nil {
		config.Device = gt.Device(t, hwctx.CPU)
	}
	for _, clip := range job.Inputs {
		config.Inputs = append(config.Inputs, clip.Input)
	}
	s := &session{t: t, inputs: job.Inputs, sent: make([]int, len(job.Inputs))}
	s.Graph, err = graph.New(description, config)
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, s.Close())
		s.out.Release()
		assert.Equal(t, before, av.LiveFrames(), "live frames")
	})
	return s
}

// take receives so many frames, and sends those of the clips as they are asked for.
func (s *session) take(count int) {
	s.t.Helper()
	for count > 0 {
		f, err := s.Receive(s.t.Context(), 0)
		if need, is := errors.AsType[*graph.NeedInputError](err); is {
			s.sendNext(need.Input)
			continue
		}
		require.NoError(s.t, err)
		s.out.Frames, count = append(s.out.Frames, f), count-1
	}
}

func (s *session) sendNext(input int) {
	s.t.Helper()
	if frames := s.inputs[input].Frames; s.sent[input] < len(frames) {
		s.send(input, frames[s.sent[input]])
		s.sent[input]++
	} else {
		s.CloseInput(input)
	}
}

func (s *session) send(input int, f *frame.Frame) {
	s.t.Helper()
	require.NoError(s.t, s.Send(input, f))
}

// drain receives what the graph gives with no more input, and returns the number of frames.
func (s *session) drain() (count int) {
	s.t.Helper()
	for ; ; count++ {
		f, err := s.Receive(s.t.Context(), 0)
		if _, needs := errors.AsType[*graph.NeedInputError](err); needs || errors.Is(err, io.EOF) {
			return count
		}
		require.NoError(s.t, err)
		s.out.Frames = append(s.out.Frames, f)
	}
}

func (s *session) statsOf(name string) graph.FilterStats {
	s.t.Helper()
	for _, stats := range s.Stats() {
		if stats.Name == name {
			return stats
		}
	}
	require.Fail(s.t, "no step is called "+name, s.Plan().String())
	return graph.FilterStats{}
}

// onEveryRoute runs a test fused and unfused on the CPU, and on CUDA.
func onEveryRoute(t *testing.T, name string, test func(*testing.T, graph.Config)) {
	t.Run(name, func(t *testing.T) {
		t.Run("fused", func(t *testing.T) { test(t, graph.Config{}) })
		t.Run("unfused", func(t *testing.T) { test(t, graph.Config{NoFuse: true}) })
		t.Run("cuda", func(t *testing.T) { test(t, graph.Config{Device: gt.Device(t, hwctx.CUDA), Placement: graph.OnCUDA}) })
	})
}
