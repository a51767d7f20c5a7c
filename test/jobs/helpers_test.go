package jobs

import (
	"context"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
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

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	testVideo = "testsrc2=size=192x108:rate=30:duration=2"
	testAudio = "sine=frequency=440:sample_rate=48000:duration=2"
)

func lavfi(source string) Input { return Input{URL: source, Format: "lavfi"} }

// makeClip returns two seconds of H.264 with B-frames, a key frame every half second, and sound.
func makeClip(t *testing.T) string {
	t.Helper()
	return testmedia.Make(t, "clip.mp4", "-f lavfi -i %s -f lavfi -i %s -c:v libx264 -preset veryfast -g 15 -sc_threshold 0 -c:a aac",
		testVideo, testAudio)
}

// fixture runs jobs on one device, and checks at the end of the test that they have leaked nothing.
type fixture struct {
	t      *testing.T
	ctx    context.Context
	device *hwctx.Device
	folder string
	log    sharedLog
}

// sharedLog may be read while a job writes to it.
type sharedLog struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *sharedLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *sharedLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func (l *sharedLog) Reset() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text.Reset()
}

func (l *sharedLog) holds(text string) bool { return strings.Contains(l.String(), text) }

func newFixture(t *testing.T, kind hwctx.Kind) *fixture {
	t.Helper()
	const hung = 2 * time.Minute
	ctx, cancel := context.WithTimeout(t.Context(), hung)
	live := av.LiveFrames()
	device, err := hwctx.Open(hwctx.Config{Kind: kind})
	require.NoError(t, err)
	t.Cleanup(func() {
		cancel()
		assert.NoError(t, device.Close())
		assert.Equal(t, live, av.LiveFrames(), "frames or packets have leaked")
	})
	return &fixture{t: t, ctx: ctx, device: device, folder: t.TempDir()}
}

func (f *fixture) path(name string) string { return filepath.Join(f.folder, name) }

// complete puts the job on the fixture's device, and its files in the fixture's folder.
func (f *fixture) complete(job Job) Job {
	job.Device, job.Logger = f.device, slog.New(slog.NewTextHandler(&f.log, nil))
	for i, out := range job.Outputs {
		if out.URL != "" {
			job.Outputs[i].URL, job.Outputs[i].Overwrite = f.path(out.URL), true
		}
	}
	return job
}

// run does a job, and returns the path of its first output.
func (f *fixture) run(job Job) string {
	f.t.Helper()
	job = f.complete(job)
	require.NoError(f.t, Run(f.ctx, job))
	return job.Outputs[0].URL
}

// convert does a job with one input and one output.
func (f *fixture) convert(in Input, out Output) string {
	f.t.Helper()
	return f.run(Job{Inputs: []Input{in}, Outputs: []Output{out}})
}

func (f *fixture) probe(path string) testmedia.File {
	f.t.Helper()
	return testmedia.Probe(f.t, path)
}

// endOf returns the time at which a frame ends.
func endOf(f *frame.Frame) time.Duration {
	at, _ := f.Time()
	return at + time.Duration(av.Rescale(f.Duration(), av.Rational(f.Format().TimeBase), av.Rational{Num: 1, Den: int(time.Second)}))
}

// evenly returns the times of frames at a constant rate.
func evenly(count int, rate float64) []float64 {
	times := make([]float64, count)
	for i := range times {
		times[i] = float64(i) / rate
	}
	return times
}

// assertTimes allows for containers that count in milliseconds.
func assertTimes(t *testing.T, want []float64, path string) {
	t.Helper()
	got := testmedia.Times(t, path)
	require.Len(t, got, len(want), "%v", got)
	assert.InDeltaSlice(t, want, got, 0.0011)
}
