// Package testenv gives tests a GPU, which is the simulated driver unless GOFILTER_TEST_GPU=real,
// and decides which optional checks run.
package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"testing"
)

const (
	libraryPath = "LD_LIBRARY_PATH"
	// restarted tells a test binary that the simulated driver is already on its library path.
	restarted = "GOFILTER_TEST_RESTARTED"
)

// scratch is a folder that lasts as long as Main.
var scratch string

// Main runs a package's tests from TestMain and exits. The loader reads its search path only at
// start-up, so Main builds the simulated driver and starts the test binary again with it.
func Main(m *testing.M) {
	status, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "testenv:", err)
		status = 1
	}
	os.Exit(status)
}

func run(m *testing.M) (status int, err error) {
	if Simulated() && os.Getenv(restarted) == "" {
		return 0, restartOnSimulator()
	}
	if scratch, err = os.MkdirTemp("", "gofilter-test"); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if err := errors.Join(prepareNoDriver(), os.Setenv("SIMDRIVER_COUNTERS", countersPath("%p"))); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

func restartOnSimulator() error {
	if err := buildSimulator(); err != nil {
		return err
	}
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	path := searchFirst(filepath.Join(Root(), "build", "simdriver"))
	if err := errors.Join(os.Setenv(libraryPath, path), os.Setenv(restarted, "1")); err != nil {
		return err
	}
	return syscall.Exec(binary, os.Args, os.Environ())
}

// buildSimulator holds a lock, since go test runs several packages at once.
func buildSimulator() error {
	build := exec.Command("flock", "Makefile", "make", "-j"+strconv.Itoa(runtime.NumCPU()), "simdriver-libraries")
	build.Dir = Root()
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the simulated driver (`make test` installs what it needs): %w\n%s", err, output)
	}
	return nil
}

// searchFirst returns the library path with dir in front.
func searchFirst(dir string) string {
	if rest := os.Getenv(libraryPath); rest != "" {
		return dir + ":" + rest
	}
	return dir
}

// Root returns the top of the checkout: the nearest folder above the test's that has a go.mod.
func Root() string {
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	panic("testenv: " + startDir + " is not inside the repository")
}

// startDir is taken before any test can change the working directory.
var startDir, _ = os.Getwd()

// Simulated reports whether the GPU under test is the simulated one.
func Simulated() bool {
	return os.Getenv("GOFILTER_TEST_GPU") != "real"
}

// RequireSimulator skips a test that a real driver cannot serve.
func RequireSimulator(t testing.TB) {
	t.Helper()
	if !Simulated() {
		t.Skip("needs the simulated driver, and GOFILTER_TEST_GPU=real")
	}
}

// Long skips a test unless GOFILTER_LONG=1.
func Long(t testing.TB) {
	t.Helper()
	if os.Getenv("GOFILTER_LONG") != "1" {
		t.Skip("slow: `make test-long` runs it")
	}
}

// Shared returns the place of a file in the folder of third-party material that GOFILTER_SHARED
// names, and skips the test when there is no such folder.
func Shared(t testing.TB, path string) string {
	t.Helper()
	dir := os.Getenv("GOFILTER_SHARED")
	if dir == "" {
		t.Skipf("needs %s from the folder that GOFILTER_SHARED names, which is not set", path)
	}
	return filepath.Join(dir, path)
}
