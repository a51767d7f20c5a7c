package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gofilter/gofilter/cluster/internal/flow"
	"github.com/gofilter/gofilter/cluster/internal/local"
)

const (
	trialWorkers = 2
	// usualPort is where a client looks for the server unless it is told otherwise.
	usualPort = 7233
)

func runTrial(ctx context.Context, args []string) error {
	var settings machineFlags
	flags := newFlags("trial [FLAG...] [COMMAND]\nWith a command or a list it runs that and ends. Otherwise it serves until Ctrl-C.")
	settings.declare(flags, ".")
	port := flags.Int("port", usualPort, "The server's `PORT` on 127.0.0.1, or 0 for any")
	requests, err := parseJobs(flags, args)
	if err != nil {
		return err
	}
	machine, files, err := settings.open(ctx)
	if err != nil {
		return err
	}
	defer files.Close()
	server, err := local.Start(ctx, *port, "")
	if err != nil {
		return err
	}
	defer server.Stop()

	// The workers outlast a Ctrl-C, so that they can clean up after the jobs that it cancels.
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	group, serving := errgroup.WithContext(serving)
	logger := slog.New(slog.NewTextHandler(os.Stderr, nil))
	if len(requests) > 0 {
		logger = slog.New(slog.DiscardHandler)
	}
	for number := range trialWorkers {
		name := fmt.Sprint("trial-", number+1)
		w := &flow.Worker{
			Name: name, Pool: defaultPool, Store: files, Machine: machine, Scratch: settings.scratch, Slots: 1, Logger: logger.With("worker", name),
		}
		group.Go(func() error { return w.Run(serving, server.Client) })
	}
	group.Go(func() error {
		defer stop()
		waiting, release := context.WithCancel(serving)
		defer release()
		defer context.AfterFunc(ctx, release)()
		defer cancelAll(serving, server)
		if len(requests) == 0 {
			say("Temporal is at %s, with %d workers on %s. Use gofilter-cluster submit from another terminal. Ctrl-C ends the trial.",
				server.Address, trialWorkers, settings.store)
			<-waiting.Done()
			return nil
		}
		ids, err := submitAll(waiting, server.Client, requests, func(flow.Request) string { return flow.Pool(defaultPool).Queue(machine.HasGPU()) })
		if err != nil {
			return err
		}
		return follow(waiting, server.Client, ids)
	})
	return group.Wait()
}

// cancelAll leaves no pieces in the store, since the server's memory of the jobs ends with the trial.
func cancelAll(ctx context.Context, server *local.Server) {
	const most, patience = 1000, 20 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	ids, _ := flow.Recent(ctx, server.Client, most) // if the server has gone, nothing can be done
	if ids = slices.DeleteFunc(ids, func(id flow.JobID) bool { return flow.Cancel(ctx, server.Client, id) != nil }); len(ids) > 0 {
		_ = follow(ctx, server.Client, ids) // it has said how they ended
	}
}
