package release

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAListingOnlyGrows(t *testing.T) {
	path := filepath.Join(t.TempDir(), "listing.txt")
	assert.ErrorIs(t, checkListing(path, []string{"b"}, false), os.ErrNotExist)
	require.NoError(t, checkListing(path, []string{"b"}, true))
	assert.NoError(t, checkListing(path, []string{"b"}, false))

	assert.ErrorContains(t, checkListing(path, []string{"b", "a"}, false), "`make api` adds them:\n\ta")
	require.NoError(t, checkListing(path, []string{"b", "a", "a"}, true))

	for _, add := range []bool{false, true} {
		assert.ErrorContains(t, checkListing(path, []string{"a", "c"}, add), "gone or changed:\n\tb\nThese are new:\n\tc")
	}
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "a\nb\n", string(text))
}
