// Package gate is the one way by which a job reaches the file system, whether libav, a filter or our own
// code asks. It refuses to change what the job reads, replaces an earlier file only with permission and
// only when the job commits, and remembers every failed write.
package gate

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
	"syscall"
)

// The refusals, beside fs.ErrExist.
var (
	ErrInput = errors.New("it is also an input; choose another name")
	ErrTwice = errors.New("the job writes it twice; choose another name")
)

// Error is a refusal or a failed write.
type Error struct {
	// Name is the path as it was asked for.
	Name string
	Err  error
}

func (e *Error) Error() string { return e.Name + ": " + e.Err.Error() }

func (e *Error) Unwrap() error { return e.Err }

// identity tells files apart, whatever names and links lead to them.
type identity struct{ device, inode uint64 }

func identify(info fs.FileInfo) identity {
	status := info.Sys().(*syscall.Stat_t)
	return identity{status.Dev, status.Ino}
}

// Gate holds what is known of the files of one job. It is safe for concurrent use, and so is each Access.
type Gate struct {
	mu sync.Mutex
	// inputs has the one Access that may still write such a file, having only read it to go on with it, or nil.
	inputs map[identity]*Access
	// made has the files that the job has put under their own names. Any other is an earlier file.
	made map[identity]*Access
	// waiting has the staged files by their places, and order lists those places.
	waiting map[string]*staged
	order   []string
	// premature lists what was made before Begin, and is nil after it.
	premature []string
	begun     bool
	// journal and watch may be nil.
	journal Journal
	watch   *Watch
}

// New returns a Gate, which the caller closes.
func New() *Gate {
	return &Gate{inputs: map[identity]*Access{}, made: map[identity]*Access{}, waiting: map[string]*staged{}}
}

// Protect marks a file as an input, if it exists, even if the job never comes to read it.
func (g *Gate) Protect(path string) {
	if info, err := os.Stat(path); err == nil {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.noteInput(info, nil)
		g.watch.note(path, info)
	}
}

// ProtectFile is Protect for a file that is open.
func (g *Gate) ProtectFile(info fs.FileInfo) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.noteInput(info, nil)
}

func (g *Gate) noteInput(info fs.FileInfo, writer *Access) {
	if g.isInputTo(writer, info) {
		writer = nil
	}
	if info.Mode().IsRegular() && g.made[identify(info)] == nil {
		g.inputs[identify(info)] = writer
	}
}

// IsInput reports whether the job is known to read a file. info may be nil.
func (g *Gate) IsInput(info fs.FileInfo) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.isInputTo(nil, info)
}

func (g *Gate) isInputTo(a *Access, info fs.FileInfo) bool {
	if info == nil {
		return false
	}
	writer, found := g.inputs[identify(info)]
	return found && (writer == nil || writer != a)
}

// Begin says that the inputs are known and the job runs. Until then nothing is replaced, and Close
// removes all that was made.
func (g *Gate) Begin() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.begun, g.premature = true, nil
	var due []*staged
	for _, f := range g.waiting {
		if f.owner.live && !f.reserved && !f.inPlace {
			due = append(due, f)
		}
	}
	return g.commit(due...)
}

// Close removes the files that were not committed.
func (g *Gate) Close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, f := range g.waiting {
		f.discard()
	}
	for _, place := range g.premature {
		_ = os.Remove(place) // it may have been renamed
	}
	clear(g.waiting)
	g.order, g.premature = nil, nil
}

func (g *Gate) add(f *staged) {
	if g.waiting[f.place] == nil {
		g.order = append(g.order, f.place)
	}
	g.waiting[f.place] = f
}

// stagedBy returns the files of those accesses that wait, in the order in which they were begun.
func (g *Gate) stagedBy(owners ...*Access) (files []*staged) {
	seen := map[string]bool{}
	g.order = slices.DeleteFunc(g.order, func(place string) bool {
		stale := g.waiting[place] == nil || seen[place]
		seen[place] = true
		return stale
	})
	for _, place := range g.order {
		if f := g.waiting[place]; slices.Contains(owners, f.owner) {
			files = append(files, f)
		}
	}
	return files
}
