package opencl

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/device/cl"
)

// ErrUnavailable is in every error that means that there is no usable OpenCL device.
var ErrUnavailable = errors.New("OpenCL is not available")

const (
	checkDriver   = "check that clinfo works"
	installDriver = "install intel-opencl-icd for Intel, or ROCm's OpenCL or mesa-opencl-icd with RUSTICL_ENABLE=radeonsi for AMD"
	chooseAnother = "use another device, or --device cpu"
)

// What the kernels need. Only a blur of very long lines takes more.
const (
	leastThreads    = 256
	leastLocalBytes = 32 << 10
)

// Devices lists the devices by index, with the GPUs first. With none, the error gives the cause and the remedy.
func Devices() ([]cl.Device, error) {
	devices, err := cl.Devices()
	switch {
	case errors.Is(err, cl.ErrNoLibrary), errors.Is(err, cl.ErrNoDevice):
		return nil, unusable(err, installDriver)
	case err != nil:
		return nil, unusable(err, checkDriver)
	}
	rank := map[bool]int{true: 0, false: 1}
	slices.SortStableFunc(devices, func(a, b cl.Device) int { return cmp.Compare(rank[a.IsGPU], rank[b.IsGPU]) })
	return devices, nil
}

// Problem says why the kernels cannot run on a device, by its own description, or is nil.
func Problem(d cl.Device) error {
	var lack string
	switch {
	case strings.HasPrefix(d.Version, "OpenCL 1.0"), strings.HasPrefix(d.Version, "OpenCL 1.1"):
		lack = fmt.Sprintf("has only %s, and 1.2 is needed", d.Version)
	case !d.RoundsToNearest:
		lack = "does not round to the nearest float, so its results would differ"
	case !d.LittleEndian:
		lack = "is big-endian"
	case d.AddressBits < 64:
		lack = fmt.Sprintf("has addresses of %d bits, and 64 are needed", d.AddressBits)
	case d.MostThreads < leastThreads:
		lack = fmt.Sprintf("runs %d threads in a group, and %d are needed", d.MostThreads, leastThreads)
	case d.LocalBytes < leastLocalBytes:
		lack = fmt.Sprintf("has %d bytes of local memory, and %d are needed", d.LocalBytes, leastLocalBytes)
	default:
		return nil
	}
	return unusable(fmt.Errorf("%s %s", d.Name, lack), chooseAnother)
}

// PlaceOf returns FFmpeg's name for the device of an index, such as "0.1".
func PlaceOf(index int) (string, error) {
	found, err := deviceAt(index)
	return found.Place, err
}

func deviceAt(index int) (cl.Device, error) {
	devices, err := Devices()
	if err != nil {
		return cl.Device{}, err
	}
	if index < 0 || index >= len(devices) {
		return cl.Device{}, unusable(fmt.Errorf("there is no device %d", index), fmt.Sprintf("choose one from 0 to %d", len(devices)-1))
	}
	return devices[index], nil
}

func unusable(cause error, remedy string) error {
	return fmt.Errorf("%w: %w; %s", ErrUnavailable, cause, remedy)
}
