package av

// #include "log.h"
import "C"

import (
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
)

// Nearly every call into libav is captured and nearly none logs, so a capture has no state until it has a message.

// captureTag names one capture. An odd one is silent: it drops the messages that are less than warnings.
type captureTag uintptr

var captures struct {
	last atomic.Uintptr
	// holding counts the entries of held.
	holding atomic.Int64
	mu      sync.Mutex
	held    map[captureTag][]Message
}

func capture(call func(), silent bool) (held []Message) {
	tag := captureTag(captures.last.Add(2))
	if silent {
		tag++
	}
	runtime.LockOSThread()
	current := C.gf_log_capture()
	previous := *current
	*current = C.uintptr_t(tag)
	defer func() {
		*current = previous
		runtime.UnlockOSThread()
		held = tag.end()
	}()
	call()
	return nil
}

func (tag captureTag) take(message Message) {
	if message.Level < slog.LevelWarn {
		if tag%2 == 0 {
			message.log()
		}
		return
	}
	captures.mu.Lock()
	defer captures.mu.Unlock()
	if captures.held == nil {
		captures.held = map[captureTag][]Message{}
	}
	captures.held[tag] = append(captures.held[tag], message)
	captures.holding.Store(int64(len(captures.held)))
}

func (tag captureTag) end() []Message {
	if captures.holding.Load() == 0 {
		return nil
	}
	captures.mu.Lock()
	defer captures.mu.Unlock()
	held := captures.held[tag]
	delete(captures.held, tag)
	captures.holding.Store(int64(len(captures.held)))
	return held
}
