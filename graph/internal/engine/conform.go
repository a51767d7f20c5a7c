package engine

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/plan"
)

// conformer keeps an edge to its planned format, so that no step after it has to handle a change.
type conformer struct {
	out    *edge
	config Config
	// converter is a small graph of its own, for frames of the format from.
	converter *Engine
	from      frame.Format
}

// pass takes over a frame that has the planned time base.
func (c *conformer) pass(f *frame.Frame) error {
	if c.converter != nil && f.Format() != c.from {
		if err := c.flush(); err != nil {
			f.Release()
			return err
		}
	}
	if f.Format() == c.out.planned.Format {
		c.out.push(f)
		return nil
	}
	defer f.Release()
	if c.converter == nil {
		if err := c.open(f.Format()); err != nil {
			return fmt.Errorf("the format has changed from %v to %v: %w", c.out.planned.Format, f.Format(), err)
		}
	}
	if err := c.converter.Send(0, f); err != nil {
		return err
	}
	return c.drain()
}

func (c *conformer) open(from frame.Format) error {
	conversion, err := plan.Conform(from, c.out.planned.AsGiven())
	if err != nil {
		return err
	}
	c.from = from
	c.converter, err = Open(conversion, c.config)
	return err
}

func (c *conformer) drain() error {
	for {
		f, _, err := c.converter.Receive(context.Background(), 0)
		if f == nil {
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
		planned := c.out.planned.Format
		setTime(f, f, planned.TimeBase)
		if !f.Format().SameSamples(planned) {
			defer f.Release()
			return fmt.Errorf("cannot convert %v to %v", c.from, planned)
		}
		f.Retag(planned)
		f.SetBands(frame.Bands{})
		c.out.push(f)
	}
}

// flush passes on what the converter holds back, and closes it.
func (c *conformer) flush() error {
	if c.converter == nil {
		return nil
	}
	c.converter.CloseInput(0)
	return errors.Join(c.drain(), c.close())
}

func (c *conformer) close() error {
	converter := c.converter
	if c.converter = nil; converter == nil {
		return nil
	}
	return converter.Close()
}
