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

	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/internal/secret"
)

// Log claims what libav does on behalf of one job: its messages for a logger, and its files for a gate. The
// threads that libav starts meanwhile stay claimed. The zero Log claims nothing.
type Log struct {
	// key is an address of our own, which no other user of libav can have put in a codec's context.
	key unsafe.Pointer
}

type logClaim struct {
	logger  *slog.Logger
	secrets secret.Known
	// access is nil if files are left to libav.
	access *gate.Access
	// watch, if set, sees each message as well, on whichever thread logs it.
	watch func(Message)
}

var logClaims sync.Map // from the address of a Log's key to its logClaim

// NewLog returns a Log, which the caller closes. With an access, GateFiles must have succeeded.
func NewLog(logger *slog.Logger, secrets secret.Known, access *gate.Access) Log {
	return newLog(logClaim{logger: logger, secrets: secrets, access: access})
}

// WithAccess returns another Log that differs in its access. The caller closes it.
func (l Log) WithAccess(access *gate.Access) Log {
	claim := l.claim()
	claim.access = access
	return newLog(claim)
}

func (l Log) claim() logClaim { return claimOf(C.uintptr_t(uintptr(l.key))) }

// watched returns another Log for the same logger, which the caller closes.
func (l Log) watched(watch func(Message)) Log {
	claim := l.claim()
	claim.watch = watch
	return newLog(claim)
}

func newLog(claim logClaim) Log {
	l := Log{C.malloc(1)}
	logClaims.Store(uintptr(l.key), claim)
	return l
}

// Claim runs call, and claims what libav does on its thread meanwhile.
func (l Log) Claim(call func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	previous := C.gf_log_claim(C.uintptr_t(uintptr(l.key)))
	defer C.gf_log_claim(previous)
	return call()
}

// Run is Claim for a call that cannot fail.
func (l Log) Run(call func()) {
	_ = l.Claim(func() error {
		call()
		return nil
	})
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
