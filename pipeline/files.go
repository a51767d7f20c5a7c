package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
)

// jobFiles is a job's place at the gate. Each container has an access of its own.
type jobFiles struct {
	gate *gate.Gate
	lent bool
	// access serves the inputs and the filters. That of the encoders lets them add to their own logs.
	access, encoders *gate.Access
	// patience ends their waits for pipes and servers.
	patience context.Context
	giveUp   context.CancelCauseFunc
}

func (p *Pipeline) newFiles(ctx context.Context) jobFiles {
	loan, lent := gate.LoanIn(ctx)
	if !lent {
		loan = gate.Loan{Gate: gate.New(), Overwrite: !slices.ContainsFunc(p.job.Outputs, func(out Output) bool { return !out.Overwrite })}
	}
	f := jobFiles{gate: loan.Gate, lent: lent}
	f.patience, f.giveUp = context.WithCancelCause(p.life)
	rights := gate.Rights{Overwrite: loan.Overwrite, FillsEmpty: true, Failed: func(err *gate.Error) { p.fail(endpoint.GateFailure(err)) }}
	f.encoders = f.gate.Access(f.patience, rights)
	rights.Reads = true
	f.access = f.gate.Access(f.patience, rights)
	return f
}

// create is for native filters.
func (f jobFiles) create(path string) (io.WriteCloser, error) {
	if path == "-" {
		return f.access.Borrow(endpoint.OutputName(path), int(os.Stdout.Fd()))
	}
	return f.access.Create(path, gate.Replacing)
}

// beginFiles lets a job that cannot be done again, or will never be done, replace files as it goes.
func (p *Pipeline) beginFiles() error {
	if !p.hasEnd() {
		p.files.access.GoLive()
		p.files.encoders.GoLive()
	}
	for _, out := range p.outputs {
		if p.muxers.Live || out.isEndless() {
			out.writer.GoLive()
		}
	}
	return endpoint.GateFailure(p.files.gate.Begin())
}

// finish puts the files in their places only when all are whole.
func (p *Pipeline) finish() error {
	if err := p.finishWriting(); err != nil {
		return err
	}
	losses := p.muxers.Wait()
	switch {
	case p.life.Err() != nil:
		return context.Cause(p.life)
	case !p.cutShort && (len(losses) == 0 || !p.hasEnd()):
		losses = append(losses, p.muxers.Commit(p.files.access, p.files.encoders))
	case p.interrupted.Load():
		losses = append(losses, p.keepParts())
	}
	return errors.Join(losses...)
}

// finishWriting closes all that writes a file, since some filters and encoders do so only then.
func (p *Pipeline) finishWriting() error {
	for _, g := range p.graphs {
		if err := g.close(); err != nil {
			return err
		}
	}
	for _, out := range p.outputs {
		if out.scheduled.IsRemoved() || p.cutShort && out.writer.IsEmpty() {
			continue
		}
		if err := p.checkFilled(out); err != nil {
			return out.failure(err)
		}
		if err := out.writer.Finish(); err != nil {
			return out.failure(err)
		}
	}
	for _, t := range p.tracks {
		if t.encoder != nil && !t.output.scheduled.IsRemoved() {
			t.encoder.Finish()
		}
	}
	for _, in := range p.inputs {
		if !in.isSource() {
			in.demuxer.Finish()
		}
	}
	return nil
}

// keepParts is the commit of a job that was cut short.
func (p *Pipeline) keepParts() error {
	notes, err := p.muxers.CommitParts()
	if err != nil {
		return err
	}
	for i, access := range []*gate.Access{p.files.access, p.files.encoders} {
		switch aside, err := endpoint.CommitPart(access); {
		case err != nil:
			return err
		case aside != "":
			notes = append(notes, fmt.Sprintf("what the %s wrote is in %s", []string{"filters", "encoders"}[i], aside))
		}
	}
	reached := " at " + p.Stats().Time.Round(10*time.Millisecond).String()
	return fmt.Errorf("%w%s", ErrInterrupted, strings.Join(append([]string{reached}, notes...), "; "))
}
