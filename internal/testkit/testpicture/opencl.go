package testpicture

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/device/opencl"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// OpenCL is Device for the first OpenCL device, which is taken to share the host's memory or not, whatever it says.
func OpenCL(t testing.TB, sharesMemory bool) *hwctx.Device {
	t.Helper()
	info, d := testenv.OpenCL(t), Device(t, hwctx.Config{Kind: hwctx.CPU})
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
