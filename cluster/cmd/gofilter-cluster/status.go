package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gofilter/gofilter/cluster/internal/flow"
	"github.com/gofilter/gofilter/internal/cli"
)

func jobIDs(words []string) (ids []flow.JobID) {
	for _, word := range words {
		ids = append(ids, flow.JobID(word))
	}
	return ids
}

func stateOf(status flow.Status) string {
	return strings.TrimSuffix(string(status.State)+": "+status.Detail, ": ")
}

func runStatus(ctx context.Context, args []string) error {
	const latest = 20
	flags := newFlags(fmt.Sprintf("status [FLAG...] [JOB...]\nWith no job it shows the latest %d.", latest))
	wait := flags.Bool("wait", false, "Show progress until the jobs have ended, and fail unless all succeed")
	if err := parseFlags(flags, args); err != nil {
		return err
	}
	c, err := connect(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	ids := jobIDs(flags.Args())
	if len(ids) == 0 {
		if ids, err = flow.Recent(ctx, c, latest); err != nil {
			return err
		}
	}
	if *wait {
		return follow(ctx, c, ids)
	}
	for _, id := range ids {
		status, err := flow.Describe(ctx, c, id)
		if err != nil {
			return err
		}
		line, _, _ := strings.Cut(stateOf(status), "\n") // the error of a graph goes on to quote it
		fmt.Println(cli.Printable(fmt.Sprintf("%s  %s  %s", id, status.Name, line)))
	}
	return nil
}

func runCancel(ctx context.Context, args []string) error {
	flags := newFlags("cancel JOB...")
	if err := parseFlags(flags, args); err != nil {
		return err
	}
	if flags.NArg() == 0 {
		return usage("no job is named; gofilter-cluster status lists them")
	}
	c, err := connect(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	for _, id := range jobIDs(flags.Args()) {
		err = errors.Join(err, flow.Cancel(ctx, c, id))
	}
	return err
}
