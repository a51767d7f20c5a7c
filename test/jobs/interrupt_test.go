package jobs

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/secret"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func (f *fixture) openHere(job Job) *Pipeline {
	p, err := Open(f.ctx, f.here(job))
	require.NoError(f.t, err)
	f.t.Cleanup(p.Close)
	return p
}

// interrupt runs a job that takes its time, and interrupts it after a few frames.
func (f *fixture) interrupt(job Job) error {
	p := f.openHere(job)
	wait := f.launch(p)
	f.await(func() bool { return p.Stats().Frames >= 3 }, "some frames")
	p.Interrupt()
	return wait()
}

func TestAnInterruptedJobKeepsTheEarlierFileAndItsOwnPart(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	for _, name := range []string{"old.mp4", "old.m3u8", "old0.ts", "hashes"} {
		f.write(name, []byte("earlier"))
	}
	err := f.interrupt(Job{Inputs: []Input{lavfi("testsrc2=size=64x48:duration=600")}, Outputs: []Output{
		{URL: "old.mp4", Video: Video{Filter: "realtime,band_hash=stats_file=hashes"}, Overwrite: true},
		{URL: "new.mp4", Overwrite: true}, {URL: "old.m3u8", Overwrite: true},
	}})
	assert.ErrorIs(t, err, ErrInterrupted)
	assert.Regexp(t, `^interrupted at \S+; old.mp4 is as it was, and the part that was made is in old.partial.mp4; new.mp4 has the part that was made; `+
		`old.m3u8 is as it was, and the part that was made is in partial; what the filters wrote is in hashes.partial$`, err.Error())
	for _, name := range []string{"old.mp4", "old.m3u8", "old0.ts", "hashes"} {
		assertFileHolds(t, []byte("earlier"), f.path(name))
	}
	for _, name := range []string{"old.partial.mp4", "new.mp4", "partial/old.m3u8"} {
		assert.GreaterOrEqual(t, len(testmedia.Times(t, f.path(name))), 3, name)
	}
}

func TestOnlyAJobWithAnEndIsCutShort(t *testing.T) {
	clip, picture := Input{URL: makeClip(t)}, Input{URL: testmedia.Make(t, "p.png", "-f lavfi -i testsrc2=size=32x32 -frames:v 1")}
	repeated, looped, paced := Input{URL: clip.URL, Repeat: Forever}, Input{URL: picture.URL, Loop: true}, Input{URL: clip.URL, Realtime: true}
	f := newFixture(t, hwctx.CPU)
	for _, c := range []struct {
		inputs []Input
		graph  string
		out    Output
		hasEnd bool
	}{
		{[]Input{clip}, "", Output{}, true},
		{[]Input{{URL: clip.URL, Repeat: 3}}, "", Output{}, true},
		{[]Input{repeated}, "", Output{Duration: time.Hour}, true},
		{[]Input{looped}, "", Output{Video: Video{Frames: 9}}, true},
		{[]Input{looped, clip}, "", Output{Streams: []string{"0", "1:a"}, Shortest: true}, true},
		{[]Input{clip, looped}, "overlay", Output{}, true},
		{[]Input{lavfi("color=red:32x32:25:9")}, "", Output{}, true},
		{[]Input{lavfi("testsrc2,trim=end=9")}, "", Output{}, true},
		{nil, "testsrc2=d=9", Output{}, true},
		{[]Input{paced}, "", Output{}, false},
		{[]Input{repeated}, "", Output{Video: Video{Codec: Copy}}, false},
		{[]Input{looped}, "", Output{}, false},
		{[]Input{repeated, picture}, "overlay", Output{}, false},
		{[]Input{clip}, "loop=-1:9", Output{}, false},
		{[]Input{lavfi("mandelbrot")}, "", Output{}, false},
		{nil, "lavfi.mandelbrot", Output{}, false},
		{nil, "color=red,hflip", Output{}, false},
	} {
		c.out.URL = "out.mp4"
		job := Job{Inputs: c.inputs, Outputs: []Output{c.out}}
		if c.graph != "" {
			job.Graphs = []string{c.graph}
		}
		p := f.open(job)
		p.Interrupt()
		assert.Equal(t, c.hasEnd, errors.Is(p.Run(f.ctx), ErrInterrupted), "%+v", c)
		p.Close()
	}

	f.write("out.mp4", []byte("earlier"))
	require.NoError(t, f.interrupt(Job{Inputs: []Input{lavfi("testsrc2=size=64x48,realtime")}, Outputs: []Output{{URL: "out.mp4", Overwrite: true}}}))
	assert.NotEmpty(t, testmedia.Times(t, f.path("out.mp4")))
}

func TestAnEndlessOutputDoesNotMakeItsNeighbourWhole(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	f.write("short.mp4", []byte("earlier"))
	err := f.interrupt(Job{Inputs: []Input{lavfi("testsrc2=size=64x48,realtime")}, Outputs: []Output{
		{URL: "endless.mp4"}, {URL: "short.mp4", Duration: time.Hour, Overwrite: true},
	}})
	assert.ErrorIs(t, err, ErrInterrupted)
	assertFileHolds(t, []byte("earlier"), f.path("short.mp4"))
}

func TestAnInterruptEndsAJobWhoseOutputIsBlocked(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	outputs := []Output{{URL: "beside.nut", Video: Video{Codec: "rawvideo"}}}
	for _, url := range f.stalledReaders() {
		if !strings.HasPrefix(url, "tcp") { // its buffers may take all that comes before another blocks
			outputs = append(outputs, Output{URL: url, Format: "rawvideo"})
		}
	}
	p := f.openHere(Job{Inputs: []Input{lavfi("testsrc2=size=640x360:duration=600")}, Outputs: outputs})
	wait := f.launch(p)
	f.await(func() bool {
		steps := p.Stats().Filters
		return len(steps) >= len(outputs) && !slices.ContainsFunc(steps, func(s graph.FilterStats) bool { return s.Frames == 0 })
	}, "a frame for each output")
	p.Interrupt()
	err := wait()
	assert.ErrorIs(t, err, ErrInterrupted)
	assert.NotErrorIs(t, err, os.ErrDeadlineExceeded)
	for _, out := range outputs[1:] {
		assert.ErrorContains(t, err, "cannot write "+secret.URL(out.URL)+": interrupted while it was blocked")
	}
	assert.NotEmpty(t, testmedia.Times(t, f.path("beside.nut")))
}
