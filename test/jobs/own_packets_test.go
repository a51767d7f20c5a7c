package jobs

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// asReceived returns the packets of a file with no more than a receiver of RTP knows, on a clock that started long ago.
func (f *fixture) asReceived(path string, streams ...*Stream) (packets []Packet) {
	for _, p := range f.copiedPackets(path) {
		packets = append(packets, Packet{Stream: streams[p.Stream.Index], Data: p.Data, PTS: time.Hour + p.PTS})
	}
	return packets
}

// assertPlays decodes all of a file, and fails at any error.
func assertPlays(t *testing.T, pictures []byte, path string) {
	t.Helper()
	got := testmedia.FFmpeg(t, "-xerror -i %s -map 0:v -fps_mode passthrough -f rawvideo - -map 0 -f null -", path)
	assert.True(t, bytes.Equal(pictures, got), "%s has other pictures: %d bytes for %d", path, len(got), len(pictures))
}

func TestAMuxerTakesBarePackets(t *testing.T) {
	for _, c := range []struct{ video, audio, encoders, formats string }{
		{"h264", "aac", "libx264 -bf 3 -c:a aac", "mp4 mkv ts"},
		{"h264", "opus", "libx264 -profile:v baseline -c:a libopus", "mp4 ts"},
		{"hevc", "opus", "libx265 -preset ultrafast -x265-params log-level=error:open-gop=0 -c:a libopus", "mp4 mkv ts"},
		{"vp8", "opus", "libvpx -c:a libopus", "webm"},
		{"vp9", "opus", "libvpx-vp9 -deadline realtime -c:a libopus", "mp4 webm"},
		{"av1", "opus", "libaom-av1 -usage realtime -cpu-used 8 -c:a libopus", "mp4 webm"},
	} {
		if !testenv.IsLong() && c.audio != "aac" && c.video != "vp8" {
			continue
		}
		f := newFixture(t, hwctx.CPU)
		source := testmedia.Make(t, "source.mkv", "-f lavfi -i testsrc2=s=96x64:r=25:d=1.2 -f lavfi -i sine=r=48000:d=1.2 -g 10 -keyint_min 10 -sc_threshold 0 -c:v "+c.encoders)
		streams := []*Stream{{Codec: c.video}, {Codec: c.audio, Format: frame.Format{SampleRate: 48000, Channels: "mono"}}}
		packets := f.asReceived(source, streams...)
		first := slices.IndexFunc(packets, func(p Packet) bool { return p.Stream == streams[0] })
		packets = slices.Delete(packets, first, first+1) // the receiver has joined after the first keyframe
		pictures := testmedia.Pixels(t, source, "")
		for i, format := range strings.Fields(c.formats) {
			for _, live := range []bool{false, true} {
				if !testenv.IsLong() && (i > 0 || !live) {
					continue
				}
				path := f.mux(MuxerConfig{URL: c.video + "." + format, Streams: streams, Live: live}, packets)

				assertPlays(t, pictures[len(pictures)/3:], path)
				file := f.probe(path)
				assert.Equal(t, []string{c.video, c.audio}, file.Codecs())
				assert.Equal(t, []int{96, 64, 1}, []int{file.Streams[0].Width, file.Streams[0].Height, file.Streams[1].Channels}, path)
				assert.InDelta(t, 0.8*map[string]float64{"aac": 48000.0 / 1024, "opus": 50}[c.audio], file.Streams[1].Frames, 2, path)
				assert.InDelta(t, file.Streams[0].Start, file.Streams[1].Start, 0.025, path)
				assertEvenWithKeyframes(t, path)
			}
		}
		assert.NotContains(t, f.log.String(), "level=WARN")
		assert.NotContains(t, f.log.String(), "level=ERROR")
	}
}

// assertEvenWithKeyframes is for 20 frames at 25 a second, with a keyframe every 10.
func assertEvenWithKeyframes(t *testing.T, path string) {
	t.Helper()
	packets, timeBase := testmedia.Packets(t, path)
	tick, _ := timeBase.Float64()
	slices.SortFunc(packets, func(a, b testmedia.Packet) int { return cmp.Compare(a.PTS, b.PTS) })
	for i, p := range packets {
		assert.InDelta(t, float64(i)/25, float64(p.PTS-packets[0].PTS)*tick, 0.0011, "%s, frame %d", path, i)
		assert.Equal(t, i%10 == 0, strings.Contains(p.Flags, "K"), "%s, frame %d", path, i)
	}
}

func TestAMuxerFindsHeadersWhereverTheyAre(t *testing.T) {
	testenv.Long(t)
	f := newFixture(t, hwctx.CPU)
	clip := testmedia.Make(t, "clip.ts", "-i %s -c copy", makeClip(t)) // whose AAC is in ADTS
	pictures, startCode := testmedia.Pixels(t, clip, ""), []byte{0, 0, 1}
	for _, inHeader := range []bool{false, true} {
		video, audio := &Stream{Codec: "h264"}, &Stream{Codec: "aac"}
		var packets []Packet
		for _, p := range f.asReceived(clip, video, audio) {
			var sets, rest []byte
			for unit := range bytes.SplitSeq(p.Data, startCode) {
				switch {
				case p.Stream == audio:
					rest = p.Data
				case len(unit) < 2:
				case unit[0]&0x1F == 7 || unit[0]&0x1F == 8:
					sets = slices.Concat(sets, startCode, unit)
				default:
					rest = slices.Concat(rest, startCode, unit)
				}
			}
			if inHeader && sets != nil {
				video.Header = sets
			} else {
				packets = append(packets, Packet{Stream: video, Data: sets})
			}
			packets = append(packets, Packet{Stream: p.Stream, Data: rest, PTS: p.PTS})
		}
		for _, name := range []string{"out.mp4", "out.ts"} {
			path := f.mux(MuxerConfig{URL: name, Streams: []*Stream{video, audio}}, packets)
			assertPlays(t, pictures, path)
			assert.InDelta(t, 2*48000/1024, f.probe(path).First("audio").Frames, 2)
		}
	}
}

func TestAMuxerKeepsWhatItCanOfBarePackets(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), makeClip(t)
	video, absent := &Stream{Codec: "h264"}, &Stream{Codec: "vp8"}
	audio := &Stream{Codec: "aac", Header: []byte{0x11, 0x88}}
	packets := f.asReceived(clip, video, audio)
	slices.SortStableFunc(packets, func(a, b Packet) int { return cmp.Compare(a.Stream.Codec, b.Stream.Codec) }) // all sound first

	var buffer bytes.Buffer
	m, err := OpenMuxer(f.ctx, MuxerConfig{Writer: &buffer, Format: "matroska", Streams: []*Stream{absent, video, audio}, Logger: f.complete(Job{}).Logger})
	require.NoError(t, err)
	assert.ErrorIs(t, m.Write(Packet{Stream: &Stream{Codec: "opus"}, Data: []byte{0}}), ErrInvalidJob)
	assert.ErrorContains(t, m.Write(Packet{Stream: video, Data: []byte{0, 0, 0, 2, 0x65, 0}}), "Annex B")
	assert.ErrorContains(t, m.Write(Packet{Stream: video, Data: []byte{0, 0, 1, 0x65, 0x88, 1}, Key: true}), "its first keyframe cannot be decoded as h264")
	for _, p := range packets {
		require.NoError(t, m.Write(p))
	}
	require.NoError(t, m.Close())
	file := f.probe(f.save("out.mkv", buffer.Bytes()))
	assert.Equal(t, 60, file.First("video").Frames)
	assert.InDelta(t, 2*48000/1024, file.First("audio").Frames, 2)
	assert.Contains(t, f.log.String(), "is written without its stream 0 (vp8)")

	for _, stream := range []*Stream{nil, {}, {Codec: "srt"}, {Codec: "opus", Header: []byte("nonsense")}, {Codec: "pcm_mulaw"}} {
		_, err := OpenMuxer(f.ctx, MuxerConfig{URL: f.path("refused.mkv"), Streams: []*Stream{stream}})
		assert.ErrorIs(t, err, ErrInvalidJob, stream)
	}
	m, err = OpenMuxer(f.ctx, MuxerConfig{Writer: &buffer, Format: "mpegts"})
	require.NoError(t, err)
	require.NoError(t, m.Write(f.asReceived(testmedia.Make(t, "one.webm", "-i %s -an -frames:v 1 -c:v libvpx", clip), absent)[0]))
	assert.ErrorContains(t, m.Close(), "MPEG-TS cannot hold vp8")
}
