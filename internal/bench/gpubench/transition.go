package gpubench

import (
	"image"

	"github.com/gofilter/gofilter/internal/kernel"
)

// samples is raster with a width that counts them.
func (a *arena) samples(from *region, plane nv12Plane) kernel.Raster {
	raster := a.raster(from, a.size, plane)
	raster.Width *= plane.pixelBytes
	return raster
}

func crossfading(a *arena) (launches []kernel.Launch) {
	for _, plane := range nv12Planes {
		job := kernel.Transition{
			First: a.samples(&a.sources, plane).Plane, Second: a.samples(&a.sources, plane).Plane, Dst: a.samples(&a.results, plane),
			Layout: nv12, Mix: kernel.Mix{Weights: [2]float32{0.6, 0.4}},
		}
		job.Splices[0].Window = image.Rect(0, 0, job.Dst.Width, job.Dst.Height)
		launches = append(launches, job.Launches()...)
	}
	return launches
}

// sliding takes both pictures from one plane, since it reads as much as one has.
func sliding(a *arena) (launches []kernel.Launch) {
	const shift = 22
	for _, plane := range nv12Planes {
		src, dst := a.samples(&a.sources, plane).Plane, a.samples(&a.results, plane)
		splice := kernel.Splice{Window: image.Rect(0, 0, dst.Width-shift, dst.Height), First: image.Pt(shift, 0), Second: image.Pt(shift-dst.Width, 0)}
		launches = append(launches, kernel.Transition{First: src, Second: src, Dst: dst, Layout: nv12, Splices: [2]kernel.Splice{splice, splice}}.Launches()...)
	}
	return launches
}
