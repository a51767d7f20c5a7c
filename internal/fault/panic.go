package fault

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// Panic is a panic that has been recovered. Package graph documents it.
type Panic struct {
	Value any
	Stack []byte
}

// Recovered describes what recover has returned. The deferred function calls it, while the stack still shows
// the place. A Panic from Raise keeps its own stack.
func Recovered(value any) *Panic {
	if earlier, is := value.(relayed); is {
		return earlier.first
	}
	return &Panic{value, debug.Stack()}
}

// Raise panics again, on the caller's goroutine.
func (p *Panic) Raise() { panic(relayed{p}) }

// relayed shows the first stack if nothing recovers it, since the runtime prints only the second.
type relayed struct{ first *Panic }

func (r relayed) Error() string { return fmt.Sprintf("%v\n\n%s", r.first.Value, r.first.Stack) }

func (p *Panic) Error() string { return fmt.Sprint("panic: ", p.Value) }

func (p *Panic) Unwrap() error {
	err, _ := p.Value.(error)
	return Foreign(err)
}

// Call is how every method of a filter is called. It returns the error as Foreign, and a panic as a *FilterError.
func Call(filter string, method func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &FilterError{filter, Recovered(value)}
		}
	}()
	return Foreign(method())
}

// Panicked reports whether err comes from a panic that Call has recovered.
func Panicked(err error) bool {
	failure, is := errors.AsType[*FilterError](err)
	if is {
		_, is = failure.Err.(*Panic) //nolint:errorlint // one further down is part of an error that the filter returned
	}
	return is
}
