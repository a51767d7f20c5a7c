package step

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/rpc"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"syscall"

	"github.com/gofilter/gofilter/cluster/internal/sandbox"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/pipeline"
)

// Machine has a worker's settings, which no job can change.
type Machine struct {
	Device     hwctx.Config
	Unconfined bool
}

// HasGPU reports whether the worker was given one.
func (m Machine) HasGPU() bool { return m.Device.Kind != hwctx.CPU }

// Run does a step in a child process, which the end of ctx kills. It returns the Chunks of a cut, and leaves the
// files of the other steps in the Scratch.
func (m Machine) Run(ctx context.Context, task Task, scratch *Scratch) (*pipeline.Chunks, error) {
	if err := scratch.prepare(task.Job); err != nil {
		return nil, err
	}
	task.Job = m.settle(task.Job)
	p := &parent{Task: task}
	p.ctx, p.fail = context.WithCancelCause(ctx)
	defer p.fail(nil)
	ended := m.runChild(p, scratch)
	switch outcome := p.outcome.Load(); {
	case p.ctx.Err() != nil:
		return nil, context.Cause(p.ctx)
	case outcome == nil:
		return nil, &Failure{Message: fmt.Sprint("the step's process has ended early: ", ended)}
	case outcome.Failure != nil:
		return nil, outcome.Failure
	case task.Kind == Cut:
		chunks := new(pipeline.Chunks)
		return chunks, json.Unmarshal(outcome.Chunks, chunks)
	}
	return task.Chunks, nil
}

// settle replaces what is the worker's to decide. A job may only narrow its confinement and lower its limits.
func (m Machine) settle(job pipeline.Job) pipeline.Job {
	job.DeviceConfig, job.FilterDevices = m.Device, graph.Devices{}
	job.DeviceConfig.Threads = job.FilterThreads
	if m.Unconfined {
		return job
	}
	confinement := &graph.Confinement{Protocols: []string{generator}}
	if job.Confinement != nil {
		confinement.Filters = job.Confinement.Filters
	}
	asked, most := job.Limits.WithDefaults(), graph.Limits{}.WithDefaults()
	job.Confinement, job.Limits = confinement, graph.Limits{
		FrameSide: min(asked.FrameSide, most.FrameSide), FramePixels: min(asked.FramePixels, most.FramePixels),
		GraphBytes: min(asked.GraphBytes, most.GraphBytes), Filters: min(asked.Filters, most.Filters),
		ExpressionDepth: min(asked.ExpressionDepth, most.ExpressionDepth), BufferedBytes: min(asked.BufferedBytes, most.BufferedBytes),
	}
	return job
}

func (m Machine) runChild(p *parent, scratch *Scratch) error {
	order, err := json.Marshal(p.Order)
	if err != nil {
		return err
	}
	server := rpc.NewServer()
	if err := server.RegisterName("Parent", p); err != nil {
		return err
	}
	sockets, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	ours, theirs := os.NewFile(uintptr(sockets[0]), "child"), os.NewFile(uintptr(sockets[1]), "parent")
	defer theirs.Close()
	go server.ServeConn(ours) // which closes it when the other end is closed

	cmd := exec.CommandContext(p.ctx, sandbox.Self, m.childKind())
	cmd.Args[0], cmd.Dir, cmd.Env = os.Args[0], filepath.Join(scratch.path, outputs), m.environment(scratch)
	cmd.Stdin, cmd.Stderr, cmd.ExtraFiles = bytes.NewReader(order), os.Stderr, []*os.File{theirs}
	// In a session of its own, it misses the Ctrl-C that asks its worker to drain.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGKILL}
	runtime.LockOSThread() // the child is killed when the thread that started it ends
	defer runtime.UnlockOSThread()
	return cmd.Run()
}

func (m Machine) childKind() string {
	switch {
	case m.Unconfined:
		return plainChild
	case m.HasGPU():
		return confinedGPUChild
	}
	return confinedChild
}

// inherited matches the variables that steer libraries. Any other may be a credential.
var inherited = regexp.MustCompile(`^(LD_LIBRARY_PATH|LANG|TZ|HOME|GOMAXPROCS|(LC|CUDA|LIBVA|OCL_ICD|FONTCONFIG)_\w+)=`)

func (m Machine) environment(scratch *Scratch) []string {
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool { return !inherited.MatchString(variable) })
	if !m.Unconfined {
		variables = append(variables, "HOME="+scratch.path) // for the caches of drivers and fonts
	}
	return append(variables, "TMPDIR="+scratch.path, "SVT_LOG=1")
}
