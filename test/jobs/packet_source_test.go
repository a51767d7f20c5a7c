package jobs

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
	"github.com/gofilter/gofilter/pipeline"
)

func newPacketSource(t *testing.T, codec string, format frame.Format) *pipeline.PacketSource {
	t.Helper()
	source, err := pipeline.NewPacketSource(pipeline.PacketSourceConfig{PacketConfig: pipeline.PacketConfig{Codec: codec}, Format: format})
	require.NoError(t, err)
	return source
}

func pushAll(ctx context.Context, source *pipeline.PacketSource, packets []Packet) <-chan error {
	done := make(chan error, 1)
	go func() {
		var err error
		for _, p := range packets {
			err = errors.Join(err, source.Push(ctx, p))
		}
		done <- errors.Join(err, source.Close(ctx))
	}()
	return done
}

func TestPacketSourcesLoseNothingAndNeedNoFormat(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	film := testmedia.Make(t, "film.ivf", "-f lavfi -i testsrc2=s=192x108:r=25:d=2 -c:v libvpx -deadline realtime -lag-in-frames 0")
	tone := barePackets(t, testmedia.Make(t, "tone.ogg", "-f lavfi -i sine=r=48000:d=2 -c:a libopus -frame_duration 40"))
	video, audio := newPacketSource(t, "vp8", frame.Format{}), newPacketSource(t, "opus", frame.Format{})
	pictures, sound := pushAll(f.ctx, video, barePackets(t, film)), pushAll(f.ctx, audio, tone)
	path := f.run(Job{Inputs: []Input{video.Input(), audio.Input()}, Outputs: []Output{{URL: "out.mkv", Video: Video{Codec: "ffv1"}, Audio: Audio{Codec: "flac"}}}})
	require.NoError(t, errors.Join(<-pictures, <-sound))
	assert.Equal(t, lumaPlanes(t, film), lumaPlanes(t, path))
	assertTimes(t, evenly(50, 25), path)
	assert.Len(t, testmedia.FFmpeg(t, "-i %s -ac 1 -f s8 -", path), len(tone)*1920)
}

func TestPacketsAreDecodedOnTheHostBesideOpenCL(t *testing.T) {
	f := newFixture(t, hwctx.OpenCL)
	film := testmedia.Make(t, "film.ivf", "-f lavfi -i testsrc2=s=192x108:r=25:d=0.2 -c:v libvpx -deadline realtime -lag-in-frames 0")
	video := newPacketSource(t, "vp8", frame.Format{Width: 192, Height: 108})
	pushed := pushAll(f.ctx, video, barePackets(t, film))
	path := f.run(Job{
		Inputs: []Input{video.Input()}, Graphs: []string{"hflip,split[a][b];[a]hflip[out];[b]vflip[other]"},
		Outputs: []Output{{URL: "out.mkv", Streams: []string{"[out]"}, Video: Video{Codec: "ffv1"}}, {URL: "other.mkv", Streams: []string{"[other]"}}},
	})
	require.NoError(t, <-pushed)
	assert.Equal(t, lumaPlanes(t, film), lumaPlanes(t, path))
}

func TestWithLowLatencyEachPacketInGivesOneOut(t *testing.T) {
	for _, kind := range []hwctx.Kind{hwctx.CPU, hwctx.CUDA} {
		t.Run("", func(t *testing.T) {
			f := newFixture(t, kind)
			packets := barePackets(t, f.convert(lavfi("testsrc2=s=192x108:r=25:d=0.2"), Output{URL: "in.h264", Video: Video{LowLatency: true}}))
			var before testenv.Counters
			if kind == hwctx.CUDA {
				before = testenv.ReadCounters(t)
			}
			source, made := newPacketSource(t, "h264", frame.Format{Width: 192, Height: 108}), make(chan Packet, len(packets))
			p, err := Open(f.ctx, f.complete(Job{Inputs: []Input{source.Input()}, Outputs: []Output{{
				Video:   Video{Filter: "hflip", LowLatency: true},
				Packets: func(_ context.Context, p Packet) error { made <- p; return nil },
			}}}))
			require.NoError(t, err)
			defer p.Close()
			ran := make(chan error, 1)
			go func() { ran <- p.Run(f.ctx) }()
			for _, in := range packets {
				require.NoError(t, source.Push(f.ctx, in))
				select {
				case out := <-made:
					assert.Equal(t, in.PTS, out.PTS)
				case err := <-ran:
					require.Fail(t, "no packet came out", "%v", err)
				}
			}
			p.Stop()
			require.NoError(t, <-ran)
			if kind == hwctx.CUDA {
				used := testenv.ReadCounters(t).Since(before)
				assert.Equal(t, []int64{5, 0}, []int64{used.FramesDecoded, used.BytesDownloaded})
			}
			p.Close()
			require.ErrorIs(t, source.Push(f.ctx, packets[0]), ErrClosed)
		})
	}
}

func TestAGuestWhoSendsNoPacketIsNotWaitedFor(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	film := testmedia.Make(t, "film.h264", "-f lavfi -i testsrc2=s=192x108:r=25:d=0.4 -tune zerolatency")
	host, guest := newPacketSource(t, "h264", frame.Format{}), newPacketSource(t, "vp9", frame.Format{Width: 64, Height: 36})
	pushed := pushAll(f.ctx, host, barePackets(t, film))
	path := f.run(Job{Inputs: []Input{host.Input(), guest.Input()}, Graphs: []string{"[0:v][1:v]overlay"}, Outputs: []Output{{URL: "out.mkv", Video: Video{Codec: "ffv1", Frames: 8}}}})
	if err := <-pushed; err != nil {
		require.ErrorIs(t, err, ErrClosed)
	}
	assert.Equal(t, lumaPlanes(t, film)[:8], lumaPlanes(t, path))
}

func TestOpenDoesNotWaitForEverForAPacketSource(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	open := func(ctx context.Context, source *pipeline.PacketSource) error {
		return Run(ctx, f.complete(Job{Inputs: []Input{source.Input()}, Outputs: []Output{{URL: "out.mkv"}}}))
	}
	closed := newPacketSource(t, "h264", frame.Format{})
	require.NoError(t, closed.Close(f.ctx))
	require.ErrorContains(t, open(f.ctx, closed), "closed before any of its packets")
	ctx, cancel := context.WithTimeout(f.ctx, 20*time.Millisecond)
	defer cancel()
	require.ErrorIs(t, open(ctx, newPacketSource(t, "av1", frame.Format{})), context.DeadlineExceeded)
	require.ErrorIs(t, open(f.ctx, newPacketSource(t, "av1", frame.Format{Width: -1})), ErrInvalidJob)
}

func TestARealTimeJobEncodesWithAFastPreset(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	settings := func(options Options) string {
		path := f.run(Job{Inputs: []Input{lavfi("color=s=32x18:d=0.1")}, RealTime: true, Outputs: []Output{{URL: "out.h264", Options: options}}})
		return string(testmedia.FFmpeg(t, "-i %s -c copy -f h264 -", path))
	}
	assert.Contains(t, settings(nil), "subme=2 ")
	assert.Contains(t, settings(Options{"preset": "medium"}), "subme=7 ")
}
