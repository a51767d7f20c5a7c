package jobs

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/loopback"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// bulkyLive is 20 frames in real time, which no socket's buffer can hold.
var bulkyLive = Input{URL: "testsrc2=size=1280x720:rate=20:duration=1", Format: "lavfi", Realtime: true}

// here is complete for a job whose names are relative to the fixture's folder, as they stand.
func (f *fixture) here(job Job) Job {
	f.t.Chdir(f.folder)
	outputs := job.Outputs
	job.Outputs = nil
	job = f.complete(job)
	job.Outputs = outputs
	return job
}

func (f *fixture) stalledReaders() map[string]string {
	require.NoError(f.t, syscall.Mkfifo(f.path("unopened"), 0o600))
	require.NoError(f.t, syscall.Mkfifo(f.path("unread"), 0o600))
	unread, err := os.OpenFile(f.path("unread"), os.O_RDWR, 0)
	require.NoError(f.t, err)
	f.t.Cleanup(func() { _ = unread.Close() })
	address := serveTCP(f.t, func(*net.TCPConn) { <-f.t.Context().Done() })
	return map[string]string{
		"a FIFO with no reader": "unopened", "a FIFO that is not read": "unread",
		"a peer that does not read": "tcp://" + address, "a server that does not answer": "rtmp://" + address + "/live/key",
	}
}

func TestARecordingIsWholeWhileItsNeighbourIsStalled(t *testing.T) {
	raw := Video{Codec: "rawvideo"}
	for _, asTee := range []bool{false, true} {
		f := newFixture(t, hwctx.CPU)
		for name, url := range f.stalledReaders() {
			outputs := []Output{{URL: url, Format: "nut", Video: raw}, {URL: "rec.nut", Video: raw, Overwrite: true}}
			if asTee {
				outputs = []Output{{URL: "[f=nut]" + url + "|rec.nut", Format: "tee", Streams: []string{"0"}, Video: raw, Overwrite: true}}
			}
			_ = os.Remove(f.path("rec.nut"))
			ctx, cancel := context.WithCancel(f.ctx)
			done := make(chan error)
			job := f.here(Job{Inputs: []Input{bulkyLive}, Outputs: outputs})
			go func() { done <- Run(ctx, job) }()
			f.await(func() bool {
				info, err := os.Stat(f.path("rec.nut"))
				return err == nil && info.Size() > 20*1280*720*3/2
			}, name)
			assert.NotContains(t, f.log.String(), "goes on without", "%s: it was whole before the neighbour timed out", name)
			cancel()
			assert.ErrorIs(t, <-done, context.Canceled, name)
		}
	}
}

func TestARecordingGoesOnWhenItsNeighbourFailsAndThenTheJobFails(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	hangsUp := serveTCP(t, func(c *net.TCPConn) {
		_, _ = io.CopyN(io.Discard, c, 1<<20)
		_ = c.Close()
	})
	for url, cause := range map[string]string{
		"tcp://" + loopback.Refusing(t): "refused", "tcp://" + hangsUp: "the connection is lost", f.stalledReaders()["a FIFO that is not read"]: "8 MiB behind",
	} {
		f.log.Reset()
		err := Run(f.ctx, f.here(Job{Inputs: []Input{bulkyLive}, Limits: graph.Limits{BufferedBytes: 8 << 20}, Outputs: []Output{
			{URL: url, Format: "rawvideo"}, {URL: "rec.mp4", Video: Video{Width: 64, Height: 36}, Overwrite: true},
		}}))
		assert.ErrorContains(t, err, "cannot write "+url)
		assert.ErrorContains(t, err, cause)
		assert.Contains(t, f.log.String(), "the job goes on without it")
		assert.Len(t, testmedia.Times(t, f.path("rec.mp4")), 20)
	}
}

func TestARecordingOutlivesOtherFilesToo(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	f.write("thumb3.png", []byte("earlier"))
	for _, neighbour := range []Output{{URL: "thumb%d.png"}, {URL: "/dev/full", Format: "matroska"}} {
		err := Run(f.ctx, f.here(Job{Inputs: []Input{{URL: "testsrc2=size=64x48:rate=20:duration=1", Format: "lavfi", Realtime: true}},
			Outputs: []Output{neighbour, {URL: "rec.mp4", Overwrite: true}}}))
		assert.ErrorContains(t, err, "cannot write")
		assert.Len(t, testmedia.Times(t, f.path("rec.mp4")), 20)
	}
}

func TestARecordingGoesOnWithoutADownloadThatStalls(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	clip, err := os.ReadFile(testmedia.Make(t, "top.mkv", "-f lavfi -i testsrc2=size=32x32:duration=1 -c:v ffv1"))
	require.NoError(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(clip)))
		_, _ = w.Write(clip[:len(clip)/2])
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	defer server.Close()
	out := f.run(Job{Graphs: []string{"overlay"}, Outputs: []Output{{URL: "rec.mp4", Duration: 2 * time.Second}}, Inputs: []Input{
		{URL: "testsrc2=size=64x48:rate=20", Format: "lavfi", Realtime: true}, {URL: server.URL + "/top.mkv", Options: Options{"analyzeduration": "1", "probesize": "32"}},
	}})
	assert.Len(t, testmedia.Times(t, out), 40)
	assert.Contains(t, f.log.String(), "top.mkv has stalled")
}

func TestAnUploadThatTheServerRefusesFailsTheJob(t *testing.T) {
	f, clip := newFixture(t, hwctx.CPU), makeClip(t)
	var received atomic.Int64
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if count, err := io.Copy(io.Discard, r.Body); err == nil {
			received.Add(count)
		}
		if status, err := strconv.Atoi(strings.Split(r.URL.Path, "/")[1]); err == nil {
			w.WriteHeader(status)
		} else {
			<-r.Context().Done()
		}
	})
	plain, secure := httptest.NewServer(handler), httptest.NewTLSServer(handler)
	defer plain.Close()
	defer secure.Close()
	upload := func(url string) error {
		return Run(f.ctx, f.here(Job{Inputs: []Input{{URL: clip}}, Outputs: []Output{{URL: url, Video: Video{Codec: Copy}, Audio: Audio{Codec: Copy}}}}))
	}
	for _, name := range []string{"a.ts", "a.m3u8", "a.mpd"} {
		received.Store(0)
		assert.NoError(t, upload(plain.URL+"/201/"+name))
		assert.Greater(t, received.Load(), int64(40_000))
		assert.ErrorContains(t, upload(plain.URL+"/403/"+name), "the server answered 403 Forbidden", name)
	}
	assert.NoError(t, upload(plain.URL+"/silent/a.m3u8"), "some relays never answer")
	// Newer versions check the certificate.
	assert.Regexp(t, "507 Insufficient Storage|(?i)certificate", upload(secure.URL+"/507/a.ts"))
}

func TestAJobWithNoRecordingEndsWithItsStream(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	endless := Input{URL: "testsrc2=size=64x48", Format: "lavfi", Realtime: true}
	refusing := "tcp://" + loopback.Refusing(t)
	for _, outputs := range [][]Output{
		{{URL: refusing, Format: "mpegts"}, {URL: "-", Format: "null"}},
		{{URL: refusing, Format: "mpegts"}, {URL: "over.mp4", Duration: 200 * time.Millisecond}},
		{{URL: "[f=mpegts:onfail=ignore]" + refusing, Format: "tee", Streams: []string{"0"}, Video: Video{Codec: "h264"}}},
		{{URL: "[f=mpegts:onfail=abort]" + refusing + "|a.ts", Format: "tee", Streams: []string{"0"}, Video: Video{Codec: "h264"}}},
	} {
		assert.ErrorIs(t, Run(f.ctx, f.here(Job{Inputs: []Input{endless}, Outputs: outputs})), syscall.ECONNREFUSED, outputs[0].URL)
	}
}

func TestASegmentThatIsNotDeliveredFailsTheJob(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/broken") && strings.Contains(r.URL.Path, "0") {
			panic(http.ErrAbortHandler)
		}
		_, _ = io.Copy(io.Discard, r.Body)
	}))
	defer server.Close()
	upload := func(name string) error {
		return Run(f.ctx, f.here(Job{Inputs: []Input{lavfi("testsrc2=size=1280x720:duration=0.4,noise=alls=90:allf=t")}, Outputs: []Output{
			{URL: server.URL + name, Options: Options{"method": "PUT", "qp": "1", "preset": "ultrafast"}},
		}}))
	}
	assert.NoError(t, upload("/sound.m3u8"))
	assert.ErrorContains(t, upload("/broken.m3u8"), "broken0.ts was not delivered")
}
