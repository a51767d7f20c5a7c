package flow

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/gofilter/gofilter/cluster/internal/sandbox"
	"github.com/gofilter/gofilter/cluster/internal/step"
	"github.com/gofilter/gofilter/cluster/internal/store"
	"github.com/gofilter/gofilter/hwctx"
)

// heartbeatInterval is how soon a cancel is noticed. It is also how long a step waits for a server that is down.
const heartbeatInterval = 5 * time.Second

// Pool is a group of workers that share a store.
type Pool string

// Queue returns the task queue of the pool's workers that have a GPU, or of those that have none.
func (p Pool) Queue(hasGPU bool) string {
	if hasGPU {
		return string(p) + "-gpu"
	}
	return string(p) + "-cpu"
}

// Worker runs the workflow and its activities. Its program must call step.ServeIfChild.
type Worker struct {
	// Name is what Temporal calls the worker. The default has its process and its host.
	Name    string
	Pool    Pool
	Store   *store.Store
	Machine step.Machine
	// Scratch is a folder with room for the outputs of a job.
	Scratch string
	// Slots is how many steps run at once, and Drain how long they may go on once the worker is asked to stop.
	Slots  int
	Drain  time.Duration
	Logger *slog.Logger
}

// Run takes work until ctx ends.
func (w *Worker) Run(ctx context.Context, c client.Client) error {
	if err := w.prepare(); err != nil {
		return err
	}
	queue := w.Pool.Queue(w.Machine.HasGPU())
	// The SDK would end the steps only as it returns, too late to tell the server, which would wait for their heartbeats.
	const timeToReport = 8 * time.Second
	working, giveUp := context.WithCancelCause(context.WithoutCancel(ctx))
	defer giveUp(nil)
	polling := worker.New(c, queue, worker.Options{
		Identity: w.Name, MaxConcurrentActivityExecutionSize: w.Slots, MaxHeartbeatThrottleInterval: heartbeatInterval,
		BackgroundActivityContext: working, WorkerStopTimeout: w.Drain + timeToReport,
	})
	w.register(polling)
	stop := make(chan any)
	defer context.AfterFunc(ctx, func() {
		close(stop)
		time.AfterFunc(w.Drain, func() { giveUp(errors.New("it was asked to stop")) })
	})()
	w.Logger.Info("waiting for work", "queue", queue, "confined", !w.Machine.Unconfined)
	return polling.Run(stop)
}

// prepare keeps a worker that could only fail from taking work.
func (w *Worker) prepare() error {
	if err := sandbox.Check(); err != nil && !w.Machine.Unconfined {
		return fmt.Errorf("%w; --unconfined runs jobs without it", err)
	}
	device, err := hwctx.Open(w.Machine.Device)
	if err != nil {
		return err
	}
	if err := device.Close(); err != nil {
		return err
	}
	return step.Sweep(w.Scratch)
}

// registry is a worker, or the SDK's test environment.
type registry interface {
	RegisterWorkflowWithOptions(function any, options workflow.RegisterOptions)
	RegisterActivityWithOptions(function any, options activity.RegisterOptions)
}

func (w *Worker) register(r registry) {
	r.RegisterWorkflowWithOptions(runJob, workflow.RegisterOptions{Name: workflowName})
	r.RegisterActivityWithOptions(w.cut, activity.RegisterOptions{Name: cutActivity})
	r.RegisterActivityWithOptions(w.makePieces, activity.RegisterOptions{Name: piecesActivity})
	r.RegisterActivityWithOptions(w.join, activity.RegisterOptions{Name: joinActivity})
	r.RegisterActivityWithOptions(w.clean, activity.RegisterOptions{Name: cleanActivity})
}
