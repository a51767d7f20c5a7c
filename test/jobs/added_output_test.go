package jobs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/leak"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// show is a running job of two Sources that wait, pushed in step from one goroutine. Picture n has the level n, and
// so have the samples that go with it.
type show struct {
	*session
	sound *Source
	next  int
}

var programme = Video{LowLatency: true, KeyframeInterval: time.Second}

// newShow gives the job's first output the session's Packets.
func newShow(t *testing.T, job Job) *show {
	t.Helper()
	f := newFixture(t, hwctx.CPU)
	goroutines := leak.NoteGoroutines()
	t.Cleanup(func() { assert.NoError(t, goroutines.AwaitNewer(5*time.Second)) })
	s := &show{
		session: &session{fixture: f, source: NewSource(SourceConfig{Format: encodable, FrameRate: tenFPS})},
		sound:   NewSource(SourceConfig{Format: monoSound}),
	}
	if job.Outputs == nil {
		job.Outputs = []Output{{Video: programme, Audio: Audio{Codec: "pcm_s16le"}}}
	}
	job.Inputs, job.Outputs[0].Packets = []Input{{Source: s.source}, {Source: s.sound}}, s.packets.add
	s.Pipeline, s.wait = f.start(job)
	return s
}

// playTo pushes up to a picture's number, and waits until the first output, if it is there, has had all.
func (s *show) playTo(end int) {
	s.t.Helper()
	for ; s.next < end; s.next++ {
		require.NoError(s.t, s.sound.PushBytes(s.ctx, slices.Repeat([]byte{byte(s.next), 0}, 800), nil))
		s.push(tenths(s.next), plain(byte(s.next)))
	}
	s.await(func() bool {
		stats := s.Stats()
		isRemoved := len(stats.Outputs) == 0 || stats.Outputs[0].Index != 0
		return isRemoved || stats.Inputs[1].Queued == 0 && len(s.packets.of(frame.Video)) == end
	}, "the programme")
}

func (s *show) add(out Output) int {
	s.t.Helper()
	if out.URL != "" {
		out.URL = s.path(out.URL)
	}
	index, err := s.AddOutput(s.ctx, out)
	require.NoError(s.t, err)
	return index
}

// awaitFrames waits until an output has taken so many pictures.
func (s *show) awaitFrames(index int, frames int64) {
	s.t.Helper()
	s.await(func() bool {
		for _, out := range s.Stats().Outputs {
			if out.Index == index {
				return out.Frames == frames
			}
		}
		return false
	}, "the output's frames")
}

func (s *show) end() {
	s.t.Helper()
	s.sound.Close()
	s.session.end()
}

func lossless(url string) Output {
	return Output{URL: url, Video: Video{Codec: "rawvideo"}, Audio: Audio{Codec: "pcm_s16le"}}
}

// pictures returns the level of each in a lossless file.
func (s *show) pictures(name string) (levels []int) {
	s.t.Helper()
	for picture := range slices.Chunk(testmedia.Pixels(s.t, s.path(name), ""), len(plain(0))) {
		levels = append(levels, int(picture[0]))
	}
	return levels
}

func numbers(from, to int) (all []int) {
	for n := from; n < to; n++ {
		all = append(all, n)
	}
	return all
}

func stalled(ctx context.Context, _ *frame.Frame) error {
	<-ctx.Done()
	return context.Cause(ctx)
}

func TestARecordingStartsAndStopsBesideTheProgramme(t *testing.T) {
	s, taken := newShow(t, Job{}), &packetLog{}
	s.playTo(13)
	exact := s.add(lossless("take.nut"))
	small := s.add(Output{
		URL: "take.mp4", Packets: taken.add, Video: Video{Filter: "scale=96:48", KeyframeInterval: time.Second}, Audio: Audio{SampleRate: 48000},
	})
	s.playTo(25)
	s.await(func() bool { return len(taken.of(frame.Video)) == 12 }, "the recording")
	require.NoError(t, s.ForceKeyframeOn(small))
	s.playTo(34)
	assert.Len(t, s.Plan().Encoders, 6)
	require.NoError(t, s.RemoveOutput(s.ctx, exact))
	require.NoError(t, s.RemoveOutput(s.ctx, small))

	assert.Equal(t, []int{1, 2}, []int{exact, small})
	assert.Equal(t, numbers(13, 34), s.pictures("take.nut"))
	assertTimes(t, evenly(21, 10), s.path("take.nut"))
	samples := testmedia.FFmpeg(t, "-i %s -f s16le -", s.path("take.nut"))
	require.GreaterOrEqual(t, len(samples), 20*1600)
	assert.Equal(t, []byte{13, 13, 14, 32}, []byte{samples[0], samples[1598], samples[1600], samples[19*1600]})
	assert.Zero(t, s.probe(s.path("take.nut")).First("audio").Start)
	file := s.probe(s.path("take.mp4"))
	assert.Equal(t, []any{96, 21, 0.0}, []any{file.First("video").Width, file.First("video").Frames, file.First("video").Start})
	assert.Equal(t, inTenths(13, 20, 25, 30), taken.keyTimes())
	assert.ErrorIs(t, s.RemoveOutput(s.ctx, small), ErrClosed)
	assert.ErrorIs(t, s.SetBitRate(small, 1e6), ErrClosed)

	again := lossless("take.nut")
	again.Overwrite = true
	assert.Equal(t, 3, s.add(again))
	s.playTo(41)
	s.Stop()
	require.NoError(t, s.wait())
	assert.Equal(t, numbers(34, 41), s.pictures("take.nut"))
	assert.Equal(t, inTenths(0, 10, 20, 30, 40), s.packets.keyTimes())
	assert.NotRegexp(t, "loses frames|goes on without|no frames", s.log.String())
	_, err := s.AddOutput(s.ctx, lossless(s.path("late.nut")))
	assert.ErrorIs(t, err, ErrClosed)
}

func TestAnAddedOutputHasItsOwnRateStartAndDuration(t *testing.T) {
	s, taken := newShow(t, Job{}), &packetLog{}
	s.playTo(3)
	clip := lossless("clip.nut")
	clip.Start, clip.Duration = tenths(7), tenths(5)
	clipped := s.add(clip)
	s.add(Output{URL: "slow.mkv", Packets: taken.add, Streams: []string{"0"}, Video: Video{FrameRate: frame.Rational{Num: 5, Den: 1}, KeyframeInterval: time.Second}})
	s.playTo(25)
	require.NoError(t, s.AwaitOutput(s.ctx, clipped))
	s.end()

	assert.Equal(t, numbers(7, 12), s.pictures("clip.nut"))
	assert.Len(t, testmedia.FFmpeg(t, "-i %s -f s16le -", s.path("clip.nut")), 5*1600)
	assert.Equal(t, inTenths(4, 10, 20), taken.keyTimes())
	assertTimes(t, evenly(len(taken.of(frame.Video)), 5), s.path("slow.mkv"))
}

func TestAJobGoesOnWithoutTheOutputsThatItBeganWith(t *testing.T) {
	for name, job := range map[string]Job{
		"streams": {Outputs: []Output{lossless("first.nut")}},
		"graph":   {Graphs: []string{"[0:v]hflip"}, Outputs: []Output{lossless("first.nut")}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShow(t, job)
			s.playTo(5)
			during := s.add(lossless("during.nut"))
			s.playTo(8)
			require.NoError(t, s.RemoveOutput(s.ctx, 0))
			assert.Equal(t, numbers(0, 8), s.pictures("first.nut"))
			s.playTo(12)
			s.awaitFrames(during, 7)
			require.NoError(t, s.RemoveOutput(s.ctx, during))
			assert.Empty(t, s.Stats().Outputs)

			s.playTo(30) // which would block if nothing took the frames
			after := lossless("after.nut")
			after.Start = tenths(30)
			s.add(after)
			s.playTo(33)
			s.Stop()
			require.NoError(t, s.wait())
			assert.Equal(t, numbers(5, 12), s.pictures("during.nut"))
			assert.Equal(t, numbers(30, 33), s.pictures("after.nut"))
			assert.Len(t, s.packets.of(frame.Video), 8)
		})
	}
}

func TestAJobEndsWithItsLastOutput(t *testing.T) {
	short, long := lossless("short.nut"), lossless("long.nut")
	short.Duration, long.Duration = tenths(5), tenths(8)
	s := newShow(t, Job{Outputs: []Output{short}})
	s.playTo(2)
	s.add(long)
	for n := 2; s.source.PushBytes(s.ctx, plain(byte(n)), nil) == nil; n++ {
		_ = s.sound.PushBytes(s.ctx, tenthOfSound, nil) // the pictures tell of the end
	}
	require.NoError(t, s.wait())
	assert.Equal(t, numbers(0, 5), s.pictures("short.nut"))
	assert.Equal(t, numbers(2, 10), s.pictures("long.nut"))
}

func TestAnAddedOutputSharesAGraphAndHasFiltersOfItsOwn(t *testing.T) {
	s := newShow(t, Job{Graphs: []string{"[0:v]lutyuv@all=y=val+100[v]"}, Outputs: []Output{{Streams: []string{"[v]", "1"}, Video: programme}}})
	keyed, raw := lossless("keyed.nut"), lossless("raw.nut")
	keyed.Streams, keyed.Video.Filter, raw.Streams = []string{"[v]"}, "drawbox@own=t=fill:c=black:enable=0", []string{"0:v"}
	index := s.add(keyed)
	s.add(raw)
	s.playTo(3)
	s.awaitFrames(index, 3)
	require.NoError(t, s.SetOptions("drawbox@own", graph.Set("enable", 1)))
	s.playTo(4)
	s.end()
	assert.Equal(t, []int{100, 101, 102, 16}, s.pictures("keyed.nut"))
	assert.Equal(t, numbers(0, 4), s.pictures("raw.nut"))
}

func TestARefusedOutputLeavesTheJobAsItWas(t *testing.T) {
	s := newShow(t, Job{Graphs: []string{"[0:v]null[v]"}, Outputs: []Output{
		{URL: "main.mkv", Streams: []string{"[v]", "1"}, Video: Video{LowLatency: true, Width: 96, Height: 48}},
	}})
	require.NoError(t, os.WriteFile(s.path("old.mkv"), []byte("old"), 0o644))
	s.playTo(2)
	to := s.path("new.mkv")
	for text, out := range map[string]Output{
		"it has no URL":            {},
		"cannot be copied":         {URL: to, Video: Video{Codec: Copy}},
		"no graph has an output":   {URL: to, Streams: []string{"[w]"}},
		"there is no input 2":      {URL: to, Streams: []string{"2"}},
		"is scaled to 96x48":       {URL: to, Streams: []string{"[v]"}},
		"has no encoder":           {URL: to, Audio: Audio{Codec: "nothing"}},
		"nothing takes":            {URL: to, Options: Options{"nothing": "1"}},
		"no running stream":        {URL: to, Video: Video{Disabled: true}, Audio: Audio{Disabled: true}},
		"named as an output twice": {URL: s.path("main.mkv"), Overwrite: true},
	} {
		_, err := s.AddOutput(s.ctx, out)
		assert.ErrorIs(t, err, ErrInvalidJob, text)
		assert.ErrorContains(t, err, text)
	}
	_, err := s.AddOutput(s.ctx, Output{URL: s.path("old.mkv")})
	assert.ErrorIs(t, err, fs.ErrExist)
	assert.ErrorIs(t, s.RemoveOutput(s.ctx, 1), ErrInvalidJob)
	assert.ErrorContains(t, s.RemoveOutput(s.ctx, s.add(Output{URL: "old.mkv", Overwrite: true})), "no frames reached it")
	s.playTo(4)
	s.end()

	assert.Equal(t, 4, s.probe(s.path("main.mkv")).First("video").Frames)
	old, _ := os.ReadFile(s.path("old.mkv"))
	assert.Equal(t, "old", string(old))
	files, _ := os.ReadDir(s.folder)
	assert.Len(t, files, 2)
}

func TestTheFailureOfAnAddedOutputIsReportedOnceAndEndsNoOther(t *testing.T) {
	s := newShow(t, Job{})
	failing := func(err error) int {
		return s.add(Output{Packets: func(context.Context, Packet) error { return err }, Video: programme})
	}
	errRemoved, errAwaited, errForgotten := errors.New("removed"), errors.New("awaited"), errors.New("forgotten")
	removed, awaited := failing(errRemoved), failing(errAwaited)
	failing(errForgotten)
	s.playTo(5)
	assert.ErrorIs(t, s.AwaitOutput(s.ctx, awaited), errAwaited)
	assert.ErrorIs(t, s.RemoveOutput(s.ctx, removed), errRemoved)
	s.await(func() bool { return s.log.holds("forgotten; the job goes on without it") }, "a warning")
	s.playTo(10)
	s.Stop()

	err := s.wait()
	assert.ErrorIs(t, err, errForgotten)
	assert.NotErrorIs(t, err, errRemoved)
	assert.NotErrorIs(t, err, errAwaited)
}

func TestAStalledOutputHoldsUpNeitherAJobInRealTimeNorItsBuffers(t *testing.T) {
	for name, job := range map[string]Job{"LowLatency": {}, "RealTime": {RealTime: true, Outputs: []Output{{Video: Video{Codec: "rawvideo"}}}}} {
		t.Run(name, func(t *testing.T) {
			s := newShow(t, job)
			index := s.add(Output{Frames: stalled})
			ring, picture := make(chan struct{}, 10), plain(0)
			for range 320 {
				select {
				case ring <- struct{}{}:
				case <-s.ctx.Done():
				}
				require.NoError(t, s.source.PushBytes(s.ctx, picture, func() { <-ring }))
				require.NoError(t, s.sound.PushBytes(s.ctx, tenthOfSound, nil))
			}
			s.await(func() bool { return s.log.holds("is stalled or too slow") }, "a warning")
			assert.Positive(t, s.Stats().Outputs[1].Dropped)

			ctx, cancel := context.WithTimeout(s.ctx, time.Millisecond)
			defer cancel()
			assert.ErrorIs(t, s.RemoveOutput(ctx, index), context.DeadlineExceeded)
			s.end()
			assert.Len(t, s.packets.of(frame.Video), 320)
		})
	}
}

func TestOutputsComeAndGoInAJobOfFiles(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), makeClip(t)
	require.NoError(t, os.WriteFile(f.path("unwanted.mkv"), []byte("old"), 0o644))
	p := f.open(Job{Inputs: []Input{{URL: clip}}, Outputs: []Output{{URL: "unwanted.mkv"}}})
	_, err := p.AddOutput(f.ctx, Output{URL: clip, Overwrite: true})
	assert.ErrorContains(t, err, "it is also an input")
	_, err = p.AddOutput(f.ctx, Output{URL: f.path("none.nut"), Streams: []string{"0:a:1"}})
	assert.ErrorContains(t, err, "there is no such stream")
	_, err = p.AddOutput(f.ctx, lossless(f.path("added.nut")))
	require.NoError(t, err)
	var slowly atomic.Int32
	_, err = p.AddOutput(f.ctx, Output{Streams: []string{"0:v"}, Frames: func(context.Context, *frame.Frame) error {
		time.Sleep(time.Millisecond)
		slowly.Add(1)
		return nil
	}})
	require.NoError(t, err)
	require.NoError(t, p.RemoveOutput(f.ctx, 0))
	require.NoError(t, p.Run(f.ctx))

	assert.EqualValues(t, 60, slowly.Load())
	assert.Equal(t, testmedia.Pixels(t, clip, ""), testmedia.Pixels(t, f.path("added.nut"), ""))
	assert.Equal(t, []string{"rawvideo", "pcm_s16le"}, f.probe(f.path("added.nut")).Codecs())
	old, _ := os.ReadFile(f.path("unwanted.mkv"))
	assert.Equal(t, "old", string(old))
}

func TestAnInterruptedJobOfFilesReplacesNothingWithAnAddedOutput(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	require.NoError(t, os.WriteFile(f.path("added.nut"), []byte("old"), 0o644))
	var p *Pipeline
	p = f.open(Job{Inputs: []Input{lavfi("testsrc2=size=64x36:duration=1000")}, Outputs: []Output{{Frames: func(_ context.Context, picture *frame.Frame) error {
		if picture.PTS() > 0 {
			p.Interrupt()
		}
		return nil
	}}}})
	_, err := p.AddOutput(f.ctx, Output{URL: f.path("added.nut"), Overwrite: true})
	require.NoError(t, err)
	assert.ErrorIs(t, p.Run(f.ctx), ErrInterrupted)
	old, _ := os.ReadFile(f.path("added.nut"))
	assert.Equal(t, "old", string(old))
	assert.FileExists(t, f.path("added.partial.nut"))
}

func TestCloseKeepsAnAddedRecordingAndFreesAStalledOutput(t *testing.T) {
	s, out, taken := newShow(t, Job{}), lossless("take.nut"), &packetLog{}
	out.Packets = taken.add
	s.add(out)
	index := s.add(Output{Frames: stalled})
	s.playTo(6)
	s.await(func() bool { return len(taken.of(frame.Video)) == 6 }, "the recording")
	s.Close()
	assert.ErrorIs(t, s.wait(), ErrClosed)
	assert.ErrorIs(t, s.AwaitOutput(s.ctx, index), ErrClosed)
	assert.Equal(t, numbers(0, 6), s.pictures("take.nut"))
}

func TestOutputsAreChangedFromManyGoroutinesUntilTheJobEnds(t *testing.T) {
	s := newShow(t, Job{})
	var all sync.WaitGroup
	var rounds atomic.Int32
	for worker := range 3 {
		all.Go(func() {
			for {
				out := lossless(s.path(fmt.Sprintf("%d.nut", worker)))
				out.Overwrite = true
				index, err := s.AddOutput(s.ctx, out)
				if err != nil {
					assert.ErrorIs(t, err, ErrClosed)
					return
				}
				s.ForceKeyframe()
				assert.NotEmpty(t, s.Plan().String())
				assert.NotEmpty(t, s.Stats().Outputs)
				_ = s.RemoveOutput(s.ctx, index) // it may have had no frame
				rounds.Add(1)
			}
		})
	}
	for rounds.Load() < 30 {
		s.playTo(s.next + 1)
	}
	s.Close()
	all.Wait()
	assert.ErrorIs(t, s.wait(), ErrClosed)
}

func TestAnAddedOutputTakesPicturesOnTheGPU(t *testing.T) {
	f, format := newFixture(t, hwctx.CUDA), frame.Format{Width: 384, Height: 192, Pixel: frame.NV12}
	picture, err := frame.Wrap(format, nil, frame.Buffer{Data: slices.Repeat([]byte{90}, 384*192*3/2)})
	require.NoError(t, err)
	defer picture.Release()
	format.Memory = frame.CUDA
	source, first, added := NewSource(SourceConfig{Format: format, FrameRate: tenFPS}), &packetLog{}, &packetLog{}
	p, wait := f.start(Job{Inputs: []Input{{Source: source}}, Outputs: []Output{{Packets: first.add, Video: programme}}})
	before := testenv.ReadCounters(t)
	rung := programme
	rung.Filter = "scale=192:96"
	_, err = p.AddOutput(f.ctx, Output{Packets: added.add, Video: rung})
	require.NoError(t, err)
	resume := make(chan struct{})
	var onGPU, released atomic.Int32
	_, err = p.AddOutput(f.ctx, Output{Video: Video{Memory: frame.CUDA}, Frames: func(_ context.Context, picture *frame.Frame) error {
		if <-resume; picture.Format().Memory == frame.CUDA {
			onGPU.Add(1)
		}
		return nil
	}})
	require.NoError(t, err)
	for n := range 10 {
		if n == 3 {
			require.NoError(t, p.RemoveOutput(f.ctx, 0))
		}
		pushed := f.onGPU(picture, frame.CUDA, &released)
		require.NoError(t, source.Push(f.ctx, pushed))
		pushed.Release()
		f.await(func() bool { return len(added.of(frame.Video)) > n && (n >= 3 || len(first.of(frame.Video)) > n) }, "a packet")
	}
	f.device.AwaitReleases()
	assert.GreaterOrEqual(t, released.Load(), int32(5), "the output that is behind has copies")
	close(resume)
	source.Close()
	require.NoError(t, wait())
	p.Close()

	assert.Zero(t, testenv.ReadCounters(t).Since(before).BytesDownloaded)
	assert.Equal(t, []int32{10, 10}, []int32{onGPU.Load(), released.Load()})
	assert.Equal(t, "h264_nvenc", p.Plan().Encoders[1].Name)
	assert.Equal(t, slices.Repeat(plain(90), 10), testmedia.Pixels(t, f.bareStream(added.packets), ""))
}

func TestOutputsComeAndGoBehindADecoderInRealTime(t *testing.T) {
	f, first, added := newFixture(t, hwctx.CPU), &packetLog{}, &packetLog{}
	video, sound := lavfi("testsrc2=size=64x36:rate=50"), lavfi("sine")
	video.Realtime, sound.Realtime = true, true
	p := f.open(Job{Inputs: []Input{video, sound}, Outputs: []Output{{URL: "first.mp4", Packets: first.add}}})
	ctx, cancel := context.WithCancel(f.ctx)
	done := make(chan error, 1)
	go func() { done <- p.Run(ctx) }()
	f.await(func() bool { return len(first.of(frame.Video)) > 2 }, "the first output")
	require.NoError(t, p.RemoveOutput(f.ctx, 0))
	assert.Equal(t, len(first.of(frame.Video)), f.probe(f.path("first.mp4")).First("video").Frames)

	full, err := p.AddOutput(f.ctx, Output{URL: "/dev/full", Format: "mpegts"})
	require.NoError(t, err)
	assert.ErrorIs(t, p.AwaitOutput(f.ctx, full), syscall.ENOSPC)
	_, err = p.AddOutput(f.ctx, Output{URL: f.path("added.mp4"), Packets: added.add})
	require.NoError(t, err)
	f.await(func() bool { return len(added.of(frame.Video)) > 4 && len(added.of(frame.Audio)) > 4 }, "the added output")
	cancel()
	assert.ErrorIs(t, <-done, context.Canceled)

	file := f.probe(f.path("added.mp4"))
	assert.Equal(t, len(added.of(frame.Video)), file.First("video").Frames)
	assert.InDelta(t, 0, file.First("video").Start, 0.03, "at most the delay of AAC")
	assert.InDelta(t, 0, file.First("audio").Start, 0.2)
	assert.Greater(t, added.of(frame.Video)[0].PTS, first.of(frame.Video)[2].PTS)
}
