package pipeline

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// pipeRetry is how soon a wait for a pipe's reader notices the end of its context.
	pipeRetry = 50 * time.Millisecond
	// pipeAtom is what a pipe that has room takes without blocking.
	pipeAtom = 4096
)

// pipeWriter writes to a pipe and gives up when its context ends, which libav's own writer cannot do.
type pipeWriter struct {
	ctx        context.Context
	descriptor int
	// most is the longest write that cannot block.
	most int
}

func (t *target) isPipe() bool {
	return t.info != nil && (t.info.Mode()&fs.ModeNamedPipe != 0 || t.descriptor != noDescriptor && t.info.Mode()&fs.ModeSocket != 0)
}

// openPipe waits until a FIFO has a reader.
func (t *target) openPipe(ctx context.Context) (*pipeWriter, error) {
	const flags = unix.O_WRONLY | unix.O_NONBLOCK | unix.O_CLOEXEC
	if t.descriptor != noDescriptor {
		// Other processes share the descriptor's flags, so one that does not block must be opened anew.
		if own, err := unix.Open(descriptorPath(t.descriptor), flags, 0); err == nil {
			return &pipeWriter{ctx, own, math.MaxInt}, nil
		}
		shared, err := unix.FcntlInt(uintptr(t.descriptor), unix.F_DUPFD_CLOEXEC, 0)
		return &pipeWriter{ctx, shared, pipeAtom}, err
	}
	for {
		own, err := unix.Open(t.path, flags, 0)
		if !errors.Is(err, unix.ENXIO) && !errors.Is(err, unix.EINTR) {
			return &pipeWriter{ctx, own, math.MaxInt}, err
		}
		if err := sleep(ctx, pipeRetry); err != nil {
			return nil, err
		}
	}
}

func (w *pipeWriter) Write(data []byte) (written int, err error) {
	watched := []unix.PollFd{{Fd: int32(w.descriptor), Events: unix.POLLOUT}}
	for written < len(data) {
		if err := w.ctx.Err(); err != nil {
			return written, err
		}
		if ready, _ := unix.Poll(watched, int(pipeRetry.Milliseconds())); ready <= 0 {
			continue
		}
		rest := data[written:]
		switch count, err := unix.Write(w.descriptor, rest[:min(len(rest), w.most)]); {
		case err == nil:
			written += count
		case !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR):
			return written, err
		}
	}
	return written, nil
}

func (w *pipeWriter) Close() error { return unix.Close(w.descriptor) }
