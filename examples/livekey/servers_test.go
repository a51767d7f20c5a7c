package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/loopback"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// streamKey stands for the secret part of a destination.
const streamKey = "do-not-print-this"

// protocol is a real server, which records what it is sent.
type protocol struct {
	name string
	// url is a format, which takes a port.
	url string
	// command returns the server, and the file in folder that it will record to.
	command func(t *testing.T, port int, folder string) (*exec.Cmd, string)
}

var (
	rtmp      = protocol{"RTMP", "rtmp://127.0.0.1:%d/live/" + streamKey, nginx}
	srt       = protocol{"SRT", "srt://127.0.0.1:%d?passphrase=" + streamKey, srtLiveTransmit}
	protocols = []protocol{rtmp, srt}
)

func nginx(t *testing.T, port int, folder string) (*exec.Cmd, string) {
	// `make test` unpacks under build/nginx what is not installed.
	find := func(path string) string {
		unpacked := filepath.Join(testenv.Root(), "build/nginx", path)
		if _, err := os.Stat(unpacked); err == nil {
			return unpacked
		}
		return path
	}
	configuration := filepath.Join(folder, "nginx.conf")
	require.NoError(t, os.WriteFile(configuration, fmt.Appendf(nil, `
		load_module %q; daemon off; master_process off; pid nginx.pid; error_log stderr;
		events {}
		rtmp {
			access_log off;
			server {
				listen 127.0.0.1:%d;
				application live { live on; record all; record_path %q; }
			}
		}`, find("/usr/lib/nginx/modules/ngx_rtmp_module.so"), port, folder), 0o600))
	return exec.Command(find("/usr/sbin/nginx"), "-p", folder, "-c", configuration), filepath.Join(folder, streamKey+".flv")
}

func srtLiveTransmit(t *testing.T, port int, folder string) (*exec.Cmd, string) {
	recording, err := os.Create(filepath.Join(folder, "received.ts"))
	require.NoError(t, err)
	t.Cleanup(func() { recording.Close() })
	server := exec.Command("srt-live-transmit", "-quiet", "-loglevel:fatal",
		fmt.Sprintf("srt://127.0.0.1:%d?mode=listener&adapter=127.0.0.1&passphrase=%s", port, streamKey), "file://con")
	server.Stdout = recording
	return server, recording.Name()
}

// site is an address at which servers come and go.
type site struct {
	protocol
	port int
}

var sites atomic.Int32

func (p protocol) newSite(t *testing.T) site {
	loopback.Require(t)
	return site{p, 2000 + int(sites.Add(1))}
}

func (s site) destination() string { return fmt.Sprintf(s.url, s.port) }

type server struct {
	process   *os.Process
	recording string
	kill      func()
}

// start does not wait for the server to listen: the program has to.
func (s site) start(t *testing.T) server {
	t.Helper()
	command, recording := s.command(t, s.port, t.TempDir())
	command.Stderr, command.SysProcAttr = t.Output(), &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(t, command.Start(), "`make test` installs it")
	kill := sync.OnceFunc(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	t.Cleanup(kill)
	return server{command.Process, recording, kill}
}
