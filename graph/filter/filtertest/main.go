package filtertest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofilter/gofilter/internal/testkit/simdriver"
)

// Kernels names a file of PTX and the CUDA source that it was compiled from, relative to the test's folder.
//
// The simulator executes the PTX, which must be exactly the text that a Launch gives. If the PTX has
// something that the simulator does not know, Main says what, and runs the source compiled for the host
// instead. The source then has threadIdx, blockIdx, blockDim, gridDim, __shared__, __syncthreads and C's
// maths, and a pointer must be a parameter of its own, not part of a struct. Leave Source empty to make
// such PTX an error.
type Kernels struct{ Source, PTX string }

// Main runs a package's tests from TestMain on a simulated NVIDIA driver, with NVENC and NVDEC, and
// exits. Programs that the tests start have the same driver. It shows what kernels compute and whether
// their PTX races for shared memory, but not their speed. With GOFILTER_TEST_GPU=real the tests run on the
// installed driver.
//
// The first use builds the simulator, which takes a minute and needs Debian's make, clang-19 and
// libffmpeg-nvenc-dev.
func Main(m *testing.M, kernels ...Kernels) {
	if !simdriver.Wanted() {
		os.Exit(m.Run())
	}
	status, err := runSimulated(m, kernels)
	if err != nil {
		fmt.Fprintln(os.Stderr, "filtertest:", err)
		status = 1
	}
	os.Exit(status)
}

func runSimulated(m *testing.M, kernels []Kernels) (status int, err error) {
	simulator, err := simdriver.OfDependency()
	if err != nil {
		return 0, err
	}
	if !simdriver.Restarted() {
		return 0, simulator.Restart()
	}
	scratch, err := os.MkdirTemp("", "filtertest")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	libraries := make([]string, len(kernels))
	for i, k := range kernels {
		libraries[i] = filepath.Join(scratch, fmt.Sprintf("kernels%d.so", i))
		if err := simulator.CompileKernels(libraries[i], k.Source, k.PTX); err != nil {
			return 0, err
		}
	}
	if err := errors.Join(simdriver.CountIn(scratch), os.Setenv("SIMDRIVER_KERNELS", strings.Join(libraries, ":"))); err != nil {
		return 0, err
	}
	return m.Run(), nil
}
