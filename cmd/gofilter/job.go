package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/pipeline"
)

var planFormats = map[string]func(pipeline.Plan) string{
	"text": pipeline.Plan.String, "dot": pipeline.Plan.Graphviz,
	"json": func(plan pipeline.Plan) string { return string(plan.JSON()) },
}

func (c *command) run(ctx context.Context) error {
	console := newConsole(os.Stderr, c.level)
	c.job.Logger = slog.New(logHandler{console: console})
	av.SetLogger(c.job.Logger)
	if c.explain == nil {
		c.askToOverwrite()
	}
	err := c.runJob(ctx, console)
	if errors.Is(err, fs.ErrExist) && !c.keep && !c.overwrite {
		return fmt.Errorf("%w; -y overwrites it", err)
	}
	return err
}

func (c *command) runJob(ctx context.Context, console *console) error {
	files := gate.New()
	defer files.Close()
	for _, script := range c.scripts {
		files.Protect(script)
	}
	calmMonitor(c.job)
	requests := catchSignals()
	opening := gate.WithLoan(fault.WithWording(ctx, fault.Flags), gate.Loan{Gate: files, Overwrite: c.overwrite})
	p, err := openUnless(opening, c.job, requests)
	if err != nil {
		return err
	}
	defer p.Close()
	if c.explain != nil {
		_, err := fmt.Print(c.explain(p.Plan()))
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
	done := make(chan error)
	go func() { done <- p.Run(ctx) }()
	return progress.follow(p, done)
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
