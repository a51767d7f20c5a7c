package cli

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func TestARefusalNamesItsLimit(t *testing.T) {
	assertRefused(t, testenv.EnvWithoutDriver(), []badCommand{
		{"-i clip.mp4 -vf scale=16386:2 out.mp4", exitWrongCommand, "the limit frame-side is 16384 (--limit frame-side=N changes it)"},
		{"-i clip.mp4 -s 16000x16000 out.mp4", exitWrongCommand, "the limit frame-pixels is 134217728 (--limit"},
		{"--limit frame-side=100 -i clip.mp4 out.mp4", exitFailure, "the limit frame-side is 100 (--limit"},
		{"--limit frame-pixels=20K -i clip.mp4 out.mp4", exitFailure, "the limit frame-pixels is 20480 (--limit"},
		{"--limit graph-bytes=10 -i clip.mp4 -vf hflip,vflip out.mp4", exitWrongCommand, "the limit graph-bytes is 10 (--limit"},
		{"-i clip.mp4 -filter_script:v /dev/zero out.mp4", exitWrongCommand, "the limit graph-bytes is 1048576 (--limit"},
		{"-i clip.mp4 -filter_complex_script text.mp4 out.mp4 --limit graph-bytes=9", exitWrongCommand, "the file is too long"},
		{"--limit filters=1 -i clip.mp4 -vf hflip,vflip out.mp4", exitWrongCommand, "the limit filters is 1 (--limit"},
		{"--limit expression-depth=2 -i clip.mp4 -vf crop=w=2*(4+4) out.mp4", exitWrongCommand, "the limit expression-depth is 2 (--limit"},
		{"--limit buffered-bytes=100K -i clip.mp4 -vf reverse out.mp4", exitFailure, "the limit buffered-bytes is 102400 (--limit"},
	})
}

func TestALimitCanBeRaised(t *testing.T) {
	script := filepath.Join(t.TempDir(), "graph.txt")
	writeFile(t, script, "color=size=16386x2"+strings.Repeat(" ", 1<<20))
	run := gofilter(t, "--device cpu -filter_complex_script %s -frames:v 1 --limit frame-side=32K --limit graph-bytes=2M out.png", script)
	assert.Equal(t, 16386, run.succeeds().probe("out.png").First("video").Width)
}

func TestAConfinedJobIsRefusedBeforeItTouchesAFile(t *testing.T) {
	assertRefused(t, testenv.EnvWithoutDriver(), []badCommand{
		{"--confine -i clip.mp4 -vf movie=clip.mp4[m];[in][m]overlay out.mp4", exitWrongCommand, "movie"},
		{"--confine -i clip.mp4 -af asendcmd=f=text.mp4 out.mp4", exitWrongCommand, "asendcmd"},
		{"--confine -i clip.mp4 -filter_complex [0:v][0:v]psnr=stats_file=text.mp4 out.mp4", exitWrongCommand, "stats_file"},
		{"--confine -i clip.mp4 -vf band_hash=stats_file=text.mp4 out.mp4", exitWrongCommand, "stats_file"},
		{"--confine -i clip.mp4 -vf metadata=print:file=text.mp4 --explain out.mp4", exitWrongCommand, "file"},
		{"--allow-filters hflip -i clip.mp4 -vf hflip,vflip out.mp4", exitWrongCommand, "vflip"},
		{"--allow-filters movie -filter_complex movie=clip.mp4 out.mp4", exitWrongCommand, "movie"},
		{"--confine -f lavfi -i color=d=1 out.mp4", exitWrongCommand, "lavfi"},
		{"--allow-protocols file,lavfi -f lavfi -i movie=clip.mp4 out.mp4", exitWrongCommand, "movie"},
		{"--allow-protocols pipe -i clip.mp4 out.mp4", exitWrongCommand, "file"},
	})
}

func TestAConfinedJobRuns(t *testing.T) {
	// The filters behind -s, -r and -t are the command's own, and need no listing.
	job := keyingJob + " --device cpu --allow-filters chromakey,overlay -s 96x54 -r 10 -t 0.5 out.mp4"
	video := gofilter(t, job, makeTalk(t, ""), makeStudio(t)).succeeds().probe("out.mp4").First("video")
	assert.Equal(t, []int{96, 5}, []int{video.Width, video.Frames})
}

func TestAPlaylistReachesOnlyListedProtocols(t *testing.T) {
	segment := readFile(t, testmedia.Make(t, "part.ts", "-i %s -c copy", makeClip(t)))
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = io.WriteString(w, segment)
	}))
	defer server.Close()
	playlist := filepath.Join(t.TempDir(), "list.m3u8")
	writeFile(t, playlist, "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n"+server.URL+"/part.ts\n#EXT-X-ENDLIST\n")
	const job = " -i %s -c copy out.mp4"

	refused := gofilter(t, "--confine"+job, playlist)
	assert.NotZero(t, refused.status())
	assert.Contains(t, refused.stderr.String(), "http")
	assert.NotZero(t, gofilter(t, "--confine -protocol_whitelist file,http,tcp"+job, playlist).status())
	assert.Zero(t, requests.Load())

	allowed := gofilter(t, "--allow-protocols file,http,tcp"+job, playlist).succeeds()
	assert.Equal(t, 30, allowed.probe("out.mp4").First("video").Frames)
}

func TestAnUploadedListNamesNoFileUnderTheManualsAdvice(t *testing.T) {
	clip := readFile(t, makeClip(t))
	const list = "ffconcat version 1.0\nfile private.mp4\n"
	for options, reads := range map[string]bool{
		"--confine -i upload.mp4": true, "--confine -f mp4 -i upload.mp4": false, "--allow-protocols pipe -i -": false,
	} {
		run := gofilter(t, options+" -c copy out.mkv")
		writeFile(t, run.path("private.mp4"), clip)
		writeFile(t, run.path("upload.mp4"), list)
		run.Stdin = strings.NewReader(list)
		assert.Equal(t, reads, run.status() == 0, "%s: %s", options, &run.stderr)
	}
	honest := gofilter(t, "--allow-protocols pipe -i - -c copy out.mkv")
	honest.Stdin = bytes.NewReader(testmedia.FFmpeg(t, "-f lavfi -i %s -f nut -", testVideo))
	assert.Equal(t, 30, honest.succeeds().probe("out.mkv").First("video").Frames)
}
