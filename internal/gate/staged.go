package gate

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// staged is a file that is written apart from its place.
type staged struct {
	owner *Access
	// name is what was asked for, and path leads to the file as it is now.
	name, place, path string
	// earlier is the file that it replaces, or nil. inPlace says that only a copy can do that.
	earlier fs.FileInfo
	inPlace bool
	// unnamed keeps alive a file that has no name, and so is not left behind by a killed process.
	unnamed          *os.File
	reserved, opened bool
}

func (a *Access) newStaged(name, place string, earlier fs.FileInfo) *staged {
	return &staged{owner: a, name: name, place: place, earlier: earlier, inPlace: earlier != nil && !mayRenameOver(place, earlier)}
}

// folder is where the file waits.
func (f *staged) folder() string {
	if folder := filepath.Dir(f.place); !f.inPlace || mayWrite(folder) == nil {
		return folder
	}
	return os.TempDir()
}

// permissions keeps the successor of a private file private while it is written.
func (f *staged) permissions() fs.FileMode {
	if f.earlier != nil {
		return 0o600
	}
	return 0o666
}

// create gives only a reserved file no name, since a long sequence would run out of descriptors.
func (f *staged) create() error {
	if f.reserved && f.canBeUnnamed() && f.createUnnamed() == nil {
		return nil
	}
	path := hiddenName(f.folder())
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, f.permissions())
	if err != nil {
		return err
	}
	f.path = path
	return file.Close()
}

// canBeUnnamed tries every step now, since one that failed at the end would lose the work.
func (f *staged) canBeUnnamed() bool {
	trial := *f
	if trial.createUnnamed() != nil {
		return false
	}
	defer trial.discard()
	reopened, err := os.OpenFile(trial.path, os.O_WRONLY, 0)
	return err == nil && reopened.Close() == nil && trial.giveName() == nil
}

func (f *staged) createUnnamed() (err error) {
	if f.unnamed, err = os.OpenFile(f.folder(), os.O_WRONLY|unix.O_TMPFILE, f.permissions()); err == nil {
		f.path = DescriptorPath(int(f.unnamed.Fd()))
	}
	return err
}

// adopt takes a file that has been written under another name.
func (f *staged) adopt(source string) error {
	f.path, f.opened = hiddenName(filepath.Dir(source)), true
	return os.Rename(source, f.path)
}

func (f *staged) giveName() error {
	if f.unnamed == nil {
		return nil
	}
	name := hiddenName(f.folder())
	if err := unix.Linkat(unix.AT_FDCWD, f.path, unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW); err != nil {
		return err
	}
	err := f.unnamed.Close()
	f.path, f.unnamed = name, nil
	return err
}

func (f *staged) discard() {
	if f.unnamed != nil {
		_ = f.unnamed.Close() // nothing was written through it
	} else if f.path != "" {
		_ = os.Remove(f.path)
	}
	f.path, f.unnamed = "", nil
}

// prepare does all that can be done, and can fail, without touching the earlier file.
func (f *staged) prepare() error {
	if err := syncPath(f.path); err != nil {
		return err
	}
	if err := f.giveName(); err != nil {
		return err
	}
	now, err := os.Stat(f.place)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		f.earlier, f.inPlace = nil, false
		return nil
	case err != nil:
		return err
	case f.owner.gate.isInputTo(f.owner, now):
		return ErrInput
	case !f.owner.rights.Overwrite && !f.owner.gate.madeEarlier(f.place) || !now.Mode().IsRegular():
		return fs.ErrExist // it has appeared meanwhile
	}
	if f.earlier, f.inPlace = now, !mayRenameOver(f.place, now); f.inPlace {
		return f.reserveRoom()
	}
	f.inherit()
	return nil
}

// reserveRoom makes sure that a copy over the earlier file will not stop half way.
func (f *staged) reserveRoom() error {
	info, err := os.Stat(f.path)
	if err != nil {
		return err
	}
	target, err := os.OpenFile(f.place, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer target.Close()
	err = unix.Fallocate(int(target.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, max(info.Size(), 1))
	if errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) {
		return err
	}
	return nil // not every file system can
}

// inherit takes the earlier file's attributes, permissions, group and owner, as far as that is permitted.
func (f *staged) inherit() {
	const largestAttribute = 1 << 16
	names, value := make([]byte, largestAttribute), make([]byte, largestAttribute)
	length, _ := unix.Listxattr(f.place, names)
	for name := range bytes.SplitSeq(names[:max(length, 0)], []byte{0}) {
		// An access list changes the meaning of the permissions. Other system attributes are about the old contents.
		if !bytes.HasPrefix(name, []byte("user.")) && string(name) != "system.posix_acl_access" {
			continue
		}
		if size, err := unix.Getxattr(f.place, string(name), value); err == nil {
			_ = unix.Setxattr(f.path, string(name), value[:size], 0)
		}
	}
	status := f.earlier.Sys().(*syscall.Stat_t)
	_ = os.Chown(f.path, -1, int(status.Gid))
	_ = os.Chmod(f.path, f.earlier.Mode().Perm())
	_ = os.Chown(f.path, int(status.Uid), -1)
}

// put moves a prepared file to its place. Its folder is then still to be synced.
func (f *staged) put() error {
	if f.earlier == nil {
		if err := renameToFree(f.path, f.place); !errors.Is(err, unix.EXDEV) {
			return err
		}
		if err := os.WriteFile(f.place, nil, f.permissions()); err != nil {
			return err
		}
	} else if !f.inPlace && os.Rename(f.path, f.place) == nil {
		return nil
	}
	if err := copyContents(f.path, f.place); err != nil {
		return err
	}
	if err := syncPath(f.place); err != nil {
		return err
	}
	f.discard()
	return nil
}
