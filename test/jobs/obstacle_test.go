package jobs

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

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
