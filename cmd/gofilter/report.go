package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gofilter/gofilter/internal/gate"
)

// report is where -progress goes. It is written on a goroutine of its own, so that whoever watches cannot hold up
// the job. A nil report takes nothing.
type report struct {
	blocks chan string
	done   chan error
	giveUp context.CancelFunc
}

// openReport tells fail of a file that cannot be written.
func (c *command) openReport(files *gate.Gate, fail func(error)) (*report, error) {
	url := c.progressURL
	descriptor, isStandard := map[string]int{"-": syscall.Stdout, "pipe:": syscall.Stdout, "pipe:1": syscall.Stdout, "pipe:2": syscall.Stderr}[url]
	switch {
	case url == "":
		return nil, nil
	case !isStandard && (strings.Contains(url, "://") || strings.HasPrefix(url, "pipe:")):
		return nil, usage("-progress %s is not supported; give a file, pipe:1 or pipe:2", url)
	}
	ctx, giveUp := context.WithCancel(context.Background())
	access := files.Access(ctx, gate.Rights{Overwrite: c.overwrite, FillsEmpty: true, Failed: func(err *gate.Error) {
		if !isWatcherGone(err) {
			fail(reportFailure(err))
		}
	}})
	access.GoLive()
	path := strings.TrimPrefix(url, "file:")
	open := func() (*gate.File, error) { return access.Create(path, gate.Replacing) }
	if isStandard {
		open = func() (*gate.File, error) { return access.Borrow(url, descriptor) }
	}
	open = sync.OnceValues(open)
	// Only a FIFO has to wait, for its reader.
	if info, _ := os.Stat(path); isStandard || info == nil || info.Mode()&fs.ModeNamedPipe == 0 {
		file, err := open()
		if err == nil && !isStandard { // a full disk must show before any output is replaced
			_, err = file.Write([]byte(moment{elapsed: progressInterval}.block("continue")))
		}
		if err != nil {
			giveUp()
			return nil, reportFailure(err)
		}
	}
	const backlog = 120 // a minute
	r := &report{make(chan string, backlog), make(chan error, 1), giveUp}
	go func() { r.done <- r.write(open, func() error { return files.Commit(access) }) }()
	return r, nil
}

func reportFailure(err error) error {
	if errors.Is(err, gate.ErrInput) || errors.Is(err, gate.ErrTwice) {
		return usage("-progress %w", err)
	}
	return fmt.Errorf("cannot write progress to %w", err)
}

func (r *report) write(open func() (*gate.File, error), commit func() error) error {
	file, err := open()
	if err != nil {
		return err
	}
	for block := range r.blocks {
		_, _ = file.Write([]byte(block)) // commit reports it
	}
	_ = file.Close()
	return commit()
}

func (r *report) send(block string) {
	if r == nil {
		return
	}
	select {
	case r.blocks <- block:
	default:
	}
}

// isWatcherGone picks out what is no reason to fail a job.
func isWatcherGone(err error) bool {
	return errors.Is(err, syscall.EPIPE) || errors.Is(err, context.Canceled)
}

func (r *report) close() error {
	if r == nil {
		return nil
	}
	close(r.blocks)
	defer r.giveUp()
	defer time.AfterFunc(time.Second, r.giveUp).Stop()
	if err := <-r.done; err != nil && !isWatcherGone(err) {
		return reportFailure(err)
	}
	return nil
}
