package jobs

import (
	"context"
	"io"
	"io/fs"
	"net"
	"os"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// mux writes packets to a file in the fixture's folder, and returns its path.
func (f *fixture) mux(config MuxerConfig, packets []Packet) string {
	f.t.Helper()
	config.URL, config.Overwrite, config.Logger = f.path(config.URL), true, f.complete(Job{}).Logger
	m, err := OpenMuxer(f.ctx, config)
	require.NoError(f.t, err)
	for _, p := range packets {
		require.NoError(f.t, m.Write(p))
	}
	require.NoError(f.t, m.Close())
	return config.URL
}

// copiedPackets returns those of makeClip, which has B-frames.
func (f *fixture) copiedPackets(clip string) []Packet {
	return f.packetsOf(Output{Video: Video{Codec: Copy}, Audio: Audio{Codec: Copy}}, Input{URL: clip}).packets
}

func TestAMuxerStartsAtTheNextKeyframe(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), makeClip(t)
	packets := f.copiedPackets(clip)
	packets = packets[slices.IndexFunc(packets, func(p Packet) bool { return p.PTS > 700*time.Millisecond }):]
	whole := testmedia.Pixels(t, clip, "")
	for _, name := range []string{"out.mp4", "out.mkv", "out.flv", "out.ts"} {
		for _, live := range []bool{false, true} {
			path := f.mux(MuxerConfig{URL: name, Live: live}, packets)

			file := f.probe(path)
			assert.Equal(t, []string{"h264", "aac"}, file.Codecs())
			assert.True(t, slices.Equal(whole[len(whole)/2:], testmedia.Pixels(t, path, "")), "%s holds the second half", name)
			assert.InDelta(t, 48000/1024, file.First("audio").Frames, 1.5, name)
			sound := file.First("audio")
			assert.InDelta(t, file.First("video").Start, sound.Start-float64(sound.Padding)/48000, 0.022, "%s, live %v", name, live)
			if name == "out.mp4" {
				assertTimes(t, evenly(30, 30), path)
			}
		}
	}
	assert.NotContains(t, f.log.String(), "WARN")
}

func TestAMuxerKeepsTheAlphaOfVP9(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	log := f.packetsOf(Output{Video: Video{Codec: "vp9", Frames: 2}}, lavfi("color=red@0.5:size=64x36,format=yuva420p"))
	pixels := testmedia.FFmpeg(t, "-c:v libvpx-vp9 -i %s -f rawvideo -pix_fmt rgba -", f.mux(MuxerConfig{URL: "out.webm"}, log.packets))
	assert.InDelta(t, 127, pixels[3], 2)
}

func TestAMuxerThatIsMisusedSaysSoAndLeavesTheEarlierFile(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), makeClip(t)
	packets, path := f.copiedPackets(clip), f.path("out.webm")
	require.NoError(t, os.WriteFile(path, []byte("earlier"), 0o644))
	for _, config := range []MuxerConfig{
		{}, {URL: f.path("out.nope")}, {URL: "nope://127.0.0.1/out.flv"}, {URL: path, Options: Options{"crf": "20"}},
	} {
		_, err := OpenMuxer(f.ctx, config)
		assert.ErrorIs(t, err, ErrInvalidJob, config.URL)
	}
	_, err := OpenMuxer(f.ctx, MuxerConfig{URL: path})
	assert.ErrorIs(t, err, fs.ErrExist)

	open := func(ctx context.Context, format string) *Muxer {
		m, err := OpenMuxer(ctx, MuxerConfig{URL: path, Format: format, Overwrite: true, Live: format == "webm"})
		require.NoError(t, err)
		return m
	}
	key := packets[slices.IndexFunc(packets, func(p Packet) bool { return p.Stream.Format.Media == frame.Video })]
	m := open(f.ctx, "mp4")
	assert.ErrorIs(t, m.Write(Packet{Data: key.Data, Key: true}), ErrInvalidJob)
	assert.ErrorContains(t, m.Close(), "no keyframe reached it")
	assert.ErrorIs(t, m.Write(key), ErrClosed)
	assert.NoError(t, m.Close())

	m = open(f.ctx, "webm")
	assert.ErrorContains(t, m.Write(key), "supported for WebM")
	assert.ErrorContains(t, m.Close(), "supported for WebM")

	ctx, cancel := context.WithCancel(f.ctx)
	m = open(ctx, "mp4")
	require.NoError(t, m.Write(key))
	assert.ErrorIs(t, m.Write(f.copiedPackets(clip)[0]), ErrInvalidJob, "it is of another job")
	cancel()
	assert.ErrorIs(t, m.Write(key), context.Canceled)
	assert.ErrorIs(t, m.Close(), context.Canceled)

	assert.Equal(t, []string{"out.webm"}, names(t, f.folder))
	assertFileHolds(t, []byte("earlier"), path)
}

// peer listens on loopback, and gives serve the first connection.
func peer(t *testing.T, serve func(net.Conn)) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if connection, err := listener.Accept(); err == nil {
			serve(connection)
			_ = connection.Close()
		}
	}()
	t.Cleanup(func() {
		_ = listener.Close()
		<-done
	})
	return listener.Addr().String()
}

// flood writes one large keyframe again and again, and returns the first error.
func (f *fixture) flood(ctx context.Context, config MuxerConfig) error {
	p := f.packetsOf(Output{Video: Video{Codec: "rawvideo", Frames: 1}}, lavfi("testsrc2=size=640x360")).of(frame.Video)[0]
	config.Format, config.Live = "rawvideo", true
	m, err := OpenMuxer(ctx, config)
	if err != nil {
		return err
	}
	defer m.Close()
	for ; err == nil; p.PTS, p.DTS = p.PTS+p.Duration, p.DTS+p.Duration {
		err = m.Write(p)
	}
	return err
}

func TestAPeerThatLeavesOrStallsGivesOneError(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	leaves := peer(t, func(c net.Conn) { _, _ = io.CopyN(io.Discard, c, 1000) })
	assert.ErrorContains(t, f.flood(f.ctx, MuxerConfig{URL: "tcp://" + leaves}), "cannot write tcp://"+leaves+": the connection is lost (")

	stalls := peer(t, func(net.Conn) { <-t.Context().Done() })
	err := f.flood(f.ctx, MuxerConfig{URL: "tcp://" + stalls, Options: Options{"rw_timeout": "200000"}})
	assert.ErrorIs(t, err, syscall.ETIMEDOUT)
	assert.NotErrorIs(t, err, ErrInvalidJob)
}

func TestBlockedWritesEndWithTheirContext(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	require.NoError(t, syscall.Mkfifo(f.path("unopened"), 0o600))
	var pipe, sockets [2]int
	require.NoError(t, syscall.Pipe2(pipe[:], syscall.O_CLOEXEC))
	sockets, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	require.NoError(t, err)
	for _, descriptor := range append(pipe[:], sockets[:]...) {
		defer syscall.Close(descriptor)
	}
	for _, url := range []string{
		f.path("unopened"), "pipe:" + strconv.Itoa(pipe[1]), gate.DescriptorPath(pipe[1]), "pipe:" + strconv.Itoa(sockets[1]),
		"tcp://" + peer(t, func(net.Conn) { <-t.Context().Done() }),
	} {
		ctx, cancel := context.WithTimeout(f.ctx, 300*time.Millisecond)
		assert.ErrorIs(t, f.flood(ctx, MuxerConfig{URL: url}), context.DeadlineExceeded, url)
		cancel()
	}
}

func TestStreamKeysAndPasswordsStayOutOfMessages(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	address := peer(t, func(net.Conn) {})
	_, err := OpenMuxer(f.ctx, MuxerConfig{URL: "rtmp://" + address + "/live/abcd-efgh", Format: "flv", Logger: f.complete(Job{}).Logger})
	require.ErrorContains(t, err, "cannot write rtmp://"+address+"/live/...: ")
	assert.NotContains(t, err.Error()+f.log.String(), "abcd-efgh")
}
