package graph_test

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// underCap runs the calling test again in a process that the kernel holds to so much memory and CPU
// time. It returns true in that process, which then does the work.
func underCap(t *testing.T, bytes uint64, cpu time.Duration) bool {
	const marker = "GOFILTER_TEST_CAPPED"
	if os.Getenv(marker) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		// Each thread's stack and arena count as memory, so their number must not follow the machine's.
		child.Env = append(os.Environ(), marker+"=1", "GOMAXPROCS=2", "MALLOC_ARENA_MAX=2")
		output, err := child.CombinedOutput()
		require.NoError(t, err, "%.20000s", output)
		require.Contains(t, string(output), "--- PASS: "+t.Name())
		t.Log(strings.TrimSpace(string(output)))
		return false
	}
	if !testenv.Race() { // whose own memory and time dwarf the graph's
		seconds := uint64(cpu.Seconds())
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: bytes, Max: bytes}))
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_CPU, &syscall.Rlimit{Cur: seconds, Max: seconds}))
	}
	return true
}

// cost is CPU time, and the bytes that Go has allocated.
type cost struct {
	time  time.Duration
	bytes uint64
}

// costOf returns what the process spends during a call.
func costOf(t *testing.T, call func()) cost {
	spent := func() cost {
		var usage syscall.Rusage
		require.NoError(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		return cost{time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), memory.TotalAlloc}
	}
	before := spent()
	call()
	after := spent()
	return cost{after.time - before.time, after.bytes - before.bytes}
}
