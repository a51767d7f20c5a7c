package compat_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var devices = []string{"cpu", "cuda"}

// A folder is where commands run. Its methods take options that contain no spaces as one string,
// and then any other arguments.
type folder string

func newFolder(t *testing.T) folder { return folder(t.TempDir()) }

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) run(t *testing.T, program, options string, more ...string) (output []byte, messages string) {
	t.Helper()
	command := exec.Command(program, append(strings.Fields(options), more...)...)
	command.Dir = string(f)
	var stderr strings.Builder
	command.Stderr = &stderr
	output, err := command.Output()
	require.NoError(t, err, "%s\n%s", command, &stderr)
	return output, stderr.String()
}

func (f folder) ffmpeg(t *testing.T, options string, more ...string) []byte {
	t.Helper()
	output, _ := f.run(t, "ffmpeg", "-v error -y "+options, more...)
	return output
}

func (f folder) gofilter(t *testing.T, device, options string, more ...string) (output []byte, messages string) {
	t.Helper()
	return f.run(t, testenv.Command(t), "-y --device "+device+" "+options, more...)
}

// meanDifference compares two runs of samples of one length.
func meanDifference(a, b []byte) float64 {
	total := 0
	for i := range a {
		total += int(max(a[i], b[i]) - min(a[i], b[i]))
	}
	return float64(total) / float64(len(a))
}
