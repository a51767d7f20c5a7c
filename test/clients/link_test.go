package clients

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/gofilter/gofilter/internal/testkit/loopback"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestMain(m *testing.M) {
	loopback.Enter()
	testenv.Main(m)
}

// link is a folder that holds only a link named ffmpeg to gofilter, and another that programs work in.
type link struct{ ffmpeg, work string }

func newLink(t *testing.T) link {
	t.Helper()
	l := link{ffmpeg: filepath.Join(t.TempDir(), "ffmpeg"), work: t.TempDir()}
	require.NoError(t, os.Symlink(testenv.Command(t), l.ffmpeg))
	require.Contains(t, l.run(t, l.ffmpeg, "-version").stdout, "gofilter")
	return l
}

func (l link) file(name string) string { return filepath.Join(l.work, name) }

type outcome struct {
	process        *exec.Cmd
	stdout, stderr string
}

func (o outcome) decode(t *testing.T, report any) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(o.stdout), report), o.stdout)
}

// run requires that a program succeeds, and that it has started gofilter.
func (l link) run(t *testing.T, program string, args ...string) outcome {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = l.work, &stdout, &stderr
	cmd.Env = append(testenv.Env(),
		"PATH="+filepath.Dir(l.ffmpeg)+":"+os.Getenv("PATH"),
		"IMAGEIO_FFMPEG_EXE="+l.ffmpeg, // imageio prefers /usr/bin/ffmpeg to the PATH
		"NODE_PATH="+installed(t, "node_modules"))
	// A client that hangs has a child to end too.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

	started := watchStarts(t, l.ffmpeg)
	require.NoError(t, cmd.Run(), "%v\n%s%s", cmd, &stdout, &stderr)
	require.True(t, started(), "%v did not run gofilter", cmd)
	return outcome{cmd, stdout.String(), stderr.String()}
}

// watchStarts asks the kernel whether a program is opened, since not every client shows what ffmpeg has printed.
// It cannot tell by whom, so these tests must not run in parallel.
func watchStarts(t *testing.T, program string) (started func() bool) {
	t.Helper()
	events, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	require.NoError(t, err)
	t.Cleanup(func() { _ = unix.Close(events) })
	_, err = unix.InotifyAddWatch(events, program, unix.IN_OPEN)
	require.NoError(t, err)
	return func() bool {
		n, _ := unix.Read(events, make([]byte, unix.SizeofInotifyEvent))
		return n > 0
	}
}

// installed returns the path of something that scripts/client-tests.sh has fetched or built.
func installed(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join(testenv.Root(), "build", "clients", name)
	_, err := os.Stat(path)
	require.NoError(t, err, "`make test-clients` installs it")
	return path
}

func testdata(name string) string {
	return filepath.Join(testenv.Root(), "test", "clients", "testdata", name)
}
