package jobs

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// awaitFlush returns when all the pictures that have been encoded are in a file, as a crash would leave it.
func (s *session) awaitFlush(name string) {
	s.t.Helper()
	s.await(func() bool {
		kept := 0
		count := Output{Video: Video{Codec: Copy}, Packets: func(context.Context, Packet) error { kept++; return nil }}
		err := Run(s.ctx, Job{Inputs: []Input{{URL: s.path(name)}}, Outputs: []Output{count}, Logger: slog.New(slog.DiscardHandler)})
		return err == nil && kept == len(s.packets.of(frame.Video))
	}, "the flush")
}

func TestARecordingPlaysWhileItIsWrittenAndKeepsItsIdleTime(t *testing.T) {
	// A frame comes too soon after a lone one, and others after short and long pauses.
	times := []float64{0, 0.1, 0.2, 1.2, 1.25, 1.3, 2.3, 60, 60.1}
	for _, c := range []struct {
		kind hwctx.Kind
		name string
	}{{hwctx.CPU, "out.mp4"}, {hwctx.CUDA, "out.mp4"}, {hwctx.CPU, "out.mov"}, {hwctx.CPU, "out.mkv"}, {hwctx.CPU, "out.webm"}, {hwctx.CPU, "out.flv"}} {
		f := newFixture(t, c.kind)
		s := f.session(Output{URL: c.name, Video: Video{BitRate: 1e6}})
		for i, at := range times {
			if s.exchange(time.Duration(at*float64(time.Second)), grain(uint64(i))); at == 2.3 {
				s.awaitFlush(c.name)
			}
		}
		s.awaitFlush(c.name)
		assertTimes(t, times, f.path(c.name))
		assert.Equal(t, []string{c.name}, names(t, f.folder))

		s.end()
		assertTimes(t, times, f.path(c.name))
		assert.InDelta(t, 60.2, f.probe(f.path(c.name)).Format.Duration, 0.01, c.name)
		assert.NotContains(t, f.log.String(), "WARN")
	}
}

func TestAFrameThatComesTooSoonAfterAFlushMovesByLessThanItsLength(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	s := f.session(Output{URL: "out.mp4"})
	for i, milliseconds := range []time.Duration{0, 90, 1000, 1090, 1200} {
		s.exchange(milliseconds*time.Millisecond, grain(uint64(i)))
		s.awaitFlush("out.mp4")
	}
	s.end()
	assertTimes(t, []float64{0, 0.1, 1, 1.1, 1.2}, f.path("out.mp4"))
	assert.NotContains(t, f.log.String(), "level=ERROR")
}

func TestSoundThatStartsLateJoinsARecordingAtItsTime(t *testing.T) {
	for _, name := range []string{"out.mp4", "out.mkv"} {
		f := newFixture(t, hwctx.CPU)
		pictures, sound := NewSource(SourceConfig{Format: smallBGRA}), NewSource(SourceConfig{Format: monoSound})
		p, wait := f.start(Job{Inputs: []Input{{Source: pictures}, {Source: sound}}, Outputs: []Output{{URL: name, Audio: Audio{Codec: "aac"}}}})
		f.pushAt(pictures, 0, 10)
		f.await(func() bool { return len(names(t, f.folder)) == 1 && names(t, f.folder)[0] == name }, "the file")
		second, err := frame.NewAudio(monoSound, 8000)
		require.NoError(t, err)
		second.SetTime(3 * time.Second)
		require.NoError(t, sound.Push(f.ctx, second))
		second.Release()
		f.pushAt(pictures, 4*time.Second, 20)
		p.Stop()
		require.NoError(t, wait())

		assertTimes(t, []float64{0, 4}, f.path(name))
		assert.InDelta(t, 3, f.probe(f.path(name)).First("audio").Start, 0.13, name) // AAC starts one packet early
	}
}

func TestARecordingIsFinishedWhenItsJobFails(t *testing.T) {
	for _, failure := range []error{context.Canceled, errors.New("another output has failed")} {
		f := newFixture(t, hwctx.CPU)
		var fail context.CancelCauseFunc
		f.ctx, fail = context.WithCancelCause(f.ctx)
		s := f.session(Output{URL: "out.mkv"})
		for i := range 3 {
			s.exchange(tenths(i), grain(0))
		}
		fail(failure)
		require.ErrorIs(t, s.wait(), failure)
		file := f.probe(f.path("out.mkv"))
		assert.Equal(t, 3, file.First("video").Frames)
		assert.InDelta(t, 0.3, file.Format.Duration, 0.01, "only the trailer gives Matroska its length")
	}
}

func TestARecordingThatGetsNoFrameLeavesTheEarlierFile(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	require.NoError(t, os.WriteFile(f.path("out.mp4"), []byte("earlier"), 0o644))
	s := f.session(Output{URL: "out.mp4"})
	s.source.Close()
	assert.ErrorContains(t, s.wait(), "no frames reached it")
	s.Close()
	assertFileHolds(t, []byte("earlier"), f.path("out.mp4"))
	assert.Equal(t, []string{"out.mp4"}, names(t, f.folder))
}

func TestSettingsThatDefeatTheBoundOnLossAreWarnedOf(t *testing.T) {
	for want, out := range map[string]Output{
		"libx264 holds pictures back; leave out bf=3 and rc-lookahead=40": {Options: Options{"bf": "3", "rc-lookahead": "40"}},
		"libx264 holds pictures back; leave out bf=2":                     {Options: Options{"bf": "2"}},
		`libx264 holds pictures back"`:                                    {Options: Options{"x264-params": "sliced-threads=0:threads=4"}},
		"the format hls saves a whole segment at a time":                  {Format: "hls"},
	} {
		f := newFixture(t, hwctx.CPU)
		out.URL = "out.mp4"
		s := f.session(out)
		for i := range 5 {
			s.push(time.Duration(i)*time.Second, grain(0))
		}
		s.end()
		assert.Contains(t, f.log.String(), "a crash could lose more than 2 s of "+f.path("out.mp4")+", because "+want)
		assert.Equal(t, 1, strings.Count(f.log.String(), "a crash could lose"))
	}
}

func TestAnInputIsNeverOverwritten(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	testmedia.FFmpeg(t, "-f lavfi -i %s -frames:v 2 %s", testVideo, f.path("f%03d.png"))
	require.NoError(t, os.Symlink(".", f.path("here")))
	require.NoError(t, os.Link(f.path("f001.png"), f.path("hard.png")))
	appended, err := os.OpenFile(f.path("f001.png"), os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	defer appended.Close()
	run := func(in, out string) error {
		return Run(f.ctx, Job{
			Inputs: []Input{{URL: f.path(in)}}, Device: f.device, Logger: f.complete(Job{}).Logger,
			Outputs: []Output{{URL: out, Format: "image2", Overwrite: true, Video: Video{Codec: "png", Frames: 1}}},
		})
	}
	for _, c := range [][2]string{
		{"f001.png", f.path("f001.png")}, {"f001.png", "file:" + f.path("hard.png")}, {"f001.png", gate.DescriptorPath(int(appended.Fd()))},
		{"f%03d.png", f.path("here/f%03d.png")}, {"f001.png", f.path("f%03d.png")}, {"f%03d.png", f.path("f002.png")},
	} {
		assert.ErrorContains(t, run(c[0], c[1]), "it is also an input", c)
	}
	assert.NoError(t, run("f001.png", f.path("f%04d.png")))
	assert.NoError(t, run("f%03d.png", f.path("f0001.png")))
}
