package testenv

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/device/cl"
	"github.com/gofilter/gofilter/internal/device/opencl"
)

// spareCompiling has PoCL build each kernel once, and not again for each size of work-group.
func spareCompiling() error { return os.Setenv("POCL_WORK_GROUP_SPECIALIZATION", "0") }

// OpenCL describes the first OpenCL device, which is PoCL's on a machine with no other. With GOFILTER_TEST_GPU=real, a machine may
// have none, and the test is then skipped.
func OpenCL(t testing.TB) cl.Device {
	t.Helper()
	devices, err := opencl.Devices()
	if err != nil && !Simulated() {
		t.Skip(err)
	}
	require.NoError(t, err, "the tests need Debian's pocl-opencl-icd")
	return devices[0]
}
