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

// Scope claims what libav does on behalf of one job: its messages for a logger, and its files for a gate. The
// threads that libav starts meanwhile stay claimed. The zero Scope claims nothing.
type Scope struct {
	// key is an address of our own, which no other user of libav can have put in a codec's context.
	key unsafe.Pointer
}

type scopeClaim struct {
	logger  *slog.Logger
	secrets secret.Known
	// access is nil if files are left to libav.
	access *gate.Access
	// filterInputs is nil if those are left to libav.
	filterInputs *FilterInputs
	// watch, if set, sees each message as well, on whichever thread logs it.
	watch func(Message)
}

var claims sync.Map // from the address of a Scope's key to its scopeClaim

// NewScope returns a Scope, which the caller closes. With an access, GateFiles must have succeeded.
func NewScope(logger *slog.Logger, secrets secret.Known, access *gate.Access) Scope {
	return newScope(scopeClaim{logger: logger, secrets: secrets, access: access})
}

// TakeFilterInputs has the filters' own inputs read by those rules. It comes before any Claim.
func (s Scope) TakeFilterInputs(rules FilterInputs) {
	claim := s.claim()
	claim.filterInputs = &rules
	claims.Store(uintptr(s.key), claim)
}

// WithAccess returns another Scope that differs in its access. The caller closes it.
func (s Scope) WithAccess(access *gate.Access) Scope {
	claim := s.claim()
	claim.access = access
	return newScope(claim)
}

func (s Scope) claim() scopeClaim { return claimOf(C.uintptr_t(uintptr(s.key))) }

// watched returns another Scope for the same logger, which the caller closes.
func (s Scope) watched(watch func(Message)) Scope {
	claim := s.claim()
	claim.watch = watch
	return newScope(claim)
}

func newScope(claim scopeClaim) Scope {
	s := Scope{C.malloc(1)}
	claims.Store(uintptr(s.key), claim)
	return s
}

// Claim runs call, and claims what libav does on its thread meanwhile.
func (s Scope) Claim(call func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	previous := C.gf_log_claim(C.uintptr_t(uintptr(s.key)))
	defer C.gf_log_claim(previous)
	return call()
}

// Run is Claim for a call that cannot fail.
func (s Scope) Run(call func()) {
	_ = s.Claim(func() error {
		call()
		return nil
	})
}

// Close ends all claims.
func (s Scope) Close() {
	claims.Delete(uintptr(s.key))
	C.free(s.key)
}

//export gfIsOwner
func gfIsOwner(key C.uintptr_t) C.bool {
	_, found := claims.Load(uintptr(key))
	return C.bool(found)
}

func claimOf(key C.uintptr_t) scopeClaim {
	if claim, found := claims.Load(uintptr(key)); found {
		return claim.(scopeClaim)
	}
	return scopeClaim{}
}
