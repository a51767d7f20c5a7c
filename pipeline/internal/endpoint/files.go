package endpoint

import (
	"errors"
	"io"
	"slices"
)

// Files are those that an application makes for an output. It is safe for concurrent use.
type Files struct {
	caller *Caller
	create func(name string) (io.WriteCloser, error)
	remove func(name string) error
	// open is touched only within calls, so that it also has a file that comes after its job has ended.
	open []*Writer
}

// NewFiles takes a nil remove for one that does nothing.
func NewFiles(caller *Caller, create func(string) (io.WriteCloser, error), remove func(string) error) *Files {
	return &Files{caller: caller, create: create, remove: remove}
}

// Create returns a file that the caller or Abandon closes.
func (f *Files) Create(name string) (*Writer, error) {
	w := &Writer{caller: f.caller, name: name}
	err := w.call(func() error {
		file, err := f.create(name)
		switch {
		case err != nil:
			return err
		case file == nil:
			return errors.New("the function Create has returned neither a file nor an error")
		}
		w.to, f.open = file, append(f.open, w)
		w.release = func() error {
			f.open = slices.DeleteFunc(f.open, func(other *Writer) bool { return other == w })
			return file.Close()
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return w, nil
}

// Remove tells the application that a file is no longer needed.
func (f *Files) Remove(name string) error {
	if f.remove == nil {
		return nil
	}
	return f.caller.call(func() error { return Named(name, f.remove(name)) })
}

// Abandon closes the files that are still open. Those that can be told why, as an io.PipeWriter can, are told.
func (f *Files) Abandon(cause error) {
	f.caller.cleanUp(func() {
		open := f.open
		f.open = nil
		for _, w := range open {
			// The job has a failure to report already.
			if file, tells := w.to.(interface{ CloseWithError(error) error }); tells {
				_ = file.CloseWithError(cause)
			} else {
				_ = w.release()
			}
		}
	})
}
