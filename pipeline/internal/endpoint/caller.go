package endpoint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/fault"
)

// grace is how long a call of the application is still waited for once its job has ended. One that is not blocked
// returns sooner, and so does not outlive the job.
const grace = 250 * time.Millisecond

// Caller calls the readers and writers of an application, one call at a time. Each call has a goroutine of its own, so
// a job can end while it blocks, and a panic does not pass through libav. It is safe for concurrent use.
type Caller struct {
	ctx context.Context
	// timeout, if it is positive, fails a call that takes longer.
	timeout time.Duration

	mu sync.Mutex
	// idle closes when the latest call has returned.
	idle    chan struct{}
	failure error
	// isStuck says that a call is no longer waited for.
	isStuck bool
}

// NewCaller returns one that starts no call after the end of ctx.
func NewCaller(ctx context.Context, timeout time.Duration) *Caller {
	c := &Caller{ctx: ctx, timeout: timeout, idle: make(chan struct{})}
	close(c.idle)
	return c
}

// Err returns the first failure, after which no call is made. A nil Caller has none.
func (c *Caller) Err() error {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.failure
}

// call returns the failure of the action. After one, the action may still be running.
func (c *Caller) call(action func() error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.failure != nil {
		return c.failure
	}
	if c.failure = fault.Cause(c.ctx); c.failure != nil {
		return c.failure
	}
	var expired <-chan time.Time
	if c.timeout > 0 {
		expired = time.After(c.timeout)
	}
	result := c.start(action)
	select {
	case c.failure = <-result:
	case <-expired:
		c.failure = fault.Mark(os.ErrDeadlineExceeded, fmt.Errorf("timed out: nothing came for %v", c.timeout))
	case <-c.ctx.Done():
		c.failure = fault.Cause(c.ctx)
		c.linger()
	}
	return c.failure
}

// cleanUp runs an action even after a failure. Behind a call that is stuck, it runs when that returns.
func (c *Caller) cleanUp(action func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.start(func() error {
		action()
		return nil
	})
	c.linger()
}

func (c *Caller) linger() {
	if !c.isStuck {
		select {
		case <-c.idle:
		case <-time.After(grace):
			c.isStuck = true
		}
	}
}

func (c *Caller) start(action func() error) <-chan error {
	earlier, idle, result := c.idle, make(chan struct{}), make(chan error, 1)
	c.idle = idle
	go func() {
		err := errGoexit
		defer func() {
			if value := recover(); value != nil {
				err = (*graph.PanicError)(fault.Recovered(value))
			}
			close(idle)
			result <- err
		}()
		<-earlier
		err = fault.Foreign(action())
	}()
	return result
}

var errGoexit = errors.New("the call has ended its goroutine")
