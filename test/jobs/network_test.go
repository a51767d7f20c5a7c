package jobs

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// serveTCP gives each connection on loopback to a function, and then keeps it open in silence.
func serveTCP(t *testing.T, serve func(*net.TCPConn)) (address string) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	var served sync.WaitGroup
	served.Go(func() {
		for connection, err := listener.AcceptTCP(); err == nil; connection, err = listener.AcceptTCP() {
			served.Go(func() {
				defer connection.Close()
				serve(connection)
				<-t.Context().Done()
			})
		}
	})
	t.Cleanup(func() {
		assert.NoError(t, listener.Close())
		served.Wait()
	})
	return listener.Addr().String()
}

// reserveTCPAddress returns an address on loopback for libav to listen at, since it refuses port 0. A socket stays
// bound there, so that the system gives the port to no other program, and SO_REUSEADDR lets libav share it.
func reserveTCPAddress(t *testing.T) string {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, syscall.Close(socket)) })
	require.NoError(t, syscall.SetsockoptInt(socket, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1))
	require.NoError(t, syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	bound, err := syscall.Getsockname(socket)
	require.NoError(t, err)
	return fmt.Sprint("127.0.0.1:", bound.(*syscall.SockaddrInet4).Port)
}

// silentURLs lead to servers that never answer.
func silentURLs(t *testing.T) []string {
	address := serveTCP(t, func(*net.TCPConn) {})
	return []string{
		"tcp://" + address, "http://" + address + "/a.ts", "rtmp://" + address + "/live/a", "rtsp://user:hunter22@" + address + "/a",
		"udp://127.0.0.1:0",
	}
}

func broadcast(t *testing.T) []byte {
	return testmedia.FFmpeg(t, "-f lavfi -i %s -c:v libx264 -preset ultrafast -g 15 -f mpegts -", testVideo)
}

func (f *fixture) try(in Input, out Output) error {
	return Run(f.ctx, f.complete(Job{Inputs: []Input{in}, Outputs: []Output{out}}))
}

func TestASilentServerTimesOut(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	urls := silentURLs(t)
	inputs := []Input{{URL: urls[0], Options: Options{"rw_timeout": "150000"}}, {URL: urls[3], Format: "rtsp", Timeout: 150 * time.Millisecond}}
	for _, url := range urls {
		inputs = append(inputs, Input{URL: url, Timeout: 150 * time.Millisecond})
	}
	for _, in := range inputs {
		err := f.try(in, rawOutput())
		assert.ErrorIs(t, err, os.ErrDeadlineExceeded, in.URL)
		assert.ErrorContains(t, err, "nothing came for 150ms", in.URL)
		assert.NotContains(t, fmt.Sprint(err), "hunter22")
	}
}

func TestASlowServerDoesNotTimeOut(t *testing.T) {
	const timeout, pieces = time.Second, 75
	f, data := newFixture(t, hwctx.CPU), broadcast(t)
	address := serveTCP(t, func(connection *net.TCPConn) {
		for _, b := range data[:pieces] { // too few to tell the format from
			_, _ = connection.Write([]byte{b})
			time.Sleep(timeout * 3 / 2 / pieces)
		}
		_, _ = connection.Write(data[pieces:])
		_ = connection.CloseWrite()
	})
	out := f.convert(Input{URL: "tcp://" + address, Timeout: timeout}, rawOutput())
	assert.Equal(t, 60, f.probe(out).First("video").Frames)
}

func TestAListenerWaitsForItsPeerBeyondTheTimeout(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	ctx, cancel := context.WithTimeout(f.ctx, 500*time.Millisecond)
	defer cancel()
	in := Input{URL: "tcp://" + reserveTCPAddress(t) + "?listen=1", Timeout: 100 * time.Millisecond}
	assert.Equal(t, context.DeadlineExceeded, Run(ctx, f.complete(Job{Inputs: []Input{in}, Outputs: []Output{rawOutput()}})))
}

func TestALiveInputThatFailsIsRecordedToItsLastFrame(t *testing.T) {
	data := testmedia.FFmpeg(t, "-f lavfi -i %s -c:v libx264 -preset veryfast -f flv -flvflags no_duration_filesize+no_sequence_end -", testVideo)
	for want, timeout := range map[error]time.Duration{os.ErrDeadlineExceeded: time.Second, syscall.ECONNRESET: -1} {
		f, running := newFixture(t, hwctx.CPU), make(chan struct{})
		address := serveTCP(t, func(connection *net.TCPConn) {
			_, _ = connection.Write(data)
			if <-running; timeout < 0 {
				_ = connection.SetLinger(0)
				_ = connection.Close()
			}
		})
		p, wait := f.start(Job{
			Inputs:  []Input{{URL: "tcp://" + address, Timeout: timeout, Options: Options{"analyzeduration": "100000"}}, lavfi("sine")},
			Outputs: []Output{{URL: "out.mp4"}},
		})
		f.await(func() bool { return p.Stats().Inputs[0].Frames == 60 }, "all that was sent")
		close(running)
		err := wait()
		assert.ErrorIs(t, err, want)
		assert.ErrorContains(t, err, "cannot read tcp://"+address)
		assert.Equal(t, 60, f.probe(f.path("out.mp4")).First("video").Frames)
	}
}

func TestADownloadThatBreaksOffIsNotTakenForADamagedFile(t *testing.T) {
	for _, name := range []string{"in.mkv", "in.mp4"} {
		f := newFixture(t, hwctx.CPU)
		data, err := os.ReadFile(testmedia.Make(t, name, "-f lavfi -i %s -c:v libx264 -preset ultrafast -movflags faststart", testVideo))
		require.NoError(t, err)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", fmt.Sprint(len(data)))
			_, _ = w.Write(data[:len(data)*2/3])
		}))
		assert.ErrorIs(t, f.try(Input{URL: server.URL + "/" + name}, rawOutput()), syscall.EIO, name)
		assert.Empty(t, names(t, f.folder))
		server.Close()
	}
}

func TestALivePlaylistThatStandsStillTimesOut(t *testing.T) {
	f, segment := newFixture(t, hwctx.CPU), broadcast(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/0.ts" {
			_, _ = w.Write(segment)
		} else {
			_, _ = io.WriteString(w, "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:2,\n0.ts\n")
		}
	}))
	defer server.Close()
	assert.ErrorIs(t, f.try(Input{URL: server.URL + "/live.m3u8", Timeout: time.Second}, rawOutput()), os.ErrDeadlineExceeded)
	assert.Greater(t, f.probe(f.path("out.nut")).First("video").Frames, 30)
}

// timeToCancel returns how long a job that is waiting takes to end and close.
func (f *fixture) timeToCancel(in Input) time.Duration {
	const waiting = 150 * time.Millisecond
	ctx, cancel := context.WithTimeout(f.ctx, waiting)
	defer cancel()
	began := time.Now()
	assert.ErrorIs(f.t, Run(ctx, f.complete(Job{Inputs: []Input{in}, Outputs: []Output{rawOutput()}})), context.DeadlineExceeded, in.URL)
	return time.Since(began) - waiting
}

func TestCancellingEndsEveryWaitWithinASecond(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	read, write, err := os.Pipe()
	require.NoError(t, err)
	defer read.Close()
	defer write.Close()
	for _, url := range append(silentURLs(t), fmt.Sprintf("pipe:%d", read.Fd())) {
		assert.Less(t, f.timeToCancel(Input{URL: url}), time.Second, url)
	}
	assert.NotContains(t, f.log.String(), "cannot be interrupted")
}

// libav opens what a list names by itself, and the opening of a FIFO waits in the kernel.
func TestACallThatCannotBeInterruptedIsLeftToFinish(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	require.NoError(t, syscall.Mkfifo(f.path("fifo"), 0o600))
	require.NoError(t, os.WriteFile(f.path("list"), []byte("ffconcat version 1.0\nfile fifo\n"), 0o644))
	before := testenv.NoteHoldings()

	assert.Less(t, f.timeToCancel(Input{URL: f.path("list")}), time.Second)

	if f.log.holds("cannot be interrupted") { // unless the machine was so slow that it never got there
		require.NoError(t, os.WriteFile(f.path("fifo"), nil, 0))
	}
	f.await(func() bool { return len(before.FilesAdded()) == 0 }, "the input is closed in the end")
}
