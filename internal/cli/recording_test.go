package cli

import (
	"bytes"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// pipedScreen takes what screenFrames returns.
const pipedScreen = "-v warning -f rawvideo -s 192x96 -pix_fmt yuv420p -r 25 -probesize 32 -i - "

// screenFrames returns some seconds of noise, which either moves or stands still.
func screenFrames(seconds int, moves bool) []byte {
	const frameSize = 192 * 96 * 3 / 2
	frames := make([]byte, seconds*25*frameSize)
	_, _ = rand.NewChaCha8([32]byte{}).Read(frames)
	if moves {
		return frames
	}
	return bytes.Repeat(frames[:frameSize], seconds*25)
}

// lastPicture returns the time of a file's last frame from its first, or -1 if it does not play.
func lastPicture(path string) float64 {
	text, _ := exec.Command("ffprobe", "-v", "error", "-select_streams", "v", "-show_entries", "frame=best_effort_timestamp_time",
		"-of", "default=nw=1:nk=1", path).Output()
	var times []float64
	for _, word := range strings.Fields(string(text)) {
		if at, err := strconv.ParseFloat(word, 64); err == nil {
			times = append(times, at)
		}
	}
	if len(times) == 0 {
		return -1
	}
	return slices.Max(times) - slices.Min(times)
}

func (i *invocation) kill() {
	i.t.Helper()
	require.NoError(i.t, i.Process.Kill())
	require.ErrorContains(i.t, i.Wait(), "killed", i.stderr.String())
}

func (i *invocation) files() (names []string) {
	i.t.Helper()
	entries, err := os.ReadDir(i.Dir)
	require.NoError(i.t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// The input falls silent, so whatever the encoder or the muxer holds back would never reach the file.
func TestAKilledRecordingHasAllThatItWasGiven(t *testing.T) {
	const still = "-vf band_hash=drop=1 "
	for _, job := range []string{
		"--device cpu -preset veryfast out.mp4", "--device cpu " + still + "out.mp4", "--device cuda " + still + "out.mp4",
		"--device cpu " + still + "-c:v hevc -preset ultrafast out.mkv", "--device cpu " + still + "out.ts",
		"--device cpu " + still + "-movflags +faststart -tune animation out.mov",
	} {
		t.Run(job, func(t *testing.T) {
			t.Parallel()
			run := gofilter(t, pipedScreen+job)
			name, isStill := run.Args[len(run.Args)-1], strings.Contains(job, still)
			input, err := run.StdinPipe()
			require.NoError(t, err)
			require.NoError(t, run.Start())
			_, err = input.Write(screenFrames(4, !isStill))
			require.NoError(t, err)

			want := map[bool]float64{false: 3.96, true: 3}[isStill]
			assert.Eventually(t, func() bool { return lastPicture(run.path(name)) > want-0.001 }, time.Minute, 300*time.Millisecond)
			run.kill()

			assert.InDelta(t, want, lastPicture(run.path(name)), 0.001)
			assert.Equal(t, []string{name}, run.files())
			assert.NotContains(t, run.stderr.String(), "a crash could lose")
		})
	}
}

func TestAKilledRecordingIsShortByAtMostTwoSeconds(t *testing.T) {
	testenv.Long(t)
	for _, picture := range []string{"testsrc2=size=640x360", "color=size=640x360"} {
		for _, name := range []string{"out.mp4", "out.mkv"} {
			run := gofilter(t, "--device cpu -re -f lavfi -i %s -re -f lavfi -i sine -vf band_hash=drop=1 -c:a aac %s", picture, name)
			require.NoError(t, run.Start())
			require.Eventually(t, func() bool { return slices.Contains(run.files(), name) }, time.Minute, time.Millisecond)
			const recorded = 3.9 // just before a keepalive
			time.Sleep(recorded * 1000 * time.Millisecond)
			run.kill()

			sound := float64(run.probe(name).First("audio").Frames) * 1024 / 44100
			t.Logf("%s, %s: short by %.2f s of picture and %.2f s of sound", picture, name, recorded-lastPicture(run.path(name)), recorded-sound)
			assert.Greater(t, lastPicture(run.path(name)), recorded-2)
			assert.Greater(t, sound, recorded-2)
		}
	}
}

func TestARecordingWarnsWhenNoPictureReachesIt(t *testing.T) {
	t.Parallel()
	run := gofilter(t, "--device cpu -v warning -re -f lavfi -i color=size=64x48 -vf band_hash=drop=1:keepalive=0 out.mp4")
	messages, err := os.Create(t.TempDir() + "/messages")
	require.NoError(t, err)
	defer messages.Close()
	run.Stderr = messages
	require.NoError(t, run.Start())
	assert.Eventually(t, func() bool {
		return strings.Contains(readFile(t, messages.Name()), "a crash could lose more than 2 s of out.mp4, because the filters")
	}, time.Minute, 50*time.Millisecond)
	run.kill()
	assert.Zero(t, lastPicture(run.path("out.mp4")))
}

func TestARecordingWarnsOfFiltersThatReadFarAhead(t *testing.T) {
	t.Parallel()
	stream := testmedia.FFmpeg(t, "-f lavfi -i color=size=64x48 -f lavfi -i sine=sample_rate=8000 -t 5 -f nut -")
	for filters, held := range map[string]string{
		"-af loudnorm -ar 8000": `[23]\.\d s of its audio`, "-vf deflicker=100": `4\.0 s of its video`,
		"-af atrim=3,atempo=2 -vf trim=3": "", "-ss 3": "",
	} {
		run := gofilter(t, "--device cpu -v warning -i - "+filters+" out.mkv")
		run.Stdin = bytes.NewReader(stream)
		if messages := run.succeeds().stderr.String(); held == "" {
			assert.Empty(t, messages, filters)
		} else {
			assert.Regexp(t, "^gofilter: warning: a crash could lose more than 2 s of out.mkv, because the filters hold back "+held+"\n$", messages)
		}
	}
}

func TestABroadcastIsCopiedIntoARecording(t *testing.T) {
	t.Parallel()
	clip := makeClip(t)
	run := gofilter(t, "-v warning -i - -c copy out.mp4")
	run.Stdin = bytes.NewReader(testmedia.FFmpeg(t, "-i %s -c copy -f mpegts -", clip))
	file := run.succeeds().probe("out.mp4")
	assert.Empty(t, run.stderr.String())
	assert.True(t, bytes.Equal(testmedia.Pixels(t, clip, ""), testmedia.Pixels(t, run.path("out.mp4"), "")))
	assert.InDelta(t, 48000/1024, file.First("audio").Frames, 2)
}

// withDiskOf makes every write beyond so many KiB of a file fail, as it does on a full disk.
func (i *invocation) withDiskOf(size int) *invocation {
	i.Path, i.Args = "/bin/bash", append([]string{"bash", "-c", `trap "" XFSZ; ulimit -f $0; exec "$@"`, strconv.Itoa(size)}, i.Args...)
	return i
}

func (i *invocation) failsWith(message string) {
	i.t.Helper()
	assert.Equal(i.t, exitFailure, i.status())
	assert.Regexp(i.t, "^gofilter: cannot write "+message+"\n$", i.stderr.String())
}

func TestAFullDiskKeepsWhatARecordingHadWritten(t *testing.T) {
	for _, name := range []string{"out.mp4", "out.mkv"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := gofilter(t, pipedScreen+"--device cpu -preset ultrafast -crf 35 "+name).withDiskOf(400)
			run.Stdin = bytes.NewReader(screenFrames(4, true))
			run.failsWith(name + ": file too large")

			assert.Greater(t, len(readFile(t, run.path(name))), 250<<10)
			complaints, err := exec.Command("ffmpeg", "-v", "error", "-i", run.path(name), "-f", "null", "-").CombinedOutput()
			assert.NoError(t, err)
			assert.Empty(t, string(complaints), "the piece that did not fit is removed")
		})
	}
	gofilter(t, "-v warning --device cpu -f lavfi -i testsrc2 -f matroska -y /dev/full").failsWith("/dev/full: no space left on device")
}

func TestAFailedFileJobLeavesTheOldOutputAndNoLitter(t *testing.T) {
	t.Parallel()
	const job = "-v warning --device cpu -y -f lavfi -i testsrc2=size=64x48,%s -c:v rawvideo -progress progress.txt out.nut"
	full := gofilter(t, job, "null").withDiskOf(400)
	writeFile(t, full.path("out.nut"), "earlier")
	full.failsWith("out.nut: file too large")

	killed := gofilter(t, job, "realtime")
	writeFile(t, killed.path("out.nut"), "earlier")
	killed.begin()
	killed.kill()

	assert.Equal(t, "earlier", readFile(t, full.path("out.nut")))
	assert.Equal(t, "earlier", readFile(t, killed.path("out.nut")))
	assert.Equal(t, []string{"out.nut", "progress.txt"}, full.files())
	if unnamed, err := os.OpenFile(killed.Dir, os.O_WRONLY|unix.O_TMPFILE, 0o600); err == nil {
		require.NoError(t, unnamed.Close())
		assert.Equal(t, []string{"out.nut", "progress.txt"}, killed.files())
	}
}

func TestARecordingThatCannotStartLeavesTheOldOutput(t *testing.T) {
	t.Parallel()
	run := gofilter(t, "-y -re -f lavfi -i %s -c:v mpeg4 out.webm", testVideo)
	writeFile(t, run.path("out.webm"), "earlier")
	assert.Equal(t, exitWrongCommand, run.status())
	assert.Equal(t, "earlier", readFile(t, run.path("out.webm")))
	assert.Equal(t, []string{"out.webm"}, run.files())
}

func TestARecordingReplacesNothingIfAnotherOutputCannotStart(t *testing.T) {
	t.Parallel()
	earlier := map[string]string{"first.mp4": "earlier", "second.webm": "earlier"}
	run := gofilter(t, "-y -re -f lavfi -i %s first.mp4 -ss 0.2 -c:v mpeg4 second.webm", testVideo).beside(earlier)
	assert.Equal(t, exitWrongCommand, run.status())
	assert.Equal(t, earlier, tree(t, run.Dir))
}

func TestARecordingOutlivesALostReaderAndTheJobThenFails(t *testing.T) {
	const job = "-v warning --device cpu -re -f lavfi -i testsrc2=size=64x48:duration=3 out.mkv -c:v rawvideo -f nut "
	hangUp := func(run *invocation, reader io.ReadCloser) {
		for chunk := make([]byte, 4096); !slices.Contains(run.files(), "out.mkv"); {
			if _, err := reader.Read(chunk); err != nil {
				break
			}
		}
		_ = reader.Close()
	}
	assertFinished := func(run *invocation, cause string) {
		assert.Equal(t, exitFailure, run.status())
		assert.Regexp(t, "^gofilter: warning: cannot write "+cause+"; the job goes on without it\ngofilter: cannot write "+cause+"\n$", run.stderr.String())
		file := run.probe("out.mkv")
		assert.Equal(t, 75, file.First("video").Frames)
		assert.InDelta(t, 3, file.Format.Duration, 0.001)
	}

	piped := gofilter(t, job+"-")
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer writer.Close()
	piped.Stdout = writer
	go hangUp(piped, reader)
	assertFinished(piped, `standard output: its reader has closed it \(broken pipe\)`)

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	sent := gofilter(t, job+"tcp://%s", listener.Addr().String())
	go func() {
		if connection, err := listener.Accept(); err == nil {
			hangUp(sent, connection)
		}
	}()
	assertFinished(sent, `tcp://[0-9.:]+: the connection is lost \([a-z ]+\)`)
}
