package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// rights is a set of Landlock's rights to files.
type rights uint64

const (
	reading rights = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR | unix.LANDLOCK_ACCESS_FS_EXECUTE
	using   rights = unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR | unix.LANDLOCK_ACCESS_FS_WRITE_FILE |
		unix.LANDLOCK_ACCESS_FS_TRUNCATE
	owning rights = using | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REFER
	ofFolders rights = owning&^using | unix.LANDLOCK_ACCESS_FS_READ_DIR
)

// These patterns are what libraries need for themselves.
var (
	system = []string{
		Self, "/lib*", "/usr/lib*", "/usr/local/lib*", "/usr/share", "/usr/local/share/fonts", "/etc/ld.so.cache", "/etc/localtime",
		"/etc/fonts", "/var/cache/fontconfig", "/dev/urandom", "/proc/self", "/proc/cpuinfo", "/proc/meminfo",
		"/sys/devices/system", "/sys/fs/cgroup",
	}
	gpuSystem  = []string{"/sys", "/etc/OpenCL", "/proc/driver", "/proc/devices", "/proc/modules", "/proc/sys/vm"}
	gpuDevices = []string{"/dev/nvidia*", "/dev/dri", "/dev/kfd", "/proc/self/task"} // CUDA names its threads in the last
)

// handledRights returns all that this kernel can deny.
func handledRights() (rights, error) {
	switch version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); {
	case errno != 0:
		return 0, errno
	case version < 2:
		return 0, errors.New("its first version lets no file move to another folder")
	case version == 2:
		return unix.LANDLOCK_ACCESS_FS_REFER<<1 - 1, nil
	}
	return unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1, nil
}

func restrictFiles(folder string, withGPU bool) error {
	handled, err := handledRights()
	if err != nil {
		return err
	}
	allowed, err := allowedPaths(withGPU)
	if err != nil {
		return err
	}
	allowed[folder] = owning
	attributes := unix.LandlockRulesetAttr{Handled_access_fs: uint64(handled)}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attributes)), unsafe.Sizeof(attributes), 0)
	if errno != 0 {
		return errno
	}
	for path, granted := range allowed {
		if err := allow(ruleset, path, granted&handled); err != nil {
			return &os.PathError{Op: "allow", Path: path, Err: err}
		}
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func allowedPaths(withGPU bool) (map[string]rights, error) {
	allowed := map[string]rights{os.DevNull: using}
	grant := func(granted rights, patterns []string) {
		for _, pattern := range patterns {
			paths, _ := filepath.Glob(pattern) // only a bad pattern is an error
			for _, path := range paths {
				allowed[path] |= granted
			}
		}
	}
	if grant(reading, system); withGPU {
		grant(reading, gpuSystem)
		grant(using, gpuDevices)
	}
	for _, path := range filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")) {
		if filepath.IsAbs(path) {
			allowed[path] |= reading
		}
	}
	// The libraries that are loaded now will be loaded again, wherever they are installed.
	mapped, err := os.ReadFile("/proc/self/maps")
	for line := range strings.Lines(string(mapped)) {
		if _, path, found := strings.Cut(line, " /"); found {
			allowed["/"+strings.TrimSuffix(path, "\n")] |= reading
		}
	}
	return allowed, err
}

func allow(ruleset uintptr, path string, granted rights) error {
	flags := unix.O_PATH | unix.O_CLOEXEC
	if strings.HasPrefix(path, "/proc/") {
		flags = unix.O_PATH // a rule is for an inode, and there one lasts only while it is open
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil //nolint:nilerr // what cannot be reached needs no rule
	}
	if !info.IsDir() {
		granted &^= ofFolders
	}
	descriptor, err := unix.Open(path, flags, 0)
	if err != nil {
		return err
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: uint64(granted), Parent_fd: int32(descriptor)}
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
