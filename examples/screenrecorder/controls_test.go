package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// terminal is a pseudo-terminal. keyboard is the user's end.
type terminal struct {
	t                *testing.T
	keyboard, device *os.File
}

func newTerminal(t *testing.T) *terminal {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	t.Cleanup(func() { _ = keyboard.Close() })
	require.NoError(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(keyboard.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	device, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	t.Cleanup(func() { _ = device.Close() })
	return &terminal{t, keyboard, device}
}

func (term *terminal) mode() unix.Termios {
	mode, err := unix.IoctlGetTermios(int(term.keyboard.Fd()), unix.TCGETS)
	assert.NoError(term.t, err)
	return *mode
}

func (term *terminal) takesKeys() bool { return term.mode().Lflag&(unix.ICANON|unix.ECHO) == 0 }

func (term *terminal) press(keys string) {
	_, err := term.keyboard.WriteString(keys)
	require.NoError(term.t, err)
}

func (term *terminal) prepare(d *desktop, command string) *program {
	p := prepare(term.t, append(testenv.EnvWithoutDriver(), d.env...), command)
	p.Stdin, p.SysProcAttr = term.device, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	return p
}

func (term *terminal) record(d *desktop, command string) *program {
	p := term.prepare(d, command)
	p.start()
	p.await("INFO recording")
	require.True(term.t, term.takesKeys())
	return p
}

func TestKeysInTheTerminal(t *testing.T) {
	t.Parallel()
	term := newTerminal(t)
	original := term.mode()
	term.press("q\n")
	p := term.record(newDesktop(t, ":"), "--replay 5s clip.mp4")
	term.press("xp")
	p.await("INFO paused")
	term.press(" ")
	p.await("INFO resumed")
	saveEventually(t, p, func() { term.press("r") })
	term.press("q")
	p.await("INFO finished")
	_ = p.Wait()
	assert.Equal(t, original, term.mode())
}

// saveEventually asks until the encoder has had time for a picture. The earlier tries make the exit status 1.
func saveEventually(t *testing.T, p *program, ask func()) {
	require.Eventually(t, func() bool {
		ask()
		return strings.Contains(p.log(), "saved file=clip-1.mp4")
	}, timeout, 100*time.Millisecond)
	assert.NotEmpty(t, decode(t, p.path("clip-1.mp4")))
}

func TestTerminalGetsItsModeBack(t *testing.T) {
	t.Parallel()
	const ctrlC, ctrlBackslash = "\x03", "\x1C"
	d := newDesktop(t, ":")
	portal := d.share()
	for name, end := range map[string]func(*terminal, *program){
		"Ctrl-C": func(term *terminal, _ *program) { term.press(ctrlC) },
		`Ctrl-\`: func(term *terminal, _ *program) { term.press(ctrlBackslash) },
		"impatience": func(_ *terminal, p *program) {
			go func() {
				for p.Process.Signal(syscall.SIGTERM) == nil {
					time.Sleep(100 * time.Microsecond)
				}
			}()
		},
		"a failure": func(*terminal, *program) { require.NoError(t, portal.Revoke()) },
	} {
		term := newTerminal(t)
		original := term.mode()
		p := term.record(d, "out.mp4")
		end(term, p)
		_ = p.Wait()
		assert.Equal(t, original, term.mode(), name)
	}
}

func TestKeysFollowJobControl(t *testing.T) {
	t.Parallel()
	const ctrlZ = "\x1A"
	term := newTerminal(t)
	p := term.prepare(newDesktop(t, ":"), "out.mp4")
	// dash, unlike bash, does not repair the terminal's mode when a job stops.
	p.Path, p.Args = "/bin/sh", append([]string{"sh", "-mc", `"$0" "$@"; bg; echo in the background; read -r line; fg`}, p.Args...)
	p.start()
	p.await("INFO recording")
	require.True(t, term.takesKeys())
	term.press(ctrlZ)
	p.await("in the background")
	assert.False(t, term.takesKeys())

	term.press("q")
	require.NoError(t, syscall.Kill(p.reportedCount("pid"), pauseSignal))
	p.await("INFO paused")
	term.press("\n")
	require.Eventually(t, term.takesKeys, timeout, time.Millisecond)
	term.press("p")
	p.await("INFO resumed")
	term.press("q")
	p.succeed()
	assert.False(t, term.takesKeys())
}

func TestGlobalKeys(t *testing.T) {
	t.Parallel()
	d := newDesktop(t, ":")
	portal := d.share()
	p := d.record("--global-keys --replay 5s clip.mp4")
	assert.Contains(t, p.log(), "global key for=pause is=CTRL+ALT+p")
	require.NoError(t, portal.Press("pause"))
	p.await("INFO paused")
	saveEventually(t, p, func() { assert.NoError(t, portal.Press("replay")) })
	p.signal(os.Interrupt, "INFO finished")
	_ = p.Wait()
	assert.NotContains(t, p.log(), "resumed", "letting go of a key is no command")
	assert.NotContains(t, p.log(), "WARN")
}
