package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/gofilter/gofilter/cluster/internal/flow"
)

const (
	// The server is asked about each job at most once in a round, and about one job in each pause.
	round = 500 * time.Millisecond
	pause = 20 * time.Millisecond
)

func runSubmit(ctx context.Context, args []string) error {
	flags := newFlags("submit [FLAG...] COMMAND\nThe command is gofilter's, and names files by their paths inside the workers' store.")
	pool := flags.String("pool", defaultPool, "Use the workers of the pool of this `NAME`")
	gpu := flags.Bool("gpu", false, "Use the workers that have a GPU, even if the command names none")
	detach := flags.Bool("detach", false, "Print the ID of each job, and do not wait")
	requests, err := parseJobs(flags, args)
	if err != nil {
		return err
	}
	if len(requests) == 0 {
		return usage("no command is given; try: gofilter-cluster submit -i in.mp4 out.mp4")
	}
	c, err := connect(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	ids, err := submitAll(ctx, c, requests, func(r flow.Request) string { return flow.Pool(*pool).Queue(*gpu || r.NeedsGPU()) })
	if err != nil || *detach {
		return err
	}
	if err = follow(ctx, c, ids); ctx.Err() != nil {
		return errors.New("no longer waiting, but the work goes on; gofilter-cluster cancel stops a job")
	}
	return err
}

// submitAll prints each ID as soon as its job exists.
func submitAll(ctx context.Context, c client.Client, requests []flow.Request, queue func(flow.Request) string) (ids []flow.JobID, err error) {
	for _, request := range requests {
		id, err := flow.Submit(ctx, c, queue(request), request)
		if err != nil {
			return nil, err
		}
		fmt.Println(id)
		ids = append(ids, id)
	}
	return ids, nil
}

// follow says each change in the jobs, until all have ended. It outlasts a server that is down.
func follow(ctx context.Context, c client.Client, ids []flow.JobID) error {
	shown := map[flow.JobID]flow.Status{}
	hasEnded := func(id flow.JobID) bool { return shown[id].State != "" && shown[id].State != flow.Running }
	for running := slices.Clone(ids); len(running) > 0; running = slices.DeleteFunc(running, hasEnded) {
		for _, id := range running {
			select {
			case <-time.After(max(round/time.Duration(len(running)), pause)):
			case <-ctx.Done():
				return errors.New("interrupted")
			}
			switch status, err := flow.Describe(ctx, c, id); {
			case err == nil:
				sayChanges(shown[id], status)
				shown[id] = status
			case ctx.Err() != nil:
			case errors.As(err, new(*serviceerror.Unavailable)), errors.As(err, new(*serviceerror.DeadlineExceeded)):
				say("waiting for Temporal: %v", err)
			default:
				return err
			}
		}
	}
	unfinished := slices.DeleteFunc(slices.Clone(ids), func(id flow.JobID) bool { return shown[id].State == flow.Done })
	switch {
	case len(unfinished) == 0:
		return nil
	case len(ids) == 1:
		return errors.New("the job has not succeeded")
	}
	return fmt.Errorf("%d of %d jobs have not succeeded", len(unfinished), len(ids))
}

func sayChanges(before, now flow.Status) {
	if now.Cut != before.Cut {
		say("%s: %s", now.Name, strings.TrimSpace(now.Cut))
	}
	for _, warning := range now.Warnings {
		say("%s: warning: %s", now.Name, warning)
	}
	switch {
	case now.State != flow.Running:
		say("%s: %s", now.Name, stateOf(now))
	case now.Detail != before.Detail && now.Detail != "":
		say("%s: %s", now.Name, now.Detail)
	}
}
