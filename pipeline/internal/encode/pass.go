package encode

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
)

// Pass is one of several encodings of the same video. The zero Pass is the only one.
type Pass struct {
	// Number is 1 to write the log at Path, 2 to read it, and 3 for both.
	Number int
	Path   string
	Create func(path string) (io.WriteCloser, error)
}

func (p Pass) writes() bool { return p.Number&1 != 0 }

func (p Pass) reads() bool { return p.Number&2 != 0 }

// isOneOfPasses also knows the encoders' own ways to ask for that.
func (e *Encoder) isOneOfPasses() bool {
	_, byParameter := setting(e.Options, "pass")
	return e.Pass.Number != 0 || byParameter || strings.Contains(e.Options["flags"], "pass")
}

// preparePass adds to the options, and returns the earlier log if the encoder does not read that itself.
func (e *Encoder) preparePass(options av.Options) (log string, err error) {
	if e.Pass.Number == 0 || e.hardware != nil {
		return "", nil
	}
	if _, hasOwnLog := setting(options, "stats", "x265-stats"); e.Pass.reads() && !hasOwnLog {
		text, err := os.ReadFile(e.Pass.Path)
		if log = string(text); err != nil {
			return "", fmt.Errorf("the log of its first pass cannot be read: %w", err)
		}
	}
	if e.Pass.writes() {
		options["flags"] += "+pass1"
	}
	if e.Pass.reads() {
		options["flags"] += "+pass2"
	}
	if e.pass != nil {
		e.pass(tuning{e.candidate, options}, e.Pass.Number, e.Pass.Path)
		return "", nil
	}
	return log, nil
}

// writePassLog is called after each packet, and at the end.
func (e *Encoder) writePassLog() (err error) {
	if !e.Pass.writes() || e.pass != nil || e.hardware != nil {
		return nil
	}
	if e.passLog == nil {
		if e.passLog, err = e.Pass.Create(e.Pass.Path); err != nil {
			e.passLog = nil
			return err
		}
	}
	_, err = io.WriteString(e.passLog, e.context.PassLog())
	return err
}

func (e *Encoder) closePassLog() error {
	log := e.passLog
	if e.passLog = nil; log == nil {
		return nil
	}
	return log.Close()
}
