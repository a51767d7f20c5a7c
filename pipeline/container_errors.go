package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"syscall"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/gate"
)

func (c *container) explain(err error) error {
	errno, _ := errors.AsType[syscall.Errno](err)
	switch {
	case errors.Is(err, errBlocked), errors.Is(context.Cause(c.patience), errBlocked):
		return errBlocked
	case (errors.Is(err, av.ErrExit) || errors.Is(err, context.Cause(c.patience))) && c.patience.Err() != nil:
		return context.Cause(c.patience)
	case errno == syscall.EPIPE && !c.target.isRemote():
		return fmt.Errorf("its reader has closed it (%w)", errno)
	case c.started && !c.uploadsFiles() && c.target.isRemote() && slices.Contains(lostPeerErrors, errno):
		return fmt.Errorf("the connection is lost (%w)", errno)
	case errors.As(err, new(*gate.Error)):
		return c.explainRefusal(err)
	case errno == syscall.ENOSPC || errno == syscall.EDQUOT || errno == syscall.EFBIG:
		return errno // libav may have logged what it made of that
	}
	return err
}

var lostPeerErrors = []syscall.Errno{syscall.EPIPE, syscall.ECONNRESET, syscall.ECONNREFUSED, syscall.ETIMEDOUT, syscall.EIO}

// explainRefusal names the file only if it is not the target itself.
func (c *container) explainRefusal(err error) error {
	named, _ := errors.AsType[*writeError](gateFailure(err))
	if c.target.descriptor != noDescriptor || named.name == c.target.path {
		return named.err
	}
	return named
}
