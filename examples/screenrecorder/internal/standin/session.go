// Package standin stands in for a Wayland desktop in tests and benchmarks. Its bus, its PipeWire and its WirePlumber
// are the real daemons, in a private folder. The portal and the compositor's stream are imitations, so they cannot
// show how a real desktop's dialogs, permissions or buffers behave.
package standin

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// patience is how long anything may take on a loaded machine.
const patience = time.Minute

// busConfig starts no service by itself, so the machine's own portal stays out.
const busConfig = `<busconfig>
  <type>session</type>
  <listen>%s</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>`

// pipeWireConfig opens no device. Its speakers and its microphone are silent dummies.
const pipeWireConfig = `
context.properties = { core.daemon = true, core.name = pipewire-0, support.dbus = false }
context.spa-libs = { support.* = support/libspa-support, audio.convert.* = audioconvert/libspa-audioconvert }
context.modules = [
    { name = libpipewire-module-protocol-native }
    { name = libpipewire-module-access }
    { name = libpipewire-module-metadata }
    { name = libpipewire-module-client-node }
    { name = libpipewire-module-adapter }
    { name = libpipewire-module-link-factory }
    { name = libpipewire-module-session-manager }
]
context.objects = [
    { factory = adapter, args = { factory.name = support.null-audio-sink, audio.position = "FL,FR",
        node.name = speakers, media.class = Audio/Sink } }
    { factory = adapter, args = { factory.name = support.null-audio-sink, audio.position = "FL,FR",
        node.name = microphone, media.class = Audio/Source/Virtual, priority.session = 1000 } }
]`

const pulseConfig = `
context.properties = { support.dbus = false }
context.spa-libs = { support.* = support/libspa-support, audio.convert.* = audioconvert/libspa-audioconvert }
context.modules = [
    { name = libpipewire-module-protocol-native }
    { name = libpipewire-module-client-node }
    { name = libpipewire-module-adapter }
    { name = libpipewire-module-metadata }
    { name = libpipewire-module-protocol-pulse, args = { server.address = [ "unix:native" ] } }
]`

// wirePlumberConfig has version 0.4 choose default devices, which its policy alone does not.
const wirePlumberConfig = `load_module("metadata") load_module("default-nodes", {})`

// Session is the daemons of a user who has logged in.
type Session struct {
	folder   string
	daemons  []*exec.Cmd
	pipeWire *exec.Cmd
}

// StartSession returns once the bus and PipeWire listen. The caller closes the Session.
func StartSession() (*Session, error) {
	folder, err := os.MkdirTemp("", "standin")
	if err != nil {
		return nil, err
	}
	s := &Session{folder: folder}
	if err := s.start(); err != nil {
		log, _ := os.ReadFile(s.path("log"))
		s.Close()
		return nil, fmt.Errorf("%w\n%s", err, log)
	}
	return s, nil
}

func (s *Session) start() (err error) {
	if err := errors.Join(
		os.WriteFile(s.path("bus.conf"), fmt.Appendf(nil, busConfig, s.BusAddress()), 0o600),
		os.WriteFile(s.path("daemon.conf"), []byte(pipeWireConfig), 0o600),
		os.MkdirAll(s.path("wireplumber/policy.lua.d"), 0o700),
		os.WriteFile(s.path("wireplumber/policy.lua.d/80-defaults.lua"), []byte(wirePlumberConfig), 0o600),
	); err != nil {
		return err
	}
	if _, err := s.run("dbus-daemon", "--nofork", "--config-file", s.path("bus.conf")); err != nil {
		return err
	}
	if s.pipeWire, err = s.run("pipewire", "-c", s.path("daemon.conf")); err != nil {
		return err
	}
	if err := errors.Join(s.awaitSocket("bus"), s.awaitSocket("pipewire-0")); err != nil {
		return err
	}
	// WirePlumber is to link streams, and leave the hardware alone. Version 0.5 has a profile for that in place of the file.
	policyOnly := []string{"-c", "policy.conf"}
	if _, err := os.Stat("/usr/share/wireplumber/policy.conf"); err != nil {
		policyOnly = []string{"--profile", "policy"}
	}
	_, err = s.run("wireplumber", policyOnly...)
	return err
}

// StartPulse serves the clients of PulseAudio, as pipewire-pulse does.
func (s *Session) StartPulse() error {
	if err := os.WriteFile(s.path("pulse.conf"), []byte(pulseConfig), 0o600); err != nil {
		return err
	}
	if _, err := s.run("pipewire", "-c", s.path("pulse.conf")); err != nil {
		return err
	}
	return s.awaitSocket("pulse/native")
}

func (s *Session) path(name string) string { return filepath.Join(s.folder, name) }

// BusAddress returns that of the session bus.
func (s *Session) BusAddress() string { return "unix:path=" + s.path("bus") }

// Env returns the variables that keep a program within the session.
func (s *Session) Env() []string {
	return []string{
		"DBUS_SESSION_BUS_ADDRESS=" + s.BusAddress(), "DBUS_SYSTEM_BUS_ADDRESS=" + s.BusAddress(),
		"XDG_RUNTIME_DIR=" + s.folder, "XDG_CONFIG_HOME=" + s.folder, "XDG_STATE_HOME=" + s.folder,
		"PIPEWIRE_RUNTIME_DIR=" + s.folder, "PIPEWIRE_REMOTE=pipewire-0", "DISPLAY=", "WAYLAND_DISPLAY=wayland-0",
		"PULSE_RUNTIME_PATH=" + s.path("pulse"), "PULSE_SERVER=unix:" + s.path("pulse/native"), "PULSE_COOKIE=" + s.path("cookie"),
	}
}

func (s *Session) run(program string, arguments ...string) (*exec.Cmd, error) {
	log, err := os.OpenFile(s.path("log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	daemon := exec.Command(program, arguments...)
	daemon.Env, daemon.Stderr = append(os.Environ(), s.Env()...), log
	daemon.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := daemon.Start(); err != nil {
		return nil, fmt.Errorf("cannot start %s (`make test` installs it): %w", program, err)
	}
	s.daemons = append(s.daemons, daemon)
	return daemon, nil
}

func (s *Session) awaitSocket(name string) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(2 * time.Millisecond) {
		conn, err := net.Dial("unix", s.path(name))
		if err == nil {
			return conn.Close()
		}
		if time.Now().After(deadline) {
			return err
		}
	}
}

// Remote returns a new connection to PipeWire, which the caller closes.
func (s *Session) Remote() (*os.File, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: s.path("pipewire-0")})
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return conn.File()
}

// KillPipeWire ends that daemon as a crash would.
func (s *Session) KillPipeWire() error { return s.pipeWire.Process.Kill() }

// Close ends the daemons and removes their folder.
func (s *Session) Close() {
	for _, daemon := range slices.Backward(s.daemons) {
		_, _ = daemon.Process.Kill(), daemon.Wait()
	}
	_ = os.RemoveAll(s.folder)
}
