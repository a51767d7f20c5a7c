package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

const (
	// keyGap is how long a typed character stays on the screen at least.
	keyGap = 400 * time.Millisecond
	// syncSlack allows for a loaded machine.
	syncSlack = 300 * time.Millisecond
)

// keystroke is when a key was typed: at some moment from began to ended.
type keystroke struct{ began, ended time.Time }

func (d *desktop) press(key byte) keystroke {
	began := time.Now()
	d.xdotool("type", string(key))
	typed := keystroke{began, time.Now()}
	time.Sleep(keyGap)
	return typed
}

func (k keystroke) assertHeardAt(t *testing.T, heard time.Time) {
	t.Helper()
	assert.WithinRange(t, heard, k.began.Add(-syncSlack), k.ended.Add(syncSlack), "the sound at the edit's frame")
}

func TestTyping(t *testing.T) {
	t.Parallel()
	checkTyping(t, newDesktop, 9*time.Second, 2, 1500*time.Millisecond)
}

func TestMinuteOfTyping(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	checkTyping(t, newDesktop, time.Minute, 8, 4*time.Second)
}

// checkTyping types bursts of four characters, each of which replaces the one before, with a pause after each burst.
func checkTyping(t *testing.T, open func(*testing.T, string, ...string) *desktop, length time.Duration, bursts int, pause time.Duration) {
	const keys = ".,'_-`:i"
	cells := []cell{{1, 1}, {rows, columns}, {1, columns}, {rows, 1}, {3, 2}, {rows, 40}, {5, columns}, {13, 41}}
	for i := len(cells); i < 4*bursts; i++ {
		cells = append(cells, cell{i*7%rows + 1, i*37%columns + 1})
	}
	d, clock := open(t, editor(cells...)), wallClock{time.Now(), 2 * length.Seconds()}
	p := d.record("--cursor=false --audio %s out.mp4", clock.device())
	began := time.Now()
	var typed []keystroke
	for i := range cells {
		if typed = append(typed, d.press(keys[i%len(keys)])); i%4 == 3 {
			time.Sleep(pause)
		}
	}
	time.Sleep(time.Until(began.Add(length)))
	p.stop()

	out, seconds := p.path("out.mp4"), p.reportedSeconds("length")
	assert.GreaterOrEqual(t, seconds, length.Seconds())
	assert.LessOrEqual(t, seconds, time.Since(began).Seconds()+1)
	soundSeconds, heard := clock.listen(t, out)
	videoSeconds := testmedia.Probe(t, out).First("video").Duration
	assert.InDelta(t, seconds, videoSeconds, 0.1)
	assert.InDelta(t, seconds, soundSeconds, 0.1)

	shots := decode(t, out)
	edits := editsIn(shots)
	require.Len(t, edits, len(cells), "%v", edits)
	var latest time.Duration
	for i, e := range edits {
		assert.Equal(t, []cell{cells[i]}, e.inked)
		typed[i].assertHeardAt(t, heard(e.seconds))
		latest = max(latest, heard(e.seconds).Sub(typed[i].ended).Abs())
	}
	assert.LessOrEqual(t, p.reportedCount("captured"), 3*len(cells)+3, "a still screen is not captured")
	assert.LessOrEqual(t, len(shots), 3*len(cells)+int(seconds)+3, "nor encoded")
	keyframes := append(keyframeTimes(t, out), seconds)
	for i := range len(keyframes) - 1 {
		assert.LessOrEqual(t, keyframes[i+1]-keyframes[i], 11.1, "keyframes: %v", keyframes)
	}
	t.Logf("%d edits in %d frames from %s captures; video %.3f s, sound %.3f s, at most %v from the keys",
		len(edits), len(shots), p.reported("captured"), videoSeconds, soundSeconds, latest.Round(time.Millisecond))
}

func keyframeTimes(t *testing.T, path string) (times []float64) {
	const prefix = "pts_time:"
	listing := testmedia.FFmpeg(t, "-i %s -an -vf select=key,metadata=add:k:1,metadata=print:file=- -f null -", path)
	for word := range strings.FieldsSeq(string(listing)) {
		if text, found := strings.CutPrefix(word, prefix); found {
			seconds, err := strconv.ParseFloat(text, 64)
			require.NoError(t, err)
			times = append(times, seconds)
		}
	}
	require.NotEmpty(t, times)
	return times
}

func psnr(luma, gray []byte) float64 {
	var squares float64
	for i, level := range gray {
		squares += math.Pow(float64(luma[i])-(16+float64(level)*219/255), 2)
	}
	return 10 * math.Log10(255*255*float64(len(gray))/squares)
}

// showsSameText relies on a wrong line scoring far lower than the worst coding of the right one.
func showsSameText(luma, gray []byte) bool {
	const line, wrongLine = width * cellHeight, 19
	for row := range rows {
		if psnr(luma[row*line:], gray[row*line:][:line]) < wrongLine {
			return false
		}
	}
	return true
}

func TestRefreshAfterScrolling(t *testing.T) {
	t.Parallel()
	for _, preset := range []string{"veryfast", "ultrafast"} {
		t.Run(preset, func(t *testing.T) {
			t.Parallel()
			done := filepath.Join(t.TempDir(), "done")
			d := newDesktop(t, `read -rn1; for n in {1..60}; do echo "$n: $((n**9)) quick brown foxes jump over $((n**7)) lazy dogs"; `+
				`read -rt 0.03; done; : >`+done)
			p := d.record("--cursor=false --codec libx264 --preset %s out.mp4", preset)
			d.press('x')
			require.Eventually(t, func() bool { _, err := os.Stat(done); return err == nil }, timeout, 10*time.Millisecond)
			time.Sleep(time.Second)
			still := d.screenshot()
			p.stop()

			var scores []float64
			for _, s := range decode(t, p.path("out.mp4")) {
				if showsSameText(s.luma, still) {
					scores = append(scores, psnr(s.luma, still))
				}
			}
			t.Logf("PSNR of the still picture, frame by frame: %.1f", scores)
			require.GreaterOrEqual(t, len(scores), 2)
			assert.GreaterOrEqual(t, scores[1]-scores[0], 3.0, "the refresh")
			assert.GreaterOrEqual(t, scores[len(scores)-1]-scores[0], 3.0, "what comes later keeps the gain")
		})
	}
}

func TestPauseLeavesOutPictureAndSound(t *testing.T) {
	t.Parallel()
	before, secret, cover, after := cell{1, 1}, cell{2, 2}, cell{3, 3}, cell{4, 4}
	d, clock := newDesktop(t, editor(before, secret, cover, after)), wallClock{time.Now(), 30}
	p := d.record("--cursor=false --audio %s out.mp4", clock.device())
	first := d.press('a')
	p.signal(pauseSignal, "INFO paused")
	d.press('b')
	d.press('c')
	time.Sleep(time.Second)
	p.signal(pauseSignal, "INFO resumed")
	time.Sleep(keyGap)
	last := d.press('d')
	p.stop()

	out := p.path("out.mp4")
	edits := editsIn(decode(t, out))
	require.Len(t, edits, 3)
	assert.Equal(t, [][]cell{{before}, {cover}, {after}}, [][]cell{edits[0].inked, edits[1].inked, edits[2].inked})
	assert.InDelta(t, p.reportedSeconds("at"), edits[1].seconds, syncSlack.Seconds(), "the pause takes no time")
	assert.NotContains(t, p.log(), "WARN")
	soundSeconds, heard := clock.listen(t, out)
	first.assertHeardAt(t, heard(edits[0].seconds))
	last.assertHeardAt(t, heard(edits[2].seconds))
	assert.InDelta(t, p.reportedSeconds("length"), soundSeconds, 0.1)
	assert.InDelta(t, p.reportedSeconds("length"), testmedia.Probe(t, out).First("video").Duration, 0.1)
}

func TestStopInAPauseShowsNothingOfIt(t *testing.T) {
	t.Parallel()
	d := newDesktop(t, editor(cell{1, 1}))
	p := d.record("--cursor=false out.mkv")
	p.signal(pauseSignal, "INFO paused")
	d.press('a')
	p.signal(syscall.SIGTERM, "INFO finished")
	p.succeed()
	assert.Empty(t, editsIn(decode(t, p.path("out.mkv"))))
}

func TestReplaySavesTheLastSeconds(t *testing.T) {
	t.Parallel()
	old, middle, recent := cell{1, 1}, cell{2, 2}, cell{3, 3}
	d, clock := newDesktop(t, editor(old, middle, recent)), wallClock{time.Now(), 30}
	p := d.record("--cursor=false --replay 2s --audio %s clip.mp4", clock.device())
	require.NoError(t, os.WriteFile(p.path("clip-1.mp4"), []byte("precious"), 0o600))
	d.press('a')
	d.press('b')
	time.Sleep(4 * time.Second)
	typed := d.press('c')
	p.signal(saveSignal, "saved file=clip-2.mp4")
	p.signal(saveSignal, "saved file=clip-3.mp4")
	p.stop()

	names, err := filepath.Glob(p.path("*"))
	require.NoError(t, err)
	assert.Equal(t, []string{p.path("clip-1.mp4"), p.path("clip-2.mp4"), p.path("clip-3.mp4"), p.path("log")}, names)
	kept, err := os.ReadFile(names[0])
	require.NoError(t, err)
	assert.Equal(t, "precious", string(kept))

	edits := editsIn(decode(t, names[1]))
	require.Len(t, edits, 2)
	assert.Equal(t, edit{0, []cell{middle}}, edits[0])
	assert.Equal(t, []cell{recent}, edits[1].inked)
	soundSeconds, heard := clock.listen(t, names[1])
	typed.assertHeardAt(t, heard(edits[1].seconds))
	seconds := testmedia.Probe(t, names[1]).First("video").Duration
	assert.GreaterOrEqual(t, seconds, 2.0)
	assert.LessOrEqual(t, seconds, 4.5, "a keyframe each second, and a keepalive")
	assert.InDelta(t, seconds, soundSeconds, syncSlack.Seconds())
}

func TestPixelFormatsOfAnOddRegion(t *testing.T) {
	t.Parallel()
	d := newDesktop(t, ":", "-bg", "#E02040")
	for flags, want := range map[string]testmedia.Stream{
		"":              {Pixel: "yuv420p", Width: 202, Height: 152},
		"--10bit":       {Pixel: "yuv420p10le", Width: 202, Height: 152},
		"--444":         {Pixel: "yuv444p", Width: 201, Height: 151},
		"--10bit --444": {Pixel: "yuv444p10le", Width: 201, Height: 151},
	} {
		p := d.record(flags + " --region 201x151+279+161 --duration 0.2s out.mp4")
		p.succeed()
		got := testmedia.Probe(t, p.path("out.mp4")).First("video")
		assert.Equal(t, want, testmedia.Stream{Pixel: got.Pixel, Width: got.Width, Height: got.Height}, flags)
		assert.InDelta(t, 0.2, got.Duration, 0.002, flags)
		assertColor(t, p.path("out.mp4"), 0xE0, 0x20, 0x40)
	}
}

func assertColor(t *testing.T, path string, want ...byte) {
	t.Helper()
	rgb := testmedia.Pixels(t, path, "rgb24")
	assert.InDeltaSlice(t, want, rgb[len(rgb)-3:], 4, "the last pixel")
}

func TestNVENC(t *testing.T) {
	testenv.RequireSimulator(t)
	t.Parallel()
	d := newDesktop(t, ":", "-bg", "#E02040")
	for flags, want := range map[string]string{"": "h264 yuv420p", "--codec hevc --10bit --444": "hevc yuv444p10le"} {
		p := d.recordWith(testenv.Env(), flags+" --duration 0.6s out.mp4")
		p.succeed()
		got := testmedia.Probe(t, p.path("out.mp4")).First("video")
		assert.Equal(t, want, got.Codec+" "+got.Pixel)
		assert.InDelta(t, 0.6, got.Duration, 0.002)
		assertColor(t, p.path("out.mp4"), 0xE0, 0x20, 0x40)
		assert.EqualValues(t, got.Frames, testenv.CountersOf(t, p.Cmd).FramesEncoded)
	}
}

func TestCursorIsRecordedWhereItMoves(t *testing.T) {
	t.Parallel()
	d := newDesktop(t, ":")
	p := d.record("out.mp4")
	time.Sleep(keyGap)
	d.xdotool("mousemove", "400", "250")
	time.Sleep(keyGap)
	p.stop()
	edits := editsIn(decode(t, p.path("out.mp4")))
	require.Len(t, edits, 2)
	assert.Contains(t, edits[0].inked, cell{100/cellHeight + 1, 100/cellWidth + 1})
	assert.Contains(t, edits[1].inked, cell{250/cellHeight + 1, 400/cellWidth + 1})
	assert.False(t, slices.ContainsFunc(edits[1].inked, func(c cell) bool { return c.row < 18 }), "it leaves no trace")
}

func TestEveryFrameCapturesAStillScreenButEncodesLittle(t *testing.T) {
	t.Parallel()
	p := newDesktop(t, ":").record("--every-frame --cursor=false --duration 2s out.mp4")
	p.succeed()
	assert.Greater(t, p.reportedCount("captured"), 15)
	assert.LessOrEqual(t, len(testmedia.Times(t, p.path("out.mp4"))), 5)
}

func TestKilledRecordingOfAStillScreenPlays(t *testing.T) {
	t.Parallel()
	for _, audio := range []string{"", "--audio lavfi:sine"} {
		t.Run(audio, func(t *testing.T) {
			t.Parallel()
			p := newDesktop(t, ":").record(audio + " out.mp4")
			time.Sleep(4 * time.Second)
			require.NoError(t, p.Process.Kill())
			require.Error(t, p.Wait())
			assert.GreaterOrEqual(t, slices.Max(testmedia.Times(t, p.path("out.mp4"))), 2.0)
		})
	}
}

func TestLostScreenFinishesTheFile(t *testing.T) {
	t.Parallel()
	d := newDesktop(t, editor(cell{1, 1}))
	p := d.record("--cursor=false out.mp4")
	d.press('a')
	d.Close()
	require.Error(t, p.Wait())
	assert.Contains(t, p.log(), fmt.Sprintf("screenrecorder: cannot capture display %s: the connection has ended", d.Display))
	assert.Len(t, editsIn(decode(t, p.path("out.mp4"))), 1)
	assert.InDelta(t, p.reportedSeconds("length"), testmedia.Probe(t, p.path("out.mp4")).Format.Duration, 0.1)
}

func TestLostSoundKeepsThePicture(t *testing.T) {
	t.Parallel()
	d := newDesktop(t, editor(cell{1, 1}))
	p := d.record("--cursor=false --audio lavfi:sine=d=2.5 out.mp4")
	p.await("goes on without this sound")
	d.press('a')
	p.signal(os.Interrupt, "screenrecorder: the sound of sine=d=2.5 has ended")
	require.Error(t, p.Wait())
	assert.Len(t, editsIn(decode(t, p.path("out.mp4"))), 1)
}

func TestRefusalsWriteNothing(t *testing.T) {
	t.Parallel()
	d, existing := newDesktop(t, ":"), filepath.Join(t.TempDir(), "old.mp4")
	require.NoError(t, os.WriteFile(existing, []byte("precious"), 0o600))
	for command, want := range map[string]string{
		existing:                                             "exists; -y would replace it",
		"-y -o crff=1 " + existing:                           "crff",
		"--region 100x100+400+0 a.mp4":                       "reaches outside its 480x312 pixels",
		"--audio nothing:0 a.mp4":                            `cannot record sound: cannot read 0: there is no input format "nothing"`,
		"--camera nothing:0 a.mp4":                           `cannot record the camera: cannot read 0: there is no input format "nothing"`,
		"--camera lavfi:color --camera-key lime,hflip a.mp4": `"lime,hflip"`,
		"--capture portal a.mp4":                             "there is no session bus",
		"--global-keys a.mp4":                                "cannot bind global keys",
		"--codec h265x a.mp4":                                "h265x",
		"--replay 5s missing/a.mp4":                          "missing",
		"--replay 5s a.mp44":                                 "mp44",
	} {
		d.launch(command).refuse(want)
	}
	kept, err := os.ReadFile(existing)
	require.NoError(t, err)
	assert.Equal(t, "precious", string(kept))
}
