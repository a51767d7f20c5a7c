package graph

import (
	"errors"
	"fmt"

	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/limits"
	"github.com/gofilter/gofilter/internal/syntax"
)

// The kinds of error that errors.Is finds.
var (
	// ErrNoSuchFilter is a name that no filter has, or for SetOptions none in the graph.
	ErrNoSuchFilter = fault.ErrNoSuchFilter
	// ErrNoSuchOption is a name that the filter has no option of.
	ErrNoSuchOption = fault.ErrNoSuchOption
	// ErrNotLive is a change that cannot be made while the graph runs.
	ErrNotLive = fault.ErrNotLive
	// ErrClosed is the use of a graph, or of one of its inputs, after it was closed.
	ErrClosed = fault.ErrClosed
	// ErrConfined is something that a Confinement does not allow.
	ErrConfined = fault.ErrConfined
)

// Error is a fault in a graph or in its options, as opposed to a failure while it runs.
type Error struct {
	// Graph is the graph string, and Offset the byte of it at which the fault lies. Graph is "" if the
	// fault has no one place, and has "..." for the secrets of a URL.
	Graph  string
	Offset int
	Err    error
}

// Error gives the message, and then the graph with a caret under the place.
func (e *Error) Error() string {
	return (&syntax.Error{At: syntax.Place{Graph: e.Graph, Offset: e.Offset}, Err: e.Err}).Error()
}

func (e *Error) Unwrap() error { return e.Err }

// FilterError is the failure of a filter as it opens, runs or closes, or its panic at any time. It wraps what
// the filter returned, or a *PanicError. It never matches io.EOF, whatever it wraps.
type FilterError struct {
	// Filter is a name as in FilterStats.
	Filter string
	Err    error
}

func (e *FilterError) Error() string { return e.Filter + ": " + e.Err.Error() }

func (e *FilterError) Unwrap() error { return e.Err }

// PanicError is what a FilterError wraps if the filter panicked.
type PanicError struct {
	// Value is what was passed to panic.
	Value any
	// Stack is that of the goroutine that panicked, as debug.Stack gives it.
	Stack []byte
}

func (e *PanicError) Error() string { return (*fault.Panic)(e).Error() }

// Unwrap returns Value if that is an error.
func (e *PanicError) Unwrap() error { return (*fault.Panic)(e).Unwrap() }

// NeedInputError is what Receive returns when it can go on only after Send or CloseInput.
type NeedInputError struct{ Input int }

func (e *NeedInputError) Error() string {
	return fmt.Sprintf("the graph needs a frame on input %d", e.Input)
}

// published turns the errors of the packages under this one into its own.
func published(err error) error {
	if err == nil {
		return nil
	}
	if refusal, is := errors.AsType[*syntax.Error](err); is && !fault.Panicked(err) {
		refusal = refusal.Discreet()
		return &Error{refusal.At.Graph, refusal.At.Offset, withLimit(refusal.Err)}
	}
	if failure, is := errors.AsType[*fault.FilterError](err); is {
		cause := failure.Err
		if recovered, is := cause.(*fault.Panic); is { //nolint:errorlint // one further down has been published already
			cause = (*PanicError)(recovered)
		}
		// A filter may pass on the request of a graph of its own, which must not be taken for this one's.
		return &FilterError{failure.Filter, fault.Without[*NeedInputError](withLimit(cause))}
	}
	return withLimit(err)
}

func withLimit(err error) error {
	if passed, is := errors.AsType[*limits.Error](err); is {
		return fault.Mark(&LimitError{Limit(passed.Limit), passed.Max}, err)
	}
	return err
}
