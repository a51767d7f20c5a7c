package main

import (
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/examples/screenrecorder/internal/standin"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// on is device, in one channel of two.
func (c wallClock) on(channel int) string {
	levels := []string{"0", "0"}
	levels[channel] = fmt.Sprintf("(time(0)-%.3f)/%g", float64(c.zero.UnixMilli())/1000, c.span)
	return "lavfi:aevalsrc=" + levels[0] + "|" + levels[1] + ":s=48000:c=stereo:n=480"
}

func TestSoundsAreMixedInSyncAcrossAPause(t *testing.T) {
	t.Parallel()
	d, clock := newDesktop(t, editor(cell{1, 1}, cell{2, 2})), wallClock{time.Now(), 30}
	p := d.record("--cursor=false --audio %s --audio %s out.mp4", clock.on(0), clock.on(1))
	typed := []keystroke{d.press('a')}
	p.signal(pauseSignal, "INFO paused")
	time.Sleep(2 * syncSlack)
	p.signal(pauseSignal, "INFO resumed")
	time.Sleep(keyGap / 2)
	typed = append(typed, d.press('b'))
	p.stop()

	edits := editsIn(decode(t, p.path("out.mp4")))
	require.Len(t, edits, 2)
	for channel := range 2 {
		seconds, heard := clock.listenTo(t, p.path("out.mp4"), channel)
		assert.InDelta(t, p.reportedSeconds("length"), seconds, 0.1)
		for i, e := range edits {
			typed[i].assertHeardAt(t, heard(e.seconds))
		}
	}
}

func TestDesktopSoundIsWhatPlaysAndNotTheMicrophone(t *testing.T) {
	t.Parallel()
	session, err := standin.StartSession()
	require.NoError(t, err)
	t.Cleanup(session.Close)
	require.NoError(t, session.StartPulse())
	player := exec.CommandContext(t.Context(), "ffmpeg", testmedia.Words("-v error -nostdin -f lavfi -i aevalsrc=0.25:c=stereo -device speakers -f pulse player")...)
	player.Env = append(os.Environ(), session.Env()...)
	require.NoError(t, player.Start())
	t.Cleanup(func() { _ = player.Wait() })

	d := newDesktop(t, ":")
	d.env = append(session.Env(), d.env...)
	level := func(flags string) float64 {
		p := d.record(flags + " --duration 0.4s out.mp4")
		p.succeed()
		return levelsOf(t, p.path("out.mp4"))(0.3)
	}
	for deadline := time.Now().Add(timeout); level("--audio pulse:speakers.monitor") < 0.2; {
		require.True(t, time.Now().Before(deadline), "nothing plays")
	}
	assert.InDelta(t, 0.25, level("--desktop-sound --microphone"), 0.05)
	assert.InDelta(t, 0, level("--microphone"), 0.05)
}

// levelsOf returns a function that gives the median of the left channel over 0.1 s around a time. A single sample
// may lie in the ringing that AAC leaves beside a step.
func levelsOf(t *testing.T, path string) func(seconds float64) float64 {
	const rate, window = 48000, 4800
	data := testmedia.FFmpeg(t, "-i %s -map 0:a -af pan=mono|c0=c0 -f f32le -", path)
	return func(seconds float64) float64 {
		samples := make([]float32, window)
		_, err := binary.Decode(data[4*(int(seconds*rate)-window/2):], binary.LittleEndian, samples)
		require.NoError(t, err)
		slices.Sort(samples)
		return float64(samples[window/2])
	}
}

// Matroska gets Vorbis. FFmpeg's AAC encoder would itself bring any loud sound down to 0.95.
func TestMixDoesNotClipAndOutlivesOneSound(t *testing.T) {
	t.Parallel()
	p := newDesktop(t, ":").record("--audio lavfi:aevalsrc=0.6:c=stereo --audio lavfi:aevalsrc=0.7:c=stereo:d=1.2 out.mkv")
	p.await("goes on without this sound")
	time.Sleep(keyGap)
	p.signal(os.Interrupt, "has ended")
	p.fail("the sound of aevalsrc=0.7:c=stereo:d=1.2 has ended")

	level := levelsOf(t, p.path("out.mkv"))
	assert.InDelta(t, p.reportedSeconds("length"), testmedia.Probe(t, p.path("out.mkv")).Format.Duration, 0.1)
	assert.InDelta(t, 1, level(0.2), 0.05)
	assert.InDelta(t, 0.6, level(p.reportedSeconds("length")-0.15), 0.05)
}
