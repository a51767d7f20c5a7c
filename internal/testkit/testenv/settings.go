package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/simdriver"
)

// A Setting changes how the simulated driver behaves.
type Setting struct{ name, value string }

// The machines that the simulator can stand for, besides a current card with NVENC and NVDEC.
var (
	// NoCard is a driver that finds no device.
	NoCard = Setting{"SIMDRIVER_CARD", "none"}
	// NoNVENC is a card with no encoder, like those of data centres.
	NoNVENC = Setting{"SIMDRIVER_CARD", "no-nvenc"}
	// OldDriver runs kernels, but its NVENC interface is too old for libav.
	OldDriver = Setting{"SIMDRIVER_CARD", "old-driver"}
)

// NoSpinning makes a wait fail if it would keep a core busy, as most do in an application's own context.
var NoSpinning = Setting{"SIMDRIVER_NO_SPINNING", "1"}

// AnyCall makes Fail match every function of the driver.
const AnyCall = "*"

// Fail makes the nth call of a driver function fail, counting from 1, or every call if nth is 0.
// The name is the library's, such as cuMemAlloc_v2, cuvidDecodePicture or nvEncEncodePicture.
func Fail(function string, nth int) Setting {
	return FailWith(function, nth, 0)
}

var failSerial atomic.Int64

// FailWith is Fail with a chosen result code.
func FailWith(function string, nth, code int) Setting {
	// The driver counts afresh whenever the text changes, and ignores what follows the code.
	return Setting{"SIMDRIVER_FAIL", fmt.Sprintf("%s:%d:%d:%d", function, nth, code, failSerial.Add(1))}
}

// FailFrom makes the nth call of a function fail, and every one after it.
func FailFrom(function string, nth int) Setting {
	return Setting{"SIMDRIVER_FAIL", fmt.Sprintf("%s:%d+:0:%d", function, nth, failSerial.Add(1))}
}

// FreeMemory leaves the card only so many bytes, as if other programs held the rest.
func FreeMemory(bytes int) Setting { return Setting{"SIMDRIVER_MEMORY", strconv.Itoa(bytes)} }

// Trace adds a line to a file for each call: its name, and " failed" if Fail has picked it.
func Trace(path string) Setting { return Setting{"SIMDRIVER_TRACE", path} }

// Kernels compiles a third party's CUDA source for the host, so that the simulator can launch the
// entries of its PTX.
func Kernels(t testing.TB, source, ptx string) Setting {
	t.Helper()
	RequireSimulator(t)
	library := filepath.Join(t.TempDir(), "kernels.so")
	require.NoError(t, simdriver.InCheckout(Root()).CompileKernels(library, source, ptx))
	return Setting{"SIMDRIVER_KERNELS", library}
}

// Use applies settings to this process until the test ends. It skips the test on a real driver.
func Use(t testing.TB, settings ...Setting) {
	t.Helper()
	RequireSimulator(t)
	for _, setting := range settings {
		t.Setenv(setting.name, setting.value)
	}
}

// Env returns the environment for a child process that has the same driver as this one, with the
// given settings.
func Env(settings ...Setting) []string {
	env := os.Environ()
	for _, setting := range settings {
		env = append(env, setting.name+"="+setting.value)
	}
	return env
}

// EnvWithoutDriver returns the environment for a child process that cannot load any NVIDIA driver,
// even on a machine that has one.
func EnvWithoutDriver() []string {
	return Env(Setting{simdriver.LibraryPath, simdriver.SearchFirst(scratch)})
}

// prepareNoDriver leaves empty libraries in the scratch folder: the loader gives up at those.
func prepareNoDriver() error {
	for _, name := range []string{"libcuda.so.1", "libnvidia-encode.so.1", "libnvcuvid.so.1"} {
		if err := os.WriteFile(filepath.Join(scratch, name), nil, 0o600); err != nil {
			return err
		}
	}
	return nil
}
