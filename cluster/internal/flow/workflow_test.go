package flow

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"

	"github.com/gofilter/gofilter/pipeline"
)

func newEnvironment(w *Worker) *testsuite.TestWorkflowEnvironment {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	env := suite.NewTestWorkflowEnvironment().SetTestTimeout(2 * time.Minute)
	w.register(env)
	return env
}

// script stands in for the activities, and notes their calls.
type script struct {
	pieces int
	// fail gives the error of a call, which is numbered from 1 among those of the same name.
	fail func(call string, number int) error

	mu    sync.Mutex
	calls map[string]int
	last  string
}

func (s *script) call(format string, arguments ...any) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last = fmt.Sprintf(format, arguments...)
	if s.calls[s.last]++; s.fail == nil {
		return nil
	}
	return s.fail(s.last, s.calls[s.last])
}

// environment has each batch take so long on the workflow's clock.
func (s *script) environment(batchTime time.Duration) *testsuite.TestWorkflowEnvironment {
	s.calls = map[string]int{}
	env := newEnvironment(&Worker{})
	env.OnActivity(cutActivity, mock.Anything, mock.Anything, mock.Anything).Return(func(_ context.Context, _ Request, care pipeline.Care) (cutResult, error) {
		cut := cutResult{Plan: planID("abc"[care : care+1]), Pieces: s.pieces}
		if care == pipeline.Uncut {
			cut.Pieces = 0
		}
		return cut, s.call("cut %s", cut.Plan)
	})
	env.OnActivity(piecesActivity, mock.Anything, mock.Anything).After(batchTime).Return(func(_ context.Context, b batch) (Result, error) {
		return Result{Warnings: []string{"odd"}}, s.call("pieces %s %d-%d", b.Plan, b.First, b.End)
	})
	env.OnActivity(joinActivity, mock.Anything, mock.Anything).Return(func(_ context.Context, id planID) (Result, error) {
		return Result{Files: 1}, s.call("join %s", id)
	})
	env.OnActivity(cleanActivity, mock.Anything).Return(func(context.Context) (Result, error) { return Result{}, s.call("clean") })
	return env
}

func (s *script) run(t *testing.T) (result Result, err error) {
	env := s.environment(0)
	env.ExecuteWorkflow(workflowName, Request{})
	assert.Equal(t, "clean", s.last)
	err = env.GetWorkflowResult(&result)
	return result, err
}

func failing(calls map[string]error) func(string, int) error {
	return func(call string, _ int) error { return calls[call] }
}

func TestALostPieceIsTheOnlyOneMadeAgain(t *testing.T) {
	s := script{pieces: 3, fail: func(call string, number int) error {
		if call == "pieces a 1-2" && number < 4 {
			return temporal.NewApplicationError("the worker has gone", failedError)
		}
		return nil
	}}
	result, err := s.run(t)
	require.NoError(t, err)
	assert.Equal(t, Result{Files: 1, Warnings: []string{"odd"}}, result)
	assert.Equal(t, map[string]int{"cut a": 1, "pieces a 0-1": 1, "pieces a 1-2": 4, "pieces a 2-3": 1, "join a": 1, "clean": 1}, s.calls)
}

func TestASeamStartsTheJobOverWithMoreCare(t *testing.T) {
	seam := temporal.NewNonRetryableApplicationError("seam", seamError, nil)
	s := script{pieces: 1, fail: failing(map[string]error{"pieces a 0-1": seam, "join b": seam})}
	_, err := s.run(t)
	require.NoError(t, err)
	assert.Equal(t, map[string]int{"cut a": 1, "pieces a 0-1": 1, "cut b": 1, "pieces b 0-1": 1, "join b": 1, "cut c": 1, "join c": 1, "clean": 1}, s.calls)
}

func TestAPieceThatIsAlwaysDamagedFailsTheJob(t *testing.T) {
	s := script{pieces: 2, fail: failing(map[string]error{"join a": temporal.NewNonRetryableApplicationError("damaged", pieceError, nil, 1)})}
	_, err := s.run(t)
	assert.Equal(t, "damaged", explain(err))
	assert.Equal(t, map[string]int{"cut a": 1, "pieces a 0-1": 1, "pieces a 1-2": 1 + maxRemakes, "join a": 1 + maxRemakes, "clean": 1}, s.calls)
}

func TestAFailedPieceFailsTheJobWithItsOwnError(t *testing.T) {
	s := script{pieces: 4, fail: failing(map[string]error{"pieces a 2-3": temporal.NewNonRetryableApplicationError("broken", failedError, nil)})}
	_, err := s.run(t)
	assert.Equal(t, "broken", explain(err))
	assert.NotContains(t, s.calls, "join a")
}

func TestACancelledJobCleansUp(t *testing.T) {
	s := script{pieces: 4}
	env := s.environment(time.Hour)
	env.RegisterDelayedCallback(env.CancelWorkflow, time.Second)
	env.ExecuteWorkflow(workflowName, Request{})
	assert.True(t, temporal.IsCanceledError(env.GetWorkflowError()), "%v", env.GetWorkflowError())
	assert.Equal(t, 1, s.calls["clean"])
	assert.NotContains(t, s.calls, "join a")
}

func TestAJobOfManyPiecesHasFewActivities(t *testing.T) {
	s := script{pieces: 25_013}
	_, err := s.run(t)
	require.NoError(t, err)
	assert.Less(t, len(s.calls), 2000, "Temporal's limit on pending activities")
	ends := map[int]int{}
	for call := range s.calls {
		var first, end int
		if _, err := fmt.Sscanf(call, "pieces a %d-%d", &first, &end); err == nil {
			ends[first] = end
		}
	}
	reached := 0
	for range len(ends) {
		reached = ends[reached]
	}
	assert.Equal(t, s.pieces, reached, "the batches follow one another with no gap")
}
