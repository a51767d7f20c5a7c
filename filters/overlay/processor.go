package overlay

import (
	"github.com/gofilter/gofilter/filters/internal/geometry"
	"github.com/gofilter/gofilter/filters/internal/keying"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/ops"
)

type processor struct {
	setup   filter.Setup
	options *overlay
	placer  *placer
	// top has the size of the latest picture.
	top             filter.Stream
	fitter, resizer resizer
	// Each of these is opened when it is first needed.
	plain *ops.Overlay
	keyed keying.Key
	// plain takes tops of this format, and keyed has this keyer.
	pixel frame.PixelFormat
	key   keying.Keyer
	// lastKeyed is what keyed has made of lastTop, which is only compared with.
	lastTop, lastKeyed *frame.Frame
}

func (o *overlay) Open(setup filter.Setup) (filter.Processor, error) {
	p := &processor{
		setup: setup, placer: newPlacer(setup.Output), top: setup.Inputs[1],
		fitter: resizer{device: setup.Device}, resizer: resizer{device: setup.Device},
	}
	return p, p.use(o)
}

func (p *processor) use(o *overlay) error {
	if err := p.placer.use(o.placing); err != nil {
		return err
	}
	p.options = o
	if o.key == nil {
		return p.openPlain(p.top.Format)
	}
	return p.openKey(o.key)
}

func (p *processor) openPlain(top frame.Format) (err error) {
	if p.plain != nil && top.Pixel == p.pixel {
		p.plain.Resize(top.Width, top.Height)
		return nil
	}
	if p.plain != nil {
		p.plain.Close()
	}
	p.pixel = top.Pixel
	p.plain, err = ops.NewOverlay(p.setup.Device, p.setup.Output, top)
	return err
}

func (p *processor) openKey(key keying.Keyer) (err error) {
	switch {
	case p.keyed == nil:
		p.keyed, err = key.OpenKey(keying.Setup{Setup: p.setup, Input: p.top, Main: &p.setup.Output})
	case key != p.key:
		p.lastTop, err = nil, p.keyed.Change(key)
	}
	p.key = key
	return err
}

func (p *processor) Process(in filter.Input, emit filter.Emit) (err error) {
	if changed, is := in.Changed.(*overlay); is {
		if err := p.use(changed); err != nil {
			return err
		}
	}
	main, top := in.Frames[0], in.Frames[1]
	if p.options.fit {
		if main, err = p.fitter.apply(main, covering(main, p.setup.Output)); err != nil {
			return err
		}
	}
	if top == nil || in.Disabled || p.options.disabled {
		emit(main.Ref())
		return nil
	}
	if err := p.follow(top.Format()); err != nil {
		return err
	}
	blended, err := p.blend(main, top, p.place(in, top.Format()), in.Writable && main == in.Frames[0])
	if err == nil {
		emit(blended)
	}
	return err
}

// place takes a top that is fitted for one of the output's size, whatever size it has come to have.
func (p *processor) place(in filter.Input, top frame.Format) placement {
	if !p.options.fit {
		return p.placer.at(in, sizeOf(top))
	}
	return p.placer.at(in, sizeOf(p.setup.Output)).inscribing(top, p.setup.Output)
}

// follow readies the key for a top that may have another size than the last.
func (p *processor) follow(now frame.Format) error {
	top := &p.top.Format
	if sizeOf(*top) == sizeOf(now) {
		return nil
	}
	if top.Width, top.Height = now.Width, now.Height; p.keyed == nil {
		return nil
	}
	return p.keyed.Resize(*top)
}

func (p *processor) blend(main, top *frame.Frame, at placement, inPlace bool) (_ *frame.Frame, err error) {
	if p.options.key != nil {
		if at.size == sizeOf(top.Format()) && at.opacity == 1 {
			return p.keyed.Blend(main, top, at.corner.X, at.corner.Y)
		}
		if top, err = p.keyAlone(top); err != nil {
			return nil, err
		}
	}
	shown := needed(top.Format(), at, p.setup.Output)
	if shown.part.Empty() || at.opacity == 0 {
		return main.Ref(), nil
	}
	if top, err = p.resizer.apply(top, shown); err == nil {
		err = p.openPlain(top.Format())
	}
	if err != nil {
		return nil, err
	}
	p.plain.Opacity = at.opacity
	corner := geometry.OnGrid(at.corner, p.setup.Output.Pixel).Add(shown.part.Min)
	if inPlace {
		return p.plain.Draw(main, top, corner.X, corner.Y)
	}
	return p.plain.Apply(main, top, corner.X, corner.Y)
}

// keyAlone returns a frame that is borrowed until the next call.
func (p *processor) keyAlone(top *frame.Frame) (_ *frame.Frame, err error) {
	if top != p.lastTop {
		p.lastKeyed.Release()
		p.lastTop = top
		p.lastKeyed, err = p.keyed.Apply(top)
	}
	return p.lastKeyed, err
}

func (*processor) Flush(filter.Emit) error { return nil }

func (p *processor) Close() error {
	p.fitter.close()
	p.resizer.close()
	p.lastKeyed.Release()
	if p.plain != nil {
		p.plain.Close()
	}
	if p.keyed != nil {
		p.keyed.Close()
	}
	return nil
}
