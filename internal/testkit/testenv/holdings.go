package testenv

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/internal/testkit/leak"
)

// Holdings names the goroutines and open files of the process. A count would not do: what an earlier
// test left may end at any time, and hide a leak.
type Holdings struct {
	goroutines leak.Goroutines
	files      []openFile
}

type openFile struct{ descriptor, target string }

// NoteHoldings returns what the process holds now.
func NoteHoldings() Holdings { return Holdings{leak.NoteGoroutines(), openFiles()} }

// AssertNoneAdded fails the test if a file opened since is still open, or a goroutine started since
// does not end.
func (h Holdings) AssertNoneAdded(t testing.TB) {
	t.Helper()
	assert.Empty(t, h.FilesAdded(), "files are left open")
	assert.NoError(t, h.goroutines.AwaitNewer(10*time.Second))
}

// FilesAdded returns the files opened since that are still open.
func (h Holdings) FilesAdded() (targets []string) {
	for _, file := range openFiles() {
		if !slices.Contains(h.files, file) {
			targets = append(targets, file.target)
		}
	}
	return targets
}

// IsOpen reports whether the process has the file open.
func IsOpen(path string) bool {
	return slices.ContainsFunc(openFiles(), func(file openFile) bool { return file.target == path })
}

func openFiles() (files []openFile) {
	descriptors, _ := filepath.Glob("/proc/self/fd/*") // only a bad pattern is an error
	for _, descriptor := range descriptors {
		if target, err := os.Readlink(descriptor); err == nil { // the listing's own is closed by now
			files = append(files, openFile{descriptor, target})
		}
	}
	return files
}
