package clients

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gofilter/gofilter/internal/testkit/chromium"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// makeLadder returns a folder with three renditions of 6 s at 30 fps, in segments of 1 s. Their sound is apart:
// in one segment it would end before the video, and at a switch hls.js would load that again and report an error.
func makeLadder(t *testing.T) string {
	t.Helper()
	testenv.RequireSimulator(t)
	// The simulated NVDEC decodes only what the simulated NVENC has made.
	source := testmedia.Make(t, "source.mp4", "-f lavfi -i testsrc2=size=384x216:rate=30 -f lavfi -i sine -t 6 -c:v h264_nvenc")
	l := newLink(t)
	job := l.run(t, l.ffmpeg, testmedia.Words(`-i %s
		-filter_complex [0:v]split=3[a][b][c];[a]scale=192:108[low];[b]scale=256:144[mid];[c]scale=320:180[high]
		-map [low] -map [mid] -map [high] -map 0:a
		-c:v h264 -b:v:0 200k -b:v:1 400k -b:v:2 800k -force_key_frames expr:gte(t,n_forced*1) -sc_threshold 0 -c:a aac -b:a 64k
		-f hls -hls_time 1 -hls_playlist_type vod -var_stream_map %s -master_pl_name master.m3u8 level%v.m3u8`,
		source, "v:0,agroup:sound v:1,agroup:sound v:2,agroup:sound a:0,agroup:sound")...)

	counters := testenv.CountersOf(t, job.process)
	assert.EqualValues(t, 3*180, counters.FramesEncoded, "frames through NVENC")
	assert.Zero(t, counters.BytesDownloaded)
	for level := range 3 {
		assert.Equal(t, []int{0, 30, 60, 90, 120, 150}, testmedia.Keyframes(t, l.file(fmt.Sprintf("level%d.m3u8", level))))
	}
	return l.work
}

func TestALadderPlaysInChromiumWithHLSJS(t *testing.T) {
	testenv.Long(t)
	site := http.NewServeMux()
	site.Handle("/ladder/", http.StripPrefix("/ladder", http.FileServer(http.Dir(makeLadder(t)))))
	site.Handle("/hls.js", http.FileServer(http.Dir(installed(t, "node_modules/hls.js/dist"))))
	site.Handle("/player.html", http.FileServer(http.Dir("testdata")))
	server := httptest.NewServer(site)
	t.Cleanup(server.Close)

	browser := chromium.Start(t, chromium.Config{Diagnosis: "[video.currentTime, [...levels], [...sizes], errors]"})
	page := browser.Open(t, server.URL+"/player.html")
	page.Await("video.ended || errors.length > 0", "true")

	assert.Equal(t, "[]", page.Run("errors"))
	assert.Equal(t, "6", page.Run("Math.round(video.currentTime)"))
	assert.Equal(t, "[0,1,2]", page.Run("[...levels].sort()"))
	assert.Equal(t, `["192x108","256x144","320x180"]`, page.Run("[...sizes].sort()"))
}
