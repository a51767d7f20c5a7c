package av

// #include "demux_watch.h"
import "C"

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"
)

// watchdog ends the calls of a Demuxer in which nothing arrives. The zero watchdog lets them wait.
type watchdog struct{ c *C.gf_watchdog }

func newWatchdog(format *C.AVFormatContext, patience time.Duration, listens bool) (watchdog, error) {
	if patience <= 0 {
		return watchdog{}, nil
	}
	c := C.gf_watchdog_new(format, C.int64_t(patience.Microseconds()), C.bool(listens))
	if c == nil {
		return watchdog{}, ErrNoMemory
	}
	return watchdog{c}, nil
}

// watch runs a call. Many formats take an interrupt for the end or for damage, so it replaces their error.
func (w watchdog) watch(call func() error) error {
	if w.c == nil {
		return call()
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	C.gf_watchdog_arm(w.c)
	err := call()
	if w.c.listening = false; err != nil && w.c.expired {
		return timeoutError(time.Duration(w.c.patience) * time.Microsecond)
	}
	return err
}

func (w watchdog) close() {
	if w.c != nil {
		C.gf_watchdog_free(w.c)
	}
}

type timeoutError time.Duration

func (e timeoutError) Error() string {
	return fmt.Sprintf("timed out: nothing came for %v", time.Duration(e))
}

func (timeoutError) Unwrap() error { return os.ErrDeadlineExceeded }

func isTimeout(err error) bool { return errors.Is(err, os.ErrDeadlineExceeded) }
