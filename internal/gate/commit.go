package gate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Commit puts the staged files of those accesses in their places. None is moved until all are on the disk and
// nothing is known to stand in the way of any, nor before Begin.
func (g *Gate) Commit(owners ...*Access) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, a := range owners {
		if err := a.Err(); err != nil {
			return err
		}
	}
	if !g.begun {
		return nil
	}
	return g.commit(g.stagedBy(owners...)...)
}

func (g *Gate) commit(files ...*staged) error {
	const many = 32
	if len(files) > many {
		syncFileSystem(files[0].path)
	}
	for _, f := range files {
		if err := f.prepare(); err != nil {
			return g.commitFailure(f, err, errors.Is(err, fs.ErrExist))
		}
	}
	// A copy is the likelier to fail.
	copies := slices.DeleteFunc(slices.Clone(files), func(f *staged) bool { return !f.inPlace })
	renames := slices.DeleteFunc(slices.Clone(files), func(f *staged) bool { return f.inPlace })
	folders := map[string]string{}
	for _, f := range append(copies, renames...) {
		if err := f.put(); err != nil {
			return g.commitFailure(f, err, true)
		}
		delete(g.waiting, f.place)
		folders[filepath.Dir(f.place)] = f.name
		if err := f.owner.noteMade(f.place); err != nil {
			return &Error{f.name, withoutPath(err)}
		}
	}
	for folder, name := range folders {
		if err := syncPath(folder); err != nil {
			return &Error{name, withoutPath(err)}
		}
	}
	return nil
}

// commitFailure keeps a file that is whole, if only its place is at fault.
func (g *Gate) commitFailure(f *staged, err error, whole bool) error {
	if err = withoutPath(err); whole && !f.owner.live {
		if kept, keepErr := g.setAside(f, "new"); keepErr == nil {
			err = fmt.Errorf("%w; the result is in %s", err, kept)
		}
	}
	return &Error{f.name, err}
}

// CommitPart is Commit for the unfinished work of one Access, which replaces nothing. If an earlier file
// is in the way, it returns where the work has gone: to a file, or with the others of its output to a folder.
func (a *Access) CommitPart() (aside string, err error) {
	g := a.gate
	g.mu.Lock()
	defer g.mu.Unlock()
	files := g.stagedBy(a)
	switch {
	case a.Err() != nil:
		return "", a.Err()
	case !slices.ContainsFunc(files, func(f *staged) bool { return f.earlier != nil }):
		return "", g.commit(files...)
	case len(files) == 1 && len(a.direct) == 0:
		aside, err = g.setAside(files[0], "partial")
	default:
		aside, err = a.gather(files)
	}
	if err != nil {
		return "", &Error{files[0].name, withoutPath(err)}
	}
	return aside, nil
}

// setAside turns out.mp4 into out.MARK.mp4.
func (g *Gate) setAside(f *staged, mark string) (string, error) {
	if err := errors.Join(syncPath(f.path), f.giveName()); err != nil {
		return "", err
	}
	if f.earlier != nil {
		_ = os.Chmod(f.path, f.earlier.Mode().Perm()) // some file systems have no permissions
	}
	extension := filepath.Ext(f.place)
	stem := filepath.Join(filepath.Dir(f.path), strings.TrimSuffix(filepath.Base(f.place), extension))
	name, err := firstFree(stem+"."+mark, extension, func(name string) error { return renameToFree(f.path, name) })
	if err != nil {
		return "", err
	}
	delete(g.waiting, f.place)
	return name, syncPath(filepath.Dir(name))
}

// gather moves files that name one another, such as a playlist and its segments, to a new folder.
func (a *Access) gather(files []*staged) (string, error) {
	paths := map[string]string{}
	for _, place := range a.direct {
		if _, err := os.Stat(place); err == nil {
			paths[place] = place
		}
	}
	for _, f := range files {
		if err := f.giveName(); err != nil {
			return "", err
		}
		if paths[f.place] = f.path; f.earlier != nil {
			_ = os.Chmod(f.path, f.earlier.Mode().Perm()) // some file systems have no permissions
		}
	}
	root := filepath.Dir(files[0].place)
	for place := range paths {
		for root != "/" && !strings.HasPrefix(place, root+"/") {
			root = filepath.Dir(root)
		}
	}
	folder, err := firstFree(filepath.Join(filepath.Dir(files[0].path), "partial"), "", func(name string) error { return os.Mkdir(name, 0o777) })
	for place, path := range paths {
		to := filepath.Join(folder, strings.TrimPrefix(place, root))
		if err == nil {
			err = os.MkdirAll(filepath.Dir(to), 0o777)
		}
		if err == nil {
			err = os.Rename(path, to)
		}
	}
	return folder, err
}

// firstFree numbers a name until claim finds it free.
func firstFree(stem, extension string, claim func(name string) error) (string, error) {
	name := stem + extension
	for number := 2; ; number++ {
		if err := claim(name); !errors.Is(err, fs.ErrExist) {
			return name, err
		}
		name = fmt.Sprintf("%s-%d%s", stem, number, extension)
	}
}
