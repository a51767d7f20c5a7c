package gate

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// Diversion takes the files of an Access, which then changes nothing in the file system. libav still gets a
// descriptor for each: that of a file in memory.
type Diversion struct {
	Create func(name string) (io.WriteCloser, error)
	Remove func(name string) error
	// IsSequential reports whether a file is written from start to end, and so can be passed on as it comes. Any
	// other stays in memory until it is closed.
	IsSequential func(name string) bool
}

// TemporarySuffix is what muxers add to the name of a file until it is whole.
const TemporarySuffix = ".tmp"

func finalName(name string) string { return filepath.Clean(strings.TrimSuffix(name, TemporarySuffix)) }

var errNotSequential = errors.New("the format goes back to it, which needs a file on disk")

// Diverts reports whether the Access has a Diversion.
func (a *Access) Diverts() bool { return a.rights.Diversion != nil }

// diverted is the part of a File that is zero outside a Diversion.
type diverted struct {
	isSequential bool
	// passed is made at the first write, and has had size bytes.
	passed io.WriteCloser
	size   int64
	// hasTwin, which is under the gate's lock, says that the name was open twice. HLS then writes to only one.
	hasTwin bool
}

func (f *File) openDiverted() (_ *File, err error) {
	a := f.access
	if f.descriptor, err = unix.MemfdCreate("diverted", unix.MFD_CLOEXEC); err != nil {
		return nil, f.fail(err)
	}
	f.isSequential = a.rights.Diversion.IsSequential(finalName(f.name))
	a.gate.mu.Lock()
	defer a.gate.mu.Unlock()
	if twin := a.diverted[f.name]; twin != nil {
		f.hasTwin, twin.hasTwin = true, true
	}
	a.diverted[f.name] = f
	return f, nil
}

// pass moves the descriptor's position as a write would, and so notices a seek.
func (f *File) pass(data []byte) (written int, err error) {
	f.size += int64(len(data))
	if end, err := unix.Seek(f.descriptor, int64(len(data)), io.SeekCurrent); err != nil || end != f.size {
		return 0, f.fail(cmp.Or(err, errNotSequential))
	}
	if f.passed == nil {
		f.passed, err = f.access.rights.Diversion.Create(finalName(f.name))
	}
	if err == nil {
		written, err = f.passed.Write(data)
	}
	if f.fail(err) != nil {
		return written, unix.EIO // after one that wraps EAGAIN, libav would try for ever
	}
	return written, nil
}

// closeDiverted completes no file after a failure. Whoever made the Diversion closes those.
func (f *File) closeDiverted() error {
	a := f.access
	if !a.Diverts() {
		return nil
	}
	a.gate.mu.Lock()
	delete(a.diverted, f.name)
	hasTwin := f.hasTwin
	a.gate.mu.Unlock()
	switch {
	case a.Err() != nil:
		return a.Err()
	case f.passed != nil:
		return f.fail(f.passed.Close())
	case f.isSequential && hasTwin:
		return nil
	}
	return f.fail(f.passWhole())
}

func (f *File) passWhole() error {
	whole, err := os.Open(DescriptorPath(f.descriptor))
	if err != nil {
		return err
	}
	defer whole.Close()
	to, err := f.access.rights.Diversion.Create(finalName(f.name))
	if err != nil {
		return err
	}
	if _, err := io.Copy(to, whole); err != nil {
		return err
	}
	return to.Close()
}

// rereading is Reading for a file of the Diversion.
func (a *Access) rereading(path string) (string, error) {
	switch f := a.diverted[path]; {
	case f != nil && !f.isSequential:
		return DescriptorPath(f.descriptor), nil
	case !strings.HasSuffix(path, TemporarySuffix):
		return "", unix.ENOENT // DASH looks for the place of an index, and does without as it does for an upload
	}
	return "", a.fail(path, errNotSequential)
}

// renameDiverted has nothing to do for a file that has had its final name all along.
func (a *Access) renameDiverted(from, to string) error {
	if finalName(from) == finalName(to) {
		return a.Err()
	}
	return a.fail(from, fmt.Errorf("the format renames it to %s, which needs a file on disk", to))
}
