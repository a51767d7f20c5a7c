package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/loopback"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func TestMain(m *testing.M) { loopback.Main(m) }

const (
	width, height, rate = 192, 108, 20
	// deadline is generous, since it passes only when a test fails.
	deadline = 90 * time.Second
)

// greenScreen is a red subject whose lower part blinks, and a lamp at the left edge, in a clip so short
// that it must loop. Its grain gives the encoder work.
func greenScreen(t *testing.T, sound string) string {
	return testmedia.Make(t, "it's [a] talk.mp4",
		"-f lavfi -i color=0x30A038:size=384x216:rate=25,drawbox=128:54:128:162:red:fill,drawbox=0:0:32:216:white:fill,"+
			"drawbox=160:160:64:56:white:fill:enable='mod(n,2)',noise=c0s=12:c0f=t "+sound+" -t 0.4 -preset ultrafast")
}

const tone = "-f lavfi -i sine"

func bluePicture(t *testing.T) string {
	return testmedia.Make(t, "studio.png", "-f lavfi -i color=blue:size=301x301 -frames:v 1")
}

// program is a run of livekey, and what it has logged.
type program struct {
	stop  func()
	mutex sync.Mutex
	log   strings.Builder
}

func start(t *testing.T, arguments ...string) *program {
	p := &program{}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		small := []string{fmt.Sprint("--height=", height), fmt.Sprint("--rate=", rate), "--bitrate=300", "-k", "left=20"}
		log := slog.New(slog.NewTextHandler(io.MultiWriter(p, t.Output()), nil))
		err := run(ctx, append(small, arguments...), io.Discard, log)
		log.Info("ended", "error", err)
		ended <- err
	}()
	p.stop = sync.OnceFunc(func() {
		cancel()
		assert.ErrorIs(t, <-ended, context.Canceled)
		assert.Zero(t, p.count(streamKey), "the log has the stream's key")
	})
	t.Cleanup(p.stop)
	return p
}

func (p *program) Write(text []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.log.Write(text)
}

func (p *program) count(message string) int {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return strings.Count(p.log.String(), message)
}

// await waits until a message has been logged so many times.
func (p *program) await(t *testing.T, message string, times int) {
	t.Helper()
	require.Eventually(t, func() bool { return p.count(message) >= times || p.count("msg=ended") > 0 }, deadline, 20*time.Millisecond, message)
	require.Zero(t, p.count("msg=ended"))
}

// killAfter lets the server record at least so many frames, and returns the file.
func (s server) killAfter(t *testing.T, frames int) string {
	t.Helper()
	require.Eventually(t, func() bool { return s.frames() > frames }, deadline, 100*time.Millisecond)
	s.kill()
	return s.recording
}

// frames counts the starts of H.264 pictures, which costs far less than ffprobe does.
func (s server) frames() int {
	recorded, _ := os.ReadFile(s.recording)
	if filepath.Ext(s.recording) == ".ts" {
		return bytes.Count(recorded, []byte{0, 0, 1, 0xE0}) // a video stream's PES header
	}
	return bytes.Count(recorded, []byte{0, 0, 0, 0x27, 1, 0, 0, 0}) // a tag's stream number, and an AVC inter frame
}

// assertKeyed checks the first frames of a recording, which was cut off at any byte.
func assertKeyed(t *testing.T, recording string, frames int) {
	t.Helper()
	// Showing every frame makes a start that is not a keyframe visible.
	pixels := testmedia.FFmpeg(t, fmt.Sprintf("-flags2 showall -i %%s -fps_mode passthrough -frames:v %d -pix_fmt rgb24 -f rawvideo -", frames), recording)
	require.Len(t, pixels, frames*width*height*3)
	var blinks []bool
	for i := range frames {
		row := pixels[(i*height+height/2)*width*3:]
		blinks = append(blinks, row[(height/2-10)*width*3+3*width/2+1] > 128)
		require.InDeltaSlice(t, []byte{0, 0, 255}, row[3*8:][:3], 30, "the lamp in frame %d", i)
		require.InDeltaSlice(t, []byte{0, 0, 255}, row[3*40:][:3], 30, "the screen in frame %d", i)
		require.InDeltaSlice(t, []byte{255, 0, 0}, row[3*width/2:][:3], 50, "the subject in frame %d", i)
	}
	assert.Greater(t, len(slices.Compact(blinks)), frames/2, "the subject moves at the camera's rate")
}

func TestItStreamsWheneverTheServerIsThere(t *testing.T) {
	clip, picture := greenScreen(t, tone), bluePicture(t)
	for _, protocol := range protocols {
		t.Run(protocol.name, func(t *testing.T) {
			t.Parallel()
			site := protocol.newSite(t)
			livekey := start(t, clip, picture, site.destination())
			for visit := 1; visit <= 2; visit++ {
				livekey.await(t, "off the air", visit)
				recording := site.start(t).killAfter(t, rate+2)

				assertKeyed(t, recording, rate)
				file := testmedia.Probe(t, recording)
				require.ElementsMatch(t, []string{"h264", "aac"}, file.Codecs())
				video, sound := file.First("video"), file.First("audio")
				assert.Equal(t, []int{48000, 2}, []int{sound.SampleRate, sound.Channels})
				assert.InDelta(t, video.Start, sound.Start, 0.3, "sound and picture start together")
				assert.Less(t, video.Start, 1.5, "each connection's clock starts anew")
				times := testmedia.Times(t, recording)
				assert.InDelta(t, 1, times[rate]-times[0], 0.002, "the rate is constant where the clip loops")
			}
			assert.Equal(t, 2, livekey.count("on the air"))
		})
	}
}

func TestTheSoundCanComeFromElsewhereOrBeAbsent(t *testing.T) {
	silent, picture := greenScreen(t, ""), bluePicture(t)
	for name, test := range map[string]struct{ arguments, codecs []string }{
		"absent":    {[]string{silent, picture}, []string{"h264"}},
		"elsewhere": {[]string{"--sound=lavfi:sine=r=8000", silent, picture}, []string{"h264", "aac"}},
		// The background's own sound is left out.
		"a slow background": {[]string{silent, testmedia.Make(t, "set.mp4", "-f lavfi -i color=blue:size=64x48:rate=2 "+tone+" -t 1")}, []string{"h264"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := rtmp.newSite(t)
			server := site.start(t)
			start(t, append(test.arguments, site.destination())...)
			recording := server.killAfter(t, rate)
			assertKeyed(t, recording, rate-2)
			assert.ElementsMatch(t, test.codecs, testmedia.Probe(t, recording).Codecs())
		})
	}
}

func TestItEndsWithTheCamera(t *testing.T) {
	camera := filepath.Join(t.TempDir(), "camera")
	require.NoError(t, syscall.Mkfifo(camera, 0o600))
	broadcast := testmedia.FFmpeg(t, "-f lavfi -i color=green:size=64x48 -t 0.4 -f nut -")
	go func() { _ = os.WriteFile(camera, broadcast, 0) }()

	ctx, cancel := context.WithTimeout(t.Context(), deadline)
	defer cancel()
	err := run(ctx, []string{"--height=108", camera, bluePicture(t), rtmp.newSite(t).destination()}, io.Discard, slog.New(slog.DiscardHandler))
	assert.ErrorIs(t, err, errCameraEnded)
}

func TestAFrozenServerIsGivenUp(t *testing.T) {
	testenv.Long(t)
	clip, picture := greenScreen(t, tone), bluePicture(t)
	for _, protocol := range protocols {
		t.Run(protocol.name, func(t *testing.T) {
			t.Parallel()
			site := protocol.newSite(t)
			frozen := site.start(t)
			// The bit rate is high, so that the system's buffers fill soon.
			livekey := start(t, "--height=360", "--bitrate=20000", clip, picture, site.destination())
			livekey.await(t, "on the air", 1)
			outages := livekey.count("off the air")
			require.NoError(t, frozen.process.Signal(syscall.SIGSTOP))
			livekey.await(t, "off the air", outages+1)
			frozen.kill()
			site.start(t).killAfter(t, rate)
		})
	}
}

func TestItStopsWhileAServerDoesNotAnswer(t *testing.T) {
	site := rtmp.newSite(t)
	mute, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", site.port))
	require.NoError(t, err)
	defer mute.Close()
	require.NoError(t, mute.(*net.TCPListener).SetDeadline(time.Now().Add(deadline)))
	livekey := start(t, greenScreen(t, ""), bluePicture(t), site.destination())
	connection, err := mute.Accept()
	require.NoError(t, err)
	defer connection.Close()

	began := time.Now()
	livekey.stop()
	assert.Less(t, time.Since(began), 3*time.Second, "it has waited for the connection to time out")
}

func TestMistakesAreNamedAtTheStart(t *testing.T) {
	t.Setenv("LIVEKEY_DESTINATION", "")
	clip, picture, destination := greenScreen(t, ""), bluePicture(t), rtmp.newSite(t).destination()
	for want, arguments := range map[string][]string{
		"give a camera":          {clip, picture},
		"must start with rtmp":   {clip, picture, "127.0.0.1/live/" + streamKey},
		"must be even":           {"--height=481", clip, picture, destination},
		"must be above zero":     {"--rate=0", clip, picture, destination},
		"write name=value":       {"--key=color", clip, picture, destination},
		"write format:device":    {"--sound=pulse", clip, picture, destination},
		"nowhere.png":            {clip, "nowhere.png", destination},
		"framerat":               {"-i", "framerat=5", clip, picture, destination},
		"colr":                   {"-k", "colr=green", clip, picture, destination},
		`"green[x];[x]hflip" is`: {"-k", "color=green[x];[x]hflip", clip, picture, destination},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), deadline)
		err := run(ctx, arguments, io.Discard, slog.New(slog.DiscardHandler))
		cancel()
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), streamKey)
	}
}

func TestTheDestinationMayBeInTheEnvironment(t *testing.T) {
	t.Setenv("LIVEKEY_DESTINATION", "rtmp://127.0.0.1/hidden")
	for want, arguments := range map[string][]string{
		"rtmp://127.0.0.1/hidden": {"camera", "background"},
		"rtmp://127.0.0.1/given":  {"camera", "background", "rtmp://127.0.0.1/given"},
	} {
		s, err := parse(arguments, io.Discard)
		require.NoError(t, err)
		assert.Equal(t, want, s.destination)
	}
}
