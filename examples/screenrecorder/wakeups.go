package main

// While any goroutine works, Go's monitor thread wakes every 20 µs, which is a sixth of what a still
// screen costs. A timer slack of 1 ms spaces those wakings out. A thread can set only its own slack, and
// passes it to those that it starts, so this must run before Go does.

// #include <sys/prctl.h>
// __attribute__((constructor)) static void slacken_timers(void) { prctl(PR_SET_TIMERSLACK, 1000000UL); }
import "C"

import (
	"os"
	"runtime"
)

// useOneProcessor keeps each hand-over between goroutines from waking another thread. The filters need
// about a millisecond for a picture of 1080p, and the encoder has threads of its own.
func useOneProcessor() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
}
