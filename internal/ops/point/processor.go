package point

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/device/bands"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/ops"
)

// running is a member within one processor.
type running struct {
	member
	stager Stager
	// stage is that of the last moment, and table holds its table.
	stage *kernel.Stage
	table *filter.Table
}

type processor struct {
	op      *ops.Point
	canvas  *filter.Canvas
	members []running
	stages  []kernel.Stage
	// Filters that have no effect pass their source on, if that has the right samples. A conversion does
	// not, since an encoder may need the copy.
	mayPass, retags bool
}

func (p *pass) Open(setup filter.Setup) (_ filter.Processor, err error) {
	r := &processor{members: make([]running, len(p.members))}
	r.retags = slices.ContainsFunc(p.members, func(m member) bool { return m.link.Retags })
	r.mayPass = setup.Inputs[0].Format.SameSamples(setup.Output) &&
		(len(p.members) == 1 || !slices.ContainsFunc(p.members, func(m member) bool { return m.link.Open == nil }))
	formats := p.formats()
	formats[0] = setup.Inputs[0].Format
	if r.op, err = ops.NewPoint(setup.Device, formats...); err != nil {
		return nil, err
	}
	for i, m := range p.members {
		if r.members[i].member = m; m.link.Open != nil {
			r.members[i].stager = m.link.Open()
		}
		if r.members[i].table, err = filter.NewTable(setup, nil); err != nil {
			return nil, err
		}
	}
	r.canvas, err = filter.NewCanvas(setup)
	return r, err
}

func (r *processor) gatherStages(in filter.Input) (err error) {
	r.stages = r.stages[:0]
	for i := range r.members {
		m := &r.members[i]
		var stage *kernel.Stage
		if m.stager != nil && !m.Disabled && !in.Disabled {
			stage, err = m.stager(m.Filter, in)
		}
		if err == nil && stage != m.stage && stage != nil && stage.Table != nil {
			err = m.table.Set(filter.Bytes(stage.Table))
		}
		if err != nil {
			return err
		}
		if stage != m.stage {
			r.canvas.Reset()
		}
		if m.stage = stage; stage != nil {
			r.stages = append(r.stages, stage.WithTableAt(m.table.Address()))
		}
	}
	return nil
}

func (r *processor) Process(in filter.Input, emit filter.Emit) error {
	if in.Changed != nil {
		changed := r.members[0].Member
		changed.Filter = in.Changed
		for i, m := range membersOf(changed) {
			r.members[i].member = m
		}
	}
	if err := r.gatherStages(in); err != nil {
		return err
	}
	source := in.Frames[0]
	result, err := r.draw(source, in.Writable)
	if err != nil {
		return err
	}
	if !r.retags {
		ops.KeepTags(result, source)
	}
	for _, m := range r.members {
		if m.editsSideData() {
			m.link.EditSideData(result)
		}
	}
	emit(result)
	return nil
}

func (r *processor) draw(source *frame.Frame, writable bool) (*frame.Frame, error) {
	if r.mayPass && len(r.stages) == 0 {
		return r.canvas.Pass(source), nil
	}
	// With bands, an earlier result spares more work than drawing in place would.
	if r.mayPass && writable && source.Bands().Rows == 0 {
		if err := r.op.Draw(source, source, r.stages, bands.Span{To: source.Format().Height}); err != nil {
			return nil, err
		}
		return r.canvas.Pass(source), nil
	}
	return r.canvas.Draw(source, 0, func(result *frame.Frame, from, to int) error {
		return r.op.Draw(result, source, r.stages, bands.Span{From: from, To: to})
	})
}

func (*processor) Flush(filter.Emit) error { return nil }

func (r *processor) Close() error {
	for _, m := range r.members {
		m.table.Close()
	}
	r.canvas.Close()
	return nil
}
