package release

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

const (
	keptLine    = "p: func Keep()"
	droppedLine = "p: func Drop(int) error"
	unreleased  = "# Changelog\n\n## Unreleased\n\n"
	upgrading   = unreleased + "### Upgrading\n\n"
)

// sample is a small project whose history a test makes.
type sample struct {
	checkout
	t *testing.T
}

func (s sample) path(name string) string { return filepath.Join(string(s.checkout), name) }

func (s sample) write(name, text string) {
	require.NoError(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	require.NoError(s.t, os.WriteFile(s.path(name), []byte(text), 0o755))
}

func (s sample) run(args ...string) {
	_, err := s.git(append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"}, args...)...)
	require.NoError(s.t, err, args)
}

func (s sample) commit() {
	s.run("add", ".")
	s.run("commit", "--allow-empty", "-m", "Change")
}

func (s sample) record(commit string) {
	output, err := exec.Command(s.path("scripts/record-release.sh"), commit).CombinedOutput()
	require.NoError(s.t, err, "%s", output)
}

// newSample has released both lines, and recorded that in a second commit.
func newSample(t *testing.T) sample {
	s := sample{checkout(t.TempDir()), t}
	script, err := checkout(testenv.Root()).read("scripts/record-release.sh")
	require.NoError(t, err)
	s.write("scripts/record-release.sh", script)
	s.write("api/go.txt", droppedLine+"\n"+keptLine+"\n")
	s.write("api/command.txt", "global -y\n")
	s.write("CHANGELOG.md", upgrading)
	s.run("init")
	s.commit()
	s.record("HEAD")
	s.commit()
	return s
}

// copies returns the project in each form in which it gets to be tested.
func (s sample) copies() map[string]sample {
	copies := map[string]sample{}
	for _, form := range []string{"clone", "shallow clone", "export", "export that was committed"} {
		c := sample{checkout(s.t.TempDir()), s.t}
		c.run("clone", "--depth", map[bool]string{true: "100", false: "1"}[form == "clone"], "file://"+string(s.checkout), ".")
		if strings.HasPrefix(form, "export") {
			require.NoError(s.t, os.RemoveAll(c.path(".git")))
		}
		if form == "export that was committed" {
			c.run("init")
			c.commit()
		}
		copies[form] = c
	}
	return copies
}

func TestAReleasedLineGoesOnlyIfTheChangelogNamesIt(t *testing.T) {
	quoted := "- `" + droppedLine + "` has gone.\n"
	for form, s := range newSample(t).copies() {
		require.NoError(t, s.checkRelease(), form)
		s.write("api/go.txt", keptLine+"\np: func Drop(int, int) error\n")
		for why, changelog := range map[string]string{
			"no word":             upgrading,
			"only the name":       upgrading + "- `Drop` has gone.\n",
			"a longer line":       upgrading + "- `" + droppedLine + "s` has gone.\n",
			"in a comment":        upgrading + "<!--\n" + quoted + "-->\n",
			"in an earlier part":  unreleased + "### New\n\n" + quoted + "\n### Upgrading\n",
			"in a later part":     upgrading + "### Thanks\n\n" + quoted,
			"in an older version": unreleased + "## 1.0\n\n### Upgrading\n\n" + quoted,
		} {
			s.write("CHANGELOG.md", changelog)
			assert.ErrorContains(t, s.checkRelease(), "must do:\n\t"+droppedLine, "%s: %s", form, why)
		}
		for _, entry := range []string{quoted, "- `p: func\n  Drop(int) error` has gone.\n", "```\n" + droppedLine + "\n```\n"} {
			s.write("CHANGELOG.md", upgrading+entry)
			assert.NoError(t, s.checkRelease(), "%s: %s", form, entry)
		}
	}
}

func TestTheCheckIsNotSkippedWhenAFileIsMissingOrEdited(t *testing.T) {
	for form, s := range newSample(t).copies() {
		for _, name := range []string{"api/go.txt", "api/released/go.txt", "api/released/SOURCE"} {
			text, err := s.read(name)
			require.NoError(t, err)
			require.NoError(t, os.Remove(s.path(name)))
			assert.ErrorIs(t, s.checkRelease(), os.ErrNotExist, "%s: %s", form, name)
			s.write(name, "")
			assert.Error(t, s.checkRelease(), "%s: %s", form, name)
			s.write(name, text)
		}
		s.write("api/go.txt", keptLine+"\n")
		s.write("api/released/go.txt", keptLine+"\n")
		assert.ErrorContains(t, s.checkRelease(), "has been edited", form)
	}
}

func TestHistoryConfirmsTheRecord(t *testing.T) {
	s := newSample(t)
	source, err := s.read("api/released/SOURCE")
	require.NoError(t, err)
	records := linesOf(source)

	s.write("api/released/SOURCE", records[0]+"\n"+records[1]+"\n")
	assert.ErrorContains(t, s.checkRelease(), "does not hold the listings of")
	s.write("api/released/SOURCE", strings.Replace(source, records[0], strings.Repeat("1", len(records[0])), 1))
	assert.ErrorContains(t, s.checkRelease(), "which this history lacks")

	s.write("api/released/SOURCE", source)
	s.run("tag", "v1.1.0")
	require.NoError(t, s.checkRelease(), "the release itself")
	s.commit()
	assert.ErrorContains(t, s.checkRelease(), "the last of:\nv1.1.0")
	s.record("v1.1.0")
	assert.NoError(t, s.checkRelease())
}
