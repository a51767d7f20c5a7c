package release

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// Manual returns the text of every Markdown page by its path in the checkout.
func Manual(t *testing.T) map[string]string {
	t.Helper()
	checkout, pages := os.DirFS(testenv.Root()), map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md", "examples/*/*.md"} {
		paths, err := fs.Glob(checkout, pattern)
		require.NoError(t, err)
		for _, path := range paths {
			text, err := fs.ReadFile(checkout, path)
			require.NoError(t, err)
			pages[path] = string(text)
		}
	}
	require.Contains(t, pages, "docs/command.md")
	return pages
}

// Separate divides a page into its prose and the lines of its code blocks. A line that ends in a
// backslash is joined to the next.
func Separate(page string) (prose string, code []string) {
	fenced := false
	for line := range strings.Lines(strings.ReplaceAll(page, "\\\n", "")) {
		switch {
		case strings.HasPrefix(line, "```"):
			fenced = !fenced
		case fenced || strings.HasPrefix(line, "    "):
			code = append(code, strings.TrimSpace(line))
		default:
			prose += line
		}
	}
	return prose, code
}
