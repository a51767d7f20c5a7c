package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/internal/secret"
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
	if c.progressURL == "" {
		return nil, nil
	}
	ctx, giveUp := context.WithCancel(context.Background())
	access := files.Access(ctx, gate.Rights{Overwrite: c.overwrite, FillsEmpty: true, Failed: func(err *gate.Error) {
		if !isWatcherGone(err) {
			fail(reportFailure(err))
		}
	}})
	access.GoLive()
	open, err := c.reachWatcher(ctx, access)
	if err != nil {
		giveUp()
		return nil, reportFailure(err)
	}
	const backlog = 120 // a minute
	r := &report{make(chan string, backlog), make(chan error, 1), giveUp}
	go func() { r.done <- r.write(open, func() error { return files.Commit(access) }) }()
	return r, nil
}

// connectTimeout bounds the wait for a server that is to get progress.
const connectTimeout = 15 * time.Second

// reachWatcher opens at once all but a FIFO, which has to wait for its reader.
func (c *command) reachWatcher(ctx context.Context, access *gate.Access) (open func() (io.WriteCloser, error), err error) {
	url := cmp.Or(map[string]string{"-": "pipe:1", "pipe:": "pipe:1"}[c.progressURL], c.progressURL)
	descriptor, numberErr := strconv.Atoi(strings.TrimPrefix(url, "pipe:"))
	path, protocol := strings.TrimPrefix(url, "file:"), av.Protocol(url)
	switch info, _ := os.Stat(path); {
	case protocol == "pipe" && numberErr == nil:
		open = func() (io.WriteCloser, error) { return access.Borrow(url, descriptor) }
	case info == nil && protocol != "file" && (protocol != "" || strings.Contains(url, "://")):
		if confinement := c.job.Confinement; confinement != nil && !slices.Contains(confinement.Protocols, protocol) {
			return nil, usage("%s: its protocol is not among those allowed", secret.URL(url))
		}
		open = func() (io.WriteCloser, error) { return connect(ctx, url) }
	case info != nil && info.Mode()&fs.ModeNamedPipe != 0:
		return func() (io.WriteCloser, error) { return access.Create(path, gate.Replacing) }, nil
	default:
		open = func() (io.WriteCloser, error) {
			file, err := access.Create(path, gate.Replacing)
			if err == nil { // a full disk must show before any output is replaced
				_, err = file.Write([]byte(moment{elapsed: c.statsPeriod}.block("continue")))
			}
			return file, err
		}
	}
	open = sync.OnceValues(open)
	_, err = open()
	return open, err
}

func connect(ctx context.Context, url string) (io.WriteCloser, error) {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer time.AfterFunc(connectTimeout, func() { giveUp(os.ErrDeadlineExceeded) }).Stop()
	connection, err := av.CreateURL(ctx, url)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", secret.URL(url), cmp.Or(context.Cause(ctx), err))
	}
	return connection, nil
}

func reportFailure(err error) error {
	if errors.Is(err, gate.ErrInput) || errors.Is(err, gate.ErrTwice) {
		return usage("-progress %w", err)
	}
	return fmt.Errorf("cannot write progress to %w", err)
}

func (r *report) write(open func() (io.WriteCloser, error), commit func() error) error {
	file, err := open()
	if err != nil {
		return err
	}
	for block := range r.blocks {
		_, _ = file.Write([]byte(block)) // commit reports it for a file, and a watcher may leave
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
