package main

import (
	"context"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/cluster/internal/flow"
	"github.com/gofilter/gofilter/cluster/internal/step"
	"github.com/gofilter/gofilter/cluster/internal/store"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/cli"
)

const defaultPool = "gofilter"

// machineFlags are those that a worker and the trial share.
type machineFlags struct {
	store, device, scratch string
	unconfined             bool
}

func (m *machineFlags) declare(flags *pflag.FlagSet, defaultStore string) {
	flags.StringVar(&m.store, "store", defaultStore, "The `PLACE` of the jobs' files: a shared folder, or s3://BUCKET")
	flags.StringVar(&m.device, "device", "cpu", "The `DEVICE` to work on: cpu, or a GPU such as cuda[:N], opencl[:N] or vaapi[:NODE]")
	flags.StringVar(&m.scratch, "scratch", os.TempDir(), "A local `FOLDER` with room for the outputs of a job")
	flags.BoolVar(&m.unconfined, "unconfined", false, "Let jobs use any filter, and all files and hosts that the worker can reach")
}

// open returns the machine and its store, which the caller closes.
func (m *machineFlags) open(ctx context.Context) (step.Machine, *store.Store, error) {
	device, err := cli.ParseDevice(m.device)
	switch {
	case err != nil || device.Kind == hwctx.Auto:
		return step.Machine{}, nil, usage("--device decides the worker's queue, so it must be cpu, cuda[:N], opencl[:N] or vaapi[:NODE]")
	case m.store == "":
		return step.Machine{}, nil, usage("--store must name a shared folder, or s3://BUCKET")
	}
	files, err := store.Open(ctx, m.store)
	return step.Machine{Device: device, Unconfined: m.unconfined}, files, err
}

func runWorker(ctx context.Context, args []string) (err error) {
	var machine machineFlags
	w := &flow.Worker{Logger: slog.New(slog.NewTextHandler(os.Stderr, nil))}
	flags := newFlags("worker --store PLACE [FLAG...]")
	machine.declare(flags, "")
	flags.StringVar((*string)(&w.Pool), "pool", defaultPool, "Take work from the queue `NAME`-cpu, or with a GPU from NAME-gpu")
	flags.IntVar(&w.Slots, "slots", 1, "Run `N` steps at once")
	flags.DurationVar(&w.Drain, "drain", 20*time.Second, "Give the steps in progress this `TIME` to finish after SIGTERM or Ctrl-C")
	switch err := parseFlags(flags, args); {
	case err != nil:
		return err
	case flags.NArg() > 0:
		return usage("a worker takes only flags, and %q is none", flags.Arg(0))
	case w.Slots < 1 || w.Drain < 0:
		return usage("--slots must be at least 1, and --drain cannot be negative")
	}
	w.Scratch = machine.scratch
	if w.Machine, w.Store, err = machine.open(ctx); err != nil {
		return err
	}
	defer w.Store.Close()
	c, err := connect(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	return w.Run(ctx, c)
}
