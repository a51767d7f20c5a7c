// Package flow is the Temporal workflow that runs a job in chunks, with its activities, its worker and its client.
//
// The workflow cuts the job, has the pieces made in parallel, and joins them. All of that runs on one task queue.
// The plan and the pieces are in the store, so the history has only the request and a few numbers for each piece.
package flow

import (
	"errors"
	"slices"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/gofilter/gofilter/pipeline"
)

// These names are in histories, which must still replay after an upgrade.
const (
	workflowName   = "gofilter"
	cutActivity    = "Cut"
	piecesActivity = "MakePieces"
	joinActivity   = "Join"
	cleanActivity  = "Clean"

	// The types of the activities' errors. That of a piece has its index as its detail.
	failedError = "Failed"
	seamError   = "Seam"
	pieceError  = "DamagedPiece"

	nameMemo = "name"
	cutMemo  = "cut"
)

const (
	// maxBatches keeps a job inside Temporal's limits of 2,000 pending activities and 51,200 events. A job with more
	// pieces gives several to each activity.
	maxBatches = 1000
	// maxRemakes bounds the pieces that the join may find damaged.
	maxRemakes = 10
	// maxAttempts allows for workers that are lost, and for a store that is down for some minutes.
	maxAttempts      = 12
	heartbeatTimeout = 30 * time.Second
	longestActivity  = 7 * 24 * time.Hour
	maxWarnings      = 5
)

// Result is that of a workflow or an activity that has succeeded.
type Result struct {
	// Files counts those that were written, and Warnings has the first few.
	Files    int      `json:",omitempty"`
	Warnings []string `json:",omitempty"`
}

func (r *Result) warn(warnings ...string) {
	for _, warning := range warnings {
		if len(r.Warnings) < maxWarnings && !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
}

// planID names a plan in the job's folder of the store. It is empty for a job of one chunk.
type planID string

// cutResult stands for a plan.
type cutResult struct {
	Result
	Plan    planID
	Pieces  int
	Summary string
}

func (c cutResult) batches() int { return min(c.Pieces, maxBatches) }

// batch is the pieces from First up to End.
type batch struct {
	Plan       planID
	First, End int
}

func runJob(ctx workflow.Context, request Request) (result Result, err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: longestActivity, HeartbeatTimeout: heartbeatTimeout,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: maxAttempts, MaximumInterval: time.Minute},
		WaitForCancellation: true, // so that nothing writes once the cleaning has begun
	})
	for care := pipeline.Quick; care <= pipeline.Uncut; care++ {
		if result, err = runWithCare(ctx, request, care); ofType(err, seamError) == nil {
			break
		}
	}
	cleaning, _ := workflow.NewDisconnectedContext(ctx)
	if left := workflow.ExecuteActivity(urgently(cleaning), cleanActivity).Get(cleaning, nil); left != nil {
		result.Warnings = append(result.Warnings, "the job's pieces are left in the store: "+explain(left))
	}
	if err != nil && ctx.Err() != nil {
		err = ctx.Err() // the activity that was asked to stop may have timed out instead
	}
	return result, err
}

// urgently lets a job that is nearly done pass the pieces of the jobs behind it.
func urgently(ctx workflow.Context) workflow.Context {
	return workflow.WithPriority(ctx, temporal.Priority{PriorityKey: 1})
}

func runWithCare(ctx workflow.Context, request Request, care pipeline.Care) (Result, error) {
	var cut cutResult
	if err := workflow.ExecuteActivity(ctx, cutActivity, request, care).Get(ctx, &cut); err != nil {
		return Result{}, err
	}
	if err := workflow.UpsertMemo(ctx, map[string]any{cutMemo: cut}); err != nil {
		return Result{}, err
	}
	result := cut.Result
	batches := make([]batch, cut.batches())
	for i := range batches {
		batches[i] = batch{cut.Plan, i * cut.Pieces / len(batches), (i + 1) * cut.Pieces / len(batches)}
	}
	for remakes := 0; ; remakes++ {
		if err := makeAll(ctx, batches, &result); err != nil {
			return Result{}, err
		}
		ctx = urgently(ctx)
		var joined Result
		err := workflow.ExecuteActivity(ctx, joinActivity, cut.Plan).Get(ctx, &joined)
		var index int
		if damage := ofType(err, pieceError); damage == nil || remakes == maxRemakes || damage.Details(&index) != nil {
			result.Files = joined.Files
			result.warn(joined.Warnings...)
			return result, err
		}
		batches = []batch{{cut.Plan, index, index + 1}}
	}
}

// makeAll cancels the other batches at the first failure, and waits for them.
func makeAll(ctx workflow.Context, batches []batch, result *Result) (failure error) {
	making, cancel := workflow.WithCancel(ctx)
	defer cancel()
	selector := workflow.NewSelector(ctx)
	for _, b := range batches {
		selector.AddFuture(workflow.ExecuteActivity(making, piecesActivity, b), func(done workflow.Future) {
			var made Result
			if err := done.Get(ctx, &made); err != nil && failure == nil {
				failure = err
				cancel()
			}
			result.warn(made.Warnings...)
		})
	}
	for range batches {
		selector.Select(ctx)
	}
	return failure
}

// ofType returns the activity's own error if it has that type, and otherwise nil.
func ofType(err error, errorType string) *temporal.ApplicationError {
	if own, found := errors.AsType[*temporal.ApplicationError](err); found && own.Type() == errorType {
		return own
	}
	return nil
}

// explain strips the numbers and identities in which Temporal wraps a failure.
func explain(err error) string {
	if _, timedOut := errors.AsType[*temporal.TimeoutError](err); timedOut {
		return "the worker stopped answering, and the step has been tried too often"
	}
	if own, found := errors.AsType[*temporal.ApplicationError](err); found {
		return own.Message()
	}
	return err.Error()
}
