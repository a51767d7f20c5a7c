package main

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/internal/testkit/xvfb"
)

// asRecorder in the environment makes the test binary be the program.
const asRecorder = "SCREENRECORDER_TEST_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asRecorder) != "" {
		main()
		return
	}
	xgb.Logger.SetOutput(io.Discard)
	testenv.Main(m)
}

// The terminal fills the screen exactly.
const (
	columns, rows         = 80, 24
	cellWidth, cellHeight = 6, 13
	width, height         = columns * cellWidth, rows * cellHeight
)

const timeout = time.Minute

// desktop is a screen with a terminal.
type desktop struct {
	*xvfb.Server
	t *testing.T
	// env tells a recorder where the screen is.
	env []string
}

// newDesktop has bash run a script in a terminal with no echo and no text cursor.
func newDesktop(t *testing.T, script string, terminalOptions ...string) *desktop {
	server, err := xvfb.Start(width, height, 24)
	require.NoError(t, err)
	t.Cleanup(server.Close)
	noBus, ready := "unix:path="+filepath.Join(t.TempDir(), "none"), filepath.Join(t.TempDir(), "ready")
	d := &desktop{server, t, []string{"DISPLAY=" + server.Display, "DBUS_SESSION_BUS_ADDRESS=" + noBus}}
	// The terminal answers the request for its status only when it has done what came before.
	script = `stty -echo -icanon; printf '\e[?25l\e[5n'; read -rd n; : >"$0"; ` + script + `; exec sleep 600`
	terminal := server.Command("xterm", slices.Concat(
		testmedia.Words("-fn 6x13 -geometry 80x24+0+0 -b 0 -bw 0 -bg black -fg white"), terminalOptions,
		[]string{"-e", "bash", "-c", script, ready})...)
	require.NoError(t, terminal.Start())
	t.Cleanup(func() { _, _ = terminal.Process.Kill(), terminal.Wait() })
	require.Eventually(t, func() bool { _, err := os.Stat(ready); return err == nil }, timeout, 10*time.Millisecond)
	d.xdotool("search", "--sync", "--onlyvisible", "--class", "xterm", "mousemove", "100", "100")
	return d
}

func (d *desktop) xdotool(args ...string) {
	d.t.Helper()
	output, err := d.Command("xdotool", args...).CombinedOutput()
	require.NoError(d.t, err, "%s", output)
}

// screenshot returns the grey levels of the screen, as FFmpeg sees them.
func (d *desktop) screenshot() []byte {
	return testmedia.FFmpeg(d.t, "-f x11grab -draw_mouse 0 -probesize 32 -i %s -frames:v 1 -vf format=gbrp,extractplanes=g -f rawvideo -", d.Display)
}

// program is the recorder, in a process and a folder of its own.
type program struct {
	*exec.Cmd
	t *testing.T
}

func launch(t *testing.T, env []string, command string, values ...string) *program {
	p := prepare(t, env, command, values...)
	p.start()
	return p
}

func prepare(t *testing.T, env []string, command string, values ...string) *program {
	self, err := os.Executable()
	require.NoError(t, err)
	p := &program{exec.CommandContext(t.Context(), self, testmedia.Words(command, values...)...), t}
	p.Dir, p.Env = t.TempDir(), append(slices.Clip(env), asRecorder+"=1")
	return p
}

func (p *program) start() {
	log, err := os.Create(p.path("log"))
	require.NoError(p.t, err)
	defer log.Close()
	p.Stdout, p.Stderr = log, log
	require.NoError(p.t, p.Start())
	p.t.Cleanup(func() { _ = p.Wait() })
}

// launch starts a recorder with no GPU.
func (d *desktop) launch(command string, values ...string) *program {
	return launch(d.t, append(testenv.EnvWithoutDriver(), d.env...), command, values...)
}

// record returns once a recorder with no GPU is recording.
func (d *desktop) record(command string, values ...string) *program {
	return d.recordWith(testenv.EnvWithoutDriver(), command, values...)
}

func (d *desktop) recordWith(env []string, command string, values ...string) *program {
	d.t.Helper()
	p := launch(d.t, append(env, d.env...), command, values...)
	p.await("INFO recording")
	return p
}

func (p *program) path(name string) string { return filepath.Join(p.Dir, name) }

func (p *program) log() string {
	text, err := os.ReadFile(p.path("log"))
	require.NoError(p.t, err)
	return string(text)
}

func (p *program) await(message string) {
	p.t.Helper()
	for deadline := time.Now().Add(timeout); !strings.Contains(p.log(), message); time.Sleep(5 * time.Millisecond) {
		if log := p.log(); time.Now().After(deadline) || strings.Contains(log, "screenrecorder:") && !strings.Contains(log, message) {
			require.FailNow(p.t, "no message "+message, log)
		}
	}
}

func (p *program) signal(signal os.Signal, answer string) {
	p.t.Helper()
	require.NoError(p.t, p.Process.Signal(signal))
	p.await(answer)
}

func (p *program) succeed() {
	p.t.Helper()
	err := p.Wait()
	require.NoError(p.t, err, p.log())
}

// fail waits for the exit status of an error, and its message.
func (p *program) fail(message string) {
	p.t.Helper()
	_ = p.Wait()
	assert.Equal(p.t, 1, p.ProcessState.ExitCode(), p.log())
	assert.Contains(p.t, p.log(), message)
}

// refuse is fail before anything has been recorded or written.
func (p *program) refuse(message string) {
	p.t.Helper()
	p.fail(message)
	assert.NotContains(p.t, p.log(), "INFO recording")
	left, err := os.ReadDir(p.Dir)
	require.NoError(p.t, err)
	assert.Len(p.t, left, 1, "only the log: %v", p.Args)
}

func (p *program) stop() {
	p.t.Helper()
	p.signal(os.Interrupt, "INFO finished")
	p.succeed()
}

// reported returns the value of an attribute in the log.
func (p *program) reported(name string) string {
	p.t.Helper()
	match := regexp.MustCompile(" " + name + `=(\S+)`).FindStringSubmatch(p.log())
	require.NotNil(p.t, match, p.log())
	return match[1]
}

func (p *program) reportedSeconds(name string) float64 {
	length, err := time.ParseDuration(p.reported(name))
	require.NoError(p.t, err)
	return length.Seconds()
}

func (p *program) reportedCount(name string) int {
	count, err := strconv.Atoi(p.reported(name))
	require.NoError(p.t, err)
	return count
}

// shot is the luma of a decoded frame.
type shot struct {
	seconds float64
	luma    []byte
}

func decode(t *testing.T, path string) []shot {
	luma := testmedia.FFmpeg(t, "-i %s -map 0:v -fps_mode passthrough -vf extractplanes=y -f rawvideo -", path)
	times := testmedia.Times(t, path)
	require.Len(t, luma, len(times)*width*height)
	var shots []shot
	for i, seconds := range times {
		shots = append(shots, shot{seconds, luma[i*width*height:][:width*height]})
	}
	return shots
}

// cell is a place in the terminal, counted from 1.
type cell struct{ row, column int }

// inked lists the cells that hold a bright pixel, row by row.
func (s shot) inked() []cell {
	cells := []cell{}
	for i := range rows * columns {
		corner := i/columns*cellHeight*width + i%columns*cellWidth
		for y := range cellHeight {
			if slices.Max(s.luma[corner+y*width:][:cellWidth]) > 128 {
				cells = append(cells, cell{i/columns + 1, i%columns + 1})
				break
			}
		}
	}
	return cells
}

// editor is a script that shows each key that is typed in the next of the cells, and erases the one before.
func editor(cells ...cell) string {
	script, erase := `printf '\e[?7l'`, ""
	for _, c := range cells {
		move := fmt.Sprintf(`\e[%d;%dH`, c.row, c.column)
		script += `; read -rn1 key; printf '` + erase + move + `%s' "$key"`
		erase = move + " "
	}
	return script
}

// edit is a frame in which another cell has ink than in the one before.
type edit struct {
	seconds float64
	inked   []cell
}

func editsIn(shots []shot) []edit {
	var edits []edit
	before := []cell{}
	for _, s := range shots {
		// A terminal may be caught between erasing and drawing.
		if inked := s.inked(); len(inked) > 0 && !slices.Equal(inked, before) {
			edits, before = append(edits, edit{s.seconds, inked}), inked
		}
	}
	return edits
}

// wallClock is a sound whose level tells when it was made, so that a recording shows its own sync.
type wallClock struct {
	zero time.Time
	// span is the number of seconds at full level.
	span float64
}

func (c wallClock) device() string {
	return fmt.Sprintf("lavfi:aevalsrc=(time(0)-%.3f)/%g:s=48000:c=stereo:n=480", float64(c.zero.UnixMilli())/1000, c.span)
}

// listen returns the length of a recording's sound, and a function that tells when a position in it was heard.
func (c wallClock) listen(t *testing.T, path string) (seconds float64, heard func(position float64) time.Time) {
	return c.listenTo(t, path, 0)
}

func (c wallClock) listenTo(t *testing.T, path string, channel int) (seconds float64, heard func(position float64) time.Time) {
	// A recording opens with up to leadIn seconds of silence, which tells no time.
	const rate, window, leadIn = 48000, 2400, 0.05
	data := testmedia.FFmpeg(t, "-i %s -map 0:a -af %s -f f32le -", path, fmt.Sprint("pan=mono|c0=c", channel))
	return float64(len(data)/4) / rate, func(position float64) time.Time {
		from := max(position, leadIn)
		first, sum := int(from*rate), 0.0
		for i := range window {
			sum += float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*(first+i):])))
		}
		return c.zero.Add(time.Duration((sum/window*c.span - window/2.0/rate - (from - position)) * float64(time.Second)))
	}
}
