package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

var buildingLibrary sync.Mutex

// Library returns the path of a shared library of the C files in a folder of the checkout, which it builds on first use.
// The bundle has no compiler, so there the test is skipped.
func Library(t testing.TB, name, folder string, flags ...string) string {
	t.Helper()
	RequireSimulator(t)
	sources, _ := filepath.Glob(filepath.Join(Root(), folder, "*.c"))
	if os.Getenv("GOFILTER_TEST_COMMAND") != "" {
		t.Skip("needs a checkout and a C compiler")
	}
	buildingLibrary.Lock()
	defer buildingLibrary.Unlock()
	path := filepath.Join(scratch, name)
	if _, err := os.Stat(path); err != nil {
		common := []string{"-shared", "-fPIC", "-O1", "-Wall", "-Wextra", "-Wno-unused-parameter", "-Werror", "-o", path}
		output, err := exec.Command("gcc", slices.Concat(common, sources, flags)...).CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
	return path
}
