package jobs

import (
	"crypto/sha256"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// writableCounter is a filter that counts the frames which it may draw on.
type writableCounter struct{ count *int }

func (writableCounter) Options() []filter.Option { return nil }

func (writableCounter) Traits() filter.Traits {
	return filter.Traits{Inputs: []filter.Pad{{Pixels: []frame.PixelFormat{"yuv420p"}}}}
}

func (writableCounter) Output(in []filter.Stream) (frame.Format, error) { return in[0].Format, nil }
func (c writableCounter) Open(filter.Setup) (filter.Processor, error)   { return c, nil }
func (writableCounter) Flush(filter.Emit) error                         { return nil }
func (writableCounter) Close() error                                    { return nil }

func (c writableCounter) Process(in filter.Input, emit filter.Emit) error {
	if in.Writable {
		*c.count++
	}
	emit(in.Frames[0].Ref())
	return nil
}

func TestRawFramesMayBeDrawnOn(t *testing.T) {
	for _, size := range []string{"64x36", "640x360"} { // in batches, and one by one
		f, writable := newFixture(t, hwctx.CPU), 0
		clip := testmedia.Make(t, "clip.y4m", "-f lavfi -i %s -frames:v 40", "testsrc2=s="+size)
		f.run(Job{
			Inputs: []Input{{URL: clip}}, Outputs: []Output{{URL: "none", Format: "null", Video: Video{Filter: "count"}}},
			Filters: []filter.Definition{{Name: "count", New: func() filter.Filter { return writableCounter{&writable} }}},
		})
		assert.Equal(t, 40, writable, size)
	}
}

// Frames that end before a trim starts are kept from it, unless it counts them.
func TestSegmentsHaveFFmpegsFramesAndSamples(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), makeClip(t)
	for _, c := range []struct{ stream, prefix, first, second, format string }{
		{"v", "", "0.1:0.3", "1:1.2", "rawvideo"},
		{"v", "", "start=0.5:end_frame=20", "start=1.5:start_frame=40:duration=0.2", "rawvideo"},
		{"a", "a", "0.064:0.3", "1.00001:1.2", "f32le"},
		{"a", "a", "start=0.5:end_sample=30000", "start=1.5:duration=0.2", "f32le"},
	} {
		graph := fmt.Sprintf("[0:%[1]s]%[2]strim=%[3]s,%[2]ssetpts=PTS-STARTPTS[x];[0:%[1]s]%[2]strim=%[4]s,%[2]ssetpts=PTS-STARTPTS[y];"+
			"[x][y]concat=v=0:a=0:%[1]s=1", c.stream, c.prefix, c.first, c.second)
		got, err := os.ReadFile(f.run(Job{Inputs: []Input{{URL: clip}}, Graphs: []string{graph}, Outputs: []Output{{URL: "out", Format: c.format}}}))
		require.NoError(t, err)
		want := testmedia.FFmpeg(t, "-i %s -filter_complex %s -fps_mode passthrough -f %s -", clip, graph, c.format)
		require.NotEmpty(t, want)
		assert.Equal(t, sha256.Sum256(want), sha256.Sum256(got), "%s: %d bytes, and FFmpeg has %d", graph, len(got), len(want))
	}
}
