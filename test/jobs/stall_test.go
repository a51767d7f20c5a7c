package jobs

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

const (
	blackScreen = "color=black:size=64x36:rate=10,format=bgra"
	silence     = "anullsrc=sample_rate=8000:channel_layout=mono"
	// loud is the value of every sample that a pipe sends.
	loud = 1000
	// pipePatience is how long a pipe may keep a real-time input waiting.
	pipePatience = 250 * time.Millisecond
)

func playing(source string) Input { return Input{URL: source, Format: "lavfi", Realtime: true} }

// sender is the other end of a pipe. It never closes by itself, so when it has nothing to send it stalls.
type sender struct {
	*os.File
	t     *testing.T
	input Input
}

func (f *fixture) newSender(format string, options Options) *sender {
	read, write, err := os.Pipe()
	require.NoError(f.t, err)
	f.t.Cleanup(func() { _, _ = read.Close(), write.Close() })
	options["probesize"] = "32"
	return &sender{write, f.t, Input{URL: fmt.Sprintf("pipe:%d", read.Fd()), Format: format, Options: options}}
}

func (f *fixture) pictureSender(rate string) *sender {
	return f.newSender("rawvideo", Options{"video_size": "16x16", "pixel_format": "bgra", "framerate": rate})
}

func (f *fixture) soundSender() *sender { return f.newSender("s16le", Options{"sample_rate": "8000"}) }

func (s *sender) send(data []byte) *sender {
	_, err := s.Write(data)
	require.NoError(s.t, err)
	return s
}

func (s *sender) sendPictures(levels ...byte) *sender {
	for _, level := range levels {
		s.send(grey(level)[:16*16*4])
	}
	return s
}

// burst is the number of samples in sendSound, which is a whole number of packets in each version of libav.
const burst = 5120

func (s *sender) sendSound() *sender {
	return s.send(bytes.Repeat(binary.LittleEndian.AppendUint16(nil, loud), burst))
}

// soundRuns returns the values in a file's sound, without repeats, and how many samples have each.
func (f *fixture) soundRuns(path string) (values []int16, counts map[int16]int) {
	counts = map[int16]int{}
	for sample := range slices.Chunk(testmedia.FFmpeg(f.t, "-i %s -f s16le -", path), 2) {
		value := int16(binary.LittleEndian.Uint16(sample))
		values = append(values, value)
		counts[value]++
	}
	return slices.Compact(values), counts
}

func TestAStalledPipeShowsItsLatestPictureAndThenGoesOn(t *testing.T) {
	for name, c := range map[string]struct {
		graph, rate string
		slow        bool
	}{
		"inset":              {graph: "[0][1]overlay=24:10", rate: "10"},
		"stacked":            {graph: "[0]crop=48:16[a];[a][1]hstack,crop=32:16:32:0,pad=64:36:16:10", rate: "10"},
		"background":         {graph: "[1]scale=64:36[a];[0]crop=8:8[b];[a][b]overlay", rate: "10", slow: true},
		"libavfilter's":      {graph: "[0][1]lavfi.overlay=24:10", rate: "30", slow: true},
		"one frame a second": {graph: "[0][1]overlay=24:10", rate: "1", slow: true},
	} {
		t.Run(name, func(t *testing.T) {
			if c.slow {
				testenv.Long(t)
			}
			f := newFixture(t, hwctx.CPU)
			w, pipe := f.newWatcher(), f.pictureSender(c.rate).sendPictures(100, 100)
			p, wait := f.start(Job{Inputs: []Input{playing(blackScreen), pipe.input}, Graphs: []string{c.graph}, Outputs: []Output{w.output("")}})
			const warning = "has stalled, so its latest picture stands in"
			var seen sighting
			for seen.at < time.Second || !f.log.holds(warning) {
				seen = w.next()
				require.InDelta(t, 100, seen.centre, 2, "at %v", seen.at)
			}
			pipe.sendPictures(200) // its time is long past
			for seen.centre < 150 {
				before := seen.at
				seen = w.next()
				require.Greater(t, seen.at, before)
			}
			assert.InDelta(t, 200, w.next().centre, 2)
			p.Stop()
			require.NoError(t, wait())
			assert.Equal(t, 1, strings.Count(f.log.String(), "WARN"), f.log.String())
		})
	}
}

func TestAStalledPipeInAMixIsSilentAndLosesNoSample(t *testing.T) {
	for _, graph := range []string{"[0][1]amix=normalize=0", "[1][0]amerge,pan=mono|c0=c0+c1"} {
		f := newFixture(t, hwctx.CPU)
		pipe := f.soundSender().sendSound()
		p, wait := f.start(Job{Inputs: []Input{playing(silence), pipe.input}, Graphs: []string{graph}, Outputs: []Output{rawOutput()}})
		f.await(func() bool { return p.Stats().Time > time.Second }, "a second of the mix")
		packets := p.Stats().Inputs[1].Frames
		pipe.sendSound()
		f.await(func() bool { return p.Stats().Inputs[1].Frames == 2*packets }, "the pipe is read")
		later := p.Stats().Time + time.Second
		f.await(func() bool { return p.Stats().Time > later }, "another second")
		p.Stop()
		require.NoError(t, wait())

		values, counts := f.soundRuns(f.path("out.nut"))
		assert.Equal(t, []int16{loud, 0, loud, 0}, values, graph)
		assert.Equal(t, 2*burst, counts[loud], graph)
		assert.Contains(t, f.log.String(), "has stalled, so silence stands in")
	}
}

func TestAPipesPicturesAreDelayedWithItsSound(t *testing.T) {
	testenv.Long(t)
	f := newFixture(t, hwctx.CPU)
	// The picture turns white, and the sound loud, after 3 s.
	stream := testmedia.FFmpeg(t, "-f lavfi -i %s -f lavfi -i %s -t 4 -c:v rawvideo -c:a pcm_s16le -f nut -",
		"color=black:size=8x8:rate=10,format=bgra,negate=enable='gte(t,3)'", "aevalsrc='gte(t,3)/2':sample_rate=8000:nb_samples=400")
	w, pipe := f.newWatcher(), f.newSender("nut", Options{}).send(stream[:len(stream)/4])
	pictures, sound := w.output(""), rawOutput()
	pictures.Streams, sound.Streams = []string{"[v]"}, []string{"[a]"}
	var mix packetLog
	sound.Packets = mix.add
	awaitSound := func(at time.Duration) {
		passes := func(p Packet) bool { return p.PTS+p.Duration > at }
		f.await(func() bool { return slices.ContainsFunc(mix.of(frame.Audio), passes) }, "the sound")
	}
	p, wait := f.start(Job{
		Inputs: []Input{playing(blackScreen), playing(silence), pipe.input}, Outputs: []Output{sound, pictures},
		Graphs: []string{"[0][2:v]overlay[v];[1][2:a]amix[a]"},
	})
	awaitSound(2 * time.Second)
	pipe.send(stream[len(stream)/4:])
	seen := w.next()
	for seen.corner < 128 {
		seen = w.next()
	}
	awaitSound(seen.at + time.Second/2)
	p.Stop()
	require.NoError(t, wait())

	samples := testmedia.FFmpeg(t, "-i %s -f s16le -", f.path("out.nut"))
	assert.Greater(t, seen.at, 3500*time.Millisecond)
	assert.InDelta(t, seen.at.Seconds(), float64(slices.IndexFunc(samples, func(b byte) bool { return b != 0 })/2)/8000, 0.11)
}

func TestAPipeThatTricklesDoesNotSlowTheLeader(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	w, pipe := f.newWatcher(), f.pictureSender("1000").sendPictures(100, 100)
	p, wait := f.start(Job{Inputs: []Input{playing(blackScreen), pipe.input}, Graphs: []string{"overlay"}, Outputs: []Output{w.output("")}})
	sent := 0
	for ; p.Stats().Time < time.Second; sent++ {
		time.Sleep(pipePatience / 4)
		require.NoError(t, f.ctx.Err())
		pipe.sendPictures(100)
	}
	p.Stop()
	require.NoError(t, wait())
	assert.Less(t, sent, 900, "a second of the leader's did not take a second of the pipe's")
}

func TestAStreamThatIsLeftFarBehindIsWarnedOf(t *testing.T) {
	testenv.Long(t)
	f := newFixture(t, hwctx.CPU)
	pipe := f.soundSender().sendSound()
	p, wait := f.start(Job{Inputs: []Input{playing(blackScreen), pipe.input}, Outputs: []Output{rawOutput()}})
	f.await(func() bool { return f.log.holds("has stalled, so the other streams go on") }, "the warning")
	p.Stop()
	require.NoError(t, wait())
	assert.Contains(t, f.log.String(), "the audio of "+pipe.input.URL)
}

func TestAJobEndsWithItsLeaderWhileAPipeIsStalled(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	pipe := f.pictureSender("10").sendPictures(100, 100)
	f.run(Job{
		Inputs: []Input{playing(blackScreen + ",trim=end_frame=8"), pipe.input}, Graphs: []string{"overlay=shortest=1:format=rgb"},
		Outputs: []Output{rawOutput()},
	})
	assertTimes(t, evenly(8, 10), f.path("out.nut"))
}

func TestAPipeIsPairedExactlyUnlessItStallsBesideALeader(t *testing.T) {
	levels := []byte{10, 20, 30, 40, 50, 60, 70, 80}
	for _, hasLeader := range []bool{false, true} {
		f := newFixture(t, hwctx.CPU)
		screen, pipe := lavfi(blackScreen), f.pictureSender("10").sendPictures(levels[:3]...)
		if screen.Realtime = hasLeader; hasLeader {
			require.NoError(t, pipe.sendPictures(levels[3:]...).Close())
		}
		_, wait := f.start(Job{Inputs: []Input{screen, pipe.input}, Graphs: []string{"overlay=shortest=1:format=rgb"}, Outputs: []Output{rawOutput()}})
		if !hasLeader {
			time.Sleep(3 * pipePatience)
			require.NoError(t, pipe.sendPictures(levels[3:]...).Close())
		}
		require.NoError(t, wait())
		assert.Equal(t, levels, f.levels(0, 0))
		assert.NotContains(t, f.log.String(), "WARN")
	}
}

func TestAPipeThatKeepsALiveJobFromStartingIsNamed(t *testing.T) {
	testenv.Long(t)
	f := newFixture(t, hwctx.CPU)
	fifo := f.path("fifo")
	require.NoError(t, syscall.Mkfifo(fifo, 0o600))
	file, err := os.OpenFile(fifo, os.O_RDWR, 0)
	require.NoError(t, err)
	defer file.Close()
	out := rawOutput()
	out.Duration = time.Second / 2
	job := f.complete(Job{Inputs: []Input{playing(blackScreen), {URL: fifo, Format: "s16le"}}, Outputs: []Output{out}})
	done := make(chan error)
	go func() { done <- Run(f.ctx, job) }()
	f.await(func() bool { return f.log.holds("nothing is recorded yet, because " + fifo) }, "the warning")
	require.NoError(t, (&sender{File: file, t: t}).sendSound().Close())
	assert.NoError(t, <-done)
}
