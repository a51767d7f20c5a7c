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

type logClaim struct {
	logger *slog.Logger
	// watch, if set, sees each message as well, on whichever thread logs it.
	watch func(Message)
}

var logClaims sync.Map // from the address of a Log's key to its logClaim

// NewLog returns a Log, which the caller closes.
func NewLog(logger *slog.Logger) Log { return newLog(logClaim{logger: logger}) }

// watched returns another Log for the same logger, which the caller closes.
func (l Log) watched(watch func(Message)) Log {
	return newLog(logClaim{claimOf(C.uintptr_t(uintptr(l.key))).logger, watch})
}

func newLog(claim logClaim) Log {
	l := Log{C.malloc(1)}
	logClaims.Store(uintptr(l.key), claim)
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
	logClaims.Delete(uintptr(l.key))
	C.free(l.key)
}

func claimOf(key C.uintptr_t) logClaim {
	if claim, found := logClaims.Load(uintptr(key)); found {
		return claim.(logClaim)
	}
	return logClaim{}
}
