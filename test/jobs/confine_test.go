package jobs

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
)

func playlist(segments ...string) string {
	return "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n" + strings.Join(segments, "\n#EXTINF:2,\n") + "\n#EXT-X-ENDLIST\n"
}

func (f *fixture) write(name string, data []byte) string {
	f.t.Helper()
	require.NoError(f.t, os.WriteFile(f.path(name), data, 0o644))
	return f.path(name)
}

func TestAConfinedJobReadsOnlyThroughListedProtocols(t *testing.T) {
	f, segment := newFixture(t, hwctx.CPU), broadcast(t)
	local := f.write("0.ts", segment)
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch requests.Add(1); r.URL.Path {
		case "/names-file.m3u8":
			_, _ = io.WriteString(w, playlist("file:"+local))
		case "/list.m3u8":
			_, _ = io.WriteString(w, playlist("0.ts"))
		default:
			_, _ = w.Write(segment)
		}
	}))
	defer server.Close()
	remote := server.URL + "/0.ts"
	namesServer := f.write("server.m3u8", []byte(playlist(remote)))
	laterNamesServer := f.write("list.txt", fmt.Appendf(nil, "ffconcat version 1.0\nfile 0.ts\nfile %s\n", remote))
	try := func(in Input, protocols string) error {
		return Run(f.ctx, f.complete(Job{
			Inputs: []Input{in}, Outputs: []Output{rawOutput()}, Confinement: &graph.Confinement{Protocols: strings.Fields(protocols)},
		}))
	}

	for _, refused := range []struct {
		in                 Input
		protocols, message string
	}{
		{Input{URL: local}, "", "lists no protocol"},
		{Input{URL: local}, "http tcp", "the protocol file is not among the allowed protocols (http, tcp)"},
		{Input{URL: "-"}, "file", "the protocol pipe"},
		{Input{URL: remote}, "file", "the protocol http"},
		{Input{URL: remote}, "http", "'tcp'"},
		{Input{URL: "rtsp" + strings.TrimPrefix(remote, "http")}, "tcp", "the protocol rtsp"},
		{Input{URL: "concat:" + local + "|" + local}, "concat", "'file'"},
		{Input{URL: namesServer}, "file", "'http'"},
		{Input{URL: laterNamesServer, Options: Options{"safe": "0"}}, "file", "'http'"},
		{Input{URL: namesServer, Options: Options{"protocol_whitelist": "file,http,tcp"}}, "file", `cannot set the option "protocol_whitelist"`},
		{Input{URL: os.DevNull}, "file", "it is a device"},
		{Input{URL: os.DevNull, Format: "v4l2"}, "file", "the device v4l2"},
		{lavfi(testVideo), "file", "the device lavfi"},
		{lavfi("movie=" + local), "file lavfi", "movie"},
		{lavfi(testVideo + `,hw\upload_cuda`), "lavfi", "hwupload_cuda would open a device"},
		{Input{URL: testVideo, Format: "lavfi", Options: Options{"graph": "movie=" + local}}, "lavfi", `cannot set the option "graph"`},
	} {
		err := try(refused.in, refused.protocols)
		assert.ErrorIs(t, err, graph.ErrConfined, refused.message)
		assert.ErrorContains(t, err, refused.message)
	}
	assertPastLimit(t, try(lavfi("color,scale=iw*60:2,scale=2:2"), "lavfi"), graph.LimitFrameSide, "19200x2")
	assert.Zero(t, requests.Load())
	assert.ErrorIs(t, try(Input{URL: server.URL + "/names-file.m3u8"}, "file http tcp"), graph.ErrConfined)
	assert.NoFileExists(t, f.path("out.nut"))

	for protocols, in := range map[string]Input{
		"file": {URL: f.write("local.m3u8", []byte(playlist("0.ts")))}, "http tcp": {URL: server.URL + "/list.m3u8"},
		"file http tcp": {URL: namesServer}, "lavfi": lavfi(testVideo),
	} {
		require.NoError(t, try(in, protocols), protocols)
		assert.Equal(t, 60, f.probe(f.path("out.nut")).First("video").Frames, protocols)
	}
}

func TestAPlaylistInAPipeCannotReachTheNetworkUnasked(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server was asked") }))
	defer server.Close()
	read, write, err := os.Pipe()
	require.NoError(t, err)
	defer read.Close()
	_, err = io.WriteString(write, playlist(server.URL+"/0.ts"))
	require.NoError(t, err)
	require.NoError(t, write.Close())
	assert.ErrorContains(t, f.try(Input{URL: fmt.Sprintf("pipe:%d", read.Fd()), Format: "hls"}, rawOutput()), "not on whitelist")
}

func TestConfinementCoversEveryGraphAndNetworkOutput(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the server was asked") }))
	defer server.Close()
	confinement := &graph.Confinement{Filters: []string{"testsrc2", "sine", "hflip"}, Protocols: []string{"lavfi"}}
	for message, job := range map[string]Job{
		"vflip":             {Graphs: []string{"[0:v]vflip"}, Outputs: []Output{{URL: f.path("out.nut")}}},
		"negate":            {Outputs: []Output{{URL: f.path("out.nut"), Video: Video{Filter: "hflip,negate"}}}},
		"volume":            {Outputs: []Output{{URL: f.path("out.nut"), Audio: Audio{Filter: "volume=2"}}}},
		"the protocol http": {Outputs: []Output{{URL: server.URL + "/out.ts"}}},
	} {
		job.Inputs, job.Confinement, job.Device = []Input{lavfi(testVideo), lavfi(testAudio)}, confinement, f.device
		err := Run(f.ctx, job)
		assert.ErrorIs(t, err, graph.ErrConfined, message)
		assert.ErrorContains(t, err, message)
	}
	out := Output{URL: "out.nut", Video: Video{Filter: "hflip", Width: 32, Height: 18}, Audio: Audio{SampleRate: 8000, Codec: "pcm_s16le"}}
	f.run(Job{Inputs: []Input{lavfi(testVideo), lavfi(testAudio)}, Outputs: []Output{out}, Confinement: confinement})
}
