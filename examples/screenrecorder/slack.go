package main

// While any goroutine works, Go's monitor thread wakes every 20 µs, which is a sixth of what a still
// screen costs. A timer slack of 1 ms spaces those wakings out. A thread can set only its own slack, and
// passes it to those that it starts, so this must run before Go does.

// #include <sys/prctl.h>
// __attribute__((constructor)) static void slacken_timers(void) { prctl(PR_SET_TIMERSLACK, 1000000UL); }
import "C"
