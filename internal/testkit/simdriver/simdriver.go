// Package simdriver builds the simulated NVIDIA driver, whose C++ is in the folders below, and puts
// it under a test binary. docs/gpu-testing.md describes it.
package simdriver

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

const (
	// LibraryPath is the variable through which a program finds the driver.
	LibraryPath = "LD_LIBRARY_PATH"
	// restarted tells a test binary that the simulated driver is already on its library path.
	restarted = "GOFILTER_TEST_RESTARTED"
	module    = "github.com/gofilter/gofilter"
)

// Wanted reports whether tests are to run on the simulator, and not on the installed driver.
func Wanted() bool { return os.Getenv("GOFILTER_TEST_GPU") != "real" }

// Restarted reports whether Restart has started this process or one of its ancestors.
func Restarted() bool { return os.Getenv(restarted) != "" }

// Build is the simulator of one copy of gofilter.
type Build struct{ root, out string }

// InCheckout returns the simulator of a checkout, which is built there.
func InCheckout(root string) Build { return Build{root, "build"} }

// OfDependency returns the simulator of the gofilter that the working directory's module imports.
// Go's module cache is read-only, so a copy in it is built in the user's cache.
func OfDependency() (Build, error) {
	list := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module)
	list.Stderr = os.Stderr
	output, err := list.Output()
	if err != nil {
		return Build{}, fmt.Errorf("finding gofilter's source: %w", err)
	}
	root := strings.TrimSpace(string(output))
	folder, err := os.Stat(root)
	if err != nil {
		return Build{}, fmt.Errorf("finding gofilter's source, which must not be vendored: %w", err)
	}
	if folder.Mode()&syscall.S_IWUSR != 0 {
		return InCheckout(root), nil
	}
	cache, err := os.UserCacheDir()
	return Build{root, filepath.Join(cache, "gofilter", fmt.Sprintf("%.8x", sha256.Sum256([]byte(root))))}, err
}

func (b Build) libraries() string {
	if filepath.IsAbs(b.out) {
		return filepath.Join(b.out, "simdriver")
	}
	return filepath.Join(b.root, b.out, "simdriver")
}

// Restart builds the simulator if it is stale, and replaces the process with one that loads it: the
// loader reads its search path only at start-up. It returns only if it fails.
func (b Build) Restart() error {
	// The lock is for go test, which runs several packages at once.
	build := exec.Command("flock", "Makefile", "make", "-j"+strconv.Itoa(runtime.NumCPU()), "SIM_BUILD="+b.out, "simdriver-libraries")
	build.Dir = b.root
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("building the simulated driver, which needs Debian's make, clang-19 and libffmpeg-nvenc-dev: %w\n%s", err, output)
	}
	binary, err := os.Executable()
	if err != nil {
		return err
	}
	if err := errors.Join(os.Setenv(LibraryPath, SearchFirst(b.libraries())), os.Setenv(restarted, "1")); err != nil {
		return err
	}
	return syscall.Exec(binary, os.Args, os.Environ())
}

// CompileKernels makes a library through which the simulator can launch the entries of a third party's
// PTX. If the translator refuses the PTX, it says why on standard error and compiles the CUDA source for
// the host instead. An empty source makes that an error.
func (b Build) CompileKernels(library, source, ptx string) error {
	script := filepath.Join(b.root, "internal", "testkit", "simdriver", "compile-kernels.sh")
	// In the module cache no file is executable.
	compile := exec.Command("bash", script, b.libraries(), library, source, ptx, "-include", "plain/cuda_language.h")
	output, err := compile.CombinedOutput()
	if err != nil {
		return fmt.Errorf("compiling %s for the simulated driver: %w\n%s", ptx, err, output)
	}
	_, err = os.Stderr.Write(output)
	return err
}

// SearchFirst returns the library path with dir in front.
func SearchFirst(dir string) string {
	if rest := os.Getenv(LibraryPath); rest != "" {
		return dir + ":" + rest
	}
	return dir
}
