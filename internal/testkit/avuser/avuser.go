// Package avuser stands for another user of libav in the process, such as go-astiav.
package avuser

/*
#cgo pkg-config: libavutil
#include <stdatomic.h>
#include <libavutil/log.h>

static atomic_int own_lines, other_lines;
static const char own_format[] = "a line of the application's\n";

static void count(void *context, int level, const char *format, va_list arguments) {
	if (format == own_format) {
		own_lines++;
	} else if (level <= AV_LOG_WARNING) {
		other_lines++;
	}
}

static void take(void) {
	own_lines = other_lines = 0;
	av_log_set_level(AV_LOG_QUIET);
	av_log_set_callback(count);
}

static void say(void) { av_log(NULL, AV_LOG_ERROR, own_format); }
static int heard(int own) { return own ? own_lines : other_lines; }
*/
import "C"

// Line is what Say logs.
const Line = "a line of the application's"

// TakeLog sets a callback that counts lines, and the level at which libav would print none.
func TakeLog() { C.take() }

// Say logs an error.
func Say() { C.say() }

// Heard counts the lines from Say, and all other warnings and errors, that the callback has had.
func Heard() (own, others int) { return int(C.heard(1)), int(C.heard(0)) }
