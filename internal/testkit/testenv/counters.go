package testenv

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/simdriver"
)

// Counters are the simulated driver's totals for one process.
type Counters = simdriver.Counters

// ReadCounters returns this process's totals. It skips the test on a real driver.
func ReadCounters(t testing.TB) Counters {
	t.Helper()
	return readCounters(t, os.Getpid())
}

// CountersOf returns the totals of a child process that has run.
func CountersOf(t testing.TB, child *exec.Cmd) Counters {
	t.Helper()
	return readCounters(t, child.Process.Pid)
}

func readCounters(t testing.TB, pid int) Counters {
	t.Helper()
	RequireSimulator(t)
	require.NotEmpty(t, scratch, "the package's TestMain must call testenv.Main")
	counters, err := simdriver.ReadCounters(pid)
	require.NoError(t, err)
	return counters
}
