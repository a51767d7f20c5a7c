package mux

import (
	"os"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
)

const noDescriptor = -1

// target is where a container's bytes go.
type target struct {
	endpoint.Location
	// descriptor is the number in a name such as pipe:1, or noDescriptor.
	descriptor int
	// staged says that it is one regular file, which the gate keeps apart until it is committed.
	staged bool
}

// newTarget looks at the file system and changes nothing. oneFile is false for sequences and segments.
func newTarget(url string, oneFile bool) target {
	t := target{descriptor: noDescriptor}
	if url == "" {
		return t
	}
	if url == "-" || url == "pipe:" {
		url = "pipe:1"
	}
	t.Location = endpoint.Locate(url)
	if number, isPipe := strings.CutPrefix(t.URL, "pipe:"); isPipe {
		if descriptor, err := strconv.Atoi(number); err == nil {
			t.descriptor = descriptor
			t.Info, _ = os.Stat(gate.DescriptorPath(descriptor))
		}
	}
	t.staged = oneFile && t.isOnDisk() && !gate.IsBorrowed(t.Path) && (t.Info == nil || !t.Info.IsDir())
	return t
}

// isOnDisk reports whether the target is a path that leads to files, and not to a device or a pipe.
func (t *target) isOnDisk() bool {
	return t.Path != "" && (t.Info == nil || t.Info.Mode().IsRegular() || t.Info.IsDir())
}

func (t *target) isSameFile(other *target) bool {
	return t.staged && other.staged && gate.Place(t.Path) == gate.Place(other.Path)
}
