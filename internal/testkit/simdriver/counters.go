package simdriver

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Counters are the simulated driver's totals for one process.
type Counters struct {
	Launches         int64 `json:"launches"`
	BytesUploaded    int64 `json:"bytes_uploaded"`
	BytesDownloaded  int64 `json:"bytes_downloaded"`
	FramesDecoded    int64 `json:"frames_decoded"`
	FramesEncoded    int64 `json:"frames_encoded"`
	Reconfigurations int64 `json:"reconfigurations"`
	// EventWaits counts the host's waits for the work before an event, and QueueWaits those for all of a stream.
	EventWaits int64 `json:"event_waits"`
	QueueWaits int64 `json:"queue_waits"`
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
		EventWaits:       c.EventWaits - earlier.EventWaits,
		QueueWaits:       c.QueueWaits - earlier.QueueWaits,
		LiveAllocations:  c.LiveAllocations - earlier.LiveAllocations,
		LiveHandles:      c.LiveHandles - earlier.LiveHandles,
	}
}

const countersSetting = "SIMDRIVER_COUNTERS"

// CountIn has this process and its children keep their totals in a folder.
func CountIn(folder string) error {
	return os.Setenv(countersSetting, filepath.Join(folder, "%p.json"))
}

// ReadCounters returns the totals of a process, which are zero if it has kept none.
func ReadCounters(pid int) (counters Counters, err error) {
	text, err := os.ReadFile(strings.Replace(os.Getenv(countersSetting), "%p", strconv.Itoa(pid), 1))
	if errors.Is(err, fs.ErrNotExist) {
		return counters, nil
	} else if err != nil {
		return counters, err
	}
	err = json.Unmarshal(text, &counters)
	return counters, err
}
