//go:build !noopencl

package harness_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/device/clsource"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/ptx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// These tests put the OpenCL kernels before tools that we did not write. Each runs the other tests again in a process of its own.

var sourceFolder = flag.String("sources", "", "write the OpenCL C of each kernel that is launched to this folder")

func keepSource(t *testing.T, launch kernel.Launch) {
	path := filepath.Join(*sourceFolder, launch.Entry+".cl")
	if *sourceFolder == "" {
		return
	} else if _, err := os.Stat(path); err == nil {
		return
	}
	translated, err := clsource.Translate(launch)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, []byte(translated.Source), 0o600))
}

const theseTests = "Oclgrind|ForAMD|Mutant|OneInstruction"

// sourcesOfAll requires that a run has launched every kernel, but for those that read a texture.
func sourcesOfAll(t *testing.T, folder string) (paths []string) {
	for _, module := range kernel.Modules() {
		signatures, err := ptx.Signatures(module)
		require.NoError(t, err)
		for _, entry := range signatures {
			if !strings.Contains(entry.Name, "texture") {
				paths = append(paths, filepath.Join(folder, entry.Name+".cl"))
				assert.FileExists(t, paths[len(paths)-1])
			}
		}
	}
	return paths
}

// underOclgrind returns what it has found, and whether the tests have passed.
func underOclgrind(t *testing.T, env []string, arguments ...string) (findings string, err error) {
	log := filepath.Join(t.TempDir(), "log")
	// Work-items that write the same value to one place count as a race too. The blur has more threads and memory than the default.
	options := []string{"--data-races", "--uniform-writes", "--check-api", "--local-mem-size", "65536", "--max-errors", "5", "--log", log}
	tests := exec.Command("oclgrind", slices.Concat(options, []string{os.Args[0], "-gpu=opencl", "-interpreted", "-test.timeout=1h"}, arguments)...)
	tests.Env = slices.Concat(os.Environ(), env, []string{"XDG_CACHE_HOME=" + t.TempDir()})
	output, err := tests.CombinedOutput()
	t.Logf("%s", output)
	text, readErr := os.ReadFile(log)
	require.NoError(t, readErr)
	return string(text), err
}

func TestOclgrindFindsNoRaceAndNoAccessOutOfBounds(t *testing.T) {
	testenv.Long(t)
	folder := t.TempDir()
	findings, err := underOclgrind(t, nil, "-test.skip="+theseTests, "-sources="+folder)
	assert.NoError(t, err)
	assert.Empty(t, findings)
	sourcesOfAll(t, folder)
}

func TestOclgrindFindsTheFaultsOfMutants(t *testing.T) {
	testenv.Long(t)
	all := everyMutant(t)
	for _, test := range []struct {
		entry          string
		opcode         ptx.Opcode
		tests, finding string
	}{
		{"hash_colors", "bar.sync", "TestHashVariantsAgree", "data race"},
		{"repack_scalar", "setp.lt.s32", "TestRepackVariantsAgree", "Invalid (read|write)"},
	} {
		ofEntry := slices.DeleteFunc(slices.Clone(all), func(m mutant) bool { return m.entry != test.entry || m.Opcode != test.opcode })
		path := filepath.Join(t.TempDir(), test.entry+".ptx")
		require.NoError(t, os.WriteFile(path, []byte(ofEntry[0].text(t)), 0o600))
		findings, _ := underOclgrind(t, []string{mutantSetting + "=" + path}, "-test.failfast", "-test.run="+test.tests)
		assert.Regexp(t, test.finding, findings, "%v", ofEntry[0])
	}
}

func TestEveryKernelCompilesForAMDWithNoSpills(t *testing.T) {
	testenv.Long(t)
	folder := t.TempDir()
	output, err := exec.Command(os.Args[0], "-gpu=opencl", "-test.skip="+theseTests, "-sources="+folder).CombinedOutput()
	require.NoError(t, err, "%s", output)
	usage := regexp.MustCompile(`\.(sgpr_spill_count|vgpr_spill_count|private_segment_fixed_size|vgpr_count): +(\d+)`)
	for _, path := range sourcesOfAll(t, folder) {
		for _, gpu := range []string{"gfx803", "gfx1100"} {
			t.Run(filepath.Base(path)+"/"+gpu, func(t *testing.T) {
				t.Parallel()
				assembly, err := exec.Command("clang-19", "-x", "cl", "-cl-std=CL1.2", "--target=amdgcn-amd-amdhsa", "-mcpu="+gpu, "-nogpulib",
					"-include", "testdata/amdgcn.h", "-O3", "-S", "-o", "-", path).CombinedOutput()
				require.NoError(t, err, "%s", assembly)
				assert.NotContains(t, string(assembly), "s_swappc", "it calls a function, which testdata/amdgcn.h should define")
				counts := usage.FindAllStringSubmatch(string(assembly), -1)
				require.Len(t, counts, 4)
				for _, count := range counts {
					if t.Log(count[1], count[2]); count[1] != "vgpr_count" {
						assert.Equal(t, "0", count[2], count[1])
					}
				}
			})
		}
	}
}
