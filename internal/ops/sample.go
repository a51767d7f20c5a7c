package ops

import (
	"encoding/binary"
	"fmt"
	"image"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/kernel"
)

var sampleGrid = image.Pt(32, 18)

// SampleChroma returns U and V, scaled to 8 bits, at the points of a sparse grid over a picture that
// Key takes. From the GPU only those samples are copied.
func SampleChroma(d *hwctx.Device, picture *frame.Frame) ([][2]uint8, error) {
	format := picture.Format()
	layout, known := layoutOf(format.Pixel)
	if !known || !d.Holds(picture) {
		return nil, fmt.Errorf("cannot sample the chroma of %v", format)
	}
	whole := imageOf(picture, layout)
	count := image.Pt(min(sampleGrid.X, whole.ChromaWidth()), min(sampleGrid.Y, whole.ChromaHeight()))
	spacing := image.Pt(whole.ChromaWidth()/count.X, whole.ChromaHeight()/count.Y)
	first := image.Pt(whole.ChromaWidth()-1-(count.X-1)*spacing.X, whole.ChromaHeight()-1-(count.Y-1)*spacing.Y).Div(2)

	samples := make([][2]uint8, count.X*count.Y)
	for channel, component := range descriptorOf(format.Pixel).Components[1:3] {
		points := grid{
			plane: picture.Plane(component.Plane), sampleBytes: layout.SampleBytes(), count: count,
			first:   image.Pt(first.X*component.Step+component.Offset, first.Y),
			spacing: image.Pt(spacing.X*component.Step, spacing.Y),
		}
		stored, err := points.read(d, format.Memory)
		if err != nil {
			return nil, err
		}
		for i := range samples {
			if layout.Depth == 8 {
				samples[i][channel] = stored[i]
			} else {
				samples[i][channel] = uint8(binary.LittleEndian.Uint16(stored[2*i:]) >> (component.Shift + layout.Depth - 8))
			}
		}
	}
	return samples, nil
}

// grid is a set of samples in a plane. Its X coordinates count bytes.
type grid struct {
	plane                 frame.Plane
	sampleBytes           int
	first, spacing, count image.Point
}

func (g grid) read(d *hwctx.Device, memory frame.Memory) ([]byte, error) {
	if memory != frame.Host {
		return g.download(device.Of(d).GPU)
	}
	var stored []byte
	for y := range g.count.Y {
		row := g.plane.Row(g.first.Y + y*g.spacing.Y)[g.first.X:]
		for x := range g.count.X {
			stored = append(stored, row[x*g.spacing.X:][:g.sampleBytes]...)
		}
	}
	return stored, nil
}

func (g grid) download(gpu device.Accelerator) ([]byte, error) {
	// To the copy, each row of the grid is a plane, and each sample a row of its own.
	planes := make([]kernel.Plane, g.count.Y)
	for y := range planes {
		offset := (g.first.Y+y*g.spacing.Y)*g.plane.Stride + g.first.X
		planes[y] = kernel.Plane{Address: g.plane.Address + uintptr(offset), Stride: g.spacing.X}
	}
	return gpu.ReadRows(planes, g.sampleBytes, g.count.X)
}
