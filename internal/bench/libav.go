package bench

import (
	"fmt"

	"github.com/gofilter/gofilter/internal/av"
)

// filter is one of libavfilter's, with its arguments.
type filter struct{ name, arguments string }

// filterPeer runs a chain of libavfilter's filters on one thread. The first frames of a set are the inputs.
// The last filter takes them all, and those before it work on the last input.
func filterPeer(name string, inputs int, filters ...filter) peer {
	return chainPeer(name, false, inputs, filters)
}

// lookAheadPeer is filterPeer for a filter that holds on to its inputs, and is one frame behind them.
func lookAheadPeer(name string, f filter) peer {
	return chainPeer(name, true, 1, []filter{f})
}

func chainPeer(name string, looksAhead bool, inputs int, filters []filter) peer {
	return peer{name, func(example frameSet) (func(frameSet) error, func(), error) {
		c := &chain{graph: av.NewFilterGraph(1, ""), spare: av.NewFrame(), looksAhead: looksAhead}
		if err := av.Explain(func() error { return c.build(example[:inputs], filters) }); err != nil {
			c.free()
			return nil, nil, err
		}
		return c.run, c.free, nil
	}}
}

type chain struct {
	graph   av.FilterGraph
	sources []av.FilterSource
	sink    av.FilterSink
	spare   av.Frame
	frames  int64
	// looksAhead says that a frame comes out only once the next has gone in.
	looksAhead bool
}

func (c *chain) free() {
	c.graph.Free()
	c.spare.Free()
}

func (c *chain) addSources(inputs frameSet) (nodes []av.FilterNode, _ error) {
	for _, input := range inputs {
		picture, rate := av.FrameAt(input.AVFrame()), input.Format().TimeBase.Den
		link := av.FilterLink{TimeBase: av.Rational{Num: 1, Den: rate}, FrameRate: av.Rational{Num: rate, Den: 1}, Pixel: picture.PixelFormat()}
		link.Width, link.Height = picture.Size()
		source, err := c.graph.AddSource(link)
		if err != nil {
			return nil, err
		}
		c.sources, nodes = append(c.sources, source), append(nodes, source.FilterNode)
	}
	return nodes, nil
}

func (c *chain) build(inputs frameSet, filters []filter) error {
	ends, err := c.addSources(inputs)
	if err != nil {
		return err
	}
	for i, f := range filters {
		first := len(ends) - 1
		if i == len(filters)-1 {
			first = 0
		}
		node, err := c.add(f, ends[first:])
		if err != nil {
			return err
		}
		ends = append(ends[:first], node)
	}
	return c.finish(ends[0])
}

func (c *chain) finish(last av.FilterNode) (err error) {
	if c.sink, err = c.graph.AddSink(false); err != nil {
		return err
	}
	if err := last.Link(0, c.sink.FilterNode, 0); err != nil {
		return err
	}
	return c.graph.Configure()
}

func (c *chain) add(f filter, inputs []av.FilterNode) (av.FilterNode, error) {
	kind, found := av.FindFilter(f.name)
	if !found {
		return av.FilterNode{}, fmt.Errorf("this libavfilter has no filter %s", f.name)
	}
	node, err := c.graph.Add(kind, f.name, f.arguments, av.Buffer{})
	for pad := 0; pad < len(inputs) && err == nil; pad++ {
		err = inputs[pad].Link(0, node, pad)
	}
	return node, err
}

// run lends the graph the only reference to the first frame if it can expect it back, so that a filter
// that works in place has no need to copy it.
func (c *chain) run(frames frameSet) error {
	first := av.FrameAt(frames[0].AVFrame())
	out := c.sink.Stream()
	inPlace := !c.looksAhead && out.Pixel == first.PixelFormat() && out.Width == frames[0].Format().Width
	c.frames++
	for i, source := range c.sources {
		input := av.FrameAt(frames[i].AVFrame())
		input.SetPTS(c.frames)
		if i > 0 || !inPlace {
			if err := c.spare.Ref(input); err != nil {
				return err
			}
			input = c.spare
		}
		if err := source.Send(input, false); err != nil {
			return err
		}
	}
	if inPlace {
		return c.sink.Receive(first, true)
	}
	if c.looksAhead && c.frames == 1 {
		return nil
	}
	defer c.spare.Unref()
	return c.sink.Receive(c.spare, true)
}
