package harness_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/ptx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// mutantSetting names a file ENTRY.ptx, which the tests then launch in place of that entry.
const mutantSetting = "GOFILTER_TEST_MUTANT"

func withMutant(t *testing.T, launches []kernel.Launch) []kernel.Launch {
	path := os.Getenv(mutantSetting)
	for i, launch := range launches {
		if filepath.Base(path) == launch.Entry+".ptx" {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			launches[i].PTX = string(text)
		}
	}
	return launches
}

// A mutant is the shipped PTX with one instruction changed.
type mutant struct {
	module, entry string
	ptx.Instruction
}

func everyMutant(t *testing.T) (all []mutant) {
	testenv.RequireSimulator(t)
	if *cpuOnly {
		t.Skip("needs CUDA")
	}
	paths, err := filepath.Glob("../ptx/*.ptx")
	require.NoError(t, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		module, err := ptx.Parse(string(text))
		require.NoError(t, err)
		for _, entry := range module.Entries {
			for _, block := range entry.Blocks {
				for _, instruction := range block.Instructions {
					all = append(all, mutant{path, entry.Name, instruction})
				}
			}
		}
	}
	return all
}

// nearMisses turns an opcode into another that takes the same operands.
var nearMisses = strings.NewReplacer(
	"add.", "sub.", "sub.", "add.", "mul.lo.", "add.", "mul.rn.", "add.rn.", "min.", "max.", "max.", "min.",
	"and.", "or.", "xor.", "or.", "or.", "and.", "shl.", "shr.", "shr.s", "shr.u", "shr.u", "shl.b", "neg.", "abs.",
	".eq.", ".ne.", ".ne.", ".eq.", ".lt.", ".le.", ".le.", ".lt.", ".gt.", ".ge.", ".ge.", ".gt.", ".rzi.", ".rni.",
)

// replacement is empty if the opcode has no near miss. The instruction is then deleted.
func (m mutant) replacement() string {
	if other := nearMisses.Replace(string(m.Opcode)); other != string(m.Opcode) && !strings.HasPrefix(other, "red.") {
		return other
	}
	return ""
}

func (m mutant) String() string {
	return fmt.Sprintf("%s:%d in %s: %s to %q", m.module, m.Line, m.entry, m.Opcode, m.replacement())
}

// text leaves out the other entries, which would take time to translate.
func (m mutant) text(t *testing.T) string {
	original, err := os.ReadFile(m.module)
	require.NoError(t, err)
	lines := strings.Split(string(original), "\n")
	line := &lines[m.Line-1]
	if m.replacement() == "" {
		*line = ""
	}
	*line = strings.Replace(*line, string(m.Opcode), m.replacement(), 1)
	const keyword = ".visible .entry "
	parts := strings.Split(strings.Join(lines, "\n"), keyword)
	return parts[0] + keyword + parts[slices.IndexFunc(parts, func(part string) bool { return strings.HasPrefix(part, m.entry+"(") })]
}

// test runs the tests that are named after the mutant's module or entry, up to the first failure.
func (m mutant) test(t *testing.T) (output string, survived bool) {
	path := filepath.Join(t.TempDir(), m.entry+".ptx")
	require.NoError(t, os.WriteFile(path, []byte(m.text(t)), 0o600))
	module := strings.ReplaceAll(strings.TrimSuffix(filepath.Base(m.module), ".ptx"), "_", "")
	family, _, _ := strings.Cut(m.entry, "_")
	if strings.HasPrefix(module, family) {
		family = module
	}
	tests := exec.Command(os.Args[0], "-test.failfast", "-test.timeout=3m", fmt.Sprintf("-test.run=^Test(?i:%s|%s)", module, family))
	tests.Env = append(testenv.Env(testenv.Kernels(t, "", path)), mutantSetting+"="+path)
	printed, err := tests.CombinedOutput()
	require.NotContains(t, string(printed), "no library was made")
	return string(printed), err == nil
}

func TestChangingOneInstructionFailsATest(t *testing.T) {
	all := everyMutant(t)
	for _, test := range []struct {
		entry   string
		opcode  ptx.Opcode
		failure string
	}{
		{"key_scalar", "sub.rn.f32", "where the portable kernel gives"},
		{"convert_420_8", "prmt.b32", "where the portable kernel gives"},
		{"hash_colors", "bar.sync", "of shared memory, which"},
	} {
		t.Run(test.entry, func(t *testing.T) {
			first := slices.IndexFunc(all, func(m mutant) bool { return m.entry == test.entry && m.Opcode == test.opcode })
			require.NotEqual(t, -1, first)
			output, survived := all[first].test(t)
			assert.False(t, survived, all[first].String())
			assert.Contains(t, output, test.failure)
		})
	}
}

// Some mutants cannot die: they are unreachable, or compute the same for every input.
func TestMostOfASampleOfMutantsDie(t *testing.T) {
	count, _ := strconv.Atoi(os.Getenv("GOFILTER_MUTANTS"))
	if count <= 0 {
		t.Skip("slow: GOFILTER_MUTANTS gives the size of the sample")
	}
	all, dead := everyMutant(t), 0
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(all))[:count] {
		if _, survived := all[i].test(t); survived {
			t.Logf("survived: %v", all[i])
		} else {
			dead++
		}
	}
	t.Logf("%d of %d mutants died", dead, count)
	assert.GreaterOrEqual(t, dead, count*3/4)
}
