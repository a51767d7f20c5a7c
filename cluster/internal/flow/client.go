package flow

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	workflowapi "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"

	"github.com/gofilter/gofilter/cluster/internal/step"
)

// JobID is the ID of a job's workflow.
type JobID string

// State says whether a job has ended, and how.
type State string

// The states of a job.
const (
	Running   State = "running"
	Done      State = "done"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// Status describes a job for people.
type Status struct {
	ID JobID
	// Name has its outputs.
	Name  string
	State State
	// Cut describes its chunks, once it has been cut. Detail says how far it has come, or why it has failed.
	Cut, Detail string
	Warnings    []string
}

// Submit starts a job on a queue, and does not wait for it.
func Submit(ctx context.Context, c client.Client, queue string, request Request) (JobID, error) {
	if err := request.Check(); err != nil {
		return "", err
	}
	id := "gofilter-" + strings.ToLower(rand.Text()[:12])
	name := "no file"
	if keys := request.Destinations(); len(keys) == 1 {
		name = keys[0]
	} else if len(keys) > 1 {
		name = fmt.Sprintf("%s and %d more", keys[0], len(keys)-1)
	}
	_, err := c.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: id, TaskQueue: queue, Memo: map[string]any{nameMemo: name}}, workflowName, request)
	return JobID(id), err
}

// Cancel asks a job to stop. It ends once a worker has removed its pieces.
func Cancel(ctx context.Context, c client.Client, id JobID) error {
	status, err := Describe(ctx, c, id)
	if err != nil {
		return err
	}
	if status.State != Running {
		return fmt.Errorf("the job %s has ended already (%s)", id, status.State)
	}
	return c.CancelWorkflow(ctx, string(id), "")
}

// Recent returns the jobs that are running, and then those that ended last, up to a number.
func Recent(ctx context.Context, c client.Client, most int32) (ids []JobID, err error) {
	listed, err := c.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{Query: "WorkflowType = '" + workflowName + "'", PageSize: most})
	for _, execution := range listed.GetExecutions() {
		ids = append(ids, JobID(execution.GetExecution().GetWorkflowId()))
	}
	return ids, err
}

// Describe asks only the server, so it works while no worker does.
func Describe(ctx context.Context, c client.Client, id JobID) (Status, error) {
	described, err := c.DescribeWorkflow(ctx, string(id), "")
	if errors.As(err, new(*serviceerror.NotFound)) || err == nil && described.WorkflowType.Name != workflowName {
		return Status{}, fmt.Errorf("there is no job %s", id)
	}
	if err != nil {
		return Status{}, err
	}
	info := described.RawResponse.GetWorkflowExecutionInfo()
	memo := info.GetMemo().GetFields()
	cut := decode[cutResult](memo[cutMemo])
	status := Status{ID: id, Name: decode[string](memo[nameMemo]), State: Running, Cut: cut.Summary}
	switch info.GetStatus() {
	case enums.WORKFLOW_EXECUTION_STATUS_RUNNING:
		status.Detail = progress(described.RawResponse.GetPendingActivities(), cut, info.GetTaskQueue())
		if described.RawResponse.GetWorkflowExtendedInfo().GetCancelRequested() {
			status.Detail = strings.TrimSuffix("being cancelled; "+status.Detail, "; ")
		}
	case enums.WORKFLOW_EXECUTION_STATUS_CANCELED, enums.WORKFLOW_EXECUTION_STATUS_TERMINATED:
		status.State = Cancelled
	default:
		var result Result
		err := c.GetWorkflow(ctx, string(id), "").Get(ctx, &result)
		if errors.As(err, new(serviceerror.ServiceError)) || ctx.Err() != nil {
			return Status{}, err
		}
		status.State, status.Detail, status.Warnings = Done, count(result.Files, "file"), result.Warnings
		if err != nil {
			status.State, status.Detail = Failed, explain(err)
		}
	}
	return status, nil
}

// decode gives the zero value for a payload that has not come yet.
func decode[T any](payload *common.Payload) (value T) {
	if payload != nil {
		_ = converter.GetDefaultDataConverter().FromPayload(payload, &value) // it is only shown
	}
	return value
}

func count(number int, thing string) string {
	if number == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", number, thing)
}

// progress relies on all batches being scheduled at once: those that are not pending are done.
func progress(pending []*workflowapi.PendingActivityInfo, cut cutResult, queue string) string {
	started := slices.DeleteFunc(slices.Clone(pending), func(a *workflowapi.PendingActivityInfo) bool {
		return a.GetState() == enums.PENDING_ACTIVITY_STATE_SCHEDULED
	})
	if len(pending) == 0 && cut.Summary == "" {
		return "waiting for a worker on " + queue
	} else if len(pending) == 0 {
		return ""
	}
	var text string
	switch pending[0].GetActivityType().GetName() {
	case cutActivity:
		text = "cutting"
	case piecesActivity:
		done := (cut.batches() - len(pending)) * cut.Pieces / max(cut.batches(), 1)
		text = fmt.Sprintf("%d of %d pieces made, %d in progress", done, cut.Pieces, len(started))
	case joinActivity:
		text = map[bool]string{true: "joining", false: "making it as one chunk"}[cut.Pieces > 0]
		for _, payload := range pending[0].GetHeartbeatDetails().GetPayloads() {
			if p := decode[step.Progress](payload); p.Length > 0 {
				text += fmt.Sprintf(", %.0f%%", min(100*p.Time.Seconds()/p.Length.Seconds(), 100))
			}
		}
	case cleanActivity:
		text = "cleaning up"
	}
	const noticeable = 3 * time.Second
	if len(started) == 0 && time.Since(pending[0].GetScheduledTime().AsTime()) > noticeable {
		text += "; waiting for a worker on " + queue
	}
	for _, a := range pending {
		if failure := a.GetLastFailure(); failure != nil {
			return fmt.Sprintf("%s; attempt %d after: %s", text, a.GetAttempt(), failure.GetMessage())
		}
	}
	return text
}
