package lavfi

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
)

// observe sends a blank picture through one filter alone, to see how it tags and flags an output. It returns
// nil if no picture comes.
func observe(f Filter, inputs []filter.Stream, output int, link av.FilterLink) *frame.Frame {
	spec := Spec{Filters: []Filter{f}, Inputs: inputs}
	spec.Filters[0].Inputs = []Pad{{Filter: FromInput}}[:len(inputs)]
	for i := range max(len(f.OutputMedia), 1) {
		spec.Outputs = append(spec.Outputs, Output{From: Pad{Index: i}})
	}
	spec.Outputs[output].Accept.Pixels = []frame.PixelFormat{pixelOf(link)}
	b, err := build(spec, forTrial)
	if err != nil {
		return nil
	}
	defer b.graph.Free()
	scratch := av.NewFrame()
	defer scratch.Free()
	for i, input := range inputs {
		if sendBlank(b.sources[i], input.Format, scratch) != nil {
			return nil
		}
	}
	if b.sinks[output].Receive(scratch, true) != nil {
		return nil
	}
	picture, err := frame.FromAVFrame(scratch.Pointer(), frame.Rational{})
	if err == nil && f.Has(PlaysFile) {
		new(player).complete(picture)
	}
	return picture
}

func sendBlank(source av.FilterSource, format frame.Format, scratch av.Frame) error {
	blank, err := frame.New(format)
	if err != nil {
		return err
	}
	defer blank.Release()
	blank.SetPTS(0)
	if err := blank.ToAVFrame(scratch.Pointer()); err != nil {
		return err
	}
	return source.Send(scratch, false)
}
