package jobs

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
	"github.com/gofilter/gofilter/pipeline"
)

// barePackets has FFmpeg cut the only stream of a file into packets, 40 ms apart.
func barePackets(t *testing.T, path string) (packets []pipeline.Packet) {
	t.Helper()
	data := testmedia.FFmpeg(t, "-i %s -map 0 -c copy -f data -", path)
	for line := range strings.Lines(string(testmedia.FFmpeg(t, "-i %s -map 0 -c copy -f framecrc -", path))) {
		if fields := strings.Split(line, ","); line[0] != '#' {
			size, err := strconv.Atoi(strings.TrimSpace(fields[4]))
			require.NoError(t, err)
			packets, data = append(packets, pipeline.Packet{Data: data[:size], PTS: time.Duration(len(packets)) * 40 * time.Millisecond}), data[size:]
		}
	}
	return packets
}

// decoded keeps what a Decoder gives.
type decoded struct {
	*pipeline.Decoder
	times    []time.Duration
	pictures [][]byte
	samples  int
	requests int
}

func (f *fixture) newDecoder(config pipeline.PacketConfig) *decoded {
	d := &decoded{}
	config.NeedKeyframe = func() { d.requests++ }
	var err error
	d.Decoder, err = pipeline.NewDecoder(pipeline.DecoderConfig{
		PacketConfig: config, Device: f.device, Logger: slog.New(slog.NewTextHandler(&f.log, nil)), Limits: graph.Limits{FrameSide: 512},
		Frames: func(_ context.Context, made *frame.Frame) error {
			at, _ := made.Time()
			if d.times, d.samples = append(d.times, at), d.samples+made.Samples(); made.Samples() == 0 {
				d.pictures = append(d.pictures, bytes.Clone(testpicture.Planes(testpicture.Move(f.t, f.device, made, frame.Host))[0]))
			}
			return nil
		},
	})
	require.NoError(f.t, err)
	f.t.Cleanup(func() { assert.NoError(f.t, d.Close(f.ctx)) })
	return d
}

func lumaPlanes(t *testing.T, path string) [][]byte {
	t.Helper()
	return slices.Collect(slices.Chunk(testmedia.FFmpeg(t, "-i %s -vf extractplanes=y -fps_mode passthrough -f rawvideo -", path), 192*108))
}

// reportsTruncation is false for FFmpeg 9's HEVC decoder.
func reportsTruncation(codec string) bool { return codec != "video/H265" || av.FormatVersion < 63 }

func TestDecoderGivesEachPictureAtOnceAndRecoversFromLoss(t *testing.T) {
	for codec, encoding := range map[string]string{
		"video/H264": "libx264 -tune zerolatency -sc_threshold 0 -f h264",
		"video/H265": "libx265 -preset ultrafast -tune zerolatency -x265-params log-level=none:open-gop=0 -f hevc",
		"vp8":        "libvpx -deadline realtime -lag-in-frames 0 -keyint_min 6 -f ivf",
		"video/VP9":  "libvpx-vp9 -deadline realtime -lag-in-frames 0 -keyint_min 6 -f ivf",
		"av1":        "libaom-av1 -usage realtime -cpu-used 8 -lag-in-frames 0 -keyint_min 6 -f ivf",
	} {
		t.Run(codec, func(t *testing.T) {
			f := newFixture(t, hwctx.CPU)
			path := testmedia.Make(t, "stream", "-f lavfi -i testsrc2=s=192x108:r=25 -frames:v 20 -g 6 -c:v "+encoding)
			packets, want := barePackets(t, path), lumaPlanes(t, path)
			d := f.newDecoder(pipeline.PacketConfig{Codec: codec})
			var shown []int
			for n := 4; n < len(packets); n++ { // it joins in mid-stream, and loses one
				if n == 8 {
					assert.Equal(t, 1, d.requests)
					d.Lost()
					assert.Equal(t, 2, d.requests)
					continue
				}
				before := len(d.pictures)
				require.NoError(t, d.PushRTP(f.ctx, packets[n].Data, uint32(math.MaxUint32-7*3600+n*3600)))
				if len(d.pictures) > before {
					shown = append(shown, n)
					require.True(t, bytes.Equal(want[n], d.pictures[before]), "picture %d", n)
					require.Equal(t, packets[n].PTS-packets[4].PTS, d.times[before])
				}
			}
			assert.Equal(t, []int{6, 7, 12, 13, 14, 15, 16, 17, 18, 19}, shown)
			assert.Empty(t, f.log.String())

			random := rand.New(rand.NewPCG(1, 1))
			for _, p := range slices.Concat(packets, packets) {
				p.Data = slices.Clone(p.Data[:5+random.IntN(len(p.Data)-5)])
				p.Data[4+random.IntN(len(p.Data)-4)] ^= 0x55
				if err := d.Push(f.ctx, p); err != nil {
					require.ErrorAs(t, err, new(*graph.LimitError))
				}
			}
			if reportsTruncation(codec) {
				assert.Positive(t, d.Stats().Damaged)
			}
			for _, p := range packets {
				require.NoError(t, d.Push(f.ctx, p))
			}
			assert.Equal(t, want[19], d.pictures[len(d.pictures)-1])
		})
	}
}

func TestDecoderTakesParameterSetsInEachWay(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	path := testmedia.Make(t, "stream.h264", "-f lavfi -i testsrc2=s=192x108:r=25 -frames:v 8 -preset veryfast")
	packets, want := barePackets(t, path), lumaPlanes(t, path)
	header, _, _ := bytes.Cut(packets[0].Data, []byte{0, 0, 1, 0x65})
	packets[0].Data = packets[0].Data[len(header):]
	delimiter := pipeline.Packet{Data: []byte{0, 0, 0, 1, 9, 0xf0}}
	inBand := f.newDecoder(pipeline.PacketConfig{Codec: "h264"})
	require.NoError(t, inBand.Push(f.ctx, pipeline.Packet{Data: header}))
	assert.Zero(t, inBand.requests)
	for _, d := range []*decoded{f.newDecoder(pipeline.PacketConfig{Codec: "h264", Header: header}), inBand} {
		for _, p := range packets {
			require.NoError(t, d.Push(f.ctx, delimiter))
			require.NoError(t, d.Push(f.ctx, p))
		}
		require.NoError(t, d.Close(f.ctx))
		assert.Equal(t, want, d.pictures, "Close gives those that were held for reordering")
		require.ErrorIs(t, d.Push(f.ctx, delimiter), ErrClosed)
	}
}

func TestDecoderOfSound(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	config := []byte{0x11, 0x88} // AAC-LC, 48 kHz, mono
	for _, c := range []struct {
		name, encoder string
		config        pipeline.PacketConfig
		samples       int
	}{
		{"a.ogg", "libopus", pipeline.PacketConfig{Codec: "audio/opus"}, 960},
		{"a.aac", "aac", pipeline.PacketConfig{Codec: "aac"}, 1024},
		{"a.m4a", "aac", pipeline.PacketConfig{Codec: "audio/MPEG4-GENERIC", Header: config}, 1024},
	} {
		packets, d := barePackets(t, testmedia.Make(t, c.name, "-f lavfi -i sine=r=48000:d=0.2 -c:a "+c.encoder)), f.newDecoder(c.config)
		for n, p := range packets {
			d.Lost()
			require.NoError(t, d.Push(f.ctx, p))
			require.Equal(t, p.PTS, d.times[n], c.name)
		}
		assert.Equal(t, len(packets)*c.samples, d.samples, c.name)
		assert.Zero(t, d.requests)
	}
}

func TestDecoderNamesWhatIsWrong(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	push := func(codec string, data []byte) error {
		return f.newDecoder(pipeline.PacketConfig{Codec: codec}).Push(f.ctx, pipeline.Packet{Data: data})
	}
	require.ErrorContains(t, push("h264", []byte{0, 0, 0, 9, 0x65}), "start code")
	require.ErrorContains(t, push("aac", []byte{0x21, 0x10}), "AudioSpecificConfig")
	require.ErrorAs(t, push("h264", testmedia.FFmpeg(t, "-f lavfi -i color=s=640x16 -frames:v 1 -tune zerolatency -f h264 -")), new(*graph.LimitError))
	require.ErrorContains(t, f.newDecoder(pipeline.PacketConfig{Codec: "aac"}).PushRTP(f.ctx, nil, 0), "ClockRate")
	_, err := pipeline.NewDecoder(pipeline.DecoderConfig{PacketConfig: pipeline.PacketConfig{Codec: "audio/PCMU"}})
	require.ErrorIs(t, err, ErrInvalidJob)
}

func TestDecoderOnNVDECAndItsRetreat(t *testing.T) {
	for _, failsAt := range []int{0, 1} {
		t.Run(fmt.Sprint(failsAt), func(t *testing.T) {
			f := newFixture(t, hwctx.CUDA)
			path := f.convert(lavfi("testsrc2=s=192x108:r=25:d=0.2"), Output{URL: "nvenc.h264", Video: Video{LowLatency: true}})
			if failsAt > 0 {
				testenv.Use(t, testenv.Fail("cuvidDecodePicture", failsAt))
			}
			d := f.newDecoder(pipeline.PacketConfig{Codec: "h264"})
			for n, p := range barePackets(t, path) {
				require.NoError(t, d.Push(f.ctx, p))
				require.Len(t, d.pictures, n+1)
			}
			assert.Equal(t, lumaPlanes(t, path), d.pictures)
			assert.Equal(t, []string{"NVDEC", "h264"}[failsAt], d.Stats().Name, d.Stats().Reason)
		})
	}
}
