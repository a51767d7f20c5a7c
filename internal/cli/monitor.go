package cli

// While goroutines call into C, Go's monitor thread wakes every 20 µs, which is a tenth of what a job of small frames
// costs. More timer slack spaces those wakings out, but a thread can set only its own. So the linker shows us the
// first thread that Go starts, which is that one, and a signal has it do so.

/*
#cgo LDFLAGS: -Wl,--wrap=pthread_create

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/prctl.h>

static pthread_t monitor;
static atomic_bool has_monitor;
static _Thread_local volatile sig_atomic_t is_slack;

static void slacken_timers(int signal) {
    (void)signal;
    const unsigned long nanoseconds = 500000;
    is_slack = prctl(PR_SET_TIMERSLACK, nanoseconds) == 0;
}

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument) {
    bool is_first = !atomic_exchange(&has_monitor, true);
    if (is_slack) {
        prctl(PR_SET_TIMERSLACK, 0UL); // the default, for the new thread to inherit
    }
    int result = __real_pthread_create(thread, attributes, run, argument);
    if (is_slack) {
        slacken_timers(0);
    }
    if (is_first) {
        monitor = *thread;
    }
    return result;
}

static void calm_monitor(void) {
    struct sigaction action = {.sa_handler = slacken_timers, .sa_flags = SA_ONSTACK | SA_RESTART};
    if (has_monitor && sigaction(SIGRTMAX - 1, &action, NULL) == 0) {
        pthread_kill(monitor, SIGRTMAX - 1);
    }
}
*/
import "C"

import (
	"os"
	"slices"

	"github.com/gofilter/gofilter/pipeline"
)

// calmMonitor does so only for a job of files, since a goroutine may then wait a millisecond longer for its turn.
func calmMonitor(job pipeline.Job) {
	mayBeLive := func(in pipeline.Input) bool {
		info, err := os.Stat(in.URL)
		return err != nil || !info.Mode().IsRegular() || in.Realtime
	}
	if !slices.ContainsFunc(job.Inputs, mayBeLive) {
		C.calm_monitor()
	}
}
