package kernel

// #include "jobs.h"
import "C"

import (
	"image"
	"math"
	"strconv"
)

// MaxRotatedSide is the largest width or height that the positions of Rotate have room for.
const MaxRotatedSide = 16384

// spotUnit is one pixel in a Mapping.
const spotUnit = 1 << C.SPOT_BITS

// Mapping says which place of a source each pixel of a result shows.
type Mapping struct {
	origin, across, down image.Point
	// shown is the places that do not get the fill.
	shown image.Rectangle
}

// Turning turns a plane clockwise about its centre, by radians, into one of another size. As in FFmpeg, its edges go
// on for a pixel.
func Turning(angle float64, from, to image.Point) Mapping {
	sin, cos := sineAndCosine(angle)
	m := Mapping{across: image.Pt(cos, -sin), down: image.Pt(sin, cos), shown: image.Rectangle{Max: from.Mul(spotUnit)}.Inset(-spotUnit)}
	m.origin = from.Sub(image.Pt(1, 1)).Mul(spotUnit / 2).Sub(m.across.Mul(to.X - 1).Div(2)).Sub(m.down.Mul(to.Y - 1).Div(2))
	return m
}

// FromHalfWidth returns the same mapping for a source that has one pixel for every two of a row. To bilinear
// interpolation that pixel lies between the two, and otherwise it begins with the first.
func (m Mapping) FromHalfWidth(bilinear bool) Mapping {
	for _, x := range []*int{&m.origin.X, &m.shown.Min.X, &m.shown.Max.X} {
		*x = (*x - int(flag(bilinear))*spotUnit/2) / 2
	}
	m.across.X, m.down.X = m.across.X/2, m.down.X/2
	return m
}

// Subsampling gives each pixel the mean of those that it spans, in a source of a size.
func Subsampling(from, shift image.Point) Mapping {
	m := Turning(0, from, from)
	m.origin, m.across.X, m.down.Y = shift.Mul(spotUnit/2), spotUnit<<shift.X, spotUnit<<shift.Y
	return m
}

// sineAndCosine rounds as FFmpeg's rotate does, so that the same pixels along the edges get the fill.
func sineAndCosine(angle float64) (sin, cos int) {
	const one, halfTurn, largest = 1 << 20, 3294199, 1 << 40
	sine := func(x int) int {
		if x < 0 {
			x = halfTurn - x
		}
		switch x %= 2 * halfTurn; {
		case x >= 3*halfTurn/2:
			x -= 2 * halfTurn
		case x >= halfTurn/2:
			x = halfTurn - x
		}
		sum, square := 0, x*x/one
		for power, term := 1, x; power <= 9; power += 2 {
			sum, term = sum+term, -term*square/(one*(power+1)*(power+2))
		}
		return (sum + one/spotUnit/2) >> 4
	}
	if !(math.Abs(angle) < largest) {
		angle = 0
	}
	return sine(int(angle * one)), sine(int(angle*one) + halfTurn/2)
}

// Rotate resamples one plane.
type Rotate struct {
	Src, Dst Raster
	Mapping  Mapping
	// A pixel has 1, 2 or 4 bytes. Its samples have the depth, of at most 12 bits, and the alignment of Layout.
	PixelBytes int
	Layout     Layout
	Bilinear   bool
	// Fill is the bytes of a pixel, read little-endian.
	Fill uint32
	// Alpha, unless it is zero, has colours count as much as they show. It is a plane like Src. For pixels of four
	// bytes it is Src, and AlphaByte says which of them is alpha.
	Alpha     Plane
	AlphaByte int
}

// Simplest returns a job that only moves pixels if that gives the same picture, and otherwise j.
func (j Rotate) Simplest() DeviceJob {
	across, down := j.Mapping.across, j.Mapping.down
	isUnit := func(step int) bool { return step == spotUnit || step == -spotUnit }
	switch size := j.Src.pixels().Size(); {
	case isUnit(across.X) && across.Y == 0 && down == image.Pt(0, across.X) && size == j.Dst.pixels().Size():
		return Place{Src: j.Src, Dst: j.Dst, PixelBytes: j.PixelBytes, Mirror: Mirror{across.X < 0, down.Y < 0}}
	case isUnit(across.Y) && across.X == 0 && down == image.Pt(-across.Y, 0) && size == image.Pt(j.Dst.Height, j.Dst.Width):
		return Transpose{Src: j.Src, Dst: j.Dst, PixelBytes: j.PixelBytes, Mirror: Mirror{across.Y < 0, down.X < 0}}
	default:
		return j
	}
}

// Units counts strips of Dst's rows.
func (j Rotate) Units() int { return (j.Dst.Height + C.ROTATE_TILE_ROWS - 1) / C.ROTATE_TILE_ROWS }

// Run implements Job.
func (j Rotate) Run(tier Tier, from, to int) { run(tier, C.JOB_rotate, j.args(), from, to) }

func (j Rotate) args() C.RotateArgs {
	spot := func(p image.Point) C.Spot { return C.Spot{x: C.int32_t(p.X), y: C.int32_t(p.Y)} }
	return C.RotateArgs{
		src: j.Src.args(), dst: j.Dst.args(), alpha: j.Alpha.args(),
		origin: spot(j.Mapping.origin), across: spot(j.Mapping.across), down: spot(j.Mapping.down), shown: regionOf(j.Mapping.shown),
		pixel_bytes: C.int32_t(j.PixelBytes), depth: C.int32_t(j.Layout.Depth), padding: C.int32_t(j.Layout.padding()),
		alpha_shift: C.int32_t(8 * j.AlphaByte), bilinear: flag(j.Bilinear), fill: C.uint32_t(j.Fill),
	}
}

// Launches implements DeviceJob.
func (j Rotate) Launches() []Launch {
	const wordBytes = 4
	list, entry := newLaunchList(RotatePTX, j.args()), "rotate_"
	if j.Alpha != (Plane{}) {
		entry += "weighing_"
	}
	var tiled image.Rectangle
	if j.Src.alignedTo(j.PixelBytes) && j.Alpha.alignedTo(j.PixelBytes) && j.Dst.alignedTo(wordBytes) {
		tiled = wholeTiles(j.Dst.pixels(), image.Pt(wordBytes/j.PixelBytes, 1))
	}
	if !tiled.Empty() {
		block := image.Pt(threadBlock.X/C.ROTATE_WARP_ROWS*wordBytes/j.PixelBytes, threadBlock.Y*C.ROTATE_WARP_ROWS)
		list.add(entry+strconv.Itoa(j.PixelBytes), tiled, oneBlock)
		list.launches[0].Grid = countOf(tiled.Size(), block)
	}
	list.addMargins("rotate_scalar", j.Dst.pixels(), tiled)
	return list.launches
}
