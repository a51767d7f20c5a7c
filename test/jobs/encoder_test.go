package jobs

import (
	"math"
	"math/rand/v2"
	"slices"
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

// encodable is about the least that NVENC takes.
var encodable = frame.Format{Width: 192, Height: 96, Pixel: frame.YUV420P}

// grain returns a picture in encodable that has as much detail as text, and is the same for the same seed.
func grain(seed uint64) []byte {
	random, luma := rand.New(rand.NewPCG(seed, 0)), encodable.Width*encodable.Height
	picture := slices.Repeat([]byte{128}, luma*3/2)
	for i := range luma {
		picture[i] = byte(96 + random.IntN(64))
	}
	return picture
}

// session is a running job from one Source to Packets.
type session struct {
	*fixture
	*Pipeline
	packets packetLog
	source  *Source
	wait    func() error
}

func (f *fixture) session(out Output) *session {
	f.t.Helper()
	s := &session{fixture: f, source: NewSource(SourceConfig{Format: encodable, FrameRate: tenFPS})}
	out.Packets = s.packets.add
	s.Pipeline, s.wait = f.start(Job{Inputs: []Input{{Source: s.source}}, Outputs: []Output{out}})
	return s
}

func (s *session) push(at time.Duration, picture []byte) {
	s.t.Helper()
	f, err := frame.Wrap(encodable, nil, frame.Buffer{Data: picture})
	require.NoError(s.t, err)
	defer f.Release()
	f.SetTime(at)
	require.NoError(s.t, s.source.Push(s.ctx, f))
}

func (s *session) awaitPacket(number int) Packet {
	s.t.Helper()
	s.await(func() bool { return len(s.packets.of(frame.Video)) > number }, "a packet")
	return s.packets.of(frame.Video)[number]
}

// exchange pushes a picture and waits for its packet.
func (s *session) exchange(at time.Duration, picture []byte) Packet {
	s.t.Helper()
	before := len(s.packets.of(frame.Video))
	s.push(at, picture)
	return s.awaitPacket(before)
}

func (s *session) end() {
	s.t.Helper()
	s.source.Close()
	require.NoError(s.t, s.wait())
}

func tenths(n int) time.Duration { return time.Duration(n) * time.Second / 10 }

// forEncoders runs a test for each of those named that this FFmpeg has.
func forEncoders(t *testing.T, names []string, test func(f *fixture, name string)) {
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			codec, found := av.FindEncoder(name)
			if !found {
				t.Skip("this build of FFmpeg lacks it")
			}
			kind := hwctx.CPU
			if codec.IsNVENC() {
				kind = hwctx.CUDA
			}
			test(newFixture(t, kind), name)
		})
	}
}

var steerable = []string{"libx264", "libx265", "libvpx", "libvpx-vp9", "libaom-av1", "mpeg2video", "mpeg4", "h264_nvenc", "hevc_nvenc"}

func TestLowLatencyGivesOnePacketForEachFrameAndKeyframesOnRequest(t *testing.T) {
	forEncoders(t, steerable, func(f *fixture, name string) {
		s := f.session(Output{Video: Video{Codec: name, LowLatency: true, BitRate: 1e6, KeyframeInterval: OnRequest}})
		for i, at := range []int{0, 1, 2, 50, 51, 400, 401, 402} {
			if i == 4 {
				s.ForceKeyframe()
			}
			p := s.exchange(tenths(at), grain(uint64(i)))
			assert.Equal(f.t, []any{tenths(at), tenths(at), i == 0 || i == 4}, []any{p.PTS, p.DTS, p.Key}, "frame %d", i)
		}
		s.end()
		assert.Len(f.t, s.packets.packets, 8)
		assert.NotContains(f.t, f.log.String(), "WARN")
	})
}

func TestKeyframesArePlacedByTimeWhereFramesAreDropped(t *testing.T) {
	const still = "color=gray:size=192x96:rate=10:duration=25"
	seconds := func(values ...time.Duration) []time.Duration {
		for i := range values {
			values[i] *= time.Second
		}
		return values
	}
	forEncoders(t, []string{"libx264", "libx265", "h264_nvenc"}, func(f *fixture, name string) {
		keys := func(video Video, options Options) []time.Duration {
			video.Codec = name
			return f.packetsOf(Output{Video: video, Options: options}, lavfi(still)).keyTimes()
		}
		assert.Equal(f.t, seconds(0, 10, 20), keys(Video{Filter: "band_hash=drop=1"}, nil))
		assert.Equal(f.t, seconds(0, 12, 24), keys(Video{Filter: "select='not(mod(n,30))'"}, nil))
		assert.Equal(f.t, seconds(0, 6, 12, 18, 24), keys(Video{Filter: "band_hash=drop=1"}, Options{"g": "60"}))
		assert.Equal(f.t, seconds(0, 7, 14, 21), keys(Video{Filter: "band_hash=drop=1", KeyframeInterval: 7 * time.Second}, nil))
	})
	f := newFixture(t, hwctx.CPU)
	assert.Equal(t, seconds(0), f.packetsOf(Output{}, lavfi(still)).keyTimes(), "with none dropped, the encoder counts frames")
}

func TestAKeyframeIsMadeOfAnIdlePicture(t *testing.T) {
	forEncoders(t, []string{"libx264", "h264_nvenc"}, func(f *fixture, name string) {
		s := f.session(Output{Video: Video{Codec: name, Filter: "band_hash=drop=1:keepalive=0", LowLatency: true}})
		s.exchange(0, grain(1))
		s.ForceKeyframe()
		again := s.awaitPacket(1)
		next := s.exchange(tenths(1), grain(2))
		s.end()

		assert.True(f.t, again.Key)
		assert.False(f.t, next.Key)
		assert.Greater(f.t, next.PTS, again.PTS)
		assert.Greater(f.t, lumaPSNR(grain(1), testmedia.Pixels(f.t, f.bareStream([]Packet{again}), "")), 30.0)
	})
}

func TestAKeyframeThatTheEncoderAlsoWantedIsNoWarning(t *testing.T) {
	forEncoders(t, []string{"libx264", "libx264rgb"}, func(f *fixture, name string) {
		s := f.session(Output{Video: Video{Codec: name, LowLatency: true}, Options: Options{"g": "10"}})
		for i := range 21 {
			if i == 10 {
				s.ForceKeyframe()
			}
			assert.Equal(f.t, i%10 == 0, s.exchange(tenths(i), grain(0)).Key, "frame %d", i)
		}
		s.end()
		assert.NotContains(f.t, f.log.String(), "WARN")
	})
}

func TestTheBitRateChangesWhileRunning(t *testing.T) {
	const frames, high, low = 30, 600_000, 150_000
	forEncoders(t, []string{"libx264", "libx265", "libvpx"}, func(f *fixture, name string) {
		s := f.session(Output{Video: Video{Codec: name, LowLatency: true, BitRate: high, KeyframeInterval: OnRequest}})
		for part, wanted := range []int64{high, low, high} {
			require.NoError(f.t, s.SetBitRate(0, wanted))
			bits := 0
			for i := part * frames; i < (part+1)*frames; i++ {
				bits += 8 * len(s.exchange(tenths(i), grain(uint64(i))).Data)
			}
			assert.InEpsilon(f.t, wanted, float64(bits)/tenths(frames).Seconds(), 0.35, "part %d", part)
		}
		s.end()

		assert.ErrorIs(f.t, s.SetBitRate(0, low), ErrClosed)
		assert.Len(f.t, s.packets.keyTimes(), map[bool]int{true: 1, false: 3}[name == "libx264"])
		assert.Equal(f.t, 3*frames, f.probe(f.mux(MuxerConfig{URL: "out.mkv"}, s.packets.packets)).First("video").Frames)
		assert.NotContains(f.t, f.log.String(), "WARN")
	})
}

func TestNVENCTakesANewBitRateWithoutStartingAnew(t *testing.T) {
	before := testenv.ReadCounters(t)
	s := newFixture(t, hwctx.CUDA).session(Output{Video: Video{LowLatency: true, BitRate: 2e6}})
	s.exchange(0, grain(0))
	require.NoError(t, s.SetBitRate(0, 1e6))
	s.exchange(tenths(1), grain(1))
	for output, bits := range map[int]int64{0: 0, 1: 1e6, -1: 1e6} {
		assert.ErrorIs(t, s.SetBitRate(output, bits), ErrInvalidJob)
	}
	s.end()
	assert.EqualValues(t, 1, testenv.ReadCounters(t).Since(before).Reconfigurations)
	assert.Equal(t, append(grain(0), grain(1)...), testmedia.Pixels(t, s.bareStream(s.packets.packets), ""))
}

func TestABitRateCanBeSetOnARecordingThatHadNone(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	s := f.session(Output{URL: "out.mp4"})
	unlimited := s.exchange(0, grain(0))
	require.NoError(t, s.SetBitRate(0, 20_000))
	limited := s.exchange(tenths(1), grain(0))
	s.exchange(tenths(2), grain(1))
	s.end()
	assert.Less(t, len(limited.Data), len(unlimited.Data)/2)
	assertTimes(t, evenly(3, 10), f.path("out.mp4"))
	assert.Equal(t, testmedia.Pixels(t, f.bareStream(s.packets.packets), ""), testmedia.Pixels(t, f.path("out.mp4"), ""))
}

func TestRefreshWithNothingToTellItOfStillnessIsWarnedOf(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	f.packetsOf(Output{Video: Video{Filter: "band_hash=drop=1", Refresh: true, Frames: 1}}, lavfi(testVideo))
	assert.Contains(t, f.log.String(), "is refreshed only behind band_hash with its option settle")
}

func lumaPSNR(want, got []byte) float64 {
	sum, luma := 0.0, encodable.Width*encodable.Height
	for i := range luma {
		difference := float64(want[i]) - float64(got[i])
		sum += difference * difference
	}
	return 10 * math.Log10(255*255*float64(luma)/sum)
}

func TestRefreshSharpensAStillPictureAndItsKeyframes(t *testing.T) {
	forEncoders(t, []string{"libx264", "libx265"}, func(f *fixture, name string) {
		for _, preset := range []string{"ultrafast", "veryfast"} {
			// The frames that pass are five of motion, the settled one, and a keyframe.
			quality := func(refresh bool) (moving, settled, key float64) {
				s := f.session(Output{Options: Options{"preset": preset, "crf": "30"}, Video: Video{
					Codec: name, Filter: "band_hash=drop=1:settle=0.3", LowLatency: true, Refresh: refresh, KeyframeInterval: time.Second,
				}})
				for i := range 18 {
					s.push(tenths(i), grain(uint64(min(i, 4))))
				}
				s.end()
				require.Equal(f.t, []time.Duration{0, tenths(17)}, s.packets.keyTimes())
				pictures := slices.Collect(slices.Chunk(testmedia.Pixels(f.t, f.bareStream(s.packets.packets), ""), len(grain(0))))
				require.Len(f.t, pictures, 7)
				return lumaPSNR(grain(4), pictures[4]), lumaPSNR(grain(4), pictures[5]), lumaPSNR(grain(4), pictures[6])
			}
			moving, settled, key := quality(true)
			_, repeated, plainKey := quality(false)
			f.t.Logf("%s: %.1f dB moving, %.1f settled (%.1f without), %.1f at a keyframe (%.1f)", preset, moving, settled, repeated, key, plainKey)
			assert.Greater(f.t, settled, max(moving, repeated)+3, preset)
			assert.Greater(f.t, key, max(moving, plainKey)+3, preset)
		}
		assert.NotContains(f.t, f.log.String(), "WARN")
	})
}
