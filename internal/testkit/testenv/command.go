package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Command returns the path of the gofilter command, which it builds on first use, with the race
// detector if the test has it. The bundle names its own in GOFILTER_TEST_COMMAND.
func Command(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("GOFILTER_TEST_COMMAND"); path != "" {
		return path
	}
	require.NotEmpty(t, scratch, "the package's TestMain must call testenv.Main")
	path, err := buildCommand()
	require.NoError(t, err)
	return path
}

var buildCommand = sync.OnceValues(func() (string, error) {
	path := filepath.Join(scratch, "gofilter")
	build := exec.Command("go", "build", "-C", Root(), "-race="+strconv.FormatBool(Race()), "-o", path, "./cmd/gofilter")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building gofilter: %w\n%s", err, output)
	}
	return path, nil
})

// Race reports whether the test was built with the race detector, which takes much time and memory.
func Race() bool {
	build, found := debug.ReadBuildInfo()
	return found && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
