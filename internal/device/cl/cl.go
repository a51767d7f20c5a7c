// Package cl calls OpenCL 1.2, whose library it loads at run time. It covers only what gofilter uses.
package cl

/*
#cgo LDFLAGS: -ldl
#include "library.h"
*/
import "C"

import (
	"errors"
	"fmt"
	"sync"
)

// The reasons for which there may be no device.
var (
	ErrNoLibrary = errors.New("the OpenCL library cannot be loaded")
	ErrNoDevice  = errors.New("no OpenCL driver has a device")
)

var load = sync.OnceValue(func() error {
	if problem := C.gf_cl_load(); problem != nil {
		return fmt.Errorf("%w: %s", ErrNoLibrary, C.GoString(problem))
	}
	return nil
})

// status is an error that a call returned.
type status C.int32_t

var statusTexts = map[status]string{
	C.GF_DEVICE_NOT_AVAILABLE:                      "the device is not available",
	C.GF_COMPILER_NOT_AVAILABLE:                    "the driver has no compiler",
	C.GF_MEM_OBJECT_ALLOCATION_FAILURE:             "the device is out of memory",
	C.GF_OUT_OF_RESOURCES:                          "the device is out of resources, or has been reset",
	C.GF_OUT_OF_HOST_MEMORY:                        "the host is out of memory",
	C.GF_BUILD_PROGRAM_FAILURE:                     "the driver's compiler refused it",
	C.GF_MAP_FAILURE:                               "the memory cannot be mapped",
	C.GF_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: "earlier work has failed",
	C.GF_INVALID_WORK_GROUP_SIZE:                   "the device cannot run so many threads in a group",
	C.GF_INVALID_BUFFER_SIZE:                       "it is more than the device allows in one piece",
}

func (s status) Error() string {
	if text, known := statusTexts[s]; known {
		return fmt.Sprintf("%s (OpenCL error %d)", text, int(s))
	}
	return fmt.Sprintf("OpenCL error %d", int(s))
}

func check(action string, result C.int32_t) error {
	if result == 0 {
		return nil
	}
	return fmt.Errorf("cannot %s: %w", action, status(result))
}

// signals counts the calls that may replace signal handlers, so that those of the process are noted before the first.
var signals struct {
	sync.Mutex
	calls    int
	handlers *C.SignalHandlers
}

// keepSignalHandlers comes before such a call, and its result after it.
func keepSignalHandlers() (restore func()) {
	signals.Lock()
	defer signals.Unlock()
	if signals.calls++; signals.calls == 1 {
		signals.handlers = C.gf_note_handlers()
	}
	return func() {
		signals.Lock()
		defer signals.Unlock()
		if signals.calls--; signals.calls == 0 {
			C.gf_restore_handlers(signals.handlers)
		}
	}
}
