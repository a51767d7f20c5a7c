package testpicture

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/device/cl"
	"github.com/gofilter/gofilter/internal/device/opencl"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// FirstOpenCL describes the first OpenCL device, which is PoCL's on a machine with no other. With GOFILTER_TEST_GPU=real, a machine may
// have none, and the test is then skipped.
func FirstOpenCL(t testing.TB) cl.Device {
	t.Helper()
	devices, err := opencl.Devices()
	if err != nil && !testenv.Simulated() {
		t.Skip(err)
	}
	require.NoError(t, err, "the tests need Debian's pocl-opencl-icd")
	return devices[0]
}

// OpenCL is Device for the first OpenCL device, which is taken to share the host's memory or not, whatever it says.
func OpenCL(t testing.TB, sharesMemory bool) *hwctx.Device {
	t.Helper()
	info, d := FirstOpenCL(t), Device(t, hwctx.Config{Kind: hwctx.CPU})
	info.SharesMemory = sharesMemory
	gpu, err := opencl.OpenDevice(info, device.Of(d).Threads)
	require.NoError(t, err)
	device.Of(d).GPU = gpu
	return d
}

// OnEachOpenCL runs a test on a device that maps frames, and on one that copies them.
func OnEachOpenCL(t *testing.T, test func(*testing.T, *hwctx.Device)) {
	t.Run("OpenCL, mapping", func(t *testing.T) { test(t, OpenCL(t, true)) })
	t.Run("OpenCL, copying", func(t *testing.T) { test(t, OpenCL(t, false)) })
}
