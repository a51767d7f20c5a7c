package othergpus

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// everyCall has tables, a model that is read back, samples, a hash, uploads of bands, and parameters in a buffer.
const everyCall = "-filter_complex color=0x30A038:s=64x48:r=10:d=0.5,drawbox=20:8:20:30:red:fill,noise=alls=9,split[a][b];" +
	"[a]band_hash,chromakey=0x30A038:0.1[k];[b]greenscreen[g];[k][g]overlay=8:4,scale=32:24,reverse -f rawvideo"

const failed = " failed"

// traced runs that job, and counts its calls.
func traced(t *testing.T, env ...string) (result, map[string]int) {
	trace := filepath.Join(t.TempDir(), "trace")
	require.NoError(t, os.WriteFile(trace, nil, 0o600))
	library := testenv.Library(t, "failing.so", "test/othergpus/failing")
	r := try(t, append(env, "LD_PRELOAD="+library, "OPENCL_TRACE="+trace), "out.yuv", "--device opencl "+everyCall)
	text, err := os.ReadFile(trace)
	require.NoError(t, err)
	counts := map[string]int{}
	for line := range strings.Lines(string(text)) {
		counts[strings.TrimSpace(line)]++
	}
	return r, counts
}

func assertNothingLeft(t *testing.T, counts map[string]int) {
	for release, makers := range map[string]string{
		"clReleaseContext": "clCreateContext", "clReleaseCommandQueue": "clCreateCommandQueue", "clReleaseMemObject": "clCreateBuffer",
		"clReleaseProgram": "clCreateProgramWithSource clCreateProgramWithBinary", "clReleaseKernel": "clCreateKernel",
		"clReleaseEvent": "clEnqueueMarkerWithWaitList", "clEnqueueUnmapMemObject": "clEnqueueMapBuffer",
	} {
		made := 0
		for maker := range strings.FieldsSeq(makers) {
			made += counts[maker]
		}
		assert.Equal(t, made, counts[release]+counts[release+failed], release)
	}
}

// The short form fails one call of each function, and the long form every call.
func TestEachOpenCLCallFailsInTurn(t *testing.T) {
	want, err := os.ReadFile(run(t, nil, "out.yuv", "--device cpu "+everyCall).path)
	require.NoError(t, err)
	survive := func(t *testing.T, env ...string) map[string]int {
		r, counts := traced(t, env...)
		if r.status == 0 {
			got, err := os.ReadFile(r.path)
			require.NoError(t, err)
			assert.True(t, bytes.Equal(want, got), "the pictures differ")
		} else {
			assert.Equal(t, 1, r.status, r.messages)
			assert.Regexp(t, `(?m)^gofilter: .*cannot [^\n]+: the device is out of resources, or has been reset \(OpenCL error -5\)`, r.messages)
			assert.NoFileExists(t, r.path)
		}
		assertNothingLeft(t, counts)
		return counts
	}
	tried := map[string]bool{}
	survive(t) // which fills the cache
	for _, machine := range []string{"OPENCL_DISCRETE=1", "OPENCL_SHARED=1"} {
		counts := survive(t, machine)
		require.Zero(t, counts["clCreateProgramWithSource"], "a program was built again")
		for _, function := range slices.Sorted(maps.Keys(counts)) {
			middle := (counts[function] + 1) / 2
			first, last := middle, middle
			if testenv.IsLong() {
				first, last = 1, counts[function]
			} else if tried[function] && !strings.Contains(function, "Map") && function != "clCreateBuffer" {
				continue
			}
			for tried[function] = true; first <= last; first++ {
				nth, call := first, fmt.Sprint(function, " ", first)
				t.Run(machine+"/"+call, func(t *testing.T) {
					t.Parallel()
					made := survive(t, machine, "OPENCL_FAIL="+call)
					if nth > middle && made[function]+made[function+failed] < nth {
						t.Skip("this run made fewer such calls, since the number of buffers varies")
					}
					assert.Equal(t, 1, made[function+failed], "nothing was made to fail")
				})
			}
		}
	}
	// These come only when a program is built. With no cache of gofilter's, PoCL still has its own.
	home, err := os.UserCacheDir()
	require.NoError(t, err)
	for _, call := range []string{"clCreateProgramWithSource 2", "clBuildProgram 2", "clCreateKernel 2", "clGetProgramInfo 1", "clGetProgramInfo 2"} {
		t.Run(call, func(t *testing.T) {
			t.Parallel()
			counts := survive(t, "XDG_CACHE_HOME="+t.TempDir(), "POCL_CACHE_DIR="+filepath.Join(home, "pocl", "kcache"), "OPENCL_FAIL="+call)
			assert.Equal(t, 1, counts[strings.Fields(call)[0]+failed], "nothing was made to fail")
		})
	}
}

func TestOnlyADeviceWithMemoryOfItsOwnCopiesFrames(t *testing.T) {
	_, shared := traced(t)
	_, discrete := traced(t, "OPENCL_DISCRETE=1")
	const frames, planes = 5, 3
	assert.GreaterOrEqual(t, discrete["clEnqueueWriteBufferRect"]-shared["clEnqueueWriteBufferRect"], frames*planes)
	assert.GreaterOrEqual(t, discrete["clEnqueueReadBufferRect"]-shared["clEnqueueReadBufferRect"], frames*planes)
}

func TestAutoLoadsNeitherOpenCLNorVAAPI(t *testing.T) {
	trace := filepath.Join(t.TempDir(), "trace")
	require.NoError(t, os.WriteFile(trace, nil, 0o600))
	env := []string{"LD_PRELOAD=" + testenv.Library(t, "failing.so", "test/othergpus/failing"), "OPENCL_TRACE=" + trace}
	r := run(t, env, "out.mp4", "-init_hw_device opencl -vaapi_device /missing -f lavfi -i testsrc2=d=0.1 -vf scale_vaapi=64:48,tonemap_opencl -c:v h264")
	assert.Regexp(t, `device: CPU \(\w+\)\n.* with libx264\n`, r.messages)
	calls, err := os.ReadFile(trace)
	require.NoError(t, err)
	assert.Empty(t, calls)
}

func TestWithNoOpenCLDriverTheErrorSaysWhatToInstall(t *testing.T) {
	r := try(t, []string{"OCL_ICD_VENDORS=" + t.TempDir()}, "out.yuv", "--device opencl "+everyCall)
	assert.Equal(t, 1, r.status)
	assert.Contains(t, r.messages, "OpenCL is not available: no OpenCL driver has a device; install intel-opencl-icd")
}
