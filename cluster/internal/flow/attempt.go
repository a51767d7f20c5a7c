package flow

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"path"
	"strings"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/gofilter/gofilter/cluster/internal/step"
	"github.com/gofilter/gofilter/cluster/internal/store"
	"github.com/gofilter/gofilter/pipeline"
)

const (
	// maxUnexplained is the attempt at which a crash, or an error of libav's, is taken for the job's own.
	maxUnexplained = 3
	// maxMessageBytes bounds each text in the history.
	maxMessageBytes = 600
)

// refusal is an error that every further attempt would meet.
type refusal struct{ error }

// attempt is one run of an activity. All that it tells Temporal is a number, or has passed forHistory.
type attempt struct {
	*Worker
	ctx     context.Context
	info    activity.Info
	log     *slog.Logger
	scratch *step.Scratch

	mu       sync.Mutex
	progress step.Progress
	result   Result
}

func (w *Worker) attempt(ctx context.Context, work func(*attempt) error) (Result, error) {
	a := &attempt{Worker: w, ctx: ctx, info: activity.GetInfo(ctx)}
	a.log = w.Logger.With("job", a.info.WorkflowExecution.ID, "activity", a.info.ActivityType.Name, "attempt", a.info.Attempt)
	defer a.keepBeating()()
	began := time.Now()
	a.log.Info("started")
	var err error
	if a.scratch, err = step.NewScratch(w.Scratch); err == nil {
		defer a.scratch.Close()
		err = work(a)
	}
	if err != nil {
		err = a.classify(err)
		a.log.Warn("failed", "error", err)
		return Result{}, err
	}
	a.log.Info("finished", "took", time.Since(began).Round(time.Millisecond))
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.result, nil
}

func (a *attempt) keepBeating() (stop func()) {
	stopped := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(time.Second):
			}
			a.mu.Lock()
			progress := a.progress
			a.mu.Unlock()
			activity.RecordHeartbeat(a.ctx, progress)
		}
	})
	return func() {
		close(stopped)
		beating.Wait()
	}
}

// classify tells Temporal whether to try again. It drops the chain of causes, which Temporal would record unfiltered.
func (a *attempt) classify(err error) error {
	if cause := context.Cause(a.ctx); temporal.IsCanceledError(cause) {
		return cause
	} else if cause != nil {
		return temporal.NewApplicationError(a.forHistory("the worker has given up the step: "+cause.Error()), failedError)
	}
	message := a.forHistory(err.Error())
	isFinal := errors.As(err, new(refusal)) || errors.Is(err, store.ErrKey) || errors.Is(err, store.ErrChanged) || errors.Is(err, store.ErrMissing)
	if failure, found := errors.AsType[*step.Failure](err); found {
		switch failure.Fault {
		case step.OfSeam:
			return temporal.NewNonRetryableApplicationError(message, seamError, nil)
		case step.OfPiece:
			return temporal.NewNonRetryableApplicationError(message, pieceError, nil, failure.Piece)
		default:
			isFinal = failure.Fault == step.OfJob || failure.Fault == step.Unexplained && a.info.Attempt >= maxUnexplained
		}
	}
	return temporal.NewApplicationErrorWithOptions(message, failedError, temporal.ApplicationErrorOptions{NonRetryable: isFinal})
}

func (a *attempt) forHistory(text string) string {
	if text = a.Store.Hide(context.WithoutCancel(a.ctx), text); len(text) > maxMessageBytes {
		text = text[:maxMessageBytes] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// run does one step of a plan.
func (a *attempt) run(p plan, order step.Order) (*pipeline.Chunks, error) {
	order.Job, order.Chunks = p.Request.Job, p.Chunks
	return a.Machine.Run(a.ctx, step.Task{
		Order: order, Store: a.Store, Inputs: p.Inputs, PieceKey: func(index int) string { return a.pieceKey(p, index) },
		Report: a.report, Log: a.note,
	}, a.scratch)
}

func (a *attempt) report(progress step.Progress) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.progress = progress
}

func (a *attempt) note(level slog.Level, text string) {
	if a.log.Log(a.ctx, level, text); level >= slog.LevelWarn {
		text = a.forHistory(text)
		a.mu.Lock()
		defer a.mu.Unlock()
		a.result.warn(text)
	}
}

// runID is the server's own name for the job, so no client can choose the folder of another.
func (a *attempt) runID() string { return a.info.WorkflowExecution.RunID }

// key returns that of a file in the job's folder.
func (a *attempt) key(names ...string) string {
	return path.Join(store.Reserved, a.runID(), path.Join(names...))
}

func (a *attempt) save(key string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return a.Store.Put(a.ctx, key, bytes.NewReader(text), int64(len(text)))
}

func (a *attempt) load(key string, value any) error {
	file, err := a.Store.Pin(a.ctx, key)
	if err != nil {
		return err
	}
	text, err := a.Store.Read(a.ctx, file, 0, file.Size)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, value)
}
