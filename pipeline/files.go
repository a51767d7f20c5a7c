package pipeline

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/gate"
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
	rights := gate.Rights{Overwrite: loan.Overwrite, FillsEmpty: true, Failed: func(err *gate.Error) { p.fail(gateFailure(err)) }}
	f.encoders = f.gate.Access(f.patience, rights)
	rights.Reads = true
	f.access = f.gate.Access(f.patience, rights)
	return f
}

// create is for native filters.
func (f jobFiles) create(path string) (io.WriteCloser, error) {
	if path == "-" {
		return f.access.Borrow(outputName(path), int(os.Stdout.Fd()))
	}
	return f.access.Create(path, gate.Replacing)
}

func (f jobFiles) close() {
	if !f.lent {
		f.gate.Close()
	}
}

// gateFailure gives an error of the gate the form of our own, and returns any other as it is.
func gateFailure(err error) error {
	refusal, is := errors.AsType[*gate.Error](err)
	switch {
	case !is:
		return err
	case errors.Is(err, gate.ErrInput), errors.Is(err, gate.ErrTwice):
		return writeFailure(refusal.Name, invalidJobError{refusal.Err})
	}
	return writeFailure(refusal.Name, refusal.Err)
}

// checkFiles makes the refusals that need no writing, once the trials of the graphs have shown what they read.
func (p *Pipeline) checkFiles() error {
	all := p.destinations()
	for i, d := range all {
		switch {
		case p.files.gate.IsInput(d.target.info) && d.format.Name() != "null":
			return writeFailure(d.config.URL, invalidJobError{gate.ErrInput})
		case slices.ContainsFunc(all[:i], func(other *destination) bool { return other.target.isSameFile(&d.target) }):
			return invalid("%s is named as an output twice", outputName(d.config.URL))
		}
	}
	return nil
}

// beginFiles lets a job that cannot be done again, or will never be done, replace files as it goes.
func (p *Pipeline) beginFiles() error {
	if !p.hasEnd() {
		p.files.access.GoLive()
		p.files.encoders.GoLive()
	}
	for _, out := range p.outputs {
		for _, d := range out.writer.destinations {
			if p.isLive() || out.isEndless() {
				d.access.GoLive()
			}
		}
	}
	return gateFailure(p.files.gate.Begin())
}

// commitFiles puts all the job's files in their places, or none.
func (p *Pipeline) commitFiles() error {
	owners := []*gate.Access{p.files.access, p.files.encoders}
	for _, d := range p.destinations() {
		if !d.isLost() {
			owners = append(owners, d.access)
		}
	}
	return gateFailure(p.files.gate.Commit(owners...))
}

// filing is what a container shares with the rest of its job.
type filing struct {
	gate  *gate.Gate
	scope av.Scope
}
