package jobs

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// alone runs a test's body in a process of its own, whose memory owes nothing to other tests.
func alone(t *testing.T, body func()) {
	const variable = "GOFILTER_TEST_ALONE"
	if os.Getenv(variable) != "" {
		body()
		return
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$")
	child.Env = append(os.Environ(), variable+"=1")
	output, err := child.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Contains(t, string(output), "--- PASS: "+t.Name())
	t.Logf("%s", output)
}

// residentMiB leaves out the pages of the libraries' files, which the kernel drops and reloads as it likes.
func residentMiB(t *testing.T) float64 { return statusMiB(t, "RssAnon:") }

func peakMiB(t *testing.T) float64 { return statusMiB(t, "VmHWM:") }

func statusMiB(t *testing.T, field string) float64 {
	status, err := os.ReadFile("/proc/self/status")
	assert.NoError(t, err)
	_, value, _ := strings.Cut(string(status), field)
	var kiB float64
	_, err = fmt.Sscan(value, &kiB)
	assert.NoError(t, err)
	return kiB / 1024
}

// keepPushing pushes the same pixels until the pipeline takes no more. The test waits for the last
// push, whose frame would otherwise count as a leak.
func keepPushing(t *testing.T, source *Source, pixels []byte, pause time.Duration) {
	var pusher sync.WaitGroup
	t.Cleanup(pusher.Wait)
	pusher.Go(func() {
		for source.PushBytes(t.Context(), pixels, nil) == nil {
			time.Sleep(pause)
		}
	})
}

func TestMemoryLevelsOffWithASlowConsumerAndNoCollector(t *testing.T) {
	const early, frames = 40, 200
	format := frame.Format{Width: 960, Height: 540, Pixel: frame.BGRA}
	for _, producer := range []string{"waits", "drops", "decodes"} {
		t.Run(producer, func(t *testing.T) {
			alone(t, func() {
				f := newFixture(t, hwctx.CPU)
				in := Input{Source: NewSource(SourceConfig{Format: format, WhenFull: map[string]DropPolicy{"drops": DropOldest}[producer]})}
				if producer == "decodes" {
					in = Input{URL: testmedia.Make(t, "in.mp4", "-f lavfi -i color=size=960x540:duration=0.4 -preset ultrafast"), Repeat: Forever}
				} else {
					keepPushing(t, in.Source, slices.Repeat([]byte{9}, 960*540*4), 2*time.Millisecond)
				}
				debug.SetGCPercent(-1)
				var resident []float64
				slow := Output{Video: Video{Filter: "colorconv,negate", Frames: frames}, Frames: func(context.Context, *frame.Frame) error {
					time.Sleep(5 * time.Millisecond)
					resident = append(resident, residentMiB(t))
					return nil
				}}
				require.NoError(t, Run(f.ctx, f.complete(Job{Inputs: []Input{in}, Outputs: []Output{slow}})))

				// A tenth of what the frames in between would take. Go's own garbage is part of it.
				const allowed = (frames - early) * 960 * 540 * 1.5 / (1 << 20) / 10
				t.Logf("%.1f MiB at frame %d, %.1f MiB at frame %d", resident[early], early, resident[frames-1], frames)
				if !testenv.Race() { // whose shadow multiplies the garbage
					assert.Less(t, resident[frames-1]-resident[early], allowed)
				}
			})
		})
	}
}

// A soak decodes a clip over and over, keys it over pushed frames, encodes the result and muxes it.
func TestSoak(t *testing.T) {
	for _, soak := range []struct {
		name          string
		kind          hwctx.Kind
		frames        int64
		width, height int
		encoder       string
	}{{"CPU", hwctx.CPU, 1_000_000, 32, 16, "mpeg4"}, {"GPU", hwctx.CUDA, 100_000, 160, 52, "h264_nvenc"}} {
		t.Run(soak.name, func(t *testing.T) {
			if testenv.IsLong() {
				t.Parallel()
			} else {
				soak.frames /= 500
			}
			alone(t, func() {
				clip := testmedia.Make(t, "clip.mp4", "-f lavfi -i %s -pix_fmt yuv420p -c:v %s",
					fmt.Sprintf("testsrc2=size=%dx%d:duration=2", soak.width, soak.height), soak.encoder)
				runSoak(t, soak.kind, clip, frame.Format{Width: soak.width, Height: soak.height, Pixel: frame.BGRA}, soak.frames, soak.encoder)
			})
		})
	}
}

func runSoak(t *testing.T, kind hwctx.Kind, clip string, format frame.Format, frames int64, encoder string) {
	if kind == hwctx.CUDA && testenv.Simulated() {
		t.Cleanup(func() {
			left := testenv.ReadCounters(t)
			assert.GreaterOrEqual(t, min(left.FramesDecoded, left.FramesEncoded), frames)
			assert.Equal(t, []int64{0, 0}, []int64{left.LiveAllocations, left.LiveHandles})
		})
	}
	f := newFixture(t, kind)
	source := NewSource(SourceConfig{Format: format})
	keepPushing(t, source, slices.Repeat([]byte{9}, format.Width*format.Height*4), 0)
	var packets int64
	var resident []float64
	var libraries float64 // counted as they were early on
	measure := func(context.Context, Packet) error {
		// Just before the end, since the stages before this one free their memory as they finish.
		if packets++; packets == frames/10 || packets == frames-50 {
			debug.FreeOSMemory()
			libraries = cmp.Or(libraries, statusMiB(t, "RssFile:"))
			resident = append(resident, libraries+residentMiB(t))
		}
		return nil
	}
	oneThread := Options{"threads": "1"} // more only cost time at this size
	job := f.complete(Job{
		Inputs:  []Input{{URL: clip, Repeat: Forever, Options: oneThread}, {Source: source}},
		Graphs:  []string{"[0:v]chromakey=lime[subject];[1:v][subject]overlay"},
		Outputs: []Output{{Format: "mpegts", Options: oneThread, Packets: measure, Video: Video{Codec: encoder, Frames: frames}}},
	})
	job.Outputs[0].URL = os.DevNull
	before := testenv.NoteHoldings()

	require.NoError(t, Run(t.Context(), job))

	require.Equal(t, frames, packets)
	t.Logf("%.1f MiB after %d frames, %.1f MiB after %d", resident[0], frames/10, resident[1], frames-50)
	before.AssertNoneAdded(t)
	if testenv.IsLong() {
		assert.InEpsilon(t, resident[0], resident[1], 0.1)
	}
}
