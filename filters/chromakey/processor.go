package chromakey

import (
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/ops"
)

type processor struct {
	setup filter.Setup
	key   key
	watch *watch
	// keyer has the settings applied.
	keyer   *ops.Key
	applied ops.KeySettings
}

func (c *chromakey) Open(setup filter.Setup) (filter.Processor, error) {
	p := &processor{setup: setup, key: c.keyFor(setup.Inputs[0])}
	p.watch = newWatch(p.key, setup)
	return p, p.use(p.key.settings)
}

func (p *processor) use(settings ops.KeySettings) error {
	if p.keyer != nil && settings == p.applied {
		return nil
	}
	keyer, err := ops.NewKey(p.setup.Device, p.setup.Inputs[0].Format, settings)
	if err != nil {
		return err
	}
	if p.keyer != nil {
		p.keyer.Close()
	}
	p.keyer, p.applied = keyer, settings
	return nil
}

func (p *processor) Process(in filter.Input, emit filter.Emit) error {
	if changed, is := in.Changed.(*chromakey); is {
		p.key = changed.keyFor(p.setup.Inputs[0])
		p.watch.stop()
	}
	var settings ops.KeySettings // which remove nothing
	if !in.Disabled {
		settings = p.key.settings
		if err := p.watch.look(in.Frames[0]); err != nil {
			return err
		}
	}
	if err := p.use(settings); err != nil {
		return err
	}
	keyed, err := p.keyer.Apply(in.Frames[0])
	if err == nil {
		emit(keyed)
	}
	return err
}

func (*processor) Flush(filter.Emit) error { return nil }

func (p *processor) Close() error {
	p.watch.finish()
	p.keyer.Close()
	return nil
}
