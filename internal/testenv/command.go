package testenv

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Command returns the path of the gofilter command, which it builds on first use.
func Command(t testing.TB) string {
	t.Helper()
	require.NotEmpty(t, scratch, "the package's TestMain must call testenv.Main")
	path, err := buildCommand()
	require.NoError(t, err)
	return path
}

var buildCommand = sync.OnceValues(func() (string, error) {
	path := filepath.Join(scratch, "gofilter")
	if output, err := exec.Command("go", "build", "-C", Root(), "-o", path, "./cmd/gofilter").CombinedOutput(); err != nil {
		return "", fmt.Errorf("building gofilter: %w\n%s", err, output)
	}
	return path, nil
})
