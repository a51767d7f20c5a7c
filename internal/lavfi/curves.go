package lavfi

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// ChannelCurves returns what a filter that maps each channel by itself makes of every code of a depth: first those of
// red, then of green and of blue, from 0 to 1.
func ChannelCurves(name string, options av.Options, depth int) ([]float32, error) {
	codes := 1 << depth
	format := frame.Format{Width: codes, Height: 1, Pixel: "gbrp", TimeBase: frame.Rational{Num: 1, Den: 1}}
	if depth > 8 {
		format.Pixel = frame.PixelFormat(fmt.Sprintf("gbrp%dle", depth))
	}
	ramp, err := frame.New(format)
	if err != nil {
		return nil, err
	}
	defer ramp.Release()
	bytes := (depth + 7) / 8
	for code := range 3 * codes {
		copy(ramp.Plane(code / codes).Row(0)[code%codes*bytes:], binary.LittleEndian.AppendUint16(nil, uint16(code%codes))[:bytes])
	}
	if err := av.Explain(func() error { return filterInPlace(name, options, av.FrameAt(ramp.AVFrame())) }); err != nil {
		return nil, err
	}
	values := make([]float32, 0, 3*codes)
	for _, plane := range []int{2, 0, 1} {
		for row := ramp.Plane(plane).Row(0); len(row) > 0; row = row[bytes:] {
			var sample [2]byte
			copy(sample[:], row[:bytes])
			values = append(values, float32(binary.LittleEndian.Uint16(sample[:]))/float32(codes-1))
		}
	}
	return values, nil
}

// filterInPlace replaces a picture with what a filter that takes and gives its format makes of it.
func filterInPlace(name string, options av.Options, picture av.Frame) error {
	kind, found := av.FindFilter(name)
	if !found {
		return fmt.Errorf("this libavfilter has no filter %s", name)
	}
	graph := av.NewFilterGraph(1, "")
	defer graph.Free()
	link := av.FilterLink{TimeBase: av.Rational{Num: 1, Den: 1}, Pixel: picture.PixelFormat()}
	link.Width, link.Height = picture.Size()
	source, sourceErr := graph.AddSource(link)
	node, nodeErr := graph.Add(kind, name, options.String(), av.Buffer{})
	sink, sinkErr := graph.AddSink(false)
	err := errors.Join(sourceErr, nodeErr, sinkErr)
	if err == nil {
		err = errors.Join(source.Link(0, node, 0), node.Link(0, sink.FilterNode, 0))
	}
	if err == nil {
		err = graph.Configure()
	}
	if err == nil {
		err = source.Send(picture, false)
	}
	if err == nil {
		err = sink.Receive(picture, true)
	}
	return err
}
