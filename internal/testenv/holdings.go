package testenv

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"go.uber.org/goleak"
)

// Holdings names the goroutines and open files of the process. A count would not do: what an earlier
// test left may end at any time, and hide a leak.
type Holdings struct {
	goroutines goleak.Option
	files      []openFile
}

type openFile struct{ descriptor, target string }

// NoteHoldings returns what the process holds now.
func NoteHoldings() Holdings { return Holdings{goleak.IgnoreCurrent(), openFiles()} }

// AssertNoneAdded fails the test if a file opened since is still open, or a goroutine started since
// does not end.
func (h Holdings) AssertNoneAdded(t testing.TB) {
	t.Helper()
	assert.Empty(t, h.FilesAdded(), "files are left open")
	err := goleak.Find(h.goroutines)
	for deadline := time.Now().Add(10 * time.Second); err != nil && time.Now().Before(deadline); {
		err = goleak.Find(h.goroutines)
	}
	assert.NoError(t, err)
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

func openFiles() (files []openFile) {
	descriptors, _ := filepath.Glob("/proc/self/fd/*") // only a bad pattern is an error
	for _, descriptor := range descriptors {
		if target, err := os.Readlink(descriptor); err == nil { // the listing's own is closed by now
			files = append(files, openFile{descriptor, target})
		}
	}
	return files
}
