package pipeline

import (
	"errors"
	"fmt"

	"github.com/gofilter/gofilter/internal/secret"
)

// ErrInvalidJob is matched, with errors.Is, by the errors that say that the Job itself is wrong. A
// wrong graph gives a *graph.Error instead.
var ErrInvalidJob = errors.New("invalid job")

// ErrClosed is what a Source or a Pipeline gives, to errors.Is, for frames and changes that come too late.
var ErrClosed = errors.New("the stream has ended")

type invalidJobError struct{ error }

func (e invalidJobError) Unwrap() []error { return []error{e.error, ErrInvalidJob} }

func invalid(format string, arguments ...any) error {
	return invalidJobError{fmt.Errorf(format, arguments...)}
}

var (
	// errStarved says that a stream cannot be read until other streams of its input have been.
	errStarved = errors.New("the stream is waiting behind others")
	// errNotYet says that a live input has nothing for now. It will raise the pipeline's signal.
	errNotYet  = errors.New("the stream has no frame yet")
	errStopped = errors.New("the pipeline was stopped")
)

// writeError names the file or the stream that has failed.
type writeError struct {
	name string
	err  error
}

func (e *writeError) Error() string { return "cannot write " + e.name + ": " + e.err.Error() }

func (e *writeError) Unwrap() error { return e.err }

// writeFailure leaves alone an error that names a file already, which may be one of the many behind url.
func writeFailure(url string, err error) error {
	if _, named := errors.AsType[*writeError](err); named {
		return err
	}
	return &writeError{outputName(url), err}
}

// outputName is what messages call the URL of an output.
func outputName(url string) string {
	switch url {
	case "":
		return "the application's output"
	case "-":
		return "standard output"
	}
	return secret.URL(url)
}
