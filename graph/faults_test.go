package graph_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	gt "github.com/gofilter/gofilter/internal/testkit/graphtest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

var faultyGraphs = map[string]string{"faulty": "testsrc2=s=16x16:d=0.12,faulty=level=1,hflip", "faultysrc": "faultysrc=level=1,hflip"}

var errShortTable = fmt.Errorf("reading the table: %w", io.EOF)

func failingIn(method string, err error) func(string) error {
	return func(called string) error {
		if called == method {
			return err
		}
		return nil
	}
}

func explode(value error) { panic(value) }

func assertPanicOf(t *testing.T, name string, value, err error) {
	t.Helper()
	failure, is := errors.AsType[*graph.FilterError](err)
	require.True(t, is, "%v", err)
	assert.Equal(t, name, failure.Filter)
	recovered, is := errors.AsType[*graph.PanicError](err)
	require.True(t, is, "%v", err)
	assert.Equal(t, value, recovered.Value)
	assert.Contains(t, string(recovered.Stack), "graph_test.explode")
	assert.ErrorContains(t, err, name+": panic: "+value.Error())
	assert.ErrorIs(t, err, value)
	assert.NotErrorIs(t, err, io.EOF)
	assert.NotErrorAs(t, err, new(*graph.Error), "the graph is not at fault")
}

func openFaulty(t *testing.T, text string, hook func(string) error) *graph.Graph {
	description, err := graph.Parse(text, gt.Faulty(hook))
	require.NoError(t, err)
	g, err := graph.New(description, graph.Config{Device: gt.Device(t, hwctx.CPU), Outputs: make([]graph.Output, 1)})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, g.Close()) })
	return g
}

func TestOnlyASourcesBareEOFEndsAStream(t *testing.T) {
	for name, text := range faultyGraphs {
		for _, method := range []string{"Set", "Output", "Open", "Process", "Flush", "Close"} {
			t.Run(name+"/"+method, func(t *testing.T) {
				_, err := gt.Job{Graph: text, Extra: gt.Faulty(failingIn(method, errShortTable))}.Try(t)
				assert.ErrorIs(t, err, errShortTable)
				assert.NotErrorIs(t, err, io.EOF)

				result, err := gt.Job{Graph: text, Extra: gt.Faulty(failingIn(method, io.EOF))}.Try(t)
				if name == "faultysrc" && method == "Process" {
					require.NoError(t, err)
					assert.Len(t, result.Outputs[0].Frames, 1)
					return
				}
				assert.ErrorContains(t, err, "EOF")
				assert.NotErrorIs(t, err, io.EOF)
			})
		}
	}
}

func TestACauseThatWrapsEOFDoesNotEndAnOutput(t *testing.T) {
	g := openFaulty(t, "faultysrc", failingIn("", nil))
	for _, cause := range []error{io.EOF, errShortTable} {
		ctx, cancel := context.WithCancelCause(t.Context())
		cancel(cause)
		_, err := g.Receive(ctx, 0)
		assert.EqualError(t, err, cause.Error())
		assert.NotErrorIs(t, err, io.EOF)
	}
}

func TestAFilterCannotAskForInputInTheGraphsName(t *testing.T) {
	need := &graph.NeedInputError{Input: 7}
	_, err := openFaulty(t, "faultysrc", failingIn("Process", need)).Receive(t.Context(), 0)
	assert.ErrorIs(t, err, need)
	assert.NotErrorAs(t, err, new(*graph.NeedInputError))
}

func TestCloseReportsAFilterThatFailedInCloseOutput(t *testing.T) {
	_, err := gt.Job{Graph: "faultysrc", Extra: gt.Faulty(failingIn("Close", errShortTable)), Limit: 1}.Try(t)
	assert.ErrorIs(t, err, errShortTable)
}

// Every call of every method panics in its turn, since the graph calls some of them from several places.
func TestAPanicInAnyCallIsAFilterError(t *testing.T) {
	device, err := hwctx.Open(hwctx.Config{Kind: hwctx.CPU, Threads: 4})
	require.NoError(t, err)
	defer device.Close()
	defer testenv.NoteHoldings().AssertNoneAdded(t)
	for name, text := range faultyGraphs {
		methods := map[string]bool{}
		for fatal := int64(1); ; fatal++ {
			var calls, opened, closed atomic.Int64
			var method string
			hook := func(called string) error {
				if called == "Close" {
					closed.Add(1)
				}
				if calls.Add(1) == fatal {
					method = called
					explode(errShortTable)
				}
				if called == "Open" {
					opened.Add(1)
				}
				return nil
			}
			_, err := gt.Job{Graph: text, Extra: gt.Faulty(hook), Config: graph.Config{Device: device}}.Try(t)
			assert.Equal(t, opened.Load(), closed.Load(), "after a panic in %s", method)
			if method == "" {
				require.NoError(t, err)
				break
			}
			methods[method] = true
			assertPanicOf(t, name, errShortTable, err)
		}
		assert.Len(t, methods, 10, "%v", methods)
	}
}

func TestAPanicInALiveChangeRefusesOnlyThatChange(t *testing.T) {
	for _, method := range []string{"New", "Options", "Traits", "Set", "Output"} {
		armed := false
		g := openFaulty(t, "faultysrc@mine", func(called string) error {
			if armed && called == method {
				explode(errShortTable)
			}
			return nil
		})
		armed = true
		assertPanicOf(t, "faultysrc@mine", errShortTable, g.SetOptions("faultysrc", graph.Set("level", 2)))
		armed = false
		require.NoError(t, g.SetOptions("faultysrc", graph.Set("level", 3)), method)
		f, err := g.Receive(t.Context(), 0)
		require.NoError(t, err, method)
		f.Release()
	}
}

func TestAPanicDoesNotHandAFilterToLibavfilter(t *testing.T) {
	natives := gt.Faulty(func(called string) error {
		if called == "Set" {
			explode(errors.ErrUnsupported)
		}
		return nil
	})
	natives[0].Name = "hue"
	_, err := graph.Parse("hue=1", natives)
	assertPanicOf(t, "hue", errors.ErrUnsupported, err)
}
