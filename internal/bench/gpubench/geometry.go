package gpubench

import (
	"image"

	"github.com/gofilter/gofilter/internal/kernel"
)

// nv12Plane is luma, or pairs of chroma.
type nv12Plane struct{ shift, pixelBytes int }

var nv12Planes = []nv12Plane{{0, 1}, {1, 2}}

func (a *arena) raster(from *region, size image.Point, plane nv12Plane) kernel.Raster {
	size = gridFor(size, image.Pt(1<<plane.shift, 1<<plane.shift))
	return kernel.Raster{Plane: a.take(from, size.X*plane.pixelBytes, size.Y), Width: size.X, Height: size.Y}
}

func (a *arena) bicubic(from, to, shift int) kernel.Filter {
	axis := kernel.AxisBetween(kernel.Line{Pixels: from, Shift: shift}, kernel.Line{Pixels: to, Shift: shift})
	filter := kernel.NewFilter(axis, kernel.Bicubic)
	filter.Address = a.table(filter.Table)
	return filter
}

func scaling(a *arena) (launches []kernel.Launch) {
	size := gridFor(a.size.Mul(2), image.Pt(3, 3))
	for _, plane := range nv12Planes {
		job := kernel.Scale{
			Src: a.raster(&a.sources, a.size, plane), Dst: a.raster(&a.results, size, plane),
			Components: plane.pixelBytes, Layout: nv12,
			Across: a.bicubic(a.size.X, size.X, plane.shift), Down: a.bicubic(a.size.Y, size.Y, plane.shift),
		}
		launches = append(launches, job.Launches()...)
	}
	return launches
}

func mirroring(a *arena) (launches []kernel.Launch) {
	for _, plane := range nv12Planes {
		launches = append(launches, kernel.Place{
			Src: a.raster(&a.sources, a.size, plane), Dst: a.raster(&a.results, a.size, plane),
			PixelBytes: plane.pixelBytes, Mirror: kernel.Mirror{X: true},
		}.Launches()...)
	}
	return launches
}

func transposing(a *arena) (launches []kernel.Launch) {
	for _, plane := range nv12Planes {
		launches = append(launches, kernel.Transpose{
			Src: a.raster(&a.sources, a.size, plane), Dst: a.raster(&a.results, image.Pt(a.size.Y, a.size.X), plane),
			PixelBytes: plane.pixelBytes, Mirror: kernel.Mirror{X: true},
		}.Launches()...)
	}
	return launches
}

func deinterlacing(guess kernel.Guess) func(*arena) []kernel.Launch {
	return func(a *arena) (launches []kernel.Launch) {
		for _, plane := range nv12Planes {
			source := func() kernel.Plane { return a.raster(&a.sources, a.size, plane).Plane }
			job := kernel.Deinterlace{
				Previous: source(), Current: source(), Next: source(), Dst: a.raster(&a.results, a.size, plane),
				Components: plane.pixelBytes, Layout: nv12, Guess: guess, SpatialCheck: true,
			}
			a.movedBytes -= job.Dst.Width * plane.pixelBytes * job.Dst.Height / 2 // only one field of Next is read
			launches = append(launches, job.Launches()...)
		}
		return launches
	}
}

func recoloring(a *arena) []kernel.Launch {
	to := kernel.Recolor(kernel.Encoding{Matrix: kernel.BT2020}, kernel.Encoding{Matrix: kernel.BT709}, p010, nv12)
	return kernel.Point{Src: a.image(&a.sources, p010), Dst: a.image(&a.results, nv12), Stages: []kernel.Stage{to}}.Launches()
}
