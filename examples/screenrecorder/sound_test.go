package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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

func TestMixDoesNotClipAndOutlivesOneSound(t *testing.T) {
	t.Parallel()
	p := newDesktop(t, ":").record("--audio lavfi:aevalsrc=0.6:c=stereo --audio lavfi:aevalsrc=0.7:c=stereo:d=1.2 out.mp4")
	p.await("goes on without this sound")
	time.Sleep(keyGap)
	p.signal(os.Interrupt, "has ended")
	p.fail("the sound of aevalsrc=0.7:c=stereo:d=1.2 has ended")

	const rate = 48000
	data := testmedia.FFmpeg(t, "-i %s -map 0:a -af pan=mono|c0=c0 -f f32le -", p.path("out.mp4"))
	level := func(seconds float64) float32 {
		return math.Float32frombits(binary.LittleEndian.Uint32(data[4*int(seconds*rate):]))
	}
	assert.InDelta(t, p.reportedSeconds("length"), float64(len(data)/4)/rate, 0.1)
	assert.InDelta(t, 1, level(0.2), 0.05)
	assert.InDelta(t, 0.6, level(p.reportedSeconds("length")-0.15), 0.05)
}
