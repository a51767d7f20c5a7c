// Package loopback keeps tests to ports that they own. It can run them in a network of their own, whose only interface
// is loopback. Browsers and SRT bind to every address and cannot be told otherwise, and in there no other program
// competes for a port.
package loopback

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// inside is set in the environment of the process that has the network.
const inside = "GOFILTER_LOOPBACK"

// errNoNetwork says why this process has no network of its own.
var errNoNetwork = errors.New("the package's TestMain does not call loopback.Main")

// Main runs a package's tests from TestMain and exits.
func Main(m *testing.M) {
	Enter()
	os.Exit(m.Run())
}

// Enter is for a TestMain that has more to set up. A network namespace belongs to a thread, so Enter
// starts the test binary again inside one, and returns only there, or if the system allows none.
func Enter() {
	if os.Getenv(inside) != "" {
		errNoNetwork = raiseInterface()
		return
	}
	runtime.LockOSThread() // the child is killed when the thread that started it ends
	child, err := startInside()
	if err != nil {
		errNoNetwork = err
		return
	}
	_ = child.Wait()
	os.Exit(child.ProcessState.ExitCode())
}

// Require skips a test where the system allows no network namespace, as some containers do not.
func Require(t testing.TB) {
	t.Helper()
	if errNoNetwork != nil {
		t.Skip("needs a network namespace:", errNoNetwork)
	}
}

func startInside() (*exec.Cmd, error) {
	attributes := syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	if os.Geteuid() != 0 { // root needs no user namespace, and in a chroot cannot have one
		attributes.Cloneflags |= syscall.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	binary, err := os.Executable()
	if err != nil {
		return nil, err
	}
	child := exec.Command(binary, os.Args[1:]...)
	child.Env, child.SysProcAttr = append(os.Environ(), inside+"=1"), &attributes
	child.Stdout, child.Stderr = os.Stdout, os.Stderr
	return child, child.Start()
}

func raiseInterface() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request); err != nil {
		return fmt.Errorf("cannot raise its loopback interface: %w", err)
	}
	return nil
}
