package greenscreen

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/ops"
)

type processor struct {
	*keyer
	// opaque only adds alpha. It is opened when the filter is first disabled.
	opaque *ops.Key
}

func (g *greenscreen) Open(setup filter.Setup) (filter.Processor, error) {
	k, err := g.newKeyer(setup, setup.Inputs[0])
	if err != nil {
		return nil, err
	}
	return &processor{keyer: k}, nil
}

func (p *processor) Process(in filter.Input, emit filter.Emit) error {
	if changed, is := in.Changed.(*greenscreen); is {
		p.change(changed)
	}
	result, err := p.apply(in.Frames[0], in.Disabled)
	if err == nil {
		emit(result)
	}
	return err
}

func (p *processor) apply(picture *frame.Frame, disabled bool) (_ *frame.Frame, err error) {
	if !disabled {
		if err := p.look(picture); err != nil {
			return nil, err
		}
		return p.key(picture)
	}
	if p.opaque == nil {
		if p.opaque, err = ops.NewKey(p.device, p.format, ops.KeySettings{}); err != nil {
			return nil, err
		}
	}
	return p.opaque.Apply(picture)
}

func (*processor) Flush(filter.Emit) error { return nil }

func (p *processor) Close() error {
	if p.opaque != nil {
		p.opaque.Close()
	}
	p.close()
	return nil
}
