package conversion

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
)

// Step makes one picture of another.
type Step interface {
	Apply(*frame.Frame) (*frame.Frame, error)
	Close()
}

// Chain is a processor that puts each picture through some steps, or through none while it is disabled.
type Chain []Step

// Opened returns the processor of a step that has just been opened.
func Opened(step Step, err error) (filter.Processor, error) {
	if err != nil {
		return nil, err
	}
	return Chain{step}, nil
}

// Process implements filter.Processor.
func (c Chain) Process(in filter.Input, emit filter.Emit) error {
	if in.Disabled {
		c = nil
	}
	picture := in.Frames[0].Ref()
	for _, step := range c {
		result, err := step.Apply(picture)
		picture.Release()
		if err != nil {
			return err
		}
		picture = result
	}
	emit(picture)
	return nil
}

// Flush implements filter.Processor.
func (Chain) Flush(filter.Emit) error { return nil }

// Close implements filter.Processor.
func (c Chain) Close() error {
	for _, step := range c {
		step.Close()
	}
	return nil
}
