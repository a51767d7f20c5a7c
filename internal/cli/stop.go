package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/gofilter/gofilter/pipeline"
)

// echoTime is how long after a request to stop a signal counts as the same request. timeout(1), sudo
// and a closing terminal each deliver two for one.
const echoTime = time.Second

// quitKey stands for q among the signals.
const quitKey = syscall.Signal(0)

// abandonTimeout is how long a job that has been called off may stay in a call that nothing interrupts.
const abandonTimeout = 2 * time.Second

func catchSignals() chan os.Signal {
	requests := make(chan os.Signal, 1)
	for _, wanted := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(wanted) { // as under nohup
			signal.Notify(requests, wanted)
		}
	}
	return requests
}

// limitCPUTime has the system send a request to stop after so many seconds, unless those are zero.
func limitCPUTime(seconds int64, requests chan<- os.Signal) error {
	if seconds == 0 {
		return nil
	}
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_CPU, &limit); err != nil {
		return err
	}
	signal.Notify(requests, syscall.SIGXCPU)
	limit.Cur = min(uint64(seconds), limit.Cur)
	return syscall.Setrlimit(syscall.RLIMIT_CPU, &limit)
}

func abandon(cancel context.CancelCauseFunc) {
	cancel(pipeline.ErrInterrupted)
	time.AfterFunc(abandonTimeout, func() { os.Exit(exitInterrupted) })
}

// openUnless gives up at a signal, since there is nothing to finish yet.
func openUnless(ctx context.Context, open func(context.Context) (runner, error), requests <-chan os.Signal) (runner, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	opened, signalled := make(chan struct{}), make(chan bool)
	go func() {
		select {
		case <-opened:
			signalled <- false
		case <-requests:
			abandon(cancel)
			signalled <- true
		}
	}()
	p, err := open(ctx)
	if close(opened); <-signalled && err == nil {
		p.Close()
		return nil, pipeline.ErrInterrupted
	}
	return p, err
}

// stopOnRequest has q or a signal finish the outputs. A later Ctrl-C or SIGTERM ends the context,
// which abandons them, and one more kills the process.
func (c *command) stopOnRequest(ctx context.Context, p runner, requests chan os.Signal) (_ context.Context, release func()) {
	var keys keyboard
	if c.mayReadKeys() {
		go func() {
			if keys.waitForQuit() {
				requests <- quitKey
			}
		}()
	}
	ctx, cancel := context.WithCancelCause(ctx)
	finish := func(request os.Signal) {
		if request == quitKey {
			p.Stop()
		} else {
			p.Interrupt()
		}
		if c.resumeFolder == "" {
			c.job.Logger.Info("finishing the outputs; another Ctrl-C abandons them")
		}
	}
	go func() {
		if waitForInsistence(ctx, requests, finish) {
			keys.release()
			signal.Stop(requests)
			abandon(cancel)
		}
	}()
	// The signals stay caught, so that an echo cannot kill a process that has finished its work.
	return ctx, func() {
		keys.release()
		cancel(nil)
	}
}

// waitForInsistence calls finish at the first request, and reports whether a second came before ctx ended.
func waitForInsistence(ctx context.Context, requests <-chan os.Signal, finish func(os.Signal)) bool {
	var first time.Time
	for {
		select {
		case <-ctx.Done():
			return false
		case request := <-requests:
			if first.IsZero() {
				first = time.Now()
				go finish(request) // a terminal that takes no output must not hold up the next request
			} else if request != syscall.SIGHUP && request != quitKey && time.Since(first) >= echoTime {
				return true
			}
		}
	}
}
