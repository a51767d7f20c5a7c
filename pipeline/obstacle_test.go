package pipeline

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// dropWarning runs a job whose first input drops like a capture device until it has dropped many pictures.
// It then calls release, and returns the log.
func (f *fixture) dropWarning(job Job, release func()) string {
	f.t.Helper()
	clip := testmedia.Make(f.t, "clip.nut", "-f lavfi -i testsrc2=size=64x36:rate=500:duration=0.2 -c:v rawvideo")
	job.Inputs = append([]Input{{URL: clip, Realtime: true, Repeat: Forever}}, job.Inputs...)
	p := f.open(job)
	p.inputs[0].dropsLate.Store(true)
	wait := f.launch(p)
	f.await(func() bool { return p.Stats().Frames > 0 || len(job.Inputs) > 1 }, "the start")
	early := p.Stats().Dropped
	f.await(func() bool { return p.Stats().Dropped > 200+10*early }, "the drops")
	p.Stop()
	release()
	require.NoError(f.t, wait())
	return f.log.String()
}

// stalledOutput takes nothing until it is released.
func stalledOutput(codec string) (out Output, release func()) {
	released := make(chan struct{})
	return Output{Video: Video{Codec: codec}, Packets: func(ctx context.Context, _ Packet) error {
		select {
		case <-released:
		case <-ctx.Done():
		}
		return nil
	}}, func() { close(released) }
}

func TestDropsAreBlamedOnWhatWasInTheWay(t *testing.T) {
	for _, codec := range []string{"mpeg4", Copy} {
		t.Run("an output with "+codec, func(t *testing.T) {
			stalled, release := stalledOutput(codec)
			log := newFixture(t, hwctx.CPU).dropWarning(Job{Outputs: []Output{rawOutput(), stalled}}, release)
			assert.Contains(t, log, `because the application's output was stalled or too slow"`)
		})
	}
	t.Run("an input", func(t *testing.T) {
		job := Job{Inputs: []Input{{Source: newVideoSource(Wait)}}, Graphs: []string{"overlay"}, Outputs: []Output{{Frames: ignoreFrame}}}
		log := newFixture(t, hwctx.CPU).dropWarning(job, func() {})
		assert.Contains(t, log, `because the job was waiting for the video of the Source of input 1"`)
	})
	t.Run("the filters", func(t *testing.T) {
		job := Job{Outputs: []Output{{Video: Video{Filter: "setpts=N/20/TB,realtime"}, Frames: ignoreFrame}}}
		assert.Contains(t, newFixture(t, hwctx.CPU).dropWarning(job, func() {}), "because the filters were too slow")
	})
	t.Run("the encoder", func(t *testing.T) {
		f := newFixture(t, hwctx.CPU)
		out := Output{URL: "out.nut", Video: Video{Codec: "libx264", Width: 640, Height: 360}, Options: Options{"preset": "placebo"}}
		assert.Contains(t, f.dropWarning(Job{Outputs: []Output{out}}, func() {}), "encoding "+f.path("out.nut")+" with libx264 was too slow")
	})
}

func ignoreFrame(context.Context, *frame.Frame) error { return nil }

func TestARecordingThatIsHeldUpNamesTheCause(t *testing.T) {
	testenv.Long(t)
	run := func(f *fixture, job Job, release func()) string {
		p, wait := f.start(job)
		f.await(func() bool { return f.log.holds("a crash could lose more than 2 s of " + f.path("out.nut")) }, "the warning")
		p.Stop()
		release()
		require.NoError(f.t, wait())
		return f.log.String()
	}
	t.Run("an output", func(t *testing.T) {
		stalled, release := stalledOutput("mpeg4")
		log := run(newFixture(t, hwctx.CPU), Job{Inputs: []Input{playing(blackScreen)}, Outputs: []Output{rawOutput(), stalled}}, release)
		assert.Contains(t, log, "because the application's output was stalled")
	})
	t.Run("an input", func(t *testing.T) {
		f, inset := newFixture(t, hwctx.CPU), newVideoSource(Wait)
		for range 2 {
			require.NoError(t, inset.PushBytes(t.Context(), grey(0), nil))
		}
		job := Job{Inputs: []Input{playing(blackScreen), {Source: inset}}, Graphs: []string{"overlay"}, Outputs: []Output{rawOutput()}}
		assert.Contains(t, run(f, job, func() {}), "because the job was waiting for the video of the Source of input 1")
	})
}

func TestAFullSourceNamesThePipeThatItWaitsFor(t *testing.T) {
	testenv.Long(t)
	f := newFixture(t, hwctx.CPU)
	source, pipe := newVideoSource(Wait), f.pictureSender("10").sendPictures(100, 100)
	p, wait := f.start(Job{Inputs: []Input{{Source: source}, pipe.input}, Graphs: []string{"overlay"}, Outputs: []Output{{Frames: ignoreFrame}}})
	for step := range time.Duration(3) {
		f.pushAt(source, (step+1)*time.Second, 0)
	}
	f.await(func() bool { return f.log.holds("is full while the job waits for " + pipe.input.URL + `"`) }, "the warning")
	p.Stop()
	assert.NoError(t, wait())
}
