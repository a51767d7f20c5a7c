package endpoint

import (
	"fmt"
	"io"
	"os"
)

// maxEmptyReads is how often a Reader may give neither data nor an error, as in package bufio.
const maxEmptyReads = 100

// Reader reads an application's io.Reader through a Caller. It is for one goroutine at a time.
type Reader struct {
	// Whole is nil if it cannot seek. It starts where the application's stood, and is then read in place of the Reader.
	Whole *io.SectionReader

	caller *Caller
	from   io.Reader
	// buffer is the application's to fill. libav's own may be freed while a call is stuck.
	buffer []byte
	// position is where the application's stands, and start where it stood.
	position, start int64
	// ending is an error that came together with data.
	ending error
}

// NewReader tries whether it can seek, which a file that is a pipe only claims. The caller closes the Reader.
func NewReader(caller *Caller, from io.Reader) (*Reader, error) {
	r := &Reader{caller: caller, from: from}
	seeker, claims := from.(io.Seeker)
	if !claims || isDevice(from) {
		return r, nil
	}
	start, end := int64(0), int64(-1)
	err := caller.call(func() (err error) {
		if start, err = seeker.Seek(0, io.SeekCurrent); err != nil {
			return nil //nolint:nilerr // it is a stream
		}
		if end, err = seeker.Seek(0, io.SeekEnd); err != nil {
			end = -1
			return nil //nolint:nilerr // as above
		}
		_, err = seeker.Seek(start, io.SeekStart)
		return err
	})
	if err == nil && end >= 0 {
		r.Whole, r.position, r.start = io.NewSectionReader(r, start, max(end-start, 0)), start, start
	}
	return r, err
}

// isDevice is for a file that would take any seek, and give its size as zero.
func isDevice(from io.Reader) bool {
	file, is := from.(*os.File)
	if !is {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// Read gives data or an error, and never both.
func (r *Reader) Read(into []byte) (int, error) {
	if len(r.buffer) < len(into) {
		r.buffer = make([]byte, len(into))
	}
	buffer, count := r.buffer[:len(into):len(into)], 0
	err := r.caller.call(func() (err error) {
		count, err = r.fill(buffer)
		return err
	})
	switch {
	case err != nil:
		return 0, err
	case count == 0:
		return 0, io.EOF
	}
	r.position += int64(count)
	return copy(into, r.buffer[:count]), nil
}

// fill returns 0 at the end.
func (r *Reader) fill(buffer []byte) (count int, err error) {
	for tries := 0; r.ending == nil; tries++ {
		switch count, r.ending = r.from.Read(buffer); {
		case count < 0 || count > len(buffer):
			return 0, fmt.Errorf("its Read has returned %d for a buffer of %d bytes", count, len(buffer))
		case count > 0:
			return count, nil
		case tries == maxEmptyReads:
			return 0, io.ErrNoProgress
		}
	}
	if r.ending == io.EOF { //nolint:errorlint // an error that wraps it is not the end
		return 0, nil
	}
	return 0, r.ending
}

// ReadAt serves Whole. It gives what there is at once, which may be less than was asked for.
func (r *Reader) ReadAt(into []byte, position int64) (int, error) {
	if position != r.position {
		err := r.caller.call(func() error {
			if r.ending != nil && r.ending != io.EOF { //nolint:errorlint // as above
				return r.ending
			}
			r.ending = nil
			_, err := r.from.(io.Seeker).Seek(position, io.SeekStart)
			return err
		})
		if err != nil {
			return 0, err
		}
		r.position = position
	}
	return r.Read(into)
}

// Err returns the failure of the application's Reader, if it has had one.
func (r *Reader) Err() error { return r.caller.Err() }

// Close puts one that can seek back where it stood, so that it can serve again.
func (r *Reader) Close() {
	if r.Whole != nil {
		r.caller.cleanUp(func() { _, _ = r.from.(io.Seeker).Seek(r.start, io.SeekStart) }) // its next user will hear of a failure
	}
}
