package pipeline

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofilter/gofilter/internal/gate"
)

// ErrInterrupted is matched, with errors.Is, by what Run returns when Interrupt has left an output short.
var ErrInterrupted = errors.New("interrupted")

// An interrupted job waits longestBlock for its outputs, and from then on longestWrite for each write.
const (
	longestBlock = 3 * time.Second
	longestWrite = 500 * time.Millisecond
)

var errBlocked = fmt.Errorf("%w while it was blocked", ErrInterrupted)

// Interrupt is Stop for a request that may not come from the job's owner, such as a signal. A job that is
// live or endless has no other end, and Run returns nil. For any other, Run returns ErrInterrupted: its files
// are finished, but replace no earlier ones, and the error says where they are. An output that is blocked
// 3 s later is given up, also with ErrInterrupted.
func (p *Pipeline) Interrupt() {
	if !p.interrupted.Swap(true) {
		p.Stop()
		go p.unblock()
	}
}

// unblock gives up on the destinations that hold up the end.
func (p *Pipeline) unblock() {
	const interval = 100 * time.Millisecond
	for wait := longestBlock; sleep(p.life, wait) == nil; wait = interval {
		p.files.giveUp(errBlocked)
		for _, d := range p.destinations() {
			// To move the index of a large file takes long, and waits for no one.
			if asked := d.awaited.Load(); asked != nil && !d.target.staged && time.Since(*asked) >= longestWrite {
				d.giveUp(errBlocked)
			}
		}
	}
}

// isCutShort is asked when a stop has ended the reading. Beside an endless output, others may still have ends.
func (p *Pipeline) isCutShort() bool {
	isShort := func(out *output) bool {
		return !out.isEndless() && slices.ContainsFunc(out.tracks, func(t *track) bool { return !t.ended })
	}
	return p.interrupted.Load() && (p.hasEnd() || !p.isLive() && slices.ContainsFunc(p.outputs, isShort))
}

// keepParts is the commit of a job that was cut short.
func (p *Pipeline) keepParts() error {
	var notes []string
	for _, out := range p.outputs {
		for _, d := range out.writer.destinations {
			if d.isLost() || out.isEmpty() {
				continue
			}
			aside, err := d.access.CommitPart()
			switch name := outputName(d.config.URL); {
			case err != nil:
				return gateFailure(err)
			case aside != "":
				notes = append(notes, fmt.Sprintf("%s is as it was, and the part that was made is in %s", name, shortened(aside)))
			case d.target.isOnDisk() && d.format.Name() != "null":
				notes = append(notes, name+" has the part that was made")
			}
		}
	}
	for i, access := range []*gate.Access{p.files.access, p.files.encoders} {
		switch aside, err := access.CommitPart(); {
		case err != nil:
			return gateFailure(err)
		case aside != "":
			notes = append(notes, fmt.Sprintf("what the %s wrote is in %s", []string{"filters", "encoders"}[i], shortened(aside)))
		}
	}
	reached := " at " + p.Stats().Time.Round(10*time.Millisecond).String()
	return fmt.Errorf("%w%s", ErrInterrupted, strings.Join(append([]string{reached}, notes...), "; "))
}

// shortened leaves the working folder out of a path from the gate.
func shortened(path string) string {
	return strings.TrimPrefix(path, filepath.Clean(gate.Place("."))+"/")
}
