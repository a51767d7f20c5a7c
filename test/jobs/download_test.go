package jobs

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// A delivery is how a server sends a file, or only its first bytes before it hangs up.
type delivery func(w http.ResponseWriter, r *http.Request, data []byte, sent int)

func sendAndHangUp(w http.ResponseWriter, data []byte, sent int) {
	_, _ = w.Write(data[:sent])
	if _ = http.NewResponseController(w).Flush(); sent < len(data) {
		panic(http.ErrAbortHandler)
	}
}

func withLength(w http.ResponseWriter, _ *http.Request, data []byte, sent int) {
	w.Header().Set("Content-Length", fmt.Sprint(len(data)))
	sendAndHangUp(w, data, sent)
}

func withRanges(w http.ResponseWriter, r *http.Request, data []byte, sent int) {
	cut := io.NewSectionReader(bytes.NewReader(data[:sent]), 0, int64(len(data)))
	http.ServeContent(w, r, "", time.Time{}, cut)
}

func inChunks(w http.ResponseWriter, _ *http.Request, data []byte, sent int) {
	sendAndHangUp(w, data, sent)
}

func inChunksThenClosing(w http.ResponseWriter, _ *http.Request, data []byte, sent int) {
	w.Header().Set("Connection", "close")
	sendAndHangUp(w, data, sent)
}

var deliveries = map[string]delivery{
	"with a length": withLength, "with ranges": withRanges, "in chunks": inChunks, "in chunks, then closing": inChunksThenClosing,
}

// serveFolder returns the URL of a folder. Of the file named broken, only two thirds are sent.
func serveFolder(t *testing.T, folder string, deliver delivery, broken string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := path.Base(r.URL.Path)
		switch data, err := os.ReadFile(filepath.Join(folder, name)); {
		case err != nil:
			http.NotFound(w, r)
		case name == broken:
			deliver(w, r, data, len(data)*2/3)
		default:
			deliver(w, r, data, len(data))
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/"
}

// segmented is eight seconds in four parts. That is more than libav reads to describe the streams.
type segmented struct {
	name, options string
	// parts has a verb for the number of a part, which counts from 1.
	parts string
}

const playlistFrames = 80

var playlists = map[string]segmented{
	"HLS":               {"in.m3u8", "-hls_time 2 -hls_playlist_type vod -start_number 1", "in%d.ts"},
	"HLS of MP4":        {"in.m3u8", "-hls_time 2 -hls_playlist_type vod -start_number 1 -hls_segment_type fmp4", "in%d.m4s"},
	"encrypted HLS":     {"in.m3u8", "-hls_time 2 -hls_playlist_type vod -start_number 1 -hls_key_info_file KEY", "in%d.ts"},
	"DASH":              {"in.mpd", "-seg_duration 2", "chunk-stream0-%05d.m4s"},
	"DASH by duration":  {"in.mpd", "-seg_duration 2 -use_timeline 0", "chunk-stream0-%05d.m4s"},
	"a list for concat": {"in%d.mkv", "-f segment -segment_time 2 -segment_start_number 1 -reset_timestamps 1", "in%d.mkv"},
}

func (p segmented) part(number int) string { return fmt.Sprintf(p.parts, number) }

// make returns the folder, and the name of the list in it.
func (p segmented) make(t *testing.T) (folder, name string) {
	folder = t.TempDir()
	write := func(name, text string) string {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644))
		return filepath.Join(folder, name)
	}
	key := write("key.txt", "key.ts\n"+write("key.ts", "sixteen letters."))
	testmedia.FFmpeg(t, "-f lavfi -i testsrc2=size=96x64:rate=10:duration=8 -f lavfi -i sine=duration=8 -c:a aac "+
		"-c:v libx264 -preset ultrafast -g 20 "+strings.Replace(p.options, "KEY", key, 1)+" %s", filepath.Join(folder, p.name))
	if p.name != p.parts {
		return folder, p.name
	}
	write("in.txt", "ffconcat version 1.0\nfile in1.mkv\nfile in2.mkv\nfile in3.mkv\nfile in4.mkv\n")
	return folder, "in.txt"
}

func copyOfAll() Output {
	return Output{URL: "out.nut", Video: Video{Codec: Copy}, Audio: Audio{Codec: Copy}}
}

// ffmpegOpens is false in FFmpeg 9 for most lists that come in chunks.
func ffmpegOpens(url string) bool { return exec.Command("ffprobe", "-v", "quiet", url).Run() == nil }

// assertWhole also checks that nothing was taken for damage.
func (f *fixture) assertWhole(in Input, frames int, what string) {
	f.t.Helper()
	w := f.newWatcher()
	assert.NoError(f.t, Run(f.ctx, f.complete(Job{Inputs: []Input{in}, Outputs: []Output{w.output("")}, FailOnDamage: true})), what)
	assert.Len(f.t, w.times(), frames, what)
}

func (f *fixture) assertLost(in Input, named, what string) {
	f.t.Helper()
	old := f.write("out.nut", []byte("old"))
	assert.ErrorContains(f.t, f.try(in, copyOfAll()), named, what)
	kept, err := os.ReadFile(old)
	require.NoError(f.t, err)
	assert.Equal(f.t, "old", string(kept[:3]), what)
}

func TestAMissingPartOfAPlaylistIsAnError(t *testing.T) {
	for kind, p := range playlists {
		t.Run(kind, func(t *testing.T) {
			f := newFixture(t, hwctx.CPU)
			folder, name := p.make(t)
			urls := []string{filepath.Join(folder, name), serveFolder(t, folder, withLength, "") + name}
			f.assertWhole(Input{URL: urls[0]}, playlistFrames, "on disk")
			for number := 1; number <= 4; number++ {
				part := filepath.Join(folder, p.part(number))
				require.NoError(t, os.Rename(part, part+".away"))
				for _, url := range urls {
					f.assertLost(Input{URL: url}, strings.TrimSuffix(url, name)+p.part(number), url)
				}
				require.NoError(t, os.Rename(part+".away", part))
			}
		})
	}
}

func TestAPlaylistOrItsPartThatBreaksOffIsAnError(t *testing.T) {
	for kind, p := range playlists {
		t.Run(kind, func(t *testing.T) {
			f := newFixture(t, hwctx.CPU)
			folder, name := p.make(t)
			for how, deliver := range deliveries {
				if url := serveFolder(t, folder, deliver, "") + name; ffmpegOpens(url) {
					f.assertWhole(Input{URL: url}, playlistFrames, how)
				}
				for _, broken := range []string{p.part(1), p.part(3), p.part(4), name} {
					url := serveFolder(t, folder, deliver, broken)
					f.assertLost(Input{URL: url + name}, url, broken+" "+how)
				}
			}
		})
	}
}

func TestAFileThatBreaksOffIsAnErrorHoweverItIsSent(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	for _, name := range []string{"in.mp4", "in.mkv", "in.flv", "in.ts"} {
		f.write(name, soundFile(t, name))
		for how, deliver := range deliveries {
			f.assertWhole(Input{URL: serveFolder(t, f.folder, deliver, "") + name}, 60, name+" "+how)
			// With neither a duration nor a length, it is like any live stream.
			if isLive := strings.HasPrefix(how, "in chunks") && name == "in.ts"; !isLive {
				f.assertLost(Input{URL: serveFolder(t, f.folder, deliver, name) + name}, name, name+" "+how)
			}
		}
	}
}

func TestRangesAndVariantsThatAreLeftUnreadAreNoLoss(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	const hls = "-hls_time 2 -hls_playlist_type vod "
	folder, name := segmented{name: "in.m3u8", options: hls + "-hls_flags single_file"}.make(t)
	f.assertWhole(Input{URL: serveFolder(t, folder, withRanges, "") + name}, playlistFrames, "ranges")

	folder, _ = playlists["HLS"].make(t)
	other, _ := segmented{name: "other.m3u8", options: hls + "-s 48x32"}.make(t)
	files, _ := filepath.Glob(filepath.Join(other, "other*"))
	for _, file := range files {
		require.NoError(t, os.Rename(file, filepath.Join(folder, filepath.Base(file))))
	}
	const master = "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=2\nin.m3u8\n#EXT-X-STREAM-INF:BANDWIDTH=1\nother.m3u8\n"
	require.NoError(t, os.WriteFile(filepath.Join(folder, "both.m3u8"), []byte(master), 0o644))
	for how, deliver := range deliveries {
		f.assertWhole(Input{URL: serveFolder(t, folder, deliver, "") + "both.m3u8"}, playlistFrames, how)
	}
}

// libav takes the number of the first segment for its place in the list, and so starts at the second.
func TestAPlaylistThatGivesLessThanItDeclaresIsNotTakenForWhole(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	folder, name := segmented{name: "in.mpd", options: "-seg_duration 2 -use_template 0"}.make(t)
	frames := f.probe(f.convert(Input{URL: filepath.Join(folder, name)}, copyOfAll())).First("video").Frames
	assert.Equal(t, frames < playlistFrames, f.log.holds("in.mpd is damaged or cut off"), "%d frames", frames)
}

func TestAMissingKeyOrVariantIsAnError(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	folder, name := playlists["encrypted HLS"].make(t)
	master := "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\n" + name + "\n"
	require.NoError(t, os.WriteFile(filepath.Join(folder, "one.m3u8"), []byte(master), 0o644))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "two.m3u8"), []byte(master+"#EXT-X-STREAM-INF:BANDWIDTH=2\ngone.m3u8\n"), 0o644))
	for how, deliver := range deliveries {
		f.assertWhole(Input{URL: serveFolder(t, folder, deliver, "") + "one.m3u8"}, playlistFrames, how)
		f.assertLost(Input{URL: serveFolder(t, folder, deliver, name) + "one.m3u8"}, name+" broke off", how)
	}
	f.assertLost(Input{URL: filepath.Join(folder, "two.m3u8")}, "gone.m3u8", "a variant")
	require.NoError(t, os.Remove(filepath.Join(folder, "key.ts")))
	f.assertLost(Input{URL: filepath.Join(folder, name)}, "key.ts", "the key")
}

// failingOnce fails the first request for a file, in its own way.
func failingOnce(name string, fail, otherwise delivery) (delivery, *atomic.Bool) {
	var failed atomic.Bool
	return func(w http.ResponseWriter, r *http.Request, data []byte, sent int) {
		if path.Base(r.URL.Path) == name && !failed.Swap(true) {
			fail(w, r, data, len(data)/2)
		} else {
			otherwise(w, r, data, sent)
		}
	}, &failed
}

func TestADownloadThatRecoversIsWhole(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	f.write("in.mkv", soundFile(t, "in.mkv"))
	deliver, failed := failingOnce("in.mkv", withRanges, withRanges)
	f.assertWhole(Input{URL: serveFolder(t, f.folder, deliver, "") + "in.mkv", Options: Options{"reconnect": "1"}}, 60, "connected again")
	assert.True(t, failed.Load())

	folder, name := playlists["HLS"].make(t)
	busy := func(w http.ResponseWriter, _ *http.Request, _ []byte, _ int) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	deliver, failed = failingOnce("in4.ts", busy, withLength)
	f.assertWhole(Input{URL: serveFolder(t, folder, deliver, "") + name}, playlistFrames, "asked for ahead, and then again")
	assert.True(t, failed.Load())
}

func TestSeekingAndRepeatingLoseNothing(t *testing.T) {
	for _, kind := range []string{"HLS", "DASH", "DASH by duration"} {
		f := newFixture(t, hwctx.CPU)
		folder, name := playlists[kind].make(t)
		for how, deliver := range deliveries {
			url := serveFolder(t, folder, deliver, "") + name
			if !ffmpegOpens(url) {
				continue
			}
			inputs := []Input{{URL: url, Start: 5 * time.Second}, {URL: url, Duration: time.Second}}
			if kind != "HLS" { // FFmpeg 5.1 cannot rewind it
				inputs = append(inputs, Input{URL: url, Repeat: 1})
			}
			for _, in := range inputs {
				assert.NoError(t, f.try(in, rawOutput()), "%s %s: %+v", kind, how, in)
			}
		}
	}
}

func TestALiveStreamMaySkipASegmentButNotBreakOff(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	f.write("in.ts", soundFile(t, "in.ts"))
	assert.ErrorContains(t, f.try(Input{URL: serveFolder(t, f.folder, inChunksThenClosing, "in.ts") + "in.ts"}, rawOutput()), "broke off")

	folder, name := playlists["HLS"].make(t)
	require.NoError(t, os.Remove(filepath.Join(folder, "in3.ts")))
	stillGoing := func(w http.ResponseWriter, r *http.Request, data []byte, _ int) {
		data = bytes.ReplaceAll(data, []byte("#EXT-X-ENDLIST"), nil)
		withLength(w, r, data, len(data))
	}
	deliver, _ := failingOnce(name, stillGoing, withLength)
	out := f.convert(Input{URL: serveFolder(t, folder, deliver, "") + name, Options: Options{"live_start_index": "0"}}, copyOfAll())
	assert.Equal(t, playlistFrames*3/4, f.probe(out).First("video").Frames)
	assert.Contains(t, f.log.String(), "in.m3u8 is damaged or cut off")
}

func untilClosing(w http.ResponseWriter, _ *http.Request, data []byte, sent int) {
	connection, _, _ := http.NewResponseController(w).Hijack()
	_, _ = connection.Write(append([]byte("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n"), data[:sent]...))
	_ = connection.Close()
}

func TestADownloadWithNoLengthIsJudgedByItsContents(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	folder, name := playlists["HLS"].make(t)
	out := f.convert(Input{URL: serveFolder(t, folder, untilClosing, "") + name}, copyOfAll())
	assert.Equal(t, playlistFrames, f.probe(out).First("video").Frames)

	f.write("in.mkv", soundFile(t, "in.mkv"))
	require.NoError(t, f.try(Input{URL: serveFolder(t, f.folder, untilClosing, "") + "in.mkv"}, rawOutput()))
	assert.NotContains(t, f.log.String(), "damaged")
	assert.ErrorContains(t, f.try(Input{URL: serveFolder(t, f.folder, untilClosing, "in.mkv") + "in.mkv"}, rawOutput()), "broke off")
}

func TestAnEmptySegmentIsAMissingOne(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	folder, name := playlists["HLS"].make(t)
	third, page := filepath.Join(folder, "in3.ts"), []byte("<html>Service unavailable.</html>")
	whole, err := os.ReadFile(third)
	require.NoError(t, err)
	require.NoError(t, os.Truncate(third, 0))
	assert.ErrorContains(t, f.try(Input{URL: filepath.Join(folder, name)}, copyOfAll()), "in3.ts")

	require.NoError(t, os.WriteFile(third, page, 0o600))
	closing := func(w http.ResponseWriter, r *http.Request, data []byte, sent int) {
		w.Header().Set("Connection", "close")
		withLength(w, r, data, sent)
	}
	assert.ErrorContains(t, f.try(Input{URL: serveFolder(t, folder, closing, "") + name}, copyOfAll()), "a web page in its place")

	require.NoError(t, os.WriteFile(third, whole, 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "in4.ts"), page, 0o600))
	assert.ErrorIs(t, Run(f.ctx, f.complete(Job{Inputs: []Input{{URL: filepath.Join(folder, name)}}, Outputs: []Output{copyOfAll()}, FailOnDamage: true})), ErrDamaged)
}

func TestWhatAFilterReadsIsHeldToTheRulesForInputs(t *testing.T) {
	f := newFixture(t, hwctx.CPU)
	play := func(ctx context.Context, url string, strict bool) error {
		return Run(ctx, f.complete(Job{Graphs: []string{"movie=" + graph.Quote(url)}, Outputs: []Output{rawOutput()}, FailOnDamage: strict}))
	}
	folder, name := playlists["HLS"].make(t)
	require.NoError(t, play(f.ctx, filepath.Join(folder, name), true))
	require.NoError(t, os.Remove(filepath.Join(folder, "in3.ts")))
	assert.ErrorContains(t, play(f.ctx, filepath.Join(folder, name), false), "in3.ts and cannot open it")

	whole := soundFile(t, "in.mkv")
	cut := f.write("cut.mkv", whole[:len(whole)*2/3])
	require.NoError(t, play(f.ctx, cut, false))
	assert.Contains(t, f.log.String(), "cut.mkv is damaged or cut off")
	assert.ErrorIs(t, play(f.ctx, cut, true), ErrDamaged)

	f.write("in.mkv", whole)
	assert.Error(t, play(f.ctx, serveFolder(t, f.folder, withLength, "in.mkv")+"in.mkv", false))

	ctx, cancel := context.WithCancel(f.ctx)
	silent := serveTCP(t, func(*net.TCPConn) {
		cancel()
		<-t.Context().Done()
	})
	assert.ErrorIs(t, play(ctx, "tcp://"+silent, false), context.Canceled)
}
