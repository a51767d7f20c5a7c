package av

/*
#include "av.h"
#include "log.h"
*/
import "C"

import (
	"log/slog"
	"runtime"
	"sync"
	"unsafe"
)

// Log claims for a logger the messages that libav logs on behalf of one job. The zero Log claims none.
type Log struct {
	// key is an address of our own, which no other user of libav can have put in a codec's context.
	key unsafe.Pointer
}

var logOwners sync.Map // from the address of a Log's key to its *slog.Logger

// NewLog returns a Log, which the caller closes.
func NewLog(logger *slog.Logger) Log {
	l := Log{C.malloc(1)}
	logOwners.Store(uintptr(l.key), logger)
	return l
}

// Claim runs call, and gives the logger what libav logs on its thread meanwhile.
func (l Log) Claim(call func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	previous := C.gf_log_claim(C.uintptr_t(uintptr(l.key)))
	defer C.gf_log_claim(previous)
	return call()
}

// Close ends all claims.
func (l Log) Close() {
	logOwners.Delete(uintptr(l.key))
	C.free(l.key)
}

func logOwner(key C.uintptr_t) *slog.Logger {
	if logger, found := logOwners.Load(uintptr(key)); found {
		return logger.(*slog.Logger)
	}
	return nil
}
