package av

/*
#include "av.h"
#include "log.h"
*/
import "C"

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
)

// libav has one log for the whole process.
var logger atomic.Pointer[slog.Logger]

func init() {
	C.gf_log_set_level(C.AV_LOG_WARNING)
	C.gf_log_install()
}

// RestoreLog undoes what other code has done with av_log_set_callback and av_log_set_level.
func RestoreLog() { C.gf_log_restore() }

// SetLogger sends the messages that no Scope claims to l, with the name of the part that spoke as
// "source". Until it is called, warnings and errors go to slog's default logger.
func SetLogger(l *slog.Logger) {
	logger.Store(l)
	level := C.int(C.AV_LOG_ERROR)
	for _, candidate := range []C.int{C.AV_LOG_WARNING, C.AV_LOG_INFO, C.AV_LOG_VERBOSE} {
		if l.Enabled(context.Background(), slogLevel(candidate)) {
			level = candidate
		}
	}
	C.gf_log_set_level(level)
}

func slogLevel(level C.int) slog.Level {
	switch {
	case level <= C.AV_LOG_ERROR:
		return slog.LevelError
	case level <= C.AV_LOG_WARNING:
		return slog.LevelWarn
	case level <= C.AV_LOG_INFO:
		return slog.LevelInfo
	default:
		return slog.LevelDebug
	}
}

// Message is one line that libav logged.
type Message struct {
	Level  slog.Level
	Source string
	Text   string

	owner *slog.Logger
	kind  messageKind
}

// A messageKind is the address of a message's format, so it is the same whatever numbers the text holds.
type messageKind uintptr

func (m Message) log() {
	cmp.Or(m.owner, logger.Load(), slog.Default()).Log(context.Background(), m.Level, m.Text, "source", m.Source)
}

//export gfLogLine
func gfLogLine(capture, owner C.uintptr_t, level C.int, format C.uintptr_t, source, text *C.char) {
	claim := claimOf(owner)
	message := Message{slogLevel(level), C.GoString(source), wholeWords(C.GoString(text)), claim.logger, messageKind(format)}
	if claim.watch != nil {
		claim.watch(message)
	}
	if message.isChatter() {
		message.Level = slog.LevelDebug
	}
	message.Text = claim.secrets.Hide(message.Text)
	switch {
	case message.Text == "":
	case capture != 0:
		captureTag(capture).take(message)
	default:
		message.log()
	}
}

// wholeWords drops the last word of a line that was too long, since half a URL no longer shows what is secret.
func wholeWords(line string) string {
	if !strings.HasSuffix(line, "\n") {
		line = line[:strings.LastIndexByte(line, ' ')+1] + "..."
	}
	return strings.TrimSpace(line)
}

// Capture runs call and returns the warnings and errors that libav logged on its thread, in place
// of logging them.
func Capture(call func()) []Message { return capture(call, false) }

// DryRun is Explain for a trial of what will be done again: nothing that libav says is logged.
func DryRun(call func() error) error {
	_, err := Rehearse(call)
	return err
}

// Rehearse is DryRun that also returns the warnings and errors.
func Rehearse(call func() error) (messages []Message, err error) {
	messages = capture(func() { err = call() }, true)
	return messages, explained(err, messages)
}

func explained(err error, messages []Message) error {
	if err == nil || len(messages) == 0 {
		return err
	}
	return &ExplainedError{err, messages}
}

// ExplainedError is a failure with what libav logged about it, which usually says more than the code.
type ExplainedError struct {
	Err      error
	Messages []Message
}

func (e *ExplainedError) Error() string {
	var texts []string
	for _, message := range e.Messages {
		if text := strings.TrimRight(withoutQuotedCall(message.Text), ".!"); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "; ")
}

func (e *ExplainedError) Unwrap() error { return e.Err }

// Explain runs call. If it fails, the warnings and errors that libav logged meanwhile become the
// text of its error; otherwise they are logged as usual.
func Explain(call func() error) error {
	var err error
	messages := Capture(func() { err = call() })
	if err != nil && !errors.Is(err, ErrAgain) && !errors.Is(err, ErrEOF) {
		return explained(err, messages)
	}
	for _, message := range messages {
		message.log()
	}
	return err
}
