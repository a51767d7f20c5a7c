package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// folder is the absolute path of a store that is a folder. It does what package fileblob leaves out.
type folder string

func folderAt(path string) (folder, error) {
	path, err := filepath.Abs(path)
	return folder(path), err
}

func (f folder) path(key string) string { return filepath.Join(string(f), key) }

func timeVersion(changed time.Time) string { return strconv.FormatInt(changed.UnixNano(), 10) }

// check refuses a key that leads through a symbolic link, or to anything but a regular file. Any key passes in a bucket.
func (f folder) check(key string) error {
	if f == "" {
		return nil
	}
	names := strings.Split(key, "/")
	for i := range names {
		part := strings.Join(names[:i+1], "/")
		switch info, err := os.Lstat(f.path(part)); {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case info.Mode()&fs.ModeSymlink != 0:
			return badKey(key, part+" is a symbolic link, which could lead out of the store")
		case part != key && !info.IsDir():
			return badKey(key, part+" is not a folder")
		case part == key && !info.Mode().IsRegular():
			return badKey(key, "it is not a regular file")
		}
	}
	return nil
}

func (f folder) same(a, b string) bool {
	first, _ := os.Stat(f.path(a))
	second, _ := os.Stat(f.path(b))
	return os.SameFile(first, second) // which is false of a missing file
}

// rename keeps the permissions of a file that it replaces.
func (f folder) rename(to, from string) error {
	if err := errors.Join(f.check(to), f.check(from)); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(f.path(to)), 0o777); err != nil {
		return err
	}
	if earlier, err := os.Stat(f.path(to)); err == nil {
		_ = os.Chmod(f.path(from), earlier.Mode().Perm()) // some file systems have no permissions
	}
	return os.Rename(f.path(from), f.path(to))
}

func (f folder) removeReserved(name string) error {
	root, err := os.OpenRoot(string(f))
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.RemoveAll(filepath.Join(Reserved, name)); err != nil {
		return err
	}
	_ = root.Remove(Reserved) // unless another job is using it
	return nil
}
