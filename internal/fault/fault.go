// Package fault holds the kinds of error that package graph publishes and the packages under it make. It is also
// where the errors and panics of an application's code come in.
package fault

import "errors"

// Package graph documents these.
var (
	ErrNoSuchFilter = errors.New("no such filter")
	ErrNoSuchOption = errors.New("no such option")
	ErrNotLive      = errors.New("the option cannot change while the graph runs")
	ErrClosed       = errors.New("the graph is closed")
	ErrConfined     = errors.New("the confinement does not allow it")
)

// Mark returns an error that reads like err, and in which errors.Is also finds kind.
func Mark(kind, err error) error { return &marked{err, kind} }

type marked struct{ err, kind error }

func (m *marked) Error() string   { return m.err.Error() }
func (m *marked) Unwrap() []error { return []error{m.err, m.kind} }

// FilterError is the failure of a filter that the user wrote.
type FilterError struct {
	Filter string
	Err    error
}

// In returns a *FilterError, or nil if err is.
func In(filter string, err error) error {
	if err == nil || Panicked(err) {
		return err
	}
	return &FilterError{filter, err}
}

func (e *FilterError) Error() string { return e.Filter + ": " + e.Err.Error() }
func (e *FilterError) Unwrap() error { return e.Err }
