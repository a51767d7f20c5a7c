package gate

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"regexp"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// pipeRetry is how soon a wait for a pipe's reader notices the end of its context.
	pipeRetry = 50 * time.Millisecond
	// pipeAtom is what a pipe that has room takes without blocking.
	pipeAtom = 4096

	// Replacing is the flags of os.Create, for a file that is not read.
	Replacing = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
)

// File is open for writing. Its Access remembers any failure.
type File struct {
	access     *Access
	name       string
	descriptor int
	// most is the longest write that cannot block, and is zero unless the file is a pipe.
	most   int
	staged bool
	diverted
}

// IsBorrowed reports whether a path, such as /dev/stdout, stands for something that another has opened.
// It may lead to a regular file, which its owner expects to keep.
func IsBorrowed(path string) bool { return borrowed.MatchString(path) }

var borrowed = regexp.MustCompile(`^/(dev/std(in|out|err)|(dev|proc/[\w/-]+)/fd/\d+)$`)

// Create opens a file with the flags of the system's open. A new file is written under its own name, and
// one that replaces another is staged. For a FIFO it waits until there is a reader.
func (a *Access) Create(path string, flags int) (*File, error) {
	f := &File{access: a, name: path}
	if a.Diverts() {
		return f.openDiverted()
	}
	info, _ := os.Stat(path)
	var err error
	switch {
	case info != nil && info.Mode()&fs.ModeNamedPipe != 0:
		err = f.openFIFO()
	case info != nil && !info.Mode().IsRegular(), IsBorrowed(path) && !a.gate.IsInput(info):
		err = f.open(path, flags)
	default:
		if err := a.locked(path, func() error { return f.openRegular(flags) }); err != nil {
			return nil, err
		}
	}
	if err != nil {
		return nil, f.fail(err)
	}
	return f, nil
}

func (f *File) open(path string, flags int) (err error) {
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		f.descriptor, err = unix.Open(path, flags|unix.O_CLOEXEC, 0o666)
	}
	return err
}

func (f *File) openRegular(flags int) error {
	a, g, place := f.access, f.access.gate, Place(f.name)
	earlier, err := a.admit(place)
	if err != nil {
		return err
	}
	s := g.waiting[place]
	switch {
	case s == nil && earlier == nil:
		if _, err := os.Stat(place); err != nil && !g.begun {
			g.premature = append(g.premature, place)
		}
		if err := f.open(place, flags); err != nil {
			return err
		}
		return f.closeIf(a.noteMade(place))
	case s == nil:
		s = a.newStaged(f.name, place, earlier)
	}
	if a.isLive() && s.inPlace {
		// What is live cannot be copied over the earlier file at the end.
		s.discard()
		delete(g.waiting, place)
		if err := f.open(place, flags&^os.O_CREATE); err != nil {
			return err
		}
		return f.closeIf(a.noteMade(place))
	}
	return f.openStaged(s, flags)
}

func (f *File) openStaged(s *staged, flags int) error {
	g := f.access.gate
	if s.path == "" {
		if err := s.create(); err != nil {
			return err
		}
		g.add(s)
	}
	if !s.opened && s.earlier != nil && flags&os.O_TRUNC == 0 {
		if err := copyContents(s.place, s.path); err != nil {
			return err
		}
	}
	s.opened, f.staged = true, true
	if err := f.open(s.path, flags&^os.O_EXCL); err != nil || !f.access.isLive() || s.reserved {
		return err
	}
	return f.closeIf(withoutName(g.commit(s)))
}

func (f *File) closeIf(err error) error {
	if err != nil {
		_ = unix.Close(f.descriptor)
	}
	return err
}

func (f *File) openFIFO() error {
	f.most = math.MaxInt
	for {
		if err := f.open(f.name, unix.O_WRONLY|unix.O_NONBLOCK); !errors.Is(err, unix.ENXIO) {
			return err
		}
		select {
		case <-time.After(pipeRetry):
		case <-f.access.ctx.Done():
			return f.abandoned()
		}
	}
}

// Borrow writes to a descriptor that the process has open, such as standard output, and leaves it open.
func (a *Access) Borrow(name string, descriptor int) (*File, error) {
	f := &File{access: a, name: name}
	path := DescriptorPath(descriptor)
	info, _ := os.Stat(path)
	switch {
	case a.gate.IsInput(info):
		return nil, f.fail(ErrInput)
	case info == nil || info.Mode().IsRegular():
	// Other processes share the descriptor's flags, so one that does not block must be opened anew.
	case info.Mode()&fs.ModeNamedPipe != 0 && f.open(path, unix.O_WRONLY|unix.O_NONBLOCK) == nil:
		f.most = math.MaxInt
		return f, nil
	default:
		f.most = pipeAtom
	}
	var err error
	if f.descriptor, err = unix.FcntlInt(uintptr(descriptor), unix.F_DUPFD_CLOEXEC, 0); err != nil {
		return nil, f.fail(err)
	}
	return f, nil
}

// Descriptor is for seeking and reading. Writing and closing go through the File.
func (f *File) Descriptor() int { return f.descriptor }

// Write gives up on a pipe that is full once the context of the Access has ended.
func (f *File) Write(data []byte) (written int, err error) {
	if f.isSequential {
		return f.pass(data)
	}
	for written < len(data) {
		rest := data[written:]
		if f.most > 0 {
			if err := f.awaitRoom(); err != nil {
				return written, f.fail(err)
			}
			rest = rest[:min(len(rest), f.most)]
		}
		switch count, err := unix.Write(f.descriptor, rest); {
		case err == nil:
			written += count
		case !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR):
			return written, f.fail(err)
		}
	}
	return written, nil
}

func (f *File) awaitRoom() error {
	watched := []unix.PollFd{{Fd: int32(f.descriptor), Events: unix.POLLOUT}}
	for {
		if ready, _ := unix.Poll(watched, int(pipeRetry.Milliseconds())); ready > 0 {
			return nil
		}
		if err := f.abandoned(); err != nil {
			return err
		}
	}
}

func (f *File) abandoned() error { return context.Cause(f.access.ctx) }

// Close may be the first to hear of a failed write, as on a network file system.
func (f *File) Close() error {
	if f.staged {
		// This starts the writing, so that the syncs of a long sequence have little left to wait for.
		_ = unix.SyncFileRange(f.descriptor, 0, 0, unix.SYNC_FILE_RANGE_WRITE)
	}
	return cmp.Or(f.closeDiverted(), f.fail(unix.Close(f.descriptor)))
}

func (f *File) fail(err error) error { return f.access.fail(f.name, err) }

// CreateFreely is for a filter that runs outside any job, where nothing is known of inputs or of permission.
func CreateFreely(path string) (io.WriteCloser, error) {
	if path == "-" {
		return New().Access(context.Background(), Rights{}).Borrow(path, int(os.Stdout.Fd()))
	}
	return os.Create(path)
}
