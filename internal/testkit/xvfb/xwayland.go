package xvfb

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// StartXwayland returns an Xwayland on a headless Weston of its own, which both end with the test. The options are
// Xwayland's. A desktop starts it with -rootless.
func StartXwayland(t testing.TB, options ...string) *Server {
	t.Helper()
	// The folder of a test may have too long a name for a socket.
	folder, err := os.MkdirTemp("", "weston") //nolint:usetesting // see above
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	env := append(os.Environ(), "XDG_RUNTIME_DIR="+folder, "WAYLAND_DISPLAY=wayland")

	weston := exec.Command("weston", "--backend=headless-backend.so", "--shell=kiosk-shell.so", "--no-config",
		"--socket=wayland", "--width=320", "--height=240")
	weston.Env, weston.SysProcAttr = env, &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	require.NoError(t, weston.Start(), "`make test` installs it")
	t.Cleanup(func() { _, _ = weston.Process.Kill(), weston.Wait() })
	require.Eventually(t, func() bool {
		conn, err := net.Dial("unix", filepath.Join(folder, "wayland"))
		return err == nil && conn.Close() == nil
	}, time.Minute, 5*time.Millisecond, "Weston does not listen")

	server, err := start("Xwayland", env, append([]string{"-shm"}, options...))
	require.NoError(t, err)
	t.Cleanup(server.Close)
	return server
}
