package plan

import (
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/limits"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/conversion"
)

// planOutput converts a stream to what its output takes.
func (p *planner) planOutput(index int) (err error) {
	port, sink := p.graph.Outputs[index], p.request.Outputs[index]
	name, edge := portName(Output, port, index), p.edges[port.From]
	if port.Media == frame.Audio {
		if edge, err = p.resample(edge, sink.Accept, name+" takes another sample format, rate or layout"); err != nil {
			return err
		}
		p.addOutput(name, edge, frame.Host)
		return nil
	}
	wanted := target{pixel: p.pixelFor(edge, port.From, sink), matrix: sink.Matrix, colorRange: sink.Range, forNVENC: sink.Memory == frame.CUDA}
	reason := fmt.Sprintf("%s takes %s", name, wanted.pixel)
	if wanted.recolors(edge.Stream) {
		matrix, colorRange := wanted.colors(edge.Stream)
		reason += fmt.Sprintf(", as %s %s", matrix, colorRange)
	}
	edge = p.convert(edge, wanted, reason)
	if sink.EvenSize {
		edge = p.padToGrid(edge, name)
	}
	if !wanted.pixel.HasAlpha() {
		p.warnOfLostAlpha(port.From, name, wanted.pixel)
	}
	p.addOutput(name, p.repeated(edge, name), sink.Memory)
	return nil
}

func (p *planner) pixelFor(edge *Edge, from lavfi.Pad, sink Sink) frame.PixelFormat {
	pixels := sink.Pixels
	honored := p.namesPixel(from) && (lavfi.IsYUV(edge.Software) || takes(pixels, edge.Software))
	if sink.DefaultPixels != nil && !honored {
		pixels = sink.DefaultPixels
	}
	switch {
	case sink.Memory != frame.Host && takes(pixels, edge.Format.Pixel):
		return edge.Format.Pixel
	case takes(pixels, edge.Software):
		return edge.Software
	default:
		return closest(pixels, edge.Software, true)
	}
}

func takes[T comparable](accepted []T, value T) bool {
	return len(accepted) == 0 || slices.Contains(accepted, value)
}

// namesPixel reports whether the last filter that the user wrote before a pad names a pixel format.
func (p *planner) namesPixel(pad lavfi.Pad) bool {
	if pad.Filter == lavfi.FromInput {
		return false
	}
	node := p.graph.Nodes[pad.Filter]
	if node.IsInserted() || node.Has(lavfi.PassesThrough) {
		return p.pixelIsNamed.of(node.Inputs[0], p.namesPixel)
	}
	return node.Name == "format" || node.Native != nil && node.Traits.NamesPixelFormat
}

// padToGrid grows a picture until it is made of whole chroma samples.
func (b *builder) padToGrid(edge *Edge, name string) *Edge {
	out := edge.Stream
	out.Format.Width, out.Format.Height = roundUpToGrid(edge.Format)
	if out.Format == edge.Format || !ops.CanRepack(out.Format.Pixel, out.Format.Pixel) {
		return edge
	}
	reason := fmt.Sprintf("%s in %s needs an even size, so %dx%d is padded to %dx%d by repeating the edge",
		name, out.Format.Pixel, edge.Format.Width, edge.Format.Height, out.Format.Width, out.Format.Height)
	b.Notes = append(b.Notes, reason)
	if last := edge.From; last.conversion() == conversion.Repack {
		last.convertBy(conversion.Repack, out)
		edge.Stream, last.Reasons = out, append(last.Reasons, reason)
		return edge
	}
	return b.insertConversion(conversion.Repack, edge, out, reason)
}

func roundUpToGrid(format frame.Format) (width, height int) {
	x, y := format.Pixel.ChromaShift()
	return -(-format.Width >> x) << x, -(-format.Height >> y) << y
}

// resample converts audio, if accept does not take it as it is.
func (b *builder) resample(edge *Edge, accept lavfi.Accept, reason string) (*Edge, error) {
	f := edge.Format
	if takes(accept.Samples, f.Sample) && takes(accept.SampleRates, f.SampleRate) && takes(accept.Channels, f.Channels) {
		return edge, nil
	}
	run, err := lavfi.Negotiate(lavfi.Chain(edge.Stream.Stream, accept), limits.Limits{})
	if err != nil {
		return nil, err
	}
	return b.insert(Step{Kind: Libav, Name: "swresample", Run: run}, edge, Stream{Stream: run.Outputs[0]}, reason), nil
}
