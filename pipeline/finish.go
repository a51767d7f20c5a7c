package pipeline

import (
	"context"
	"errors"
)

// finish puts the files in their places only when all are whole.
func (p *Pipeline) finish() error {
	if err := p.finishWriting(); err != nil {
		return err
	}
	var losses []error
	for _, out := range p.outputs {
		losses = append(losses, out.losses()...)
	}
	switch {
	case !p.cutShort && (len(losses) == 0 || !p.hasEnd()):
		losses = append(losses, p.commitFiles())
	case p.interrupted.Load():
		losses = append(losses, p.keepParts())
	}
	return errors.Join(losses...)
}

// finishWriting closes all that writes a file, since some filters and encoders do so only then.
func (p *Pipeline) finishWriting() error {
	for _, g := range p.graphs {
		if err := g.close(); err != nil {
			return err
		}
	}
	for _, out := range p.outputs {
		if p.cutShort && out.isEmpty() {
			continue
		}
		if err := out.finish(); err != nil {
			return err
		}
	}
	for _, t := range p.tracks() {
		if t.encoder != nil {
			t.encoder.closeContext()
		}
	}
	for _, in := range p.inputs {
		in.finish()
	}
	for _, d := range p.destinations() {
		d.awaitSpool()
	}
	return context.Cause(p.life)
}
