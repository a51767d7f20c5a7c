package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/workflow/v1"
	"gocloud.dev/blob"

	"github.com/gofilter/gofilter/cluster/internal/clustertest"
	"github.com/gofilter/gofilter/cluster/internal/local"
	"github.com/gofilter/gofilter/cluster/internal/step"
	"github.com/gofilter/gofilter/internal/testkit/loopback"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

// asCommand, in its environment, makes the test binary the command.
const asCommand = "GOFILTER_TEST_AS_COMMAND"

const patience = 3 * time.Minute

func TestMain(m *testing.M) {
	switch step.ServeIfChild(); {
	case os.Getenv(asCommand) != "":
		main()
	case testenv.IsLong():
		loopback.Enter()
		testenv.Main(m)
	default:
		m.Run()
	}
}

// process is a program that the test has started, and that ends with it.
type process struct {
	t     *testing.T
	cmd   *exec.Cmd
	log   string
	ended chan struct{}
}

func startProcess(t *testing.T, cmd *exec.Cmd) *process {
	p := &process{t: t, cmd: cmd, log: filepath.Join(t.TempDir(), "log"), ended: make(chan struct{})}
	log, err := os.Create(p.log)
	require.NoError(t, err)
	defer log.Close()
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = log, log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // wait gives the status
		close(p.ended)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it may have ended
		if <-p.ended; t.Failed() {
			output := p.output()
			t.Logf("%v:\n%s", cmd.Args[1:], output[max(len(output)-4000, 0):])
		}
	})
	return p
}

// start runs gofilter-cluster.
func start(t *testing.T, command string, values ...string) *process {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.Command(self, testmedia.Words(command, values...)...)
	cmd.Env = append(os.Environ(), asCommand+"=1")
	return startProcess(t, cmd)
}

// succeed runs gofilter-cluster to its end, and returns what it has printed.
func succeed(t *testing.T, command string, values ...string) string {
	t.Helper()
	p := start(t, command, values...)
	require.Zero(t, p.wait(), command)
	return strings.TrimSpace(p.output())
}

func (p *process) output() string {
	text, err := os.ReadFile(p.log)
	assert.NoError(p.t, err)
	return string(text)
}

func (p *process) await(text string) {
	p.t.Helper()
	until(p.t, "the words "+text, func() bool { return strings.Contains(p.output(), text) })
}

// child returns the folder in /proc of a child, or "".
func (p *process) child() string {
	statuses, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range statuses {
		if status, _ := os.ReadFile(path); strings.Contains(string(status), fmt.Sprintf("\nPPid:\t%d\n", p.cmd.Process.Pid)) {
			return filepath.Dir(path)
		}
	}
	return ""
}

func (p *process) signal(signal syscall.Signal) { require.NoError(p.t, p.cmd.Process.Signal(signal)) }

func (p *process) wait() (status int) {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(patience):
		require.FailNow(p.t, "the process has not ended", "%v", p.cmd.Args)
	}
	return p.cmd.ProcessState.ExitCode()
}

func until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(50 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "waiting for %s", what)
	}
}

func freePort(t *testing.T) int {
	port, err := local.FreePort()
	require.NoError(t, err)
	return port
}

// server is a Temporal server that keeps its state on the disk, and that the commands of the test use.
type server struct {
	*local.Server
	t        *testing.T
	port     int
	database string
}

func startServer(t *testing.T) *server {
	s := &server{t: t, port: freePort(t), database: filepath.Join(t.TempDir(), "temporal.db")}
	s.start()
	useServer(t, s.port)
	return s
}

func useServer(t *testing.T, port int) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "TEMPORAL_") {
			t.Setenv(name, "") // so that it comes back
			require.NoError(t, os.Unsetenv(name))
		}
	}
	t.Setenv("TEMPORAL_CONFIG_FILE", os.DevNull)
	t.Setenv("TEMPORAL_ADDRESS", fmt.Sprint("127.0.0.1:", port))
}

func (s *server) start() {
	var err error
	s.Server, err = local.Start(s.t.Context(), s.port, s.database)
	require.NoError(s.t, err)
	s.t.Cleanup(s.Stop)
}

func (s *server) pending(id string) []*workflow.PendingActivityInfo {
	described, err := s.Client.DescribeWorkflow(s.t.Context(), id, "")
	require.NoError(s.t, err)
	return described.RawResponse.GetPendingActivities()
}

// isMaking reports whether the server has a worker down as making a piece.
func (s *server) isMaking(id string, worker *process) bool {
	for _, a := range s.pending(id) {
		if a.GetActivityType().GetName() == "MakePieces" && a.GetState() == enums.PENDING_ACTIVITY_STATE_STARTED &&
			strings.HasPrefix(a.GetLastWorkerIdentity(), fmt.Sprint(worker.cmd.Process.Pid, "@")) {
			return true
		}
	}
	return false
}

func (s *server) history(id string) (events []*history.HistoryEvent) {
	for list := s.Client.GetWorkflowHistory(s.t.Context(), id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); list.HasNext(); {
		event, err := list.Next()
		require.NoError(s.t, err)
		events = append(events, event)
	}
	return events
}

// repeats counts the attempts that were not an activity's first.
func (s *server) repeats(id string) (count int32) {
	for _, event := range s.history(id) {
		count += max(event.GetActivityTaskStartedEventAttributes().GetAttempt()-1, 0)
	}
	return count
}

// startS3 returns a store in SeaweedFS, and its bucket.
func startS3(t *testing.T) (place string, bucket *blob.Bucket) {
	clustertest.SetCredentials(t) // from which the server takes its own
	folder, port := t.TempDir(), strconv.Itoa(freePort(t))
	cmd := exec.Command("weed", testmedia.Words("server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=256 "+
		"-volume.max=30 -volume.minFreeSpace=1MiB -filer.localSocket=filer.sock -s3 -s3.localSocket=s3.sock -s3.port.iceberg=0 -s3.port=%s", port)...)
	for _, flag := range strings.Fields("master.port master.port.grpc volume.port volume.port.grpc filer.port filer.port.grpc s3.port.grpc") {
		cmd.Args = append(cmd.Args, fmt.Sprintf("-%s=%d", flag, freePort(t)))
	}
	cmd.Dir = folder
	startProcess(t, cmd)
	endpoint := "http://127.0.0.1:" + port
	until(t, "the S3 server", func() bool {
		response, err := http.Get(endpoint)
		return err == nil && response.Body.Close() == nil
	})
	place = clustertest.BucketAt(endpoint)
	bucket, err := blob.OpenBucket(t.Context(), place)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, bucket.Close()) })
	var client *s3.Client
	require.True(t, bucket.As(&client))
	_, err = client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: new("media")})
	require.NoError(t, err)
	return place, bucket
}
