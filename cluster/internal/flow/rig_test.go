package flow

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"

	"github.com/gofilter/gofilter/cluster/internal/clustertest"
	"github.com/gofilter/gofilter/cluster/internal/sandbox"
	"github.com/gofilter/gofilter/cluster/internal/step"
	"github.com/gofilter/gofilter/cluster/internal/store"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/cli"
	"github.com/gofilter/gofilter/internal/testkit/testmedia"
)

func TestMain(m *testing.M) {
	step.ServeIfChild()
	os.Exit(m.Run())
}

// rig runs the real activities in the SDK's test environment, on a folder that has in.mkv.
type rig struct {
	*testing.T
	worker *Worker
	folder string
	// before, unless it is nil, is called as each attempt starts.
	before func(activity string, attempt int32)

	mu      sync.Mutex
	started map[string]int
}

var clip struct {
	sync.Once
	data []byte
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	return newSerialRig(t)
}

func newSerialRig(t *testing.T) *rig {
	clip.Do(func() {
		clip.data = testmedia.FFmpeg(t, "-f lavfi -i testsrc2=96x64:r=10:d=3 -f lavfi -i sine=d=3 -c:v libx264 -g 5 -c:a flac -f matroska -")
	})
	r := &rig{T: t, folder: t.TempDir()}
	r.write("in.mkv", string(clip.data))
	files, err := store.Open(t.Context(), r.folder)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, files.Close()) })
	r.worker = &Worker{
		Store: files, Scratch: t.TempDir(), Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
		Machine: step.Machine{Device: hwctx.Config{Kind: hwctx.CPU}, Unconfined: sandbox.Check() != nil},
	}
	return r
}

func (r *rig) path(key string) string { return filepath.Join(r.folder, key) }

func (r *rig) write(key, text string) {
	require.NoError(r, os.MkdirAll(filepath.Dir(r.path(key)), 0o777))
	require.NoError(r, os.WriteFile(r.path(key), []byte(text), 0o666))
}

func (r *rig) read(key string) string {
	text, err := os.ReadFile(r.path(key))
	require.NoError(r, err)
	return string(text)
}

func (r *rig) tree() []string { return clustertest.Tree(r, r.folder) }

func requestOf(t testing.TB, command string, values ...string) Request {
	parsed, err := cli.ParseRemote(testmedia.Words(command, values...))
	require.NoError(t, err)
	return Request{Job: parsed.Job, ChunkLength: parsed.ChunkLength, Overwrite: parsed.Overwrite}
}

// run does not check the request, as a client need not.
func (r *rig) run(command string, values ...string) (Result, error) {
	return r.runRequest(requestOf(r, command, values...))
}

func (r *rig) runRequest(request Request) (result Result, err error) {
	r.started = map[string]int{}
	env := newEnvironment(r.worker)
	env.SetOnActivityStartedListener(func(info *activity.Info, _ context.Context, _ converter.EncodedValues) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.started[info.ActivityType.Name]++; r.before != nil {
			r.before(info.ActivityType.Name, info.Attempt)
		}
	})
	env.ExecuteWorkflow(workflowName, request)
	err = env.GetWorkflowResult(&result)
	assert.Empty(r, clustertest.Tree(r, r.worker.Scratch))
	return result, err
}

func (r *rig) succeed(command string, values ...string) Result {
	result, err := r.run(command, values...)
	require.NoError(r, err)
	return result
}

// refuse requires a job to fail at its first attempt, and to leave the store as it was.
func (r *rig) refuse(message, command string, values ...string) {
	r.Helper()
	before := r.tree()
	_, err := r.run(command, values...)
	require.Error(r, err, command)
	assert.Contains(r, explain(err), message)
	assert.Equal(r, 1, r.started[cutActivity], command)
	assert.LessOrEqual(r, r.started[joinActivity], 1, command)
	assert.Equal(r, before, r.tree(), command)
}
