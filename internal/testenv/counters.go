package testenv

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

// Counters are the simulated driver's totals for one process.
type Counters struct {
	Launches         int64 `json:"launches"`
	BytesUploaded    int64 `json:"bytes_uploaded"`
	BytesDownloaded  int64 `json:"bytes_downloaded"`
	FramesDecoded    int64 `json:"frames_decoded"`
	FramesEncoded    int64 `json:"frames_encoded"`
	Reconfigurations int64 `json:"reconfigurations"`
	// LiveAllocations counts device and pinned memory.
	LiveAllocations int64 `json:"live_allocations"`
	// LiveHandles counts contexts, streams, events, modules, textures, decoders and encoders.
	LiveHandles int64 `json:"live_handles"`
}

// Since returns what happened after an earlier reading.
func (c Counters) Since(earlier Counters) Counters {
	return Counters{
		Launches:         c.Launches - earlier.Launches,
		BytesUploaded:    c.BytesUploaded - earlier.BytesUploaded,
		BytesDownloaded:  c.BytesDownloaded - earlier.BytesDownloaded,
		FramesDecoded:    c.FramesDecoded - earlier.FramesDecoded,
		FramesEncoded:    c.FramesEncoded - earlier.FramesEncoded,
		Reconfigurations: c.Reconfigurations - earlier.Reconfigurations,
		LiveAllocations:  c.LiveAllocations - earlier.LiveAllocations,
		LiveHandles:      c.LiveHandles - earlier.LiveHandles,
	}
}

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

func readCounters(t testing.TB, pid int) (counters Counters) {
	t.Helper()
	RequireSimulator(t)
	require.NotEmpty(t, scratch, "the package's TestMain must call testenv.Main")
	text, err := os.ReadFile(countersPath(strconv.Itoa(pid)))
	if errors.Is(err, fs.ErrNotExist) {
		return counters // The process has not used the driver.
	}
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &counters))
	return counters
}

func countersPath(pid string) string {
	return filepath.Join(scratch, pid+".json")
}
