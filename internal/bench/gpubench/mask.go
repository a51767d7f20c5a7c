package gpubench

import (
	"image"

	"github.com/gofilter/gofilter/internal/kernel"
)

// subtitling lays a shadow, an outline and letters on the lowest sixth of a picture.
func subtitling(a *arena) (launches []kernel.Launch) {
	const layers = 3
	for _, plane := range nv12Planes {
		job := kernel.BlendMasks{Src: a.samples(&a.sources, plane).Plane, Dst: a.samples(&a.results, plane), Layout: nv12, Count: layers}
		job.Bounds = image.Rect(0, job.Dst.Height*5/6, job.Dst.Width, job.Dst.Height)
		masks := a.take(&a.sources, job.Bounds.Dx(), layers*job.Bounds.Dy())
		var table []byte
		for i := range layers {
			table = kernel.MaskLayer{Area: job.Bounds, Offset: i * job.Bounds.Dy() * masks.Stride, Stride: masks.Stride}.AppendTo(table)
		}
		job.Masks, job.Layers = masks.Address, a.table(table)
		launches = append(launches, job.Launches()...)
	}
	return launches
}
