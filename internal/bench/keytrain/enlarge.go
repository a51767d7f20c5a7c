package main

import (
	"image"
	"slices"

	"github.com/gofilter/gofilter/internal/bench/plates"
)

// enlarged gives a plate more pixels and no more detail, as most large pictures have, or chroma that was once
// subsampled, as a PNG of a video's frame has.
func enlarged(plate *plates.Plate, scale float64, fullChroma bool) *plates.Plate {
	size := image.Pt(plate.Width, plate.Height)
	big := &plates.Plate{Spec: plate.Spec}
	big.Width, big.Height, big.FullChroma = 2*int(scale*float64(size.X)/2), 2*int(scale*float64(size.Y)/2), fullChroma
	to := grid{image.Pt(big.Width, big.Height), 0.5}
	big.Alpha, big.Picture = resize(plate.Alpha, grid{size, 0.5}, to), resize(plate.Picture, grid{size, 0.5}, to)
	for _, index := range []int{1, 2} {
		samples, _ := plate.Plane(index)
		big.Picture = append(big.Picture, resize(samples, chromaGrid(plate), chromaGrid(big))...)
	}
	for plane := range slices.Chunk(plate.Foreground, size.X*size.Y) {
		big.Foreground = append(big.Foreground, resize(plane, grid{size, 0.5}, to)...)
	}
	return big
}

// A grid has samples that lie a share of their width from its left edge.
type grid struct {
	size   image.Point
	siting float64
}

func chromaGrid(plate *plates.Plate) grid {
	if plate.FullChroma {
		return grid{image.Pt(plate.Width, plate.Height), 0.5}
	}
	return grid{image.Pt(plate.Width/2, plate.Height/2), 0.25}
}

func resize(samples []byte, from, to grid) []byte {
	between := func(at float64, count int) (first int, share float64) {
		at = min(max(at, 0), float64(count-1))
		first = min(int(at), count-2)
		return first, at - float64(first)
	}
	resized := make([]byte, 0, to.size.X*to.size.Y)
	for y := range to.size.Y {
		top, down := between((float64(y)+0.5)*float64(from.size.Y)/float64(to.size.Y)-0.5, from.size.Y)
		for x := range to.size.X {
			left, across := between((float64(x)+to.siting)*float64(from.size.X)/float64(to.size.X)-from.siting, from.size.X)
			along := func(row []byte) float64 { return float64(row[0])*(1-across) + float64(row[1])*across }
			corner := samples[top*from.size.X+left:]
			resized = append(resized, byte(along(corner)*(1-down)+along(corner[from.size.X:])*down+0.5))
		}
	}
	return resized
}
