package overlay

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/keying"
	"github.com/gofilter/gofilter/internal/ops"
)

type blender interface {
	Apply(main, top *frame.Frame, x, y int) (*frame.Frame, error)
	Close()
}

type processor struct {
	position *position
	blender  blender
	// watch is nil unless a key is fused in.
	watch *keying.Watch
}

func (o *overlay) Open(setup filter.Setup) (_ filter.Processor, err error) {
	main, top := setup.Inputs[0].Format, setup.Inputs[1].Format
	var p processor
	if p.position, err = newPosition(o, main, top); err != nil {
		return nil, err
	}
	if o.key == nil {
		p.blender, err = ops.NewOverlay(setup.Device, main, top)
	} else {
		p.blender, err = ops.NewKeyOverlay(setup.Device, main, top, o.key.Settings)
		p.watch = keying.NewWatch(*o.key, setup)
	}
	return p, err
}

func (p processor) Process(in filter.Input, emit filter.Emit) error {
	main, top := in.Frames[0], in.Frames[1]
	if top == nil || in.Disabled {
		emit(main.Ref())
		return nil
	}
	if p.watch != nil {
		if err := p.watch.Look(top); err != nil {
			return err
		}
	}
	x, y := p.position.at(in)
	blended, err := p.blender.Apply(main, top, x, y)
	if err == nil {
		emit(blended)
	}
	return err
}

func (processor) Flush(filter.Emit) error { return nil }

func (p processor) Close() error {
	if p.watch != nil {
		p.watch.Finish()
	}
	p.blender.Close()
	return nil
}
