package gate

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// maxLinks is the kernel's bound on the symbolic links in one path.
const maxLinks = 40

// Place returns the absolute path, with no links, of the file that writing to path would reach. The file
// need not exist, even if a link names it.
func Place(path string) string {
	if folder, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		path = folder + "/" + path // Join would read ".." before the links ahead of it
	}
	for range maxLinks {
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder + ".")
		if err != nil || name == "" {
			break
		}
		path = filepath.Join(folder, name)
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if path = target; !filepath.IsAbs(target) {
			path = folder + "/" + target
		}
	}
	return path
}

// DescriptorPath returns a path that leads to what the process has open.
func DescriptorPath(descriptor int) string { return "/proc/self/fd/" + strconv.Itoa(descriptor) }

func hiddenName(folder string) string { return filepath.Join(folder, ".gofilter-"+rand.Text()[:8]) }

func mayWrite(path string) error { return unix.Access(path, unix.W_OK) }

// mayRenameOver is false for a file that is a mount point, or another's in a sticky folder, or in a folder
// that cannot be written.
func mayRenameOver(place string, earlier fs.FileInfo) bool {
	var status unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, place, 0, 0, &status) == nil && status.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0 {
		return false
	}
	folder, err := os.Stat(filepath.Dir(place))
	if err != nil || mayWrite(filepath.Dir(place)) != nil {
		return false
	}
	user := uint32(os.Geteuid())
	owns := func(info fs.FileInfo) bool { return info.Sys().(*syscall.Stat_t).Uid == user }
	return folder.Mode()&fs.ModeSticky == 0 || user == 0 || owns(folder) || owns(earlier)
}

// renameToFree fails with fs.ErrExist where a rename would replace something.
func renameToFree(from, to string) error {
	err := unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
	if !errors.Is(err, unix.EINVAL) && !errors.Is(err, unix.ENOSYS) {
		return err
	}
	if _, err := os.Lstat(to); err == nil { // this file system has no such flag
		return fs.ErrExist
	}
	return os.Rename(from, to)
}

// syncPath waits until a file's data or a folder's names are on the disk.
func syncPath(path string) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrPermission) {
		return nil // as for a drop box, which can only be written
	}
	if err != nil {
		return err
	}
	defer file.Close()
	return Sync(file)
}

// Sync is that of package os, without the failure of a file system that has no such call.
func Sync(file *os.File) error {
	if err := file.Sync(); !errors.Is(err, unix.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// copyContents makes an existing file a copy of another, in the room that it has.
func copyContents(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	size, err := io.Copy(target, source)
	if err == nil {
		err = target.Truncate(size)
	}
	return errors.Join(err, target.Close())
}

// syncFileSystem writes many files in one go. Each must still be synced, to hear of its failure.
func syncFileSystem(path string) {
	if file, err := os.Open(path); err == nil {
		_ = unix.Syncfs(int(file.Fd()))
		_ = file.Close()
	}
}
