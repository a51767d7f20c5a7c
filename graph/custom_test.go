package graph_test

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
)

// ramp is an application's source of grey pictures, each one code brighter than the last.
type ramp struct {
	frames int
	lies   bool
	format frame.Format
}

var rampDefinition = []filter.Definition{{Name: "ramp", New: func() filter.Filter { return &ramp{frames: 1} }}}

func (r *ramp) Options() []filter.Option {
	return []filter.Option{filter.Int(&r.frames, "frames", 1, 255, ""), filter.Bool(&r.lies, "lies", "")}
}

func (*ramp) Traits() filter.Traits { return filter.Traits{} }

func (*ramp) Output([]filter.Stream) (frame.Format, error) {
	return frame.Format{Width: 1, Height: 1, Pixel: "gray", TimeBase: frame.Rational{Num: 1, Den: 10}}, nil
}

func (r *ramp) Open(setup filter.Setup) (filter.Processor, error) {
	opened := *r
	if opened.format = setup.Output; r.lies {
		opened.format.Width++
	}
	return &opened, nil
}

func (r *ramp) Process(in filter.Input, emit filter.Emit) error {
	if in.Number == int64(r.frames) {
		return io.EOF
	}
	picture, err := frame.New(r.format)
	if err == nil {
		picture.Plane(0).Row(0)[0] = byte(in.Number)
		picture.SetPTS(in.Number)
		emit(picture)
	}
	return err
}

func (*ramp) Flush(filter.Emit) error { return nil }
func (*ramp) Close() error            { return nil }

func TestAnApplicationsSourceIsUsedByName(t *testing.T) {
	out := gt.Job{Graph: "ramp=3,reverse", Extra: rampDefinition}.Run(t).Outputs[0]
	assert.Equal(t, []int{0, 100, 200}, out.Milliseconds())
	assert.Equal(t, []int{2}, out.Pixel(0, 0, 0))
}

func TestAFilterThatBreaksItsWordIsNamed(t *testing.T) {
	_, err := gt.Job{Graph: "ramp=lies=1", Extra: rampDefinition}.Try(t)
	assert.ErrorContains(t, err, "ramp: it emitted 2x1 gray host, but its Output gave 1x1 gray host")
}

func TestDemandingCUDAOfAFilterWithoutAKernelFails(t *testing.T) {
	config := graph.Config{Device: gt.Device(t, hwctx.CUDA), Placement: graph.OnCUDA}
	_, err := gt.Job{Graph: "ramp", Extra: rampDefinition, Config: config}.Try(t)
	assertFault(t, err, "§ramp", "ramp has no CUDA kernel")
}
