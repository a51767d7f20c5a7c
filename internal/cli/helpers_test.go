package cli

import (
	"bytes"
	"context"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var devices = []string{"cpu", "cuda"}

// invocation is one run of the command. Its fields may be changed until it has run.
type invocation struct {
	*exec.Cmd
	t      *testing.T
	stdout bytes.Buffer
	stderr strings.Builder
}

// gofilter prepares a command, in the form that testmedia.Words takes, to run in an empty folder.
func gofilter(t *testing.T, command string, values ...string) *invocation {
	t.Helper()
	const hung = 3 * time.Minute
	program := testenv.Command(t)
	ctx, cancel := context.WithTimeout(t.Context(), hung)
	t.Cleanup(cancel)
	i := &invocation{Cmd: exec.CommandContext(ctx, program, testmedia.Words(command, values...)...), t: t}
	i.Dir, i.Env, i.Stdout, i.Stderr = t.TempDir(), testenv.Env(), &i.stdout, &i.stderr
	return i
}

func (i *invocation) with(env []string) *invocation {
	i.Env = env
	return i
}

// status runs the command and returns its exit status.
func (i *invocation) status() int {
	i.t.Helper()
	err := i.Run()
	require.NotNil(i.t, i.ProcessState, err)
	return i.ProcessState.ExitCode()
}

// succeeds runs the command and requires that it does.
func (i *invocation) succeeds() *invocation {
	i.t.Helper()
	require.Zero(i.t, i.status(), "%v\n%s", i.Args[1:], &i.stderr)
	return i
}

// path returns the place of a file in the command's folder.
func (i *invocation) path(name string) string { return filepath.Join(i.Dir, name) }

func (i *invocation) probe(name string) testmedia.File {
	i.t.Helper()
	return testmedia.Probe(i.t, i.path(name))
}

func (i *invocation) counters() testenv.Counters {
	i.t.Helper()
	return testenv.CountersOf(i.t, i.Cmd)
}

// Sources for -f lavfi. NVENC takes nothing much smaller.
const (
	testVideo = "testsrc2=size=192x108:rate=30:duration=1"
	testAudio = "sine=frequency=440:sample_rate=48000:duration=1"
)

// makeClip returns a second of ordinary H.264 with sound.
func makeClip(t *testing.T) string {
	t.Helper()
	return testmedia.Make(t, "clip.mp4", "-f lavfi -i %s -f lavfi -i %s -preset veryfast -g 10", testVideo, testAudio)
}
