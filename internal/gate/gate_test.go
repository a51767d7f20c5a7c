package gate

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// begun returns a running Gate, in a working folder that has the given files.
func begun(t *testing.T, files ...string) *Gate {
	t.Chdir(t.TempDir())
	for _, name := range files {
		require.NoError(t, os.WriteFile(name, []byte("old"), 0o644))
	}
	g := New()
	t.Cleanup(g.Close)
	require.NoError(t, g.Begin())
	return g
}

func (g *Gate) overwriter() *Access { return g.Access(context.Background(), Rights{Overwrite: true}) }

func write(a *Access, name string) error {
	file, err := a.Create(name, Replacing)
	if err != nil {
		return err
	}
	if _, err := file.Write([]byte("new")); err != nil {
		return err
	}
	return file.Close()
}

func assertFolder(t *testing.T, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	require.NoError(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			data, _ := os.ReadFile(path)
			got[path] = string(data)
		}
		return err
	}))
	assert.Equal(t, want, got)
}

func TestAnInputIsRefusedByEveryNameAndEveryCall(t *testing.T) {
	g := begun(t, "in")
	require.NoError(t, os.Symlink("in", "soft"))
	require.NoError(t, os.Link("in", "hard"))
	require.NoError(t, os.Symlink(".", "here"))
	_, err := g.Access(t.Context(), Rights{Reads: true}).Reading("soft")
	require.NoError(t, err)
	for _, name := range []string{"in", "soft", "hard", "here/here/in"} {
		assert.ErrorIs(t, write(g.overwriter(), name), ErrInput, name)
		assert.ErrorIs(t, g.overwriter().Reserve(name), ErrInput, name)
		assert.ErrorIs(t, g.overwriter().Rename(name, "away"), ErrInput, name)
		a := g.overwriter()
		require.NoError(t, write(a, "scratch"))
		assert.ErrorIs(t, a.Rename("scratch", name), ErrInput, name)
	}
	assert.ErrorIs(t, g.overwriter().Remove("in"), ErrInput)
	assertFolder(t, map[string]string{"in": "old", "hard": "old"})
}

func TestAFileThatIsReadAfterItsSuccessorWasBegunStays(t *testing.T) {
	g := begun(t, "f")
	a := g.overwriter()
	require.NoError(t, write(a, "f"))
	g.Protect("f")
	assert.ErrorIs(t, g.Commit(a), ErrInput)
	g.Close()
	assertFolder(t, map[string]string{"f": "old"})
}

func TestNoFileIsReplacedIfAnotherCannotBe(t *testing.T) {
	g := begun(t, "first")
	a, b := g.overwriter(), g.Access(t.Context(), Rights{})
	require.NoError(t, write(a, "first"))
	require.NoError(t, b.Reserve("second.mp4"))
	require.NoError(t, write(b, "second.mp4"))
	require.NoError(t, os.WriteFile("second.mp4", []byte("another's"), 0o644))

	err := g.Commit(a, b)
	assert.ErrorIs(t, err, fs.ErrExist)
	assert.ErrorContains(t, err, "second.new.mp4")
	g.Close()
	assertFolder(t, map[string]string{"first": "old", "second.mp4": "another's", "second.new.mp4": "new"})
}

func TestASuccessorKeepsLinksPermissionsAndAttributes(t *testing.T) {
	g := begun(t, "f")
	require.NoError(t, os.Symlink("f", "link"))
	require.NoError(t, os.Symlink("unborn", "dangling"))
	require.NoError(t, os.Chmod("f", 0o640))
	hasAttribute, isOwned := unix.Setxattr("f", "user.note", []byte("x"), 0) == nil, os.Chown("f", 1234, 4242) == nil
	a := g.overwriter()
	for _, name := range []string{"link", "dangling"} {
		require.NoError(t, a.Reserve(name))
		require.NoError(t, write(a, name))
	}
	assertFolder(t, map[string]string{"f": "old"})
	require.NoError(t, g.Commit(a))

	assertFolder(t, map[string]string{"f": "new", "unborn": "new"})
	info, err := os.Stat("f")
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o640), info.Mode())
	if status := info.Sys().(*syscall.Stat_t); isOwned {
		assert.Equal(t, []uint32{1234, 4242}, []uint32{status.Uid, status.Gid})
	}
	if hasAttribute {
		_, err := unix.Getxattr("f", "user.note", make([]byte, 1))
		assert.NoError(t, err)
	}
}

func TestAMountedFileGetsACopy(t *testing.T) {
	g := begun(t, "host", "mounted")
	if err := unix.Mount("host", "mounted", "", unix.MS_BIND, ""); err != nil {
		t.Skip("needs the right to mount:", err)
	}
	defer func() { assert.NoError(t, unix.Unmount("mounted", unix.MNT_DETACH)) }()
	a := g.overwriter()
	require.NoError(t, write(a, "mounted"))
	require.NoError(t, g.Commit(a))
	assertFolder(t, map[string]string{"host": "new", "mounted": "new"})
}

func TestAPartReplacesNothing(t *testing.T) {
	g := begun(t, "o.mp4", "o.partial.mp4", "list", "s0")
	one, many := g.overwriter(), g.overwriter()
	require.NoError(t, write(one, "o.mp4"))
	for _, name := range []string{"s0", "s1", "list.tmp"} {
		require.NoError(t, write(many, name))
	}
	require.NoError(t, many.Rename("list.tmp", "list"))
	for a, want := range map[*Access]string{one: "o.partial-2.mp4", many: "partial"} {
		aside, err := a.CommitPart()
		require.NoError(t, err)
		assert.Equal(t, Place(want), aside)
	}
	g.Close()
	assertFolder(t, map[string]string{
		"o.mp4": "old", "o.partial.mp4": "old", "list": "old", "s0": "old",
		"o.partial-2.mp4": "new", "partial/list": "new", "partial/s0": "new", "partial/s1": "new",
	})
}

func TestAJobThatNeverBeginsLeavesNoTrace(t *testing.T) {
	begun(t, "earlier")
	g := New()
	a := g.overwriter()
	a.GoLive()
	require.NoError(t, write(a, "earlier"))
	require.NoError(t, write(a, "fresh"))
	require.NoError(t, g.Commit(a))
	g.Close()
	assertFolder(t, map[string]string{"earlier": "old"})
}

func TestTwoPartsOfAJobCannotShareAFile(t *testing.T) {
	g := begun(t, "earlier")
	for _, name := range []string{"earlier", "fresh"} {
		require.NoError(t, write(g.overwriter(), name))
		assert.ErrorIs(t, write(g.overwriter(), name), ErrTwice)
	}
	assert.NoError(t, write(g.overwriter(), os.DevNull))
	assert.NoError(t, write(g.overwriter(), os.DevNull))
}

func TestAFailedWriteIsRememberedAndStopsAllOthers(t *testing.T) {
	g := begun(t, "list")
	a := g.overwriter()
	a.GoLive()
	assert.ErrorIs(t, write(a, "/dev/full"), syscall.ENOSPC)
	assert.ErrorIs(t, write(a, "list"), syscall.ENOSPC)
	assert.ErrorIs(t, g.Commit(a), syscall.ENOSPC)
	assertFolder(t, map[string]string{"list": "old"})
}
