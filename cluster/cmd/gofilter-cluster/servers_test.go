package main

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gocloud.dev/blob"
	"google.golang.org/protobuf/proto"

	"github.com/gofilter/gofilter/cluster/internal/clustertest"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// film makes in.mp4, with a variable rate, B-frames and open GOPs, in a new folder.
func film(t *testing.T, size string, seconds int) (folder string) {
	length := strconv.Itoa(seconds)
	return filepath.Dir(testmedia.Make(t, "in.mp4", "-f lavfi -i testsrc2=%s:r=25 -f lavfi -i anoisesrc=a=0.1 -t %s -vf select=mod(n\\,7) -fps_mode vfr "+
		"-c:v libx264 -preset superfast -x264-params keyint=20:open-gop=1:bframes=3 -c:a aac", size, length))
}

// plain has gofilter itself run a command in a folder.
func plain(t *testing.T, folder, command string) {
	cmd := exec.Command(testenv.Command(t), testmedia.Words("--device cpu "+command)...)
	cmd.Dir = folder
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// download copies a bucket into a new folder.
func download(t *testing.T, bucket *blob.Bucket) (folder string) {
	folder = t.TempDir()
	for objects := bucket.List(nil); ; {
		object, err := objects.Next(t.Context())
		if errors.Is(err, io.EOF) {
			return folder
		}
		require.NoError(t, err)
		data, err := bucket.ReadAll(t.Context(), object.Key)
		require.NoError(t, err)
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, object.Key)), 0o777))
		require.NoError(t, os.WriteFile(filepath.Join(folder, object.Key), data, 0o666))
	}
}

// freeze stops a worker at a moment when it has a piece, and returns the folder in /proc of the child that makes it.
func freeze(s *server, id string, worker *process) (child string) {
	until(s.t, "a piece in progress", func() bool {
		worker.signal(syscall.SIGSTOP)
		time.Sleep(300 * time.Millisecond) // for a report that is on its way
		if child = worker.child(); environment(child) != "" && s.isMaking(id, worker) {
			return true
		}
		worker.signal(syscall.SIGCONT)
		time.Sleep(300 * time.Millisecond)
		return false
	})
	return child
}

// environment is empty once the process has ended.
func environment(process string) string {
	text, _ := os.ReadFile(process + "/environ")
	return string(text)
}

func TestAJobOnS3OutlastsAKilledWorkerAndARestartedServer(t *testing.T) {
	testenv.Long(t)
	const job = "-i in.mp4 -vf fade=in:10:200,drawtext=text=%{pts}:fontsize=40 -c:v ffv1 -c:a flac out.mkv " +
		"-an -vf scale=160:90 -c:v libx264 -qp 0 -preset ultrafast -g 50 -hls_time 30 -hls_list_size 0 small.m3u8"
	reference := film(t, "640x360", 80)
	place, bucket := startS3(t)
	input, err := os.ReadFile(reference + "/in.mp4")
	require.NoError(t, err)
	require.NoError(t, bucket.WriteAll(t.Context(), "in.mp4", input, nil))
	plain(t, reference, job)
	s, scratch := startServer(t), t.TempDir()
	var workers []*process
	for range 3 {
		workers = append(workers, start(t, "worker --store %s --scratch %s", place, scratch))
	}

	submit := start(t, "submit --chunk-length 2 "+job)
	submit.await("pieces made")
	id, _, _ := strings.Cut(submit.output(), "\n")
	pieces := len(s.pending(id))
	until(t, "some pieces", func() bool { return len(s.pending(id)) < pieces-5 })
	child := freeze(s, id, workers[0])
	assert.NotContains(t, environment(child), clustertest.SecretKey)
	workers[0].signal(syscall.SIGKILL)
	until(t, "the end of its child", func() bool { return environment(child) == "" })
	until(t, "more pieces", func() bool { return len(s.pending(id)) < pieces-15 })
	require.Greater(t, len(s.pending(id)), len(workers), "the job is in its middle")
	s.Stop()
	time.Sleep(2 * time.Second)
	s.start()
	require.Zero(t, submit.wait())

	result := download(t, bucket)
	assert.Equal(t, clustertest.Tree(t, reference), clustertest.Tree(t, result))
	for _, name := range []string{"/out.mkv", "/small.m3u8"} {
		assert.Equal(t, clustertest.Contents(t, reference+name), clustertest.Contents(t, result+name), name)
		assert.Equal(t, testmedia.Times(t, reference+name), testmedia.Times(t, result+name), name)
	}
	playlist, err := bucket.Attributes(t.Context(), "small.m3u8")
	require.NoError(t, err)
	assert.Equal(t, "application/vnd.apple.mpegurl", playlist.ContentType)
	// Each worker loses at most the piece that it has, and one that the server gives it as it dies.
	repeats := s.repeats(id)
	t.Log("attempts repeated:", repeats)
	assert.True(t, repeats >= 1 && int(repeats) <= 2*len(workers), "%d attempts were repeated", repeats)

	again := start(t, "submit "+job)
	assert.Equal(t, exitFailure, again.wait())
	assert.Contains(t, again.output(), "the file exists; -y overwrites it")
	succeed(t, "submit -y -i in.mp4 -t 1 -c copy out.mkv")
	assert.Less(t, testmedia.Probe(t, download(t, bucket)+"/out.mkv").Format.Duration, 2.0)
	failed, _, _ := strings.Cut(again.output(), "\n")
	var recorded []byte
	for _, event := range append(s.history(id), s.history(failed)...) {
		recorded, err = proto.MarshalOptions{}.MarshalAppend(recorded, event)
		require.NoError(t, err)
	}
	assert.Contains(t, string(recorded), "drawtext", "the payloads can be read")
	for _, private := range []string{clustertest.AccessKey, clustertest.SecretKey, "endpoint="} {
		assert.NotContains(t, string(recorded), private)
	}

	for _, worker := range workers[1:] {
		worker.signal(syscall.SIGTERM)
		assert.Zero(t, worker.wait())
	}
	start(t, "worker --store %s --scratch %s", place, scratch).await("waiting for work")
	assert.Empty(t, clustertest.Tree(t, scratch), "a new worker removes what the killed one has left")
}

func TestAJobOfVeryManyPiecesIsCancelled(t *testing.T) {
	testenv.Long(t)
	folder, s := film(t, "32x32", 2600), startServer(t)
	require.NoError(t, os.WriteFile(folder+"/out.mkv", []byte("earlier"), 0o666))
	id := succeed(t, "submit --detach -y --chunk-length 1 -i in.mp4 -an -c:v ffv1 out.mkv")
	assert.Contains(t, succeed(t, "status %s", id), "waiting for a worker on gofilter-cpu")
	start(t, "worker --store %s", folder)
	waiting := start(t, "status --wait %s", id)
	waiting.await("pieces made")
	assert.Regexp(t, ` of 2\d\d\d pieces made`, waiting.output())
	until(t, "a piece", func() bool { return len(s.pending(id)) < 1000 })
	require.Greater(t, len(clustertest.Tree(t, folder)), 5)

	succeed(t, "cancel %s", id)
	assert.Equal(t, exitFailure, waiting.wait())
	until(t, "the list", func() bool { return succeed(t, "status") == id+"  out.mkv  cancelled" })
	assert.Equal(t, []string{"in.mp4", "out.mkv"}, clustertest.Tree(t, folder))
	earlier, err := os.ReadFile(folder + "/out.mkv")
	require.NoError(t, err)
	assert.Equal(t, "earlier", string(earlier))
	assert.Equal(t, exitFailure, start(t, "cancel %s", id).wait())
}

func TestAWorkerThatIsStoppedHandsItsPieceBack(t *testing.T) {
	testenv.Long(t)
	const job = "-i in.mp4 -an -vf scale=1280:720 -c:v ffv1 "
	folder, scratch, s := film(t, "64x36", 20), t.TempDir(), startServer(t)
	first := start(t, "worker --drain 0 --store %s --scratch %s", folder, scratch)
	id := succeed(t, "submit --detach --chunk-length 10 "+job+"out.mkv")
	until(t, "a piece in progress", func() bool { return s.isMaking(id, first) && len(clustertest.Tree(t, scratch)) > 2 })
	first.signal(syscall.SIGTERM)
	assert.Zero(t, first.wait())
	assert.Empty(t, clustertest.Tree(t, scratch))
	assert.False(t, s.isMaking(id, first), "the server need not wait for a missed heartbeat")

	start(t, "worker --store %s", folder)
	succeed(t, "status --wait %s", id)
	assert.EqualValues(t, 1, s.repeats(id))
	plain(t, folder, job+"plain.mkv")
	assert.Equal(t, clustertest.Contents(t, folder+"/plain.mkv"), clustertest.Contents(t, folder+"/out.mkv"))
}

func TestEachKindOfWorkerHasItsOwnQueue(t *testing.T) {
	testenv.Long(t)
	testenv.RequireSimulator(t)
	folder := film(t, "320x180", 4)
	startServer(t)
	start(t, "worker --store %s", folder)
	const job = "--chunk-length 2 -i in.mp4 -vf hflip -c:v h264 "
	onGPU := succeed(t, "submit --detach --gpu "+job+"gpu.mp4")
	succeed(t, "submit "+job+"cpu.mp4")
	assert.Contains(t, succeed(t, "status %s", onGPU), "waiting for a worker on gofilter-gpu")

	start(t, "worker --device cuda --store %s", folder)
	succeed(t, "status --wait %s", onGPU)
	software, err := os.ReadFile(folder + "/cpu.mp4")
	require.NoError(t, err)
	assert.True(t, bytes.Contains(software, []byte("x264 - core")))
	assert.NotEmpty(t, testenv.NVENCSettingsIn(t, folder+"/gpu.mp4"))
	assert.Equal(t, testmedia.Times(t, folder+"/cpu.mp4"), testmedia.Times(t, folder+"/gpu.mp4"))
}

func TestTheTrialRunsAList(t *testing.T) {
	testenv.Long(t)
	folder, list := film(t, "64x36", 4), filepath.Join(t.TempDir(), "jobs.txt")
	require.NoError(t, os.WriteFile(list, []byte("gofilter --chunk-length 2 -i in.mp4 a.mp4\n-i absent.mp4 b.mp4\n-i in.mp4 c.flac\n"), 0o666))
	trial := start(t, "trial --port 0 --store %s --list %s", folder, list)
	assert.Equal(t, exitFailure, trial.wait())
	assert.Contains(t, trial.output(), "b.mp4: failed: absent.mp4")
	assert.Contains(t, trial.output(), "1 of 3 jobs have not succeeded")
	assert.Equal(t, []string{"a.mp4", "c.flac", "in.mp4"}, clustertest.Tree(t, folder))
}

func TestTheEndOfATrialCancelsItsJobs(t *testing.T) {
	testenv.Long(t)
	folder, port := film(t, "32x32", 200), freePort(t)
	useServer(t, port)
	trial := start(t, "trial --port %s --store %s", strconv.Itoa(port), folder)
	trial.await("Ctrl-C")
	start(t, "submit --chunk-length 1 -i in.mp4 out.mp4").await("pieces made")
	trial.signal(syscall.SIGINT)
	assert.Zero(t, trial.wait())
	assert.Equal(t, []string{"in.mp4"}, clustertest.Tree(t, folder))
}
