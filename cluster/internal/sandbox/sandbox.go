// Package sandbox has the kernel keep a process to its own folder, and off the network. That holds for every library
// in the process, whichever option has named a file or a server.
package sandbox

import (
	"errors"
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// Check says why this machine cannot confine a process, if it cannot.
func Check() error {
	if _, known := architectures[runtime.GOARCH]; !known {
		return errors.New("confinement needs amd64 or arm64")
	}
	if _, err := handledRights(); err != nil {
		return fmt.Errorf("confinement needs Landlock, as in Linux 5.19 or later: %w", err)
	}
	return nil
}

// Exec starts this program again with other arguments, confined to a folder. It returns only if it fails.
// The kernel confines one thread, and exec ends all others.
func Exec(folder string, withGPU bool, args []string) error {
	runtime.LockOSThread()
	program, err := os.Executable()
	if err != nil {
		return err
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if err := restrictFiles(folder, withGPU); err != nil {
		return fmt.Errorf("cannot restrict files: %w", err)
	}
	if err := restrictSockets(); err != nil {
		return fmt.Errorf("cannot restrict sockets: %w", err)
	}
	return unix.Exec(Self, append([]string{program}, args...), os.Environ())
}

// Self is this program, even after an upgrade has replaced its file.
const Self = "/proc/self/exe"
