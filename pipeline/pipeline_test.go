package pipeline

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// These tests of whole jobs must reach inside the Pipeline. Those that need only its API are in test/jobs.

func TestMain(m *testing.M) { testenv.Main(m) }

// fixture runs jobs on the CPU in a folder of their own, and checks that they leak nothing.
type fixture struct {
	t   *testing.T
	ctx context.Context
	// log may be read once the job has ended.
	log strings.Builder
}

func newFixture(t *testing.T) *fixture {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	live := av.LiveFrames()
	t.Chdir(t.TempDir())
	t.Cleanup(func() {
		cancel()
		assert.Equal(t, live, av.LiveFrames(), "frames or packets have leaked")
	})
	return &fixture{t: t, ctx: ctx}
}

func (f *fixture) open(job Job) *Pipeline {
	job.DeviceConfig.Kind, job.Logger = hwctx.CPU, slog.New(slog.NewTextHandler(&f.log, nil))
	p, err := Open(f.ctx, job)
	require.NoError(f.t, err)
	f.t.Cleanup(p.Close)
	return p
}

func (f *fixture) launch(p *Pipeline) (wait func() error) {
	done := make(chan error, 1)
	go func() { done <- p.Run(f.ctx) }()
	return func() error { return <-done }
}

func (f *fixture) await(condition func() bool, what string) {
	f.t.Helper()
	require.Eventually(f.t, condition, time.Minute, time.Millisecond, what)
}

func lavfiInput(source string) Input { return Input{URL: source, Format: "lavfi"} }

// A source that never waits stands in for the device, and the realtime filter for a slow encoder.
func TestACaptureDropsWhatASlowJobCannotTakeAndOtherInputsWait(t *testing.T) {
	const frames, rate = 200, 200
	var all []float64
	for i := range frames {
		all = append(all, float64(i)/rate)
	}
	for _, isCapture := range []bool{false, true} {
		f := newFixture(t)
		p := f.open(Job{
			Inputs:  []Input{lavfiInput("testsrc2=size=64x36:rate=200:duration=1")},
			Outputs: []Output{{URL: "out.nut", Video: Video{Filter: "realtime", Codec: "rawvideo"}}},
		})
		p.inputs[0].DropsLate.Store(isCapture)
		require.NoError(t, p.Run(f.ctx))

		dropped, times := p.Stats().Dropped, testmedia.Times(t, "out.nut")
		assert.Equal(t, isCapture, dropped > 0)
		assert.Len(t, times, frames-int(dropped))
		assert.Subset(t, all, times, "the others keep their times")
		if isCapture {
			assert.Contains(t, f.log.String(), "dropped: ")
		}
	}
}

// dropWarning runs a job whose first input drops like a capture device until it has dropped many pictures.
// It then calls release, and returns the log.
func (f *fixture) dropWarning(job Job, release func()) string {
	f.t.Helper()
	clip := testmedia.Make(f.t, "clip.nut", "-f lavfi -i testsrc2=size=64x36:rate=500:duration=0.2 -c:v rawvideo")
	job.Inputs = append([]Input{{URL: clip, Realtime: true, Repeat: Forever}}, job.Inputs...)
	p := f.open(job)
	p.inputs[0].DropsLate.Store(true)
	wait := f.launch(p)
	f.await(func() bool { return p.Stats().Frames > 0 || len(job.Inputs) > 1 }, "the start")
	early := p.Stats().Dropped
	f.await(func() bool { return p.Stats().Dropped > 200+10*early }, "the drops")
	p.Stop()
	release()
	require.NoError(f.t, wait())
	return f.log.String()
}

func TestDropsAreBlamedOnWhatWasInTheWay(t *testing.T) {
	ignoreFrame := func(context.Context, *frame.Frame) error { return nil }
	for _, codec := range []string{"mpeg4", Copy} {
		t.Run("an output with "+codec, func(t *testing.T) {
			released, release := context.WithCancel(t.Context())
			stalled := Output{Video: Video{Codec: codec}, Packets: func(context.Context, Packet) error { <-released.Done(); return nil }}
			log := newFixture(t).dropWarning(Job{Outputs: []Output{{URL: "out.nut", Video: Video{Codec: "rawvideo"}}, stalled}}, release)
			assert.Contains(t, log, `because the application's output was stalled or too slow"`)
		})
	}
	t.Run("an input", func(t *testing.T) {
		silent := NewSource(SourceConfig{Format: frame.Format{Width: 64, Height: 36, Pixel: frame.BGRA}})
		job := Job{Inputs: []Input{{Source: silent}}, Graphs: []string{"overlay"}, Outputs: []Output{{Frames: ignoreFrame}}}
		log := newFixture(t).dropWarning(job, func() {})
		assert.Contains(t, log, `because the job was waiting for the video of the Source of input 1"`)
	})
	t.Run("the filters", func(t *testing.T) {
		job := Job{Outputs: []Output{{Video: Video{Filter: "setpts=N/20/TB,realtime"}, Frames: ignoreFrame}}}
		assert.Contains(t, newFixture(t).dropWarning(job, func() {}), "because the filters were too slow")
	})
	t.Run("the encoder", func(t *testing.T) {
		f := newFixture(t)
		out := Output{URL: "out.nut", Video: Video{Codec: "libx264", Width: 640, Height: 360}, Options: Options{"preset": "placebo"}}
		assert.Contains(t, f.dropWarning(Job{Outputs: []Output{out}}, func() {}), "encoding out.nut with libx264 was too slow")
	})
}

// awaitTrack returns once a track has passed a time.
func (f *fixture) awaitTrack(p *Pipeline, track int, at time.Duration) {
	f.t.Helper()
	f.await(func() bool { return p.tracks[track].Time() > at }, fmt.Sprintf("track %d passes %v", track, at))
}

func TestAStalledPipeThatIsAStreamOfItsOwnHoldsNoOtherBack(t *testing.T) {
	const burst, black = 5120, "color=black:size=64x36:rate=10,format=bgra" // a whole number of packets in each version of libav
	for name, out := range map[string]Output{
		"encoded":  {URL: "out.mp4"},
		"copied":   {URL: "out.mkv", Audio: Audio{Codec: Copy}},
		"shortest": {URL: "out.mkv", Audio: Audio{Codec: Copy}, Shortest: true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			read, write, err := os.Pipe()
			require.NoError(t, err)
			t.Cleanup(func() { _, _ = read.Close(), write.Close() })
			send := func() {
				_, err := write.Write(make([]byte, 2*burst))
				require.NoError(t, err)
			}
			send()
			pipe := Input{URL: fmt.Sprintf("pipe:%d", read.Fd()), Format: "s16le", Options: Options{"sample_rate": "8000", "probesize": "32"}}
			out.Streams = []string{"0", "1", "2"}
			p := f.open(Job{Inputs: []Input{{URL: black, Format: "lavfi", Realtime: true}, lavfiInput(black), pipe}, Outputs: []Output{out}})
			wait := f.launch(p)
			f.awaitTrack(p, 0, time.Second)
			f.awaitTrack(p, 1, time.Second)
			assert.Less(t, p.tracks[1].Time(), p.tracks[0].Time()+time.Second, "the file does not run away")
			f.await(func() bool { _, err := os.Stat(out.URL); return err == nil }, "the file")
			f.await(func() bool { return testmedia.Probe(t, out.URL).First("video").Frames >= 10 }, "the pictures are in the file")
			send()
			f.awaitTrack(p, 2, 2*burst*time.Second/8000-time.Millisecond)
			p.Stop()
			require.NoError(t, wait())
			assert.GreaterOrEqual(t, len(testmedia.FFmpeg(t, "-i %s -f s16le -", out.URL)), 2*2*burst, "what came late is kept")
		})
	}
}
