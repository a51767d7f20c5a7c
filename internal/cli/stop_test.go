package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// endlessJob writes an ordinary MP4, which plays only if it was finished.
const endlessJob = "--device cpu -f lavfi -i testsrc2=size=64x48,realtime -f lavfi -i sine -tune zerolatency -progress progress.txt "

var someFrames = regexp.MustCompile(`frame=[1-9]`)

func (i *invocation) waitForProgress(done func(progress string) bool) {
	i.t.Helper()
	require.Eventually(i.t, func() bool {
		progress, _ := os.ReadFile(i.path("progress.txt"))
		return done(string(progress))
	}, time.Minute, 20*time.Millisecond)
}

// begin starts a job that has -progress progress.txt, and waits for its first frames.
func (i *invocation) begin() {
	i.t.Helper()
	require.NoError(i.t, i.Start())
	i.waitForProgress(someFrames.MatchString)
}

// goesOn requires that such a job reports twice more.
func (i *invocation) goesOn() {
	i.t.Helper()
	reports := func(progress string) int { return strings.Count(progress, "progress=continue") }
	before := reports(readFile(i.t, i.path("progress.txt")))
	i.waitForProgress(func(progress string) bool { return reports(progress) >= before+2 })
}

// finishes requires that the job ends well, with every frame that it counted in out.mp4.
func (i *invocation) finishes() {
	i.t.Helper()
	require.NoError(i.t, i.Wait(), &i.stderr)
	file := i.probe("out.mp4")
	assert.Regexp(i.t, fmt.Sprintf(`frame=%d\n(.*\n){8}progress=end\n$`, file.First("video").Frames), readFile(i.t, i.path("progress.txt")))
	assert.InDelta(i.t, file.First("video").Duration, file.First("audio").Duration, 0.2)
}

func TestSignalsFinishTheFile(t *testing.T) {
	for name, signals := range map[string][]os.Signal{
		"Ctrl-C": {os.Interrupt}, "SIGTERM": {syscall.SIGTERM}, "SIGHUP": {syscall.SIGHUP},
		"two at once": {syscall.SIGTERM, syscall.SIGHUP},
	} {
		for kind, job := range map[string]string{"file": endlessJob, "live": "-re " + endlessJob} {
			t.Run(name+" "+kind, func(t *testing.T) {
				t.Parallel()
				run := gofilter(t, job+"out.mp4")
				run.begin()
				for _, signal := range signals {
					require.NoError(t, run.Process.Signal(signal))
				}
				run.finishes()
			})
		}
	}
}

func TestAJobUnderNohupOutlivesItsTerminal(t *testing.T) {
	t.Parallel()
	nohup, err := exec.LookPath("nohup")
	require.NoError(t, err)
	run := gofilter(t, endlessJob+"out.mp4")
	run.Path, run.Args = nohup, append([]string{nohup}, run.Args...)
	run.begin()
	require.NoError(t, run.Process.Signal(syscall.SIGHUP))
	run.goesOn()
	require.NoError(t, run.Process.Signal(syscall.SIGTERM))
	run.finishes()
}

func TestOnlyADeliberateSecondSignalAbandons(t *testing.T) {
	for _, c := range []struct {
		second   os.Signal
		after    time.Duration
		abandons bool
	}{
		{syscall.SIGTERM, time.Millisecond, false},
		{os.Interrupt, 900 * time.Millisecond, false},
		{syscall.SIGHUP, time.Minute, false},
		{os.Interrupt, time.Second, true},
		{syscall.SIGTERM, time.Minute, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
			defer cancel()
			requests, finished := make(chan os.Signal), make(chan bool, 2)
			go func() {
				requests <- os.Interrupt
				time.Sleep(c.after)
				requests <- c.second
			}()
			assert.Equal(t, c.abandons, waitForInsistence(ctx, requests, func(os.Signal) { finished <- true }), "%v", c)
			assert.Len(t, finished, 1)
		})
	}
}

func TestInsistingEndsAJobThatCannotFinish(t *testing.T) {
	t.Parallel()
	unread, full, err := os.Pipe()
	require.NoError(t, err)
	defer unread.Close()
	run := gofilter(t, "--device cpu -f lavfi -i testsrc2=size=640x360 -progress progress.txt -f rawvideo - out.mp4 -y")
	writeFile(t, run.path("out.mp4"), "an earlier result")
	run.Stdout = full
	require.NoError(t, run.Start())
	require.NoError(t, full.Close())
	_, err = unread.Read(make([]byte, 1))
	require.NoError(t, err)

	require.NoError(t, run.Process.Signal(os.Interrupt))
	run.goesOn()
	run.goesOn()
	require.NoError(t, run.Process.Signal(os.Interrupt))

	assert.EqualError(t, run.Wait(), "exit status 255")
	assert.Contains(t, run.stderr.String(), "interrupted")
	assert.Equal(t, "an earlier result", readFile(t, run.path("out.mp4")))
	assert.ElementsMatch(t, []string{"out.mp4", "progress.txt"}, slices.Collect(maps.Keys(readFolder(t, run.Dir))))
}

func TestOneSignalEndsAJobThatIsStillOpening(t *testing.T) {
	for _, job := range []string{"-i fifo out.mp4", "-filter_complex movie=fifo out.mp4"} {
		t.Run(job, func(t *testing.T) {
			t.Parallel()
			run := gofilter(t, job)
			require.NoError(t, syscall.Mkfifo(run.path("fifo"), 0o600))
			require.NoError(t, run.Start())
			silent, err := os.OpenFile(run.path("fifo"), os.O_WRONLY, 0)
			require.NoError(t, err)
			defer silent.Close()
			require.NoError(t, run.Process.Signal(syscall.SIGTERM))
			assert.EqualError(t, run.Wait(), "exit status 255")
		})
	}
}

// terminal is a pseudo-terminal: what is written to keys, a process reads from line.
type terminal struct {
	t          *testing.T
	keys, line *os.File
}

// onTerminal makes a new terminal the standard input and the controlling terminal of a command.
func onTerminal(t *testing.T, cmd *exec.Cmd) terminal {
	t.Helper()
	keys, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	require.NoError(t, unix.IoctlSetPointerInt(int(keys.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(keys.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	line, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, line.Close())
		assert.NoError(t, keys.Close())
	})
	cmd.Stdin, cmd.SysProcAttr = line, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	return terminal{t, keys, line}
}

func (term terminal) press(keys string) {
	term.t.Helper()
	_, err := term.keys.WriteString(keys)
	require.NoError(term.t, err)
}

func (term terminal) settings() unix.Termios {
	term.t.Helper()
	settings, err := unix.IoctlGetTermios(int(term.keys.Fd()), unix.TCGETS)
	require.NoError(term.t, err)
	return *settings
}

func TestKeysFinishTheFileAndLeaveTheTerminalAsItWas(t *testing.T) {
	for name, key := range map[string]string{"q": "q", "Ctrl-C": "\x03"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := gofilter(t, endlessJob+"out.mp4")
			term := onTerminal(t, run.Cmd)
			before := term.settings()
			run.begin()
			term.press("other keys\n")
			run.goesOn()
			assert.NotEqual(t, before, term.settings())

			term.press(key)
			run.finishes()
			assert.Equal(t, before, term.settings())
		})
	}
}

func TestNoStdinLeavesTheTerminalAlone(t *testing.T) {
	t.Parallel()
	run := gofilter(t, endlessJob+"-nostdin out.mp4")
	term := onTerminal(t, run.Cmd)
	before := term.settings()
	run.begin()
	term.press("q\n")
	run.goesOn()
	assert.Equal(t, before, term.settings())
	term.press("\x03")
	run.finishes()
}

// FFmpeg is suspended when it is started with &.
func TestABackgroundJobRunsAndHeedsQInTheForeground(t *testing.T) {
	t.Parallel()
	run := gofilter(t, endlessJob+"out.mp4")
	run.Path, run.Args = "/bin/bash", append([]string{"bash", "-c", `set -m; "$@" & read -r typed; echo "$typed"; fg`, "bash"}, run.Args...)
	term := onTerminal(t, run.Cmd)
	run.Stderr = term.line // the shell finds its terminal there
	run.begin()
	term.press("quite a line")
	run.goesOn()
	term.press("\nq")
	run.finishes()
	assert.Regexp(t, "^quite a line\n", run.stdout.String())
}

func TestOverwritingIsAskedOnATerminal(t *testing.T) {
	clip := makeClip(t)
	for answer, status := range map[string]int{"y\n": 0, "n\n": exitFailure, "\n": exitFailure} {
		run := gofilter(t, "-i %s -c copy out.mp4", clip)
		writeFile(t, run.path("out.mp4"), "an earlier result")
		onTerminal(t, run.Cmd).press(answer)
		assert.Equal(t, status, run.status())
		assert.Contains(t, run.stderr.String(), "out.mp4 exists. Overwrite it?")
		assert.Equal(t, status != 0, readFile(t, run.path("out.mp4")) == "an earlier result")
	}
}

func TestABackgroundJobAsksNothing(t *testing.T) {
	run := gofilter(t, "-f lavfi -i %s out.mp4", testVideo)
	writeFile(t, run.path("out.mp4"), "an earlier result")
	run.Path, run.Args = "/bin/bash", append([]string{"bash", "-c", `set -m; "$@" 2>&1 & wait $!`, "bash"}, run.Args...)
	run.Stderr = onTerminal(t, run.Cmd).line
	assert.Equal(t, exitFailure, run.status())
	assert.Contains(t, run.stdout.String(), "-y overwrites it")
}

func TestAProgramCanSendQ(t *testing.T) {
	socketPair := func() (*os.File, *os.File, error) {
		ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
		return os.NewFile(uintptr(ends[0]), "socket"), os.NewFile(uintptr(ends[1]), "socket"), err
	}
	for text, connect := range map[string]func() (*os.File, *os.File, error){"q": os.Pipe, "q\n": socketPair} {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			reader, writer, err := connect()
			require.NoError(t, err)
			defer reader.Close()
			defer writer.Close()
			run := gofilter(t, endlessJob+"out.mp4")
			run.Stdin = reader
			run.begin()
			_, err = io.WriteString(writer, text)
			require.NoError(t, err)
			run.finishes()
		})
	}
}

// FFmpeg eats the list.
func TestAShellLoopKeepsItsList(t *testing.T) {
	t.Parallel()
	const loop = `printf '%s\n' a quiz q2 | while read -r name; do "$0" --device cpu -f lavfi -i color=s=16x16:d=0.2,realtime "$name.nut"; done`
	shell := exec.CommandContext(t.Context(), "sh", "-c", loop, testenv.Command(t))
	shell.Dir = t.TempDir()
	messages, err := shell.CombinedOutput()
	require.NoError(t, err, "%s", messages)
	assert.Equal(t, 3, strings.Count(string(messages), "done: 5 frames"), "%s", messages)
}

func TestQInAnInputIsData(t *testing.T) {
	for _, url := range []string{"-", "pipe:", "pipe:0", "/dev/stdin"} {
		run := gofilter(t, "--device cpu -f rawvideo -pix_fmt gray -s 1x1 -i %s -f rawvideo -", url)
		run.Stdin = strings.NewReader("q")
		assert.Equal(t, "q", run.succeeds().stdout.String(), url)
	}
}
