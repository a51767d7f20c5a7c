package gpubench

import (
	"image"
	"math"

	"github.com/gofilter/gofilter/internal/kernel"
)

// stacking puts two pictures side by side, the second where no wide store can begin.
func stacking(a *arena) (launches []kernel.Launch) {
	left := a.size.X/2&^15 | 2
	for _, plane := range nv12Planes {
		dst := a.raster(&a.results, a.size, plane)
		for _, width := range []int{left, a.size.X - left} {
			src := a.raster(&a.sources, image.Pt(width, a.size.Y), plane)
			dst.Width = src.Width
			launches = append(launches, kernel.Place{Src: src, Dst: dst, PixelBytes: plane.pixelBytes}.Launches()...)
			dst.Address += uintptr(src.Width * plane.pixelBytes)
		}
	}
	return launches
}

func rotating(a *arena) (launches []kernel.Launch) {
	for _, plane := range nv12Planes {
		src, dst := a.raster(&a.sources, a.size, plane), a.raster(&a.results, a.size, plane)
		size := image.Pt(src.Width, src.Height)
		launches = append(launches, kernel.Rotate{
			Src: src, Dst: dst, Mapping: kernel.Turning(math.Pi/12, size, size), PixelBytes: plane.pixelBytes, Layout: nv12, Bilinear: true,
		}.Launches()...)
	}
	return launches
}

// rotatingWeighed turns luma by the alpha beside it.
func rotatingWeighed(a *arena) []kernel.Launch {
	luma := nv12Planes[0]
	return kernel.Rotate{
		Src: a.raster(&a.sources, a.size, luma), Alpha: a.pixelPlane(&a.sources, nv12), Dst: a.raster(&a.results, a.size, luma),
		Mapping: kernel.Turning(math.Pi/12, a.size, a.size), PixelBytes: 1, Layout: nv12, Bilinear: true,
	}.Launches()
}

func fadingAlpha(a *arena) []kernel.Launch {
	return kernel.Opacity{Src: a.pixelPlane(&a.sources, nv12), Dst: a.raster(&a.results, a.size, nv12Planes[0]), Depth: 8, Factor: 0.5}.Launches()
}

// boxing darkens the lowest quarter.
func boxing(a *arena) (launches []kernel.Launch) {
	for i, layout := range []kernel.Layout{{Depth: 8}, nv12} {
		launches = append(launches, kernel.Box{
			Src: a.raster(&a.sources, a.size, nv12Planes[i]).Plane, Dst: a.raster(&a.results, a.size, nv12Planes[i]), Layout: layout,
			Outer: image.Rect(0, a.size.Y*3/4, a.size.X, a.size.Y), Opacity: 0.5,
		}.Launches()...)
	}
	return launches
}

func mergingAlpha(a *arena) []kernel.Launch {
	return kernel.ToAlpha{
		Src: a.pixelPlane(&a.sources, nv12), Brightness: kernel.LumaBrightness(nv12, false), Dst: a.raster(&a.results, a.size, nv12Planes[0]), Depth: 8,
	}.Launches()
}
