package pipeline

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// stagedFile is a new file in the folder of the one that it will replace. Where the file system allows,
// it has no name until then, so that not even a killed process leaves it behind.
type stagedFile struct {
	handle *os.File
	// path leads to the file as it is now, and final is its place.
	path, final string
	unnamed     bool
}

// stageFile makes a file to take the place of path, which earlier describes unless it is nil.
func stageFile(path string, earlier fs.FileInfo, needsName bool) (*stagedFile, error) {
	final := realPath(path)
	if earlier != nil {
		var err error
		if final, err = filepath.EvalSymlinks(final); err != nil {
			return nil, err
		}
		// A rename would replace even a read-only file.
		if err := unix.Access(final, unix.W_OK); err != nil {
			return nil, err
		}
	}
	f := &stagedFile{final: final}
	if needsName || !f.canBeUnnamed() || f.createUnnamed() != nil {
		if err := f.createHidden(); err != nil {
			return nil, err
		}
	}
	if earlier != nil {
		_ = f.handle.Chmod(earlier.Mode().Perm()) // some file systems have no permissions
	}
	return f, nil
}

// hiddenName keeps the extension, at which some muxers look.
func (f *stagedFile) hiddenName() string {
	return filepath.Join(filepath.Dir(f.final), ".gofilter-"+rand.Text()[:8]+filepath.Ext(f.final))
}

// canBeUnnamed tries every step now, since one that failed at the end would lose the work.
func (f *stagedFile) canBeUnnamed() bool {
	trial := &stagedFile{final: f.final}
	if trial.createUnnamed() != nil {
		return false
	}
	defer trial.close()
	reopened, err := os.OpenFile(trial.path, os.O_WRONLY, 0)
	return err == nil && reopened.Close() == nil && trial.giveName() == nil
}

func (f *stagedFile) createUnnamed() (err error) {
	if f.handle, err = os.OpenFile(filepath.Dir(f.final), os.O_WRONLY|unix.O_TMPFILE, 0o666); err == nil {
		f.path, f.unnamed = descriptorPath(int(f.handle.Fd())), true
	}
	return err
}

// createHidden, unlike os.CreateTemp, gives the permissions of a new file.
func (f *stagedFile) createHidden() (err error) {
	f.path = f.hiddenName()
	f.handle, err = os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	return err
}

func (f *stagedFile) giveName() error {
	name := f.hiddenName()
	if err := unix.Linkat(unix.AT_FDCWD, f.path, unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW); err != nil {
		return err
	}
	f.path, f.unnamed = name, false
	return nil
}

func (f *stagedFile) commit() error {
	if f.path == f.final {
		return nil
	}
	if f.unnamed {
		if err := f.giveName(); err != nil {
			return err
		}
	}
	if err := os.Rename(f.path, f.final); err != nil {
		return errors.Unwrap(err)
	}
	f.path = f.final
	return nil
}

// close removes the file, unless it was committed.
func (f *stagedFile) close() {
	_ = f.handle.Close() // nothing was written through it
	if !f.unnamed && f.path != f.final {
		_ = os.Remove(f.path)
	}
}
