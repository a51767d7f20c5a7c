// Package testenv gives tests a GPU, which is the simulated driver unless GOFILTER_TEST_GPU=real,
// and decides which optional checks run.
package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/gofilter/gofilter/internal/testkit/simdriver"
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
	if Simulated() && !simdriver.Restarted() {
		return 0, simdriver.InCheckout(Root()).Restart()
	}
	if scratch, err = os.MkdirTemp("", "gofilter-test"); err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if err := errors.Join(prepareNoDriver(), spareCompiling(), simdriver.CountIn(scratch)); err != nil {
		return 0, err
	}
	stopPassingOnIgnoredSignals()
	return m.Run(), nil
}

// spareCompiling has PoCL build each kernel once, and not again for each size of work-group.
func spareCompiling() error { return os.Setenv("POCL_WORK_GROUP_SPECIALIZATION", "0") }

// stopPassingOnIgnoredSignals lets the programs under test hear what nohup or a shell's & has muted.
// A child inherits an ignored signal, but not a caught one.
func stopPassingOnIgnoredSignals() {
	for _, muted := range []os.Signal{os.Interrupt, syscall.SIGHUP} {
		if signal.Ignored(muted) {
			signal.Notify(make(chan os.Signal, 1), muted)
		}
	}
}

// Root returns the top of the checkout, also for the tests of a module inside it. In the bundle, it is
// the folder that holds a copy of go.mod and the tests' data.
func Root() string {
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		text, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
		if strings.HasPrefix(string(text), "module github.com/gofilter/gofilter\n") {
			return dir
		}
	}
	panic("testenv: " + startDir + " is not inside the repository")
}

// startDir is taken before any test can change the working directory.
var startDir, _ = os.Getwd()

// Simulated reports whether the GPU under test is the simulated one.
func Simulated() bool { return simdriver.Wanted() }

// RequireSimulator skips a test that a real driver cannot serve.
func RequireSimulator(t testing.TB) {
	t.Helper()
	if !Simulated() {
		t.Skip("needs the simulated driver, and GOFILTER_TEST_GPU=real")
	}
}

// IsLong reports whether GOFILTER_LONG=1 asks for the slow tests, and the long forms of others.
func IsLong() bool { return os.Getenv("GOFILTER_LONG") == "1" }

// Long skips a test unless GOFILTER_LONG=1.
func Long(t testing.TB) {
	t.Helper()
	if !IsLong() {
		t.Skip("slow: `make test-long` runs it")
	}
}

// LongOnSimulator is Long for a test that a real card always runs.
func LongOnSimulator(t testing.TB) {
	t.Helper()
	if Simulated() {
		Long(t)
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
