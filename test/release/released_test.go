package release

import (
	"crypto/sha1"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestReleasedPromisesAreKeptOrNamedInTheChangelog(t *testing.T) {
	assert.NoError(t, checkout(testenv.Root()).checkRelease())
}

// checkout is the top folder of the project. It holds a copy of the released listings, so that it needs no history.
type checkout string

func (c checkout) read(path string) (string, error) {
	text, err := os.ReadFile(filepath.Join(string(c), path))
	return string(text), err
}

func (c checkout) git(args ...string) (string, error) {
	command := exec.Command("git", append([]string{"-C", string(c)}, args...)...)
	// A hook sets these, and they would lead to another repository.
	command.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	output, err := command.Output()
	return strings.TrimSpace(string(output)), err
}

func (c checkout) checkRelease() error {
	source, err := c.read("api/released/SOURCE")
	if err != nil {
		return err
	}
	changelog, err := c.read("CHANGELOG.md")
	if err != nil {
		return err
	}
	records := linesOf(source)
	if len(records) < 2 {
		return errors.New("api/released/SOURCE must name a commit and its listings")
	}
	commit, listings := records[0], records[1:]
	errs := []error{c.checkAgainstHistory(commit, listings)}
	for _, listing := range listings {
		blob, name, _ := strings.Cut(listing, " ")
		errs = append(errs, c.checkReleasedListing(name, blob, namedForUpgrading(changelog)))
	}
	return errors.Join(errs...)
}

func (c checkout) checkReleasedListing(name, blob string, named []string) error {
	released, err := c.read("api/released/" + name)
	if err != nil {
		return err
	}
	if fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(released), released))) != blob {
		return fmt.Errorf("api/released/%s has been edited; only scripts/record-release.sh may write it", name)
	}
	current, err := c.read("api/" + name)
	if err != nil {
		return err
	}
	if gone := without(without(linesOf(released), linesOf(current)), named); len(gone) > 0 {
		return fmt.Errorf("these released lines have left api/%s; quote each whole, as code, under Upgrading in CHANGELOG.md, "+
			"and say what users must do:%s", name, indented(gone))
	}
	return nil
}

// checkAgainstHistory confirms the record wherever git has the released commit. An export or a shallow clone
// does not, and relies on the record.
func (c checkout) checkAgainstHistory(commit string, listings []string) error {
	tree, err := c.git("ls-tree", "--full-tree", commit+":api")
	if err != nil {
		if c.hasHistoryOf("api/released/SOURCE") {
			return fmt.Errorf("api/released/SOURCE names the commit %s, which this history lacks", commit)
		}
		return nil
	}
	if actual := regexp.MustCompile(`(?m)\w+\t.*\.txt$`).FindAllString(tree, -1); !slices.EqualFunc(actual, listings,
		func(a, b string) bool { return strings.Replace(a, "\t", " ", 1) == b }) {
		return fmt.Errorf("api/released does not hold the listings of %s", commit)
	}
	// A release cannot record itself, so a tag counts from the commit after it.
	if tags, _ := c.git("tag", "--list", "v[0-9]*", "--merged", "HEAD^", "--no-merged", commit); tags != "" {
		return fmt.Errorf("there has been a release since %s; run scripts/record-release.sh for the last of:\n%s", commit, tags)
	}
	return nil
}

// hasHistoryOf reports whether git knows of a time before a file, as an export that was committed afresh does not.
func (c checkout) hasHistoryOf(path string) bool {
	shallow, _ := c.git("rev-parse", "--is-shallow-repository")
	top, _ := c.git("rev-parse", "--show-cdup")
	parents, _ := c.git("log", "--diff-filter=A", "--format=%P", "--", path)
	return shallow == "false" && top == "" && parents != ""
}

// namedForUpgrading returns the code spans and the lines of code in the Upgrading section of the newest version.
func namedForUpgrading(changelog string) []string {
	_, newest, _ := strings.Cut(regexp.MustCompile(`(?s)<!--.*?-->`).ReplaceAllString(changelog, ""), "\n## ")
	newest, _, _ = strings.Cut(newest, "\n## ")
	_, section, _ := strings.Cut(newest, "\n### Upgrading\n")
	section, _, _ = strings.Cut(section, "\n### ")
	prose, named := Separate(section)
	for _, span := range codeSpan.FindAllStringSubmatch(prose, -1) {
		named = append(named, strings.Join(strings.Fields(span[1]), " "))
	}
	return named
}
