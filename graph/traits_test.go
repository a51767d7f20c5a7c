package graph_test

import (
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

// counter is an application's filter that counts its moments and passes the main input on.
type counter struct {
	traits  filter.Traits
	moments *atomic.Int64
}

// counterNamed gives it so many inputs, which take yuv420p.
func counterNamed(name string, inputs int, traits filter.Traits) ([]filter.Definition, *atomic.Int64) {
	traits.Inputs = slices.Repeat([]filter.Pad{{Pixels: []frame.PixelFormat{frame.YUV420P}}}, inputs)
	c := counter{traits, new(atomic.Int64)}
	return []filter.Definition{{Name: name, New: func() filter.Filter { return c }}}, c.moments
}

func (counter) Options() []filter.Option {
	return []filter.Option{filter.Bool(new(bool), "own", "")}
}

func (c counter) Traits() filter.Traits { return c.traits }

func (counter) Output(inputs []filter.Stream) (frame.Format, error) {
	if inputs[0].Format.Width < 16 {
		return frame.Format{}, errors.ErrUnsupported
	}
	return inputs[0].Format, nil
}

func (c counter) Open(filter.Setup) (filter.Processor, error) { return c, nil }

func (c counter) Process(in filter.Input, emit filter.Emit) error {
	c.moments.Add(1)
	emit(in.Frames[0].Ref())
	return nil
}

func (counter) Flush(filter.Emit) error { return nil }
func (counter) Close() error            { return nil }

func TestATimeInvariantFilterWorksOnceOnALoopedPicture(t *testing.T) {
	for _, c := range []struct {
		graph         string
		inputs        int
		timeInvariant bool
		moments       int64
	}{
		{"count", 1, false, 3},
		{"count", 1, true, 1},
		{"count=enable='gt(n,0)'", 1, true, 3},
		{"split,count", 2, true, 1},
	} {
		extra, moments := counterNamed("count", c.inputs, filter.Traits{TimeInvariant: c.timeInvariant, Enable: true})
		out := gt.Job{Graph: c.graph, Extra: extra, Inputs: []gt.Clip{picture(t, true)}, Limit: 3}.Run(t).Outputs[0]
		assert.Equal(t, []int{0, 40, 80}, out.Milliseconds(), c.graph)
		assert.Equal(t, c.moments, moments.Load(), c.graph)
	}
}

func TestATimeInvariantFilterFollowsItsMovingInput(t *testing.T) {
	extra, _ := counterNamed("count", 2, filter.Traits{TimeInvariant: true})
	out := gt.Job{Graph: "count", Extra: extra, Inputs: []gt.Clip{picture(t, true), pattern(t, 3)}}.Run(t).Outputs[0]
	assert.Equal(t, []int{0, 100, 200}, out.Milliseconds())
}

func TestAnApplicationsFilterFallsBackToLibavfilterAsItsTraitsSay(t *testing.T) {
	for _, c := range []struct {
		graph    string
		fallback filter.Fallback
		native   bool
	}{
		{"format=yuv444p,negate", filter.FallbackByOption, true},
		{"format=yuv420p,negate", filter.FallbackByFormat, true},
		{"format=yuv444p,negate", filter.FallbackByFormat, false},
		{"format=yuv444p,negate=own=1", filter.FallbackByFormat, true},
		{"format=yuv420p,scale=8:8,negate", filter.FallbackByFormat, false},
		{"lavfi.hue,format=yuv420p,negate", filter.FallbackByFormat, true},
		{"lavfi.hue,format=yuv420p,negate", filter.FallbackAfterLibavfilter, false},
	} {
		extra, moments := counterNamed("negate", 1, filter.Traits{Fallback: c.fallback})
		out := gt.Job{Graph: c.graph, Extra: extra, Inputs: []gt.Clip{pattern(t, 2)}}.Run(t).Outputs[0]
		require.Len(t, out.Milliseconds(), 2, c.graph)
		assert.Equal(t, c.native, moments.Load() > 0, "%s with fallback %d", c.graph, c.fallback)
	}
}
