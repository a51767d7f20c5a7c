package fault

import (
	"context"
	"errors"
	"fmt"
	"io"
)

// ErrGiveUp is the cause with which our own code cancels a graph in order to end its output. It is the only
// cause that still matches io.EOF when Cause returns it.
var ErrGiveUp = fmt.Errorf("gave up waiting: %w", io.EOF)

// Foreign is for every error that comes from an application. It returns one that cannot pass for the end of a
// stream: errors.Is and errors.As find in it all that they find in err, except io.EOF.
func Foreign(err error) error {
	if errors.Is(err, io.EOF) {
		return &notEOF{err}
	}
	return err
}

// Cause is context.Cause for a context that an application may have cancelled.
func Cause(ctx context.Context) error {
	cause := context.Cause(ctx)
	if errors.Is(cause, ErrGiveUp) {
		return cause
	}
	return Foreign(cause)
}

// notEOF has no Unwrap, since errors.Is would follow that past the Is method.
type notEOF struct{ err error }

func (e *notEOF) Error() string        { return e.err.Error() }
func (e *notEOF) Is(target error) bool { return target != io.EOF && errors.Is(e.err, target) }
func (e *notEOF) As(target any) bool   { return errors.As(e.err, target) }

// Without returns an error like err, in which errors.As finds no T.
func Without[T error](err error) error {
	if _, has := errors.AsType[T](err); has {
		return &without[T]{err}
	}
	return err
}

type without[T error] struct{ err error }

func (e *without[T]) Error() string        { return e.err.Error() }
func (e *without[T]) Is(target error) bool { return errors.Is(e.err, target) }

func (e *without[T]) As(target any) bool {
	_, isHidden := target.(*T)
	return !isHidden && errors.As(e.err, target)
}
