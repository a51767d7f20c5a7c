package av

// #include "mux_answer.h"
import "C"

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// answerTimeout is how long a server may take to refuse an upload. Some relays never answer.
const answerTimeout = 2 * time.Second

// answers reads the status with which an HTTP server ends an upload. libav would close the connection unread.
// As a context, it also ends while an answer is overdue.
type answers struct {
	context.Context
	deadline atomic.Pointer[time.Time]
	// silent is set once a server has not answered, and is then not waited for again.
	silent bool
}

func (a *answers) Err() error {
	if deadline := a.deadline.Load(); deadline != nil && time.Now().After(*deadline) {
		return context.DeadlineExceeded
	}
	return a.Context.Err()
}

// writingFlags opens an upload for reading too. To a listener, that would mean another method.
func writingFlags(url string, options *C.AVDictionary) C.int {
	if slices.Contains([]string{"http", "https"}, Protocol(url)) && strings.Trim(optionsOf(options)["listen"], "0") == "" {
		return C.AVIO_FLAG_READ_WRITE
	}
	return C.AVIO_FLAG_WRITE
}

var finalStatus = regexp.MustCompile(`HTTP/1\.\d (([2-5])\d\d[ -~]*)\r?\n`)

// conclude ends the body of an upload that writingFlags has opened, and returns the server's refusal.
func (a *answers) conclude(pb *C.AVIOContext) error {
	if a.silent || !bool(C.gf_answer_ask(pb)) {
		return nil
	}
	deadline := time.Now().Add(answerTimeout)
	a.deadline.Store(&deadline)
	defer a.deadline.Store(nil)
	var answer C.gf_answer
	for more := true; more; {
		Capture(func() { more = bool(C.gf_answer_read(pb, &answer)) })
		status := finalStatus.FindStringSubmatch(C.GoStringN(&answer.text[0], answer.length))
		if status != nil && status[2] == "2" {
			return nil
		} else if status != nil {
			return fmt.Errorf("the server answered %s", status[1])
		}
	}
	a.silent = time.Now().After(deadline)
	return nil
}
