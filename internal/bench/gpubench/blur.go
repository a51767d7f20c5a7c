package gpubench

import (
	"image"

	"github.com/gofilter/gofilter/internal/kernel"
)

func boxOf20(side int) kernel.Smoothing { return kernel.BoxMean(min(20, side/2), 2) }

func sigmaOf20(int) kernel.Smoothing { return kernel.Recursive(20, 1) }

func blurring(along func(side int) kernel.Smoothing) func(*arena) []kernel.Launch {
	return func(a *arena) (launches []kernel.Launch) {
		for _, plane := range nv12Planes {
			src, dst := a.raster(&a.sources, a.size, plane), a.raster(&a.results, a.size, plane)
			smooth := kernel.Smooth{Src: src, Dst: dst.Plane, Components: plane.pixelBytes, Layout: nv12}
			for _, job := range smooth.Both(along(src.Width), along(src.Height)) {
				launches = append(launches, job.Launches()...)
			}
		}
		return launches
	}
}

func sharpening(a *arena) []kernel.Launch {
	luma := nv12Planes[0]
	return kernel.Unsharp{
		Src: a.raster(&a.sources, a.size, luma), Dst: a.raster(&a.results, a.size, luma).Plane, Components: 1, Layout: nv12,
		Sharpening: kernel.Sharpening{Radius: image.Pt(2, 2), Amount: 1},
	}.Launches()
}
