package jobs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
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

// A recording is given so many tenths of a second. Of those, leastKept must be in it while it is open.
const (
	recordedTenths = 40
	leastKept      = 0.5
)

var (
	// unsurveyed has the muxers that the survey cannot feed in every build. In turn: packets with at most a
	// header before them, whose encoders may be lacking; subtitles; and what holds no pictures or sound of ours.
	unsurveyed = strings.Fields(`ac4 aea amr apv avs2 avs3 bit cavsvideo codec2 codec2raw evc gsm ilbc lc3 oma spx vc1 vc1test vvc
		ass jacosub lrc mcc microdvd rcwt scc srt sup ttml webvtt
		data ffmetadata iamf uncodedframecrc webm_dash_manifest`)
	// notForFiles has those that send packets to a peer.
	notForFiles = []string{"rtp", "rtp_mpegts"}
	// digests write one sum of all that they were given, so they have nothing to lose.
	digests = []string{"chromaprint", "crc", "hash", "md5", "streamhash"}

	palRate        = frame.Rational{Num: 25, Den: 1}
	broadcastSound = Audio{SampleRate: 48000, Channels: 2}
	noSound        = Audio{Disabled: true}
	// demanding has what the muxers want that take none of the usual settings.
	demanding = map[string]Output{
		"alp":        {Audio: Audio{SampleRate: 22050}},
		"amv":        {Video: Video{FrameRate: tenFPS}, Audio: Audio{SampleRate: 22050}, Options: Options{"block_size": "2205"}},
		"daud":       {Audio: Audio{SampleRate: 96000, Channels: 6, Filter: "aresample=96000,asetnsamples=2000"}},
		"dirac":      {Options: Options{"b": "500000"}},
		"dnxhd":      {Video: Video{Width: 256, Height: 120, Pixel: "yuv422p"}, Options: Options{"profile": "dnxhr_lb"}},
		"dv":         {Video: Video{Width: 720, Height: 576, FrameRate: palRate}, Audio: broadcastSound},
		"filmstrip":  {Video: Video{Pixel: frame.RGBA}},
		"gxf":        {Video: Video{Width: 720, Height: 576, FrameRate: palRate}, Audio: Audio{SampleRate: 48000}},
		"mxf":        {Video: Video{FrameRate: palRate}, Audio: broadcastSound},
		"mxf_opatom": {Video: Video{FrameRate: palRate, Codec: "mpeg2video"}, Audio: noSound},
		"mxf_d10": {Video: Video{Width: 720, Height: 608, FrameRate: palRate, Pixel: "yuv422p"}, Audio: broadcastSound, Options: Options{
			"b": "30000000", "minrate": "30000000", "maxrate": "30000000", "bufsize": "1200000", "rc_init_occupancy": "1200000", "g": "1",
		}},
		"roq": {Video: Video{Width: 64, Height: 32}, Audio: noSound},
	}
)

// settingsFor returns what to try on a muxer, in order.
func settingsFor(format av.OutputFormat) (all []Output) {
	if out, found := demanding[format.Name()]; found {
		return []Output{out}
	}
	for _, audio := range []Audio{{}, {SampleRate: 44100}, broadcastSound, noSound} {
		for _, video := range []Video{{}, {Width: 176, Height: 144}, {Disabled: true}} {
			all = append(all, Output{Video: video, Audio: audio}, Output{Video: video, Audio: audio, Options: Options{"strict": "experimental"}})
		}
	}
	return all
}

// openJob is a job whose Sources have given all that they have, and are still open.
type openJob struct {
	*Pipeline
	path string
}

// openRecording gives quiet sound and plain pictures, with which a muxer that waits for a full buffer shows.
func (f *fixture) openRecording(out Output, policy DropPolicy) (openJob, error) {
	format, _ := av.FindOutputFormat(out.Format, out.URL)
	var pictures, sound *Source
	var inputs []Input
	if format.DefaultCodec(av.VideoStream, "") != av.NoCodec && !format.HoldsOnlyCovers() && !out.Video.Disabled {
		small := frame.Format{Width: 64, Height: 48, Pixel: frame.YUV420P}
		pictures = NewSource(SourceConfig{Format: small, FrameRate: tenFPS, WhenFull: policy, Queue: recordedTenths})
		inputs = append(inputs, Input{Source: pictures})
	}
	if format.DefaultCodec(av.AudioStream, "") != av.NoCodec && !out.Audio.Disabled {
		sound = NewSource(SourceConfig{Format: monoSound, WhenFull: policy, Queue: recordedTenths})
		inputs = append(inputs, Input{Source: sound})
	}
	job := f.complete(Job{Inputs: inputs, Outputs: []Output{out}})
	p, err := Open(f.ctx, job)
	if err != nil {
		return openJob{}, err
	}
	f.t.Cleanup(p.Close)
	for step := range byte(recordedTenths) {
		picture := bytes.Repeat([]byte{16 + 5*step}, 64*48*3/2)
		if pictures != nil {
			require.NoError(f.t, pictures.PushBytes(f.ctx, picture, nil))
		}
		if sound != nil {
			require.NoError(f.t, sound.PushBytes(f.ctx, tenthOfSound, nil))
		}
	}
	return openJob{p, job.Outputs[0].URL}, nil
}

// finishedRecording returns the file of a job that has ended properly.
func (f *fixture) finishedRecording(out Output, policy DropPolicy) ([]byte, error) {
	r, err := f.openRecording(out, policy)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	r.Stop()
	if err := r.Run(f.ctx); err != nil {
		return nil, err
	}
	defer os.Remove(r.path)
	return os.ReadFile(r.path)
}

// playingTime returns how long the shortest stream of a file plays, or 0 if it does not.
func (f *fixture) playingTime(data []byte, format string) time.Duration {
	require.NoError(f.t, os.WriteFile(f.path("played"), data, 0o600))
	ends := map[frame.MediaType]time.Duration{}
	out := Output{Frames: func(_ context.Context, f *frame.Frame) error {
		ends[f.Format().Media] = endOf(f)
		return nil
	}}
	in := Input{URL: f.path("played"), Format: format}
	switch err := Run(f.ctx, Job{Inputs: []Input{in}, Outputs: []Output{out}, Device: f.device, Logger: slog.New(slog.DiscardHandler)}); {
	case err != nil:
		return 0
	case len(ends) == 2:
		return min(ends[frame.Video], ends[frame.Audio])
	default:
		return max(ends[frame.Video], ends[frame.Audio])
	}
}

// assertSurvivesKill reads a recording while it is open, which is how a kill would leave it. What libav
// cannot play even when it is finished is judged by its size.
func (f *fixture) assertSurvivesKill(out Output, finished []byte) {
	measure := func(data []byte) float64 { return float64(len(data)) }
	for _, format := range []string{"", out.Format} {
		if f.playingTime(finished, format) > 0 {
			measure = func(data []byte) float64 { return f.playingTime(data, format).Seconds() }
			break
		}
	}
	whole := measure(finished)
	r, err := f.openRecording(out, DropNewest)
	require.NoError(f.t, err)
	wait := f.launch(r.Pipeline)
	var kept float64
	for deadline := time.Now().Add(20 * time.Second); kept < leastKept*whole && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		killed, _ := os.ReadFile(r.path) // it is not there before the first flush
		kept = measure(killed)
	}
	assert.GreaterOrEqual(f.t, kept, leastKept*whole, "make it play, or add it to lostToAKill")
	r.Stop()
	require.NoError(f.t, wait())
}

var saferFile = regexp.MustCompile(`is whole only once it is finished.* record to a (\.\w+) file`)

func (f *fixture) assertRefusedAsRecording(out Output, refusal error) {
	assert.ErrorIs(f.t, refusal, ErrInvalidJob)
	assert.Empty(f.t, names(f.t, f.folder))
	safer := Output{URL: filepath.Join(f.t.TempDir(), "out"+saferFile.FindStringSubmatch(refusal.Error())[1]), Audio: Audio{Codec: out.Audio.Codec}}
	p, err := Open(f.ctx, Job{Inputs: []Input{playing(silence)}, Outputs: []Output{safer}, Device: f.device})
	require.NoError(f.t, err, "the format that is advised is refused too")
	p.Close()
}

// survey checks a format with the first of the settings that it takes.
func (f *fixture) survey(format string, settings []Output) {
	var failures []error
	for _, out := range settings {
		out.URL, out.Format = "recording", format
		finished, err := f.finishedRecording(out, DropNewest)
		switch {
		case err == nil:
			f.assertSurvivesKill(out, finished)
			return
		case saferFile.MatchString(err.Error()):
			f.assertRefusedAsRecording(out, err)
			return
		}
		failures = append(failures, err)
		_ = os.Remove(f.path(out.URL))
	}
	if failure := errors.Join(failures...); !slices.Contains(unsurveyed, format) {
		f.t.Errorf("add it to demanding, or read its source and add it to unsurveyed or lostToAKill: %.300v", failure)
	}
}

// inParallel runs a test on the fixture's device, with a folder and a log of its own.
func (f *fixture) inParallel(name string, test func(*fixture)) {
	f.t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(&fixture{t: t, ctx: t.Context(), device: f.device, folder: t.TempDir()})
	})
}

func TestEveryFormatSurvivesAKillOrIsRefused(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	muxers := regexp.MustCompile(`(?m)^ [ D]E[ d] ?(\w+)`).FindAllStringSubmatch(string(testmedia.FFmpeg(t, "-muxers")), -1)
	require.Greater(t, len(muxers), 100)
	usual := strings.Fields("aiff asf avi avif flac gif mp3 ogg tta w64 wav webp wv")
	for _, match := range muxers {
		name := match[1]
		format, found := av.FindOutputFormat(name, "")
		if found && !format.OpensFiles() && !slices.Contains(notForFiles, name) && !slices.Contains(digests, name) &&
			(testenv.IsLong() || slices.Contains(usual, name)) {
			f.inParallel(name, func(f *fixture) { f.survey(name, settingsFor(format)) })
		}
	}
}

// Some formats keep what a codec needs in their trailers.
func TestOtherCodecsOfSoundSurviveAKillOrAreRefused(t *testing.T) {
	testenv.Long(t)
	f := newFixture(t, hwctx.CPU)
	for format, codecs := range map[string]string{
		"aiff": "pcm_s24be pcm_s16le pcm_f32be pcm_u8 adpcm_ima_qt", "w64": "pcm_s24le pcm_f32le pcm_u8 adpcm_ms mp2",
		"caf": "alac pcm_f32le adpcm_ima_qt", "wav": "pcm_f32le adpcm_ms mp2", "mov": "alac pcm_s16le", "mp4": "alac ac3",
		"matroska": "flac alac tta wavpack", "ogg": "flac",
	} {
		for codec := range strings.FieldsSeq(codecs) {
			out := Output{Video: Video{Disabled: true}, Audio: Audio{Codec: codec, SampleRate: 48000}}
			f.inParallel(format+" "+codec, func(f *fixture) { f.survey(format, []Output{out}) })
		}
	}
}

// Readers other than libav trust every field, such as AIFF's count of frames.
func TestAFlushLeavesTheHeaderThatTheTrailerWould(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	for _, out := range []Output{
		{URL: "out.aiff"}, {URL: "out.aiff", Audio: Audio{Codec: "pcm_f32be", Channels: 6}, Metadata: Options{"title": "odd"}},
		{URL: "out.w64"}, {URL: "out.w64", Audio: Audio{Channels: 2}},
	} {
		f.inParallel(out.URL, func(f *fixture) {
			finished, err := f.finishedRecording(out, DropNewest)
			require.NoError(f.t, err)
			r, err := f.openRecording(out, DropNewest)
			require.NoError(f.t, err)
			wait := f.launch(r.Pipeline)
			f.await(func() bool {
				killed, _ := os.ReadFile(r.path)
				return bytes.Equal(finished, killed)
			}, "the same bytes")
			r.Stop()
			require.NoError(f.t, wait())
		})
	}
}

func TestAStreamThatComesLateIsKeptInAFormatThatNeedsOrder(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	pictures, sound := newVideoSource(Wait), NewSource(SourceConfig{Format: monoSound})
	var packets packetLog
	p, wait := f.start(pushedJob(Output{URL: "out.asf", Audio: Audio{Codec: "pcm_s16le"}, Packets: packets.add}, pictures, sound))
	require.NoError(t, sound.PushBytes(f.ctx, tenthOfSound, nil))
	for step := range 100 {
		f.pushAt(pictures, tenths(step), byte(step))
	}
	f.await(func() bool { return len(packets.of(frame.Video))+len(packets.of(frame.Audio)) > 100 }, "the pictures")
	for range 30 {
		require.NoError(t, sound.PushBytes(f.ctx, tenthOfSound, nil))
	}
	p.Stop()
	require.NoError(t, wait())
	assert.Equal(t, 100, f.probe(f.path("out.asf")).First("video").Frames)
	assert.Len(t, testmedia.FFmpeg(t, "-i %s -f s16le -", f.path("out.asf")), 31*len(tenthOfSound))
}

// A kill can come between the writing of sound and that of the sizes.
func TestARecordingPlaysBetweenItsFlushes(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	packets := f.packetsOf(Output{Audio: Audio{Codec: "pcm_s16le"}}, lavfi(silence+",atrim=end=3")).of(frame.Audio)
	for _, format := range []string{"aiff", "w64"} {
		m, err := OpenMuxer(f.ctx, MuxerConfig{URL: f.path(format), Format: format, Options: Options{"flush_packets": "1"}, Live: true})
		require.NoError(t, err)
		for _, packet := range packets {
			require.NoError(t, m.Write(packet))
			killed, err := os.ReadFile(f.path(format))
			require.NoError(t, err)
			assert.Greater(t, f.playingTime(killed, ""), max(packet.PTS-time.Second, 0), "%s at %v", format, packet.PTS)
		}
		require.NoError(t, m.Close())
	}
}

func TestAFormatThatAKillWouldRuinIsWrittenWholeFromAPipe(t *testing.T) {
	for name, codec := range map[string]string{"out.tta": "", "out.caf": "alac"} {
		f := newFixture(t, hwctx.CPU)
		require.NoError(t, os.WriteFile(f.path(name), []byte("earlier"), 0o644))
		pipe := f.soundSender().sendSound().sendSound().sendSound().sendSound() // whole packets of ALAC
		p, wait := f.start(Job{Inputs: []Input{pipe.input}, Outputs: []Output{{URL: name, Audio: Audio{Codec: codec}}}})
		f.await(func() bool { return p.Stats().Bytes > 0 }, "a packet")
		assertFileHolds(t, []byte("earlier"), f.path(name))
		require.NoError(t, pipe.Close())
		require.NoError(t, wait())

		_, counts := f.soundRuns(f.path(name))
		assert.Equal(t, map[int16]int{loud: 4 * burst}, counts)
		assert.Contains(t, f.log.String(), fmt.Sprintf("a crash would lose all of %s, because the format %s", f.path(name), name[4:]))
	}
}

func TestWhatIsNoRecordingIsNotRefused(t *testing.T) {
	for _, out := range []Output{
		{URL: "snapshot.ico", Video: Video{Frames: 1}}, {URL: "sum", Format: "md5", Duration: tenths(2)},
	} {
		f := newFixture(t, hwctx.CPU)
		written, err := os.ReadFile(f.convert(playing(blackScreen), out))
		require.NoError(t, err)
		assert.NotEmpty(t, written)
		assert.NotContains(t, f.log.String(), "crash")
	}
	f := newFixture(t, hwctx.CPU)
	job := Job{Inputs: []Input{playing(silence)}, Outputs: []Output{{URL: os.DevNull, Format: "tta", Duration: tenths(2)}}, Device: f.device}
	assert.NoError(t, Run(f.ctx, job))
}

func TestEachBranchOfATeeSurvivesAKillOrIsRefused(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	out := Output{URL: "[f=matroska]" + f.path("out.mka") + "|" + f.path("out.tta"), Format: "tee", Streams: []string{"0"}, Audio: Audio{Codec: "tta"}}
	run := func(in Input) error {
		return Run(f.ctx, Job{Inputs: []Input{in}, Outputs: []Output{out}, Device: f.device, Logger: f.complete(Job{}).Logger})
	}
	f.assertRefusedAsRecording(out, run(playing(silence)))

	pipe := f.soundSender().sendSound()
	require.NoError(t, pipe.Close())
	require.NoError(t, run(pipe.input))
	assert.Equal(t, []string{"out.mka", "out.tta"}, names(t, f.folder))
	assert.Contains(t, f.log.String(), "a crash would lose all of "+f.path("out.tta"))
}

func TestALiveMuxerRefusesWhatAKillWouldRuin(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	_, err := OpenMuxer(f.ctx, MuxerConfig{URL: f.path("out.tta"), Live: true})
	f.assertRefusedAsRecording(Output{}, err)

	m, err := OpenMuxer(f.ctx, MuxerConfig{URL: f.path("out.caf"), Live: true})
	require.NoError(t, err)
	err = m.Write(f.packetsOf(Output{Audio: Audio{Codec: "alac"}}, lavfi(testAudio)).of(frame.Audio)[0])
	assert.Error(t, m.Close())
	f.assertRefusedAsRecording(Output{}, err)
}
