package graph

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/rehearse"
)

// A Rehearsal runs a graph over a whole stream at almost no cost, since it does no work on pictures. It then knows how the
// real graph can start at any frame. Package pipeline cuts jobs into chunks with it. Sound passes through its real filters.
type Rehearsal struct {
	// Graph takes pictures in the format that RehearsalFormat gives. The caller closes it.
	*Graph
	notes *rehearse.Rehearsal
}

// RehearsalFormat returns that of the pictures which stand for real ones. They need only their times and their flags.
func RehearsalFormat(timeBase frame.Rational) frame.Format {
	return frame.Format{Width: rehearse.Side, Height: rehearse.Side, Pixel: rehearse.Pixel, TimeBase: timeBase}
}

// WholeStreamError says why a graph cannot start in mid-stream.
type WholeStreamError struct{ Reason error }

func (e *WholeStreamError) Error() string { return e.Reason.Error() }

// Rehearse opens the rehearsal of a graph that New would open with the same arguments, or gives a *WholeStreamError.
func Rehearse(d *Description, config Config) (*Rehearsal, error) {
	planned, err := NewPlan(d, config)
	if err != nil {
		return nil, err
	}
	notes, err := rehearse.New(planned.wiring, planned.plan)
	if err != nil {
		return nil, &WholeStreamError{err}
	}
	g, err := New(&Description{d.text, notes.Skeleton}, config.rehearsed(d))
	if err != nil {
		return nil, &WholeStreamError{fmt.Errorf("its timing cannot be found without its pictures (%w)", err)}
	}
	for i := range config.Outputs {
		format, _ := planned.Output(i)
		if own, _ := g.plan.Output(i); own.TimeBase != format.TimeBase {
			_ = g.Close() // it has had no frame
			return nil, &WholeStreamError{fmt.Errorf("the time base of its output %d depends on its pictures", i)}
		}
	}
	notes.Planned(g.plan.plan)
	return &Rehearsal{g, notes}, nil
}

// rehearsed returns the Config for the skeleton, in which the Filters of the ends are already.
func (c Config) rehearsed(d *Description) Config {
	c.Inputs, c.Outputs, c.Placement, c.Threads = slices.Clone(c.Inputs), slices.Clone(c.Outputs), OnCPU, 1
	for i, in := range c.Inputs {
		if c.Inputs[i].Filters = nil; in.Format.Media == frame.Video {
			c.Inputs[i] = Input{Format: RehearsalFormat(in.Format.TimeBase), FrameRate: in.FrameRate, Still: in.Still, Loop: in.Loop}
		}
	}
	hasSound := false
	for i, port := range d.wiring.Outputs {
		if c.Outputs[i].Filters, hasSound = nil, hasSound || port.Media == frame.Audio; port.Media == frame.Video {
			c.Outputs[i] = Output{Interlaced: true}
		}
	}
	if !hasSound {
		c.Logger = slog.New(slog.DiscardHandler)
	}
	return c
}

// Never stands for the number of a frame where none is wanted.
const Never = rehearse.Never

// Entry is a place in mid-stream at which a graph can start. It can be stored as JSON.
type Entry struct{ entry rehearse.Entry }

// MarshalJSON implements json.Marshaler.
func (e *Entry) MarshalJSON() ([]byte, error) { return json.Marshal(e.entry) }

// UnmarshalJSON implements json.Unmarshaler.
func (e *Entry) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &e.entry) }

// Check is for a rehearsal that has run. It gives a *WholeStreamError if that has shown that the graph has no Entry.
func (r *Rehearsal) Check() error {
	if err := r.notes.Check(); err != nil {
		return &WholeStreamError{err}
	}
	return nil
}

// Entry comes after Check. It is given, for each output, the number of the first frame that must be right, or Never. Earlier
// frames may come out too, and may be wrong.
func (r *Rehearsal) Entry(outputs []int64) *Entry { return &Entry{r.notes.Entry(outputs)} }

// Input returns the number of the first frame that an input needs, or Never. Send discards any that come before it.
func (e *Entry) Input(index int) int64 { return e.entry.Inputs[index].Number }

// excludes may be called on nil.
func (e *Entry) excludes(input int, f *frame.Frame) bool {
	return e != nil && e.Input(input) > 0 && e.Input(input) != Never && f.PTS() < e.entry.Inputs[input].PTS
}

// Files lists the values of the graph's options that may name a file.
func (d *Description) Files() (paths []string) {
	for _, node := range d.wiring.Nodes {
		paths = append(paths, node.Files()...)
	}
	return paths
}
