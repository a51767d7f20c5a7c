package endpoint

import (
	"errors"
	"io"
	"syscall"

	"golang.org/x/sys/unix"
)

// ErrCannotReread is the failure of a format that reads what it has written from a Writer that cannot give it back.
var ErrCannotReread = errors.New("the format reads back what it has written, which needs a Writer that can seek and is an io.ReaderAt, " +
	"as the file from os.Create is")

// Writer writes to an application's io.Writer through a Caller. It is for one goroutine at a time.
type Writer struct {
	caller *Caller
	to     io.Writer
	// name is empty unless it is one of several files, and release nil unless it is ours to close.
	name    string
	release func() error
	// buffer is lent to the application. libav's own may be freed while a call is stuck.
	buffer []byte

	seeks, rereads bool
	// start is where the application's stood. The other two count from there.
	start, position, size int64
}

// NewWriter returns one that leaves the application's open.
func NewWriter(caller *Caller, to io.Writer) *Writer { return &Writer{caller: caller, to: to} }

func (w *Writer) call(action func() error) error {
	return w.caller.call(func() error {
		err := action()
		if err != nil && w.name != "" {
			return &WriteError{w.name, err}
		}
		return err
	})
}

// Seeking returns the Writer as an io.Seeker, if it really is one. A file that is a pipe only claims to be, and so
// does one that appends. It comes before any Write.
func (w *Writer) Seeking() (io.WriteCloser, error) {
	seeker, claims := w.to.(io.Seeker)
	if !claims {
		return w, nil
	}
	err := w.call(func() error {
		flags := openFlags(w.to)
		start, err := seeker.Seek(0, io.SeekCurrent)
		_, readsAt := w.to.(io.ReaderAt)
		w.start, w.seeks = start, err == nil && flags&unix.O_APPEND == 0
		w.rereads = w.seeks && readsAt && flags&unix.O_ACCMODE == unix.O_RDWR
		return nil
	})
	if err != nil || !w.seeks {
		return w, err
	}
	return seekingWriter{w}, nil
}

// openFlags returns those of a file, and O_RDWR for anything else.
func openFlags(w io.Writer) int {
	flags := unix.O_RDWR
	if file, is := w.(syscall.Conn); is {
		if raw, err := file.SyscallConn(); err == nil {
			_ = raw.Control(func(descriptor uintptr) { flags, _ = unix.FcntlInt(descriptor, unix.F_GETFL, 0) }) // writing will fail too
		}
	}
	return flags
}

func (w *Writer) Write(data []byte) (int, error) {
	if err := w.caller.Err(); err != nil {
		return 0, err // a call that is stuck still has the buffer
	}
	w.buffer = append(w.buffer[:0], data...)
	err := w.call(func() error {
		count, err := w.to.Write(w.buffer)
		if err == nil && count != len(w.buffer) {
			return io.ErrShortWrite
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	w.position += int64(len(data))
	w.size = max(w.size, w.position)
	return len(data), nil
}

// CanReread is known after Seeking.
func (w *Writer) CanReread() bool { return w.rereads }

// Reread implements av.Rereader.
func (w *Writer) Reread() (*io.SectionReader, error) {
	if err := w.caller.Err(); err != nil {
		return nil, err
	}
	if !w.rereads {
		return nil, w.call(func() error { return ErrCannotReread })
	}
	written := io.NewSectionReader(w.to.(io.ReaderAt), w.start, w.size)
	return io.NewSectionReader(&Reader{caller: w.caller, from: written}, 0, w.size), nil
}

// Close closes a file of Files, and does nothing to any other.
func (w *Writer) Close() error {
	if w.release == nil {
		return nil
	}
	return w.call(w.release)
}

type seekingWriter struct{ *Writer }

// Close leaves the application's at the end, where a format that has moved its index does not.
func (w seekingWriter) Close() error {
	if _, err := w.Seek(0, io.SeekEnd); err != nil {
		return err
	}
	return w.Writer.Close()
}

// Seek takes the end to be that of what has been written.
func (w seekingWriter) Seek(offset int64, whence int) (int64, error) {
	position := offset + map[int]int64{io.SeekCurrent: w.position, io.SeekEnd: w.size}[whence]
	switch position {
	case w.position:
		return position, nil
	case min(position, -1):
		return 0, syscall.EINVAL
	}
	err := w.call(func() error {
		_, err := w.to.(io.Seeker).Seek(w.start+position, io.SeekStart)
		return err
	})
	if err != nil {
		return 0, err
	}
	w.position = position
	return position, nil
}
