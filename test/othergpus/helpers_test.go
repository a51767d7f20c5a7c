package othergpus

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type result struct {
	path, messages string
	status         int
}

// try runs a job, in the form that testmedia.Words takes, on a machine with no NVIDIA driver.
func try(t *testing.T, env []string, output, job string, values ...string) result {
	t.Helper()
	path := filepath.Join(t.TempDir(), output)
	command := exec.CommandContext(t.Context(), testenv.Command(t), append(testmedia.Words("-nostdin -nostats "+job, values...), path)...)
	command.Env = append(testenv.EnvWithoutDriver(), env...)
	messages, _ := command.CombinedOutput()
	return result{path, string(messages), command.ProcessState.ExitCode()}
}

func run(t *testing.T, env []string, output, job string, values ...string) result {
	t.Helper()
	r := try(t, env, output, job, values...)
	require.Zero(t, r.status, "%s\n%s", job, r.messages)
	return r
}

// tagOf decodes nothing, since the stand-in's streams have only headers.
func tagOf(t *testing.T, path, name string) string {
	t.Helper()
	value, err := exec.CommandContext(t.Context(), "ffprobe", "-v", "quiet", "-show_entries", "stream="+name, "-of", "default=nw=1:nk=1", path).Output()
	require.NoError(t, err)
	return string(value)
}
