package cli

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func TestALadderHasAlignedSegmentsAndStaysOnTheGPU(t *testing.T) {
	t.Parallel()
	testenv.RequireSimulator(t)
	clip := testmedia.Make(t, "clip.mp4", "-f lavfi -i testsrc2=256x144:r=30:d=2.5 -f lavfi -i sine=d=2.5 -preset ultrafast")
	run := gofilter(t, "-hwaccel cuda -hwaccel_output_format cuda -i %s -map v:0 -map v:0 -map a -map a -c:v h264 -filter:v:1 scale_npp=192:108 "+
		"-r:v:1 12 -b:v:0 400k -b:v:1 200k -g 1000 -sc_threshold 0 -force_key_frames expr:gte(t,n_forced*1) "+
		"-f hls -hls_time 1 -var_stream_map %s -master_pl_name master.m3u8 %s", clip, "v:0,a:0 v:1,a:1", "out%v.m3u8").succeeds()
	assert.NotContains(t, run.stderr.String(), "warning")
	assert.Equal(t, 2, strings.Count(run.stderr.String(), "with h264_nvenc\n"))
	assert.Zero(t, run.counters().BytesDownloaded)
	for variant, rate := range []int{30, 12} {
		for segment := range 2 {
			path := run.path(fmt.Sprintf("out%d%d.ts", variant, segment))
			assert.Equal(t, []int{0}, testmedia.Keyframes(t, path))
			assert.Len(t, testmedia.Times(t, path), rate)
			assert.InDelta(t, testmedia.Times(t, run.path("out00.ts"))[0]+float64(segment), testmedia.Times(t, path)[0], 0.001)
		}
	}
}

func TestAnOptionThatNothingTakesIsAWarningUnlessNothingKnowsIt(t *testing.T) {
	t.Parallel()
	clip := makeClip(t)
	for command, warning := range map[string]string{
		"-i %s -c:v mpeg4 -preset fast out.avi":                     "-preset has no effect on out.avi",
		"-i %s -c copy -movflags +faststart o.ts":                   "-movflags has no effect on o.ts",
		"-i %s -metadata:s:v rotate=90 out.mp4":                     "its tag rotate has no effect",
		"-r 5 -i %s -c copy out.mp4":                                "keeps its timestamps; -itsscale",
		"-resize 8x8 -i %s -f null -":                               "-resize has no effect",
		"-i %s -c copy -s 8x8 out.mkv":                              "is copied, so its size cannot be changed",
		"-i %s -c copy -ar 8000 out.mkv":                            "is copied, so its sample rate cannot be changed",
		"-i %s -vf nope -vf hflip -f null -":                        "the graph nope of - is not used",
		"-i %s -filter:v:1 hflip -f null -":                         "has no video 1, so -vf is not used",
		"-i %s -t 0.1 -to 5 -f null -":                              "-t overrules -to",
		"-vaapi_device 1 -hwaccel_device /dev/dri/a -i %s -an o.ts": "runs on /dev/dri/a",
		"-hwaccel_device 0 -i %s -gpu 1 -an o.ts":                   "runs on GPU 0",
		"-i %s -c copy -s 192x108 -ar 48k o.mkv":                    "",
	} {
		said := gofilter(t, command, clip).with(testenv.EnvWithoutDriver()).succeeds().stderr.String()
		assert.Contains(t, said, warning)
		assert.Equal(t, warning != "", strings.Contains(said, "warning"), said)
	}
}

func TestWhatCannotBeDoneIsRefusedByName(t *testing.T) {
	t.Parallel()
	clip, words := makeClip(t), filepath.Join(t.TempDir(), "words.srt")
	writeFile(t, words, "1\n00:00:00,000 --> 00:00:01,000\nGr\xfc\xdfe\n")
	for command, message := range map[string]string{
		"-crf 1 -i CLIP out.mp4":                                  "nor its decoders take -crf",
		"-c:a h264 -i CLIP out.mp4":                               `there is no audio decoder "h264"`,
		"-c:v h264_cuvid -crop 1x2x3 -i CLIP out.mp4":             "TOPxBOTTOMxLEFTxRIGHT",
		"-c:v h264_cuvid -crop 100x8x0x0 -i CLIP out.mp4":         "leave something of 192x108",
		"-i CLIP -c:q copy out.mp4":                               "not a stream specifier",
		"-i CLIP -bsf:v nope out.mp4":                             "nope",
		"-i CLIP -c copy -bsf aac_adtstoasc out.mp4":              "aac_adtstoasc cannot filter stream 0 (h264)",
		"-i CLIP -tag:v toolong out.mp4":                          "is not a tag",
		"-i CLIP -disposition:a loud out.mp4":                     `"loud" is not a disposition`,
		"-i CLIP -force_key_frames expr:q out.mp4":                "expression q is wrong",
		"-i CLIP -pass 2 out.mp4":                                 "the log of its first pass cannot be read",
		"-i CLIP -attach CLIP out.mp4":                            "only Matroska",
		"-i CLIP -map_metadata 3 out.mp4":                         "there is no input 3",
		"-i CLIP -map_chapters 3 out.mp4":                         "there is no input 3",
		"-i CLIP -metadata:c:0 a=b out.mp4":                       "there is no chapter 0",
		"-i CLIP -program st=5 out.ts":                            "names the streams [5]",
		"-an -i CLIP -map 0:a out.mp4":                            "there is no such stream",
		"-sseof -1 -f lavfi -i sine out.mp4":                      "does not tell its length",
		"-i CLIP -i WORDS -filter_complex [0][1:s]overlay o.ts":   "the filter subtitles draws",
		"-i CLIP -i WORDS -c:s dvdsub out.mkv":                    "text is converted only to text",
		"-i CLIP -i WORDS -c:s ass out.mp4":                       "cannot hold subtitles in ass",
		"-i CLIP -i WORDS -map 0 -map 1:s out.mp4":                "-c:s mov_text converts it",
		"-sub_charenc utf-8 -i WORDS out.vtt":                     "its text is not in utf-8",
		"-i WORDS out.vtt":                                        "not UTF-8; name its encoding with -sub_charenc",
		"-i CLIP -vf select=0 -abort_on empty_output_stream o.ts": "nothing reached its stream 0",
		"-i CLIP -t 0 -abort_on empty_output -f null -":           "nothing reached it",
	} {
		run := gofilter(t, strings.NewReplacer("CLIP", clip, "WORDS", words).Replace(command)).with(testenv.EnvWithoutDriver())
		assert.NotZero(t, run.status(), command)
		assert.Contains(t, run.stderr.String(), message, command)
		left, err := os.ReadDir(run.Dir)
		require.NoError(t, err)
		assert.Empty(t, left, command)
	}
}

func TestProgressGoesToAnyURL(t *testing.T) {
	t.Parallel()
	received := make(chan string, 1)
	take := func(from io.Reader) {
		text, _ := io.ReadAll(from)
		received <- string(text)
	}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) { take(request.Body) }))
	defer server.Close()
	urls := []string{server.URL}
	for network, address := range map[string]string{"tcp": "127.0.0.1:0", "unix": filepath.Join(t.TempDir(), "s")} {
		listener, err := net.Listen(network, address)
		require.NoError(t, err)
		defer listener.Close()
		go func() {
			if connection, err := listener.Accept(); err == nil {
				take(connection)
				connection.Close()
			}
		}()
		urls = append(urls, network+"://"+listener.Addr().String())
	}
	const job = "-ss 0.5 -copyts -i %s -an -f null - -progress %s"
	clip := makeClip(t)
	for _, url := range urls {
		gofilter(t, job, clip, url).succeeds()
		assert.Regexp(t, `(?s)frame=15\n.*out_time_ms=500000\n.*progress=end\n$`, <-received, url)
	}
	confined := gofilter(t, "--confine "+job, clip, server.URL)
	assert.Equal(t, exitWrongCommand, confined.status())
	assert.Empty(t, received)
}

func TestAttachmentsAreSavedOnlyInTheWorkingFolder(t *testing.T) {
	t.Parallel()
	font := filepath.Join(t.TempDir(), "font.ttf")
	writeFile(t, font, "glyphs")
	withName := func(name string) string {
		return testmedia.Make(t, "a.mkv", "-f lavfi -i %s -attach %s -metadata:s:t mimetype=font/ttf -metadata:s:t filename=%s", testAudio, font, name)
	}
	for command, saved := range map[string]string{"-dump_attachment:t= -i %s": "own.ttf", "-dump_attachment:t:0 x.bin -i %s -t 0 -f null null": "x.bin"} {
		text, err := os.ReadFile(gofilter(t, command, withName("own.ttf")).succeeds().path(saved))
		require.NoError(t, err)
		assert.Equal(t, "glyphs", string(text))
	}
	for _, name := range []string{"../up.ttf", filepath.Join(t.TempDir(), "far.ttf"), ".profile"} {
		run := gofilter(t, "-y -dump_attachment:t= -i %s", withName(name))
		assert.NotZero(t, run.status())
		assert.Contains(t, run.stderr.String(), "no plain file's")
	}
}

func TestRTPOutputsAreDescribed(t *testing.T) {
	t.Parallel()
	var ports [2]string
	for i := range ports {
		socket, err := net.ListenPacket("udp", "127.0.0.1:0")
		require.NoError(t, err)
		defer socket.Close()
		_, ports[i], _ = net.SplitHostPort(socket.LocalAddr().String())
	}
	job := fmt.Sprintf("-i %s -c copy -an -f rtp rtp://127.0.0.1:%s?rtcpport=%[2]s -c copy -vn -f rtp rtp://127.0.0.1:%s?rtcpport=%[3]s", makeClip(t), ports[0], ports[1])
	want := regexp.MustCompile(fmt.Sprintf(`(?s)m=video %s .*H264/90000.*m=audio %s `, ports[0], ports[1]))
	assert.Regexp(t, want, gofilter(t, job).succeeds().stdout.String())
	text, err := os.ReadFile(gofilter(t, job+" -sdp_file out.sdp").succeeds().path("out.sdp"))
	require.NoError(t, err)
	assert.Regexp(t, want, string(text))
}

func TestLimitsOfTimeAndDamage(t *testing.T) {
	t.Parallel()
	clip := makeClip(t)
	began := time.Now()
	said := gofilter(t, "-benchmark -readrate 0.5 -readrate_initial_burst 0.6 -i %s -c copy out.mp4", clip).succeeds().stderr.String()
	assert.Greater(t, time.Since(began), 700*time.Millisecond)
	assert.Regexp(t, `bench: utime=[\d.]+s stime=[\d.]+s rtime=[\d.]+s\nbench: maxrss=[1-9]\d*kB`, said)
	assert.Equal(t, exitInterrupted, gofilter(t, "-timelimit 1 -f lavfi -i testsrc2=d=900000 -f null -").with(testenv.EnvWithoutDriver()).status())

	damaged := testmedia.Make(t, "a.nut", "-f lavfi -i %s -c:v png -bsf:v noise=amount=not(mod(n\\,5))", testVideo)
	for rate, status := range map[string]int{"0": exitFailure, "0.1": exitFailure, "0.5": 0} {
		assert.Equal(t, status, gofilter(t, "-max_error_rate %s -i %s -f null -", rate, damaged).status(), rate)
	}
}

func TestRawVideoMayFollowAChangeOfSize(t *testing.T) {
	t.Parallel()
	const job = "-filter_complex color=s=8x8:d=0.04[a];color=s=4x4:d=0.04[b];[a][b]concat=unsafe=1 -pix_fmt gray -f rawvideo "
	assert.Equal(t, 64+64, gofilter(t, job+"-").succeeds().stdout.Len())
	assert.Equal(t, 64+16, gofilter(t, job+"-noautoscale -").succeeds().stdout.Len())
}

// zscale with AVX-512 crashes on rows that are aligned to only 32 bytes.
func TestZscaleTakesAnyRows(t *testing.T) {
	if _, found := av.FindFilter("zscale"); !found {
		t.Skip("this libavfilter has no zscale")
	}
	t.Parallel()
	hdr := testmedia.MakeHDR(t, [3]int{128, 64, 48}, testmedia.HLG)
	for _, graph := range []string{"zscale=t=linear,format=gbrpf32le,zscale=p=bt709", "scale=256:64,crop=128:64:32:0,zscale=128:32"} {
		assert.Equal(t, 1, gofilter(t, "-i %s -vf %s -frames:v 1 out.tiff", hdr, graph).succeeds().probe("out.tiff").Streams[0].Frames)
	}
}
