package gate

import (
	"io/fs"
	"os"
	"sync"
)

// Watch remembers files as a job first saw them, for one that reads them again and again.
type Watch struct {
	mu   sync.Mutex
	seen map[string]fs.FileInfo
}

// Watch has the Gate and its forks note each input from now on.
func (g *Gate) Watch() *Watch {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.watch = &Watch{seen: map[string]fs.FileInfo{}}
	return g.watch
}

// note may be called on nil.
func (w *Watch) note(path string, info fs.FileInfo) {
	if w == nil || !info.Mode().IsRegular() || IsBorrowed(path) {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.seen[path] == nil {
		w.seen[path] = info
	}
}

// Changed returns the path of a file that is no longer as it was, or "".
func (w *Watch) Changed() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	for path, before := range w.seen {
		if now, err := os.Stat(path); err != nil || !os.SameFile(before, now) || now.Size() != before.Size() || !now.ModTime().Equal(before.ModTime()) {
			return path
		}
	}
	return ""
}
