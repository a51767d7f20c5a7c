package testenv

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFileIsFoundThoughAnEarlierOneHasClosed(t *testing.T) {
	folder, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	earlier, err := os.Create(filepath.Join(folder, "earlier"))
	require.NoError(t, err)
	before := NoteHoldings()

	require.NoError(t, earlier.Close())
	later, err := os.Create(filepath.Join(folder, "later"))
	require.NoError(t, err)

	assert.Equal(t, []string{later.Name()}, before.FilesAdded())
	require.NoError(t, later.Close())
	before.AssertNoneAdded(t)
}
