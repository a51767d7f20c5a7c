package chunks

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/chromium"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func psnrOf(t *testing.T, path, source string) (frames []float64) {
	t.Helper()
	report := testmedia.FFmpeg(t, "-i %s -i %s -an -lavfi psnr=f=- -f null -", path, source)
	for _, match := range regexp.MustCompile(`psnr_avg:([\d.]+)`).FindAllSubmatch(report, -1) {
		value, _ := strconv.ParseFloat(string(match[1]), 64)
		frames = append(frames, value)
	}
	return frames
}

func mean(values []float64) (sum float64) {
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}

// compareLossy is for 30 s at 25 frames a second, which are cut where libx264 would put its keyframes anyway.
func compareLossy(t *testing.T, source, options string) place {
	t.Helper()
	p := newPlace(t)
	line := "-i " + source + " " + options
	p.run(line + " plain.mp4")
	said := p.run("--resume kept --chunk-length 10 " + line + " chunked.mp4")
	requireCut(t, said)
	require.Contains(t, said, "3 chunks of about 10 s")

	ratio := float64(len(p.read("chunked.mp4"))) / float64(len(p.read("plain.mp4")))
	assert.InDelta(t, 1, ratio, 0.03)
	plain, chunked := psnrOf(t, p.file("plain.mp4"), source), psnrOf(t, p.file("chunked.mp4"), source)
	require.Len(t, chunked, 750)
	for _, from := range []int{245, 250, 495, 500} {
		// Two encodings of the same frames differ by about so much anywhere.
		const noise = 0.5
		change := mean(chunked[from:from+5]) - mean(plain[from:from+5])
		t.Logf("size %.3f, and %+.2f dB in the five frames from %d", ratio, change, from)
		assert.Greater(t, change, -noise, from)
	}
	return p
}

func TestLibx264HasThePlainSizeAndNoDipAtASeamAndPlaysInChromium(t *testing.T) {
	t.Parallel()
	source := testmedia.Make(t, "source.mp4", "-f lavfi -i %s -f lavfi -i sine=d=30 -crf 8 -preset ultrafast",
		"testsrc2=s=320x96:r=25:d=30,noise=alls=25:allf=0,crop=160:96:80+70*sin(t/2)")
	p := compareLossy(t, source, "-preset fast")

	p.write("index.html", `<video id=video src=chunked.mp4 muted autoplay onplay="playbackRate = 16"></video>`)
	server := httptest.NewServer(http.FileServer(http.Dir(p.path)))
	t.Cleanup(server.Close)
	page := chromium.Start(t, chromium.Config{Diagnosis: "[video.currentTime, video.error?.message]"}).Open(t, server.URL)
	page.Await("video.ended || video.error != null", "true")
	assert.Equal(t, "[null,30,0]", page.Run("[video.error, Math.round(video.currentTime), video.getVideoPlaybackQuality().corruptedVideoFrames]"))
	for _, at := range []float64{9.96, 10, 20.04} {
		page.Run(fmt.Sprintf("video.requestVideoFrameCallback((_, frame) => shown = frame.mediaTime), video.currentTime = %g", at+0.01))
		page.Await("shown.toFixed(2)", fmt.Sprintf(`"%.2f"`, at))
	}
}

// One pass with -b:v is not among these: each chunk finds the rate by itself, and docs/performance.md says how far off that is.
func TestLibx264HasThePlainSizeAndNoDipOnFootage(t *testing.T) {
	testenv.Long(t)
	footage := testenv.Shared(t, "media/key_mdn_wall.mp4")
	source := testmedia.Make(t, "source.mp4", "-i %s -an -vf setpts=1.5*PTS,fps=25 -t 30 -crf 10", footage)
	for _, options := range []string{"", "-preset veryfast", "-g 50"} {
		t.Run(options, func(t *testing.T) { compareLossy(t, source, options) })
	}
}
