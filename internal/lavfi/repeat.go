package lavfi

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// Filters that mix streams or frames take a stream to end where its last picture begins. So if that is held, they
// get it again at the stream's rate until it ends.

// Spacing follows the times of a stream, whose rate alone may make all of its pictures seem held.
type Spacing struct {
	begun          bool
	last, shortest int64
}

// Note is given each picture in turn.
func (s *Spacing) Note(f *frame.Frame) {
	if step := f.PTS() - s.last; s.begun && step > 0 && (s.shortest == 0 || step < s.shortest) {
		s.shortest = step
	}
	s.begun, s.last = f.PTS() != frame.NoTimestamp, f.PTS()
}

// Holds reports whether a picture lasts well longer than both the rate and the earlier pictures say.
func (s *Spacing) Holds(f *frame.Frame, rate frame.Rational) bool {
	return f.PTS() != frame.NoTimestamp && outlastsRate(f, rate) && f.Duration() > s.shortest+s.shortest/2
}

// repeater belongs to an input that leads to such a filter.
type repeater struct {
	// partners are the inputs that it is mixed with. always says that they do not tell whether repeats are needed.
	partners []*entry
	always   bool
	spacing  Spacing
	// held is the latest picture if that is held, carried says how it was sent, and count how often since.
	held    *frame.Frame
	carried bool
	count   int64
}

func (r *Run) addRepeaters() {
	spec := &r.plan.Spec
	for _, f := range spec.Filters {
		if !f.Has(needsEveryFrame) && (!f.Has(mixesInputs) || f.Has(IgnoresPixels)) {
			continue
		}
		var mixed []*entry
		always := f.Has(needsEveryFrame)
		for _, pad := range f.Inputs {
			inputs := spec.lastShown(pad)
			always = always || len(inputs) == 0
			for _, s := range inputs {
				mixed = append(mixed, r.entries[s.input])
			}
		}
		for _, e := range mixed {
			if e.repeater == nil {
				e.repeater = &repeater{}
			}
			e.repeater.partners, e.repeater.always = append(e.repeater.partners, mixed...), e.repeater.always || always
		}
	}
}

// note borrows a picture that is about to be sent. p may be nil.
func (p *repeater) note(f *frame.Frame, rate frame.Rational, carried bool) {
	if p == nil {
		return
	}
	p.release()
	if p.spacing.Note(f); p.spacing.Holds(f, rate) {
		p.held, p.carried = f.Ref(), carried
	}
}

func (p *repeater) release() {
	if p != nil {
		p.held.Release()
		p.held, p.count = nil, 0
	}
}

// changesDuring reports whether an input may have a picture that begins while another's is held.
func (e *entry) changesDuring(held *frame.Frame) bool {
	p, timeBase := &e.latest, av.Rational(held.Format().TimeBase)
	if p.serial == 0 {
		return !p.ended
	}
	start := av.CompareTimes(p.pts, p.timeBase, held.PTS(), timeBase)
	if p.ended {
		return start > 0
	}
	return start != 0 || av.CompareTimes(p.duration, p.timeBase, held.Duration(), timeBase) != 0
}

// Repeats reports whether an input that has no more frames needs Repeat before End.
func (r *Run) Repeats(input int) bool {
	p := r.entries[input].repeater
	return p != nil && p.held != nil &&
		(p.always || p.count > 0 || slices.ContainsFunc(p.partners, func(e *entry) bool { return e.changesDuring(p.held) }))
}

// Repeat sends the last picture of an input that Repeats once more.
func (r *Run) Repeat(input int) error {
	e := r.entries[input]
	p, f := e.repeater, e.repeater.held.Ref()
	timeOf := func(count int64) int64 {
		return p.held.PTS() + av.Rescale(count, av.Rational{Num: e.rate.Den, Den: e.rate.Num}, av.Rational(f.Format().TimeBase))
	}
	p.count++
	start, next, end := timeOf(p.count), timeOf(p.count+1), f.PTS()+f.Duration()
	if end-next <= (next-start)/2 {
		next = end
		p.release()
	}
	f.SetPTS(start)
	f.SetDuration(next - start)
	return r.enter(e, f, p.carried)
}
