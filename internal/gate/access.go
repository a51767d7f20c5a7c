package gate

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
)

// Rights say how one part of a job uses files.
type Rights struct {
	// Overwrite lets it replace a file that existed before.
	Overwrite bool
	// Reads keeps it from writing a file that it has read, as all others are kept. A muxer may read a playlist to extend it.
	Reads bool
	// FillsEmpty lets it write into an empty file, such as one that another program has made and follows.
	FillsEmpty bool
	// Failed, unless it is nil, hears of its first failure, on any goroutine. It must not use the Gate.
	Failed func(*Error)
	// Diversion, unless it is nil, gets its files in place of the file system.
	Diversion *Diversion
}

// Access is one part of a job, such as an output, at the Gate. A file belongs to the first Access that writes it.
type Access struct {
	gate   *Gate
	ctx    context.Context
	rights Rights

	failure atomic.Pointer[Error]

	// These are under the gate's lock. direct lists what was written under its own name, unless the Access is live.
	live   bool
	direct []string
	// diverted has the files of the Diversion that are open, by name.
	diverted map[string]*File
}

// Access returns a new Access. The end of ctx ends its waits for the reader of a pipe.
func (g *Gate) Access(ctx context.Context, rights Rights) *Access {
	return &Access{gate: g, ctx: ctx, rights: rights, diverted: map[string]*File{}}
}

// Err returns the first refusal or failed write, which the caller of the system may have ignored.
func (a *Access) Err() error {
	if failure := a.failure.Load(); failure != nil {
		return failure
	}
	return nil
}

// locked does something to a file, and remembers its failure. After one it does nothing, since a muxer that
// has passed over a failure would go on to publish a playlist of broken segments.
func (a *Access) locked(name string, action func() error) error {
	if err := a.Err(); err != nil {
		return err
	}
	a.gate.mu.Lock()
	defer a.gate.mu.Unlock()
	return a.fail(name, action())
}

func (a *Access) fail(name string, err error) error {
	if err == nil {
		return nil
	}
	failure := &Error{name, withoutPath(err)}
	if a.failure.CompareAndSwap(nil, failure) && a.rights.Failed != nil {
		a.rights.Failed(failure)
	}
	return failure
}

// GoLive has files take their places as soon as they are begun, for a job whose work cannot be done again.
// It holds from Begin on, and a reserved file still waits for Commit.
func (a *Access) GoLive() {
	a.gate.mu.Lock()
	defer a.gate.mu.Unlock()
	a.live, a.direct = true, nil
}

func (a *Access) isLive() bool { return a.live && a.gate.begun }

// Admit makes the refusals that writing a file would meet, and changes nothing.
func (a *Access) Admit(path string) error {
	return a.locked(path, func() error {
		place := Place(path)
		if _, err := a.admit(place); err != nil {
			return err
		}
		if _, err := os.Stat(place); err == nil {
			return nil
		}
		return mayWrite(filepath.Dir(place))
	})
}

// admit decides whether a place may be written. It returns the earlier file there, or nil.
func (a *Access) admit(place string) (earlier fs.FileInfo, err error) {
	g := a.gate
	info, err := os.Stat(place)
	switch f := g.waiting[place]; {
	case f != nil && f.owner != a:
		return nil, ErrTwice
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, syscall.EISDIR
	case g.made[identify(info)] == a:
		return nil, nil
	case g.made[identify(info)] != nil:
		return nil, ErrTwice
	case g.isInputTo(a, info):
		return nil, ErrInput
	case a.rights.FillsEmpty && info.Mode().IsRegular() && info.Size() == 0:
		g.made[identify(info)] = a
		return nil, nil
	case !a.rights.Overwrite && !g.madeEarlier(place) || !info.Mode().IsRegular():
		return nil, fs.ErrExist
	}
	return info, mayWrite(place) // a rename would replace even a read-only file
}

// Reserve makes sure that a regular file can be written. It is staged even if it is new, so that it appears whole.
func (a *Access) Reserve(path string) error {
	return a.locked(path, func() error {
		place := Place(path)
		earlier, err := a.admit(place)
		if err != nil {
			return err
		}
		f := a.newStaged(path, place, earlier)
		f.reserved = true
		if err = f.create(); err == nil {
			a.gate.add(f)
		}
		return err
	})
}

// Reading returns the path at which to read a file, which is another if this Access has staged it.
func (a *Access) Reading(path string) (actual string, err error) {
	g := a.gate
	info, _ := os.Stat(path)
	g.mu.Lock()
	defer g.mu.Unlock()
	if a.Diverts() && (a.diverted[path] != nil || strings.HasSuffix(path, TemporarySuffix)) {
		return a.rereading(path)
	}
	var f *staged
	if len(g.waiting) > 0 {
		f = g.waiting[Place(path)]
	}
	switch {
	case f != nil && f.owner == a && (!a.rights.Reads || f.earlier == nil):
		return f.path, nil
	case info == nil:
	case f != nil:
		return "", a.fail(path, ErrInput)
	case a.rights.Reads:
		g.noteInput(info, nil)
		g.watch.note(path, info)
	default:
		g.noteInput(info, a)
	}
	return path, nil
}

// Rename stands in for the system's call, with which muxers publish playlists and segments.
func (a *Access) Rename(from, to string) error {
	if a.Diverts() {
		return a.renameDiverted(from, to)
	}
	g := a.gate
	err := a.locked(to, func() error {
		source, place := Place(from), Place(to)
		if info, err := os.Lstat(from); err == nil && info.IsDir() {
			return renameToFree(from, to)
		}
		if f := g.waiting[source]; f != nil && f.owner == a {
			if err := f.giveName(); err != nil {
				return err
			}
			delete(g.waiting, source)
			source = f.path
		} else if _, err := a.admit(source); err != nil {
			return err
		}
		earlier, err := a.admit(place)
		if err != nil {
			return err
		}
		return a.moveIn(source, a.newStaged(to, place, earlier))
	})
	if err != nil {
		a.dropScratch(from)
	}
	return err
}

// dropScratch removes a file that was made only to be renamed, unless it has what cannot be made again.
func (a *Access) dropScratch(path string) {
	info, err := os.Stat(path)
	a.gate.mu.Lock()
	defer a.gate.mu.Unlock()
	if err == nil && a.gate.made[identify(info)] == a && (!a.live || info.Size() == 0) {
		_ = os.Remove(path)
	}
}

// moveIn makes a file that has been written the contents of f.
func (a *Access) moveIn(source string, f *staged) error {
	g := a.gate
	if before := g.waiting[f.place]; before != nil {
		f.reserved = before.reserved
		before.discard()
		delete(g.waiting, f.place)
	}
	if f.earlier == nil && !f.reserved {
		replaced, _ := os.Stat(f.place)
		if err := os.Rename(source, f.place); err != nil {
			return err
		}
		if g.forget(replaced); replaced == nil && !g.begun {
			g.premature = append(g.premature, f.place)
		}
		return a.noteMade(f.place)
	}
	if err := f.adopt(source); err != nil {
		return err
	}
	if g.add(f); a.isLive() && !f.reserved {
		return withoutName(g.commit(f))
	}
	return nil
}

// Remove stands in for unlink. Only a refusal counts as a failure.
func (a *Access) Remove(path string) error {
	if a.Diverts() {
		return a.fail(path, a.rights.Diversion.Remove(finalName(path)))
	}
	g := a.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	place := Place(path)
	if f := g.waiting[place]; f != nil && f.owner == a {
		f.discard()
		delete(g.waiting, place)
		return nil
	}
	info, _ := os.Lstat(path)
	// What an input removes is a scratch file of its own.
	if info != nil && info.Mode().IsRegular() && (!a.rights.Reads || g.isInputTo(a, info)) {
		if _, err := a.admit(place); err != nil {
			return a.fail(path, err)
		}
	}
	err := syscall.Unlink(path)
	if err == nil {
		g.forget(info)
	}
	return err
}

// NoteScratch tells of a file that the Access has made for itself under a new name, and may remove.
func (a *Access) NoteScratch(path string) {
	if info, err := os.Stat(path); err == nil {
		a.gate.mu.Lock()
		defer a.gate.mu.Unlock()
		a.gate.made[identify(info)] = a
	}
}

// noteMade records a file that stands under its own name.
func (a *Access) noteMade(place string) error {
	g := a.gate
	info, err := os.Stat(place)
	if err != nil {
		return err
	}
	if g.made[identify(info)] = a; !a.live {
		a.direct = append(a.direct, place)
	}
	if g.journal != nil {
		return g.journal.Note(place)
	}
	return nil
}

// forget keeps a job that rewrites and deletes segments for months from growing. info may be nil.
func (g *Gate) forget(info fs.FileInfo) {
	if info != nil {
		delete(g.made, identify(info))
	}
}

func withoutName(err error) error {
	if named, is := errors.AsType[*Error](err); is {
		return named.Err
	}
	return err
}

// withoutPath strips the call and the paths, which may be those of staged files, from an error of package os.
func withoutPath(err error) error {
	if ofOne, is := errors.AsType[*fs.PathError](err); is {
		return ofOne.Err
	}
	if ofTwo, is := errors.AsType[*os.LinkError](err); is {
		return ofTwo.Err
	}
	return err
}
