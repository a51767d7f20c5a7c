// Package release checks what is published: the manual, and the listings in api/ of what users may rely on.
package release

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

var update = flag.Bool("update", false, "add new promises to the listings in api/")

// CheckPromises fails the test unless the listing api/NAME has exactly the lines that are offered.
func CheckPromises(t *testing.T, name string, offered []string) {
	t.Helper()
	if err := checkListing(filepath.Join(testenv.Root(), "api", name), offered, *update); err != nil {
		t.Error(err)
	}
}

// checkListing with add set writes new lines into the listing. Nothing ever takes one out.
func checkListing(path string, offered []string, add bool) error {
	text, err := os.ReadFile(path)
	if err != nil && (!add || !errors.Is(err, fs.ErrNotExist)) {
		return err
	}
	promised := linesOf(string(text))
	broken, unlisted := without(promised, offered), without(offered, promised)
	switch {
	case len(broken) > 0:
		return fmt.Errorf("%s promises these, which have gone or changed:%s\nThese are new:%s", path, indented(broken), indented(unlisted))
	case len(unlisted) == 0:
		return nil
	case add:
		return os.WriteFile(path, []byte(strings.Join(without(offered, nil), "\n")+"\n"), 0o644)
	default:
		return fmt.Errorf("%s lacks these; if they are meant to last, `make api` adds them:%s", path, indented(unlisted))
	}
}

// without returns the lines that are not among others, sorted and once each.
func without(lines, others []string) []string {
	rest := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
	slices.Sort(rest)
	return slices.Compact(rest)
}

func linesOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

func indented(lines []string) string { return "\n\t" + strings.Join(lines, "\n\t") }
