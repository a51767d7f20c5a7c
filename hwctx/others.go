package hwctx

import (
	"github.com/gofilter/gofilter/internal/device/opencl"
	"github.com/gofilter/gofilter/internal/device/vaapi"
)

// One of these is in every error that means that there is no usable device of its kind.
var (
	ErrNoOpenCL = opencl.ErrUnavailable
	ErrNoVAAPI  = vaapi.ErrUnavailable
)

// OpenCLDevice describes one device of an OpenCL driver.
type OpenCLDevice struct {
	Name, Platform string
	// IsGPU is false for one that runs on the CPU, where gofilter's own SIMD is much faster.
	IsGPU bool
	// SharesMemory says that frames are mapped, and not copied.
	SharesMemory bool
	MemoryBytes  int
	// Problem says why the filters cannot run on it. If it is nil, Open still tries the device's arithmetic.
	Problem error
}

// OpenCLDevices lists them by index, with the GPUs first. With none, the error gives the cause and the remedy.
func OpenCLDevices() ([]OpenCLDevice, error) {
	found, err := opencl.Devices()
	var devices []OpenCLDevice
	for _, d := range found {
		devices = append(devices, OpenCLDevice{d.Name, d.Platform, d.IsGPU, d.SharesMemory, d.MemoryBytes, opencl.Problem(d)})
	}
	return devices, err
}
