package pipeline

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// target is where an output's bytes go. A regular file is staged: written under a hidden name in the
// same directory, and renamed when it is whole. Everything else is written directly.
type target struct {
	location
	staged bool
	// final and temporary are the two names of a staged file, between begin and commit.
	final, temporary string
}

// newTarget looks at the file system and changes nothing. oneFile is false for sequences and segments.
func newTarget(url string, oneFile bool) target {
	if url == "-" {
		return target{location: location{url: "pipe:1"}}
	}
	t := target{location: locate(url)}
	// Names such as /dev/stdout may lead to a regular file, which its owner expects to keep.
	descriptor := strings.HasPrefix(t.path, "/dev/std") || strings.HasPrefix(t.path, "/dev/fd/") ||
		strings.HasPrefix(t.path, "/proc/")
	t.staged = oneFile && t.path != "" && !descriptor && (t.info == nil || t.info.Mode().IsRegular())
	return t
}

func (t *target) isNamed(url string) bool {
	return t.staged && filepath.Clean(t.path) == filepath.Clean(locate(url).path)
}

// begin returns the URL to write to.
func (t *target) begin(overwrite bool) (url string, err error) {
	switch {
	case t.info != nil && t.info.IsDir():
		return "", syscall.EISDIR
	case !t.staged:
		return t.url, nil
	case t.info != nil && !overwrite:
		return "", fs.ErrExist
	}
	if t.final, err = filepath.Abs(t.path); err == nil && t.info != nil {
		t.final, err = filepath.EvalSymlinks(t.final)
		if err == nil {
			err = unix.Access(t.final, unix.W_OK) // a rename would replace even a read-only file
		}
	}
	if err == nil {
		err = t.createTemporary()
	}
	return t.temporary, withoutPath(err)
}

func (t *target) createTemporary() error {
	// Some muxers look at the extension. Unlike os.CreateTemp, this gives the permissions of a new file.
	name := filepath.Join(filepath.Dir(t.final), ".gofilter-"+rand.Text()[:8]+filepath.Ext(t.final))
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	t.temporary = name
	if t.info != nil {
		_ = file.Chmod(t.info.Mode().Perm()) // some file systems have no permissions
	}
	return file.Close()
}

func (t *target) commit() error {
	if t.temporary == "" {
		return nil
	}
	if err := os.Rename(t.temporary, t.final); err != nil {
		return errors.Unwrap(err)
	}
	t.temporary = ""
	return nil
}

// abandon removes what was not committed.
func (t *target) abandon() {
	if t.temporary != "" {
		_ = os.Remove(t.temporary)
		t.temporary = ""
	}
}
