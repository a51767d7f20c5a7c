package clients

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// serveClip serves the clip in several forms, and returns a file that describes them as an extractor would.
func serveClip(t *testing.T) (info string) {
	t.Helper()
	site := t.TempDir()
	in := func(name string) string { return filepath.Join(site, name) }
	testmedia.FFmpeg(t, "-i %s -c copy -an %s -c copy -vn %s -c copy %s -c copy -hls_time 1 %s -frames:v 1 -c:v libwebp %s",
		clip(t), in("video.mp4"), in("audio.m4a"), in("both.mp4"), in("hls.m3u8"), in("thumbnail.webp"))
	server := httptest.NewServer(http.FileServer(http.Dir(site)))
	t.Cleanup(server.Close)
	text, err := os.ReadFile(testdata("info.json"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(in("info.json"), []byte(strings.ReplaceAll(string(text), "SITE", server.URL)), 0o600))
	return in("info.json")
}

// download requires that yt-dlp leaves only a file of that name, and returns its path.
func download(t *testing.T, name, options string) string {
	t.Helper()
	l := newLink(t)
	args := []string{"--ignore-config", "--no-cache-dir", "--proxy=", "--load-info-json", serveClip(t), "-o", "out.%(ext)s"}
	result := l.run(t, "/usr/bin/yt-dlp", append(args, strings.Fields(options)...)...)
	assert.NotContains(t, result.stderr, "WARNING:", "yt-dlp only warns when it skips a step")
	left, err := filepath.Glob(l.file("*"))
	require.NoError(t, err)
	require.Equal(t, []string{l.file(name)}, left)
	return l.file(name)
}

func TestYtDlpCopiesStreams(t *testing.T) {
	testenv.Long(t)
	for _, job := range []struct{ name, options, file, signature string }{
		{"merge", "-f video+audio", "out.mp4", "ftyp"},
		{"remux", "-f both --remux-video mkv", "out.mkv", "matroska"},
		{"HLS fix-up", "-f hls", "out.mp4", "ftyp"},
	} {
		t.Run(job.name, func(t *testing.T) {
			path := download(t, job.file, job.options)

			written, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.Contains(t, string(written[:64]), job.signature)
			file := testmedia.Probe(t, path)
			assert.Equal(t, []string{"h264", "aac"}, file.Codecs())
			assert.InDelta(t, 4, file.Format.Duration, 0.1)
			assert.Equal(t, "h264 320x180, 100 frames", videoOf(t, path))
		})
	}
}

func TestYtDlpExtractsAudioWithACover(t *testing.T) {
	testenv.Long(t)
	for _, job := range []struct {
		options, file string
		codecs        []string
	}{
		// Without this option, a Python library adds the thumbnail.
		{"--compat-options embed-thumbnail-atomicparsley", "out.m4a", []string{"aac", "png"}},
		{"--audio-format mp3", "out.mp3", []string{"mp3", "png"}},
	} {
		t.Run(job.file, func(t *testing.T) {
			file := testmedia.Probe(t, download(t, job.file, "-f both -x --embed-thumbnail "+job.options))

			assert.Equal(t, job.codecs, file.Codecs())
			assert.Equal(t, 1, file.First("video").Disposition["attached_pic"])
			assert.InDelta(t, 4, file.Format.Duration, 0.1)
		})
	}
}

func TestYtDlpEmbeds(t *testing.T) {
	testenv.Long(t)
	const options = "-f video+audio --embed-subs --embed-metadata --embed-chapters --embed-thumbnail --no-embed-info-json"
	for container, subtitles := range map[string]string{"mp4": "mov_text", "mkv": "webvtt"} {
		t.Run(container, func(t *testing.T) {
			path := download(t, "out."+container, options+" --convert-thumbnails png --merge-output-format "+container)

			file := testmedia.Probe(t, path)
			require.Subset(t, file.Codecs(), []string{"h264", "aac", subtitles, "png"})
			assert.Equal(t, "Four colours", file.Format.Tags["title"])
			assert.Equal(t, "eng", file.First("subtitle").Tags["language"])
			assert.Regexp(t, `00:00:01,0\d\d --> 00:00:02,0\d\d\s+Now it is green`, string(testmedia.FFmpeg(t, "-i %s -f srt -", path)))
			assert.Equal(t, 1, file.Streams[slices.Index(file.Codecs(), "png")].Disposition["attached_pic"])
			require.Len(t, file.Chapters, 2)
			assert.Equal(t, "The rest", file.Chapters[1].Tags["title"])
			assert.InDelta(t, 1, file.Chapters[1].Start, 0.05)
		})
	}
}

func TestYtDlpDownloadsASection(t *testing.T) {
	testenv.Long(t)
	for name, options := range map[string]string{"copied": "", "encoded": "--force-keyframes-at-cuts"} {
		t.Run(name, func(t *testing.T) {
			path := download(t, "out.mp4", "-f video+audio --download-sections *1-3 "+options)

			file := testmedia.Probe(t, path)
			assert.Equal(t, []string{"h264", "aac"}, file.Codecs())
			assert.InDelta(t, 2, file.Format.Duration, 0.3)
			assertColor(t, green, corner(t, path, 0))
			assertColor(t, blue, corner(t, path, 49))
		})
	}
}
