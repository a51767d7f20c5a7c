package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/internal/secret"
	"github.com/gofilter/gofilter/pipeline"
	"github.com/gofilter/gofilter/pipeline/resume"
)

var planFormats = map[string]func(pipeline.Plan) string{
	"text": pipeline.Plan.String, "dot": pipeline.Plan.Graphviz,
	"json": func(plan pipeline.Plan) string { return string(plan.JSON()) },
}

func (c *command) run(ctx context.Context) error {
	if c.chunkLength != 0 && c.resumeFolder == "" && c.explain == nil {
		return usage("--chunk-length needs --resume FOLDER, where the chunks are kept")
	}
	console := newConsole(os.Stderr, c.level, isNamedFFmpeg())
	c.job.Logger = slog.New(logHandler{console: console})
	av.SetLogger(c.job.Logger)
	for _, remark := range c.remarks {
		c.job.Logger.Log(ctx, remark.Level, secret.Text(remark.Message))
	}
	if c.level <= slog.LevelDebug || c.level <= slog.LevelInfo && (isNamedFFmpeg() || len(c.job.Outputs) == 0) {
		c.job.Describe = console.describe
	}
	for _, prepare := range c.preparations {
		if err := prepare(); err != nil {
			return err
		}
	}
	if c.explain == nil {
		c.askToOverwrite()
	}
	err := c.runJob(ctx, console)
	switch {
	case errors.Is(err, pipeline.ErrNoOutput):
		return errNoOutput
	case errors.Is(err, fs.ErrExist) && !c.keep && !c.overwrite:
		return fmt.Errorf("%w; -y overwrites it", err)
	}
	return err
}

func (c *command) runJob(ctx context.Context, console *console) error {
	files := gate.New()
	defer files.Close()
	for _, path := range c.read {
		files.Protect(path)
	}
	c.job.SDP = func(text string) error { return c.writeSDP(ctx, files, text) }
	calmMonitor(c.job)
	requests := catchSignals()
	if err := limitCPUTime(c.cpuLimit, requests); err != nil {
		return err
	}
	opening := gate.WithLoan(fault.WithWording(ctx, fault.Flags), gate.Loan{Gate: files, Overwrite: c.overwrite})
	p, err := openUnless(opening, c.open, requests)
	if err != nil {
		return err
	}
	defer p.Close()
	if explained, only := p.(explanation); only {
		_, err := fmt.Print(c.explain(explained.plan))
		return err
	}
	ctx, release := c.stopOnRequest(ctx, p, requests)
	defer release()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	progress, err := c.newProgress(console, files, fail)
	if err != nil {
		return err
	}
	if isNamedFFmpeg() && c.level <= slog.LevelInfo {
		console.println(ffmpegStarted)
	}
	done := make(chan error)
	go func() { done <- p.Run(ctx) }()
	return progress.follow(p, done)
}

// runner is an open job, plain or in chunks.
type runner interface {
	Run(context.Context) error
	Stats() pipeline.Stats
	Stop()
	Interrupt()
	Close()
}

// explanation is a job that is opened only for its plan.
type explanation struct {
	runner
	plan pipeline.Plan
}

func (c *command) open(ctx context.Context) (runner, error) {
	switch {
	case c.explain != nil:
		return c.openToExplain(ctx)
	case c.resumeFolder != "":
		return resume.Open(ctx, c.job, resume.Config{Folder: c.resumeFolder, ChunkLength: c.chunkLength})
	}
	return pipeline.Open(ctx, c.job)
}

func (c *command) openToExplain(ctx context.Context) (_ runner, err error) {
	var chunks *pipeline.Chunks
	if c.resumeFolder != "" || c.chunkLength != 0 {
		job := c.job
		job.Logger, job.Outputs = slog.New(slog.DiscardHandler), slices.Clone(job.Outputs)
		for i := range job.Outputs {
			job.Outputs[i].Overwrite = true // since nothing is written
		}
		if chunks, err = pipeline.Cut(ctx, job, pipeline.Cutting{Length: c.chunkLength}); err != nil {
			return nil, err
		}
	}
	p, err := pipeline.Open(ctx, c.job)
	if err != nil {
		return nil, err
	}
	plan := p.Plan()
	plan.Chunks = chunks
	return explanation{p, plan}, nil
}

// writeSDP does so at once, since a receiver needs it while the job runs.
func (c *command) writeSDP(ctx context.Context, files *gate.Gate, text string) error {
	if c.sdpPath == "" {
		_, err := fmt.Printf("SDP:\n%s\n", text)
		return err
	}
	access := files.Access(ctx, gate.Rights{Overwrite: c.overwrite, FillsEmpty: true})
	access.GoLive()
	file, err := access.Create(strings.TrimPrefix(c.sdpPath, "file:"), gate.Replacing)
	if err != nil {
		return err
	}
	_, err = file.Write([]byte(text))
	return cmp.Or(err, file.Close(), files.Commit(access))
}

// askToOverwrite asks about each output that exists, if there is someone to answer.
func (c *command) askToOverwrite() {
	if c.overwrite || c.keep || !c.mayReadKeys() || !term.IsTerminal(int(os.Stdin.Fd())) || !inForeground() {
		return
	}
	for i, out := range c.job.Outputs {
		if info, err := os.Stat(out.URL); err == nil && info.Mode().IsRegular() {
			fmt.Fprintf(os.Stderr, "gofilter: %s exists. Overwrite it? [y/N] ", printable(out.URL))
			var answer string
			_, _ = fmt.Scanln(&answer) // no answer is no
			c.job.Outputs[i].Overwrite = strings.HasPrefix(strings.ToLower(answer), "y")
		}
	}
}
