package jobs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

var errPeerLeft = fmt.Errorf("the peer left: %w", io.EOF)

// assertFailsWith runs a job with one more output, and checks that it leaves the old file of that one alone.
func (f *fixture) assertFailsWith(ctx context.Context, job Job, cause error) error {
	f.t.Helper()
	path := f.write("old.nut", []byte("old"))
	job.Outputs = append(job.Outputs, Output{URL: "old.nut", Video: Video{Codec: "rawvideo", Frames: 20}})
	err := Run(ctx, f.complete(job))
	assert.ErrorContains(f.t, err, cause.Error())
	assert.NotErrorIs(f.t, err, io.EOF)
	if errors.Is(cause, errPeerLeft) {
		assert.ErrorIs(f.t, err, errPeerLeft)
	}
	kept, readErr := os.ReadFile(path)
	require.NoError(f.t, readErr)
	assert.Len(f.t, kept, len("old"))
	return err
}

func TestACallbacksEOFFailsTheJob(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), makeClip(t)
	for _, cause := range []error{io.EOF, errPeerLeft} {
		packets := func(context.Context, Packet) error { return cause }
		for _, out := range []Output{
			{Frames: func(context.Context, *frame.Frame) error { return cause }},
			{Packets: packets, Video: Video{Codec: "mpeg4"}},
			{Packets: packets, Video: Video{Codec: "copy"}, Audio: Audio{Codec: "copy"}},
		} {
			_ = f.assertFailsWith(f.ctx, Job{Inputs: []Input{{URL: clip}}, Outputs: []Output{out}}, cause)
		}
	}
}

func TestACauseThatWrapsEOFFailsTheJob(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	for _, cause := range []error{io.EOF, errPeerLeft} {
		ctx, cancel := context.WithCancelCause(f.ctx)
		out := Output{Frames: func(ctx context.Context, _ *frame.Frame) error {
			cancel(cause)
			<-ctx.Done()
			return nil
		}}
		_ = f.assertFailsWith(ctx, Job{Inputs: []Input{lavfi(testVideo)}, Outputs: []Output{out}}, cause)
		_ = f.assertFailsWith(ctx, Job{Inputs: []Input{lavfi(testVideo)}}, cause) // now in Open
	}
}

func TestAFiltersEOFOrPanicFailsTheJob(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	defer testenv.NoteHoldings().AssertNoneAdded(t)
	for _, method := range []string{"Set", "Output", "Open", "Process", "Flush", "Close"} {
		for _, panics := range []bool{false, true} {
			hook := func(called string) error {
				if called != method {
					return nil
				} else if panics {
					panic(errPeerLeft)
				}
				return errPeerLeft
			}
			// The output's limit on frames closes the filter early, unless the input is shorter.
			in := lavfi(testVideo)
			if method == "Flush" {
				in = lavfi("testsrc2=size=32x32:duration=0.1")
			}
			job := Job{Inputs: []Input{in}, Graphs: []string{"faulty=level=1"}, Filters: graphtest.Faulty(hook)}
			_, recovered := errors.AsType[*graph.PanicError](f.assertFailsWith(f.ctx, job, errPeerLeft))
			assert.Equal(t, panics, recovered, method)
		}
	}
}
