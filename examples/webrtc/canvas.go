package main

import (
	"image"
	"math"
)

// canvas draws smooth shapes on opaque pixels. Its coordinates count from the top of the picture's middle line, in
// hundredths of the height.
type canvas struct {
	image.Rectangle
	// row returns the RGBA pixels of one.
	row func(y int) []byte
}

func canvasOn(picture *image.RGBA) canvas {
	return canvas{picture.Rect, func(y int) []byte { return picture.Pix[y*picture.Stride:] }}
}

// shape is its bounds, and the distance from its outline, which is negative inside. That may be too short, but never too long.
type shape struct {
	left, top, right, bottom float64
	distance                 func(x, y float64) float64
}

// rgb is written as 0xRRGGBB.
type rgb uint32

// paint shades a shape from its top to its bottom.
type paint struct {
	top, bottom rgb
	// clear is the transparency, and blur the width of the edge.
	clear, blur float64
}

func flat(color rgb) paint         { return paint{top: color, bottom: color} }
func shaded(top, bottom rgb) paint { return paint{top: top, bottom: bottom} }
func glow(color rgb, opacity, blur float64) paint {
	return paint{top: color, bottom: color, clear: 1 - opacity, blur: blur}
}

func length(x, y float64) float64 { return math.Sqrt(x*x + y*y) }

func ellipse(cx, cy, rx, ry float64) shape {
	return shape{cx - rx, cy - ry, cx + rx, cy + ry, func(x, y float64) float64 { return (length((x-cx)/rx, (y-cy)/ry) - 1) * min(rx, ry) }}
}

// stroke is a line with round ends.
func stroke(x0, y0, x1, y1, radius float64) shape {
	dx, dy := x1-x0, y1-y0
	return shape{min(x0, x1) - radius, min(y0, y1) - radius, max(x0, x1) + radius, max(y0, y1) + radius, func(x, y float64) float64 {
		along := min(max(((x-x0)*dx+(y-y0)*dy)/(dx*dx+dy*dy), 0), 1)
		return length(x-x0-along*dx, y-y0-along*dy) - radius
	}}
}

// box has round corners.
func box(left, top, right, bottom, radius float64) shape {
	return shape{left, top, right, bottom, func(x, y float64) float64 {
		dx, dy := max(left-x, x-right)+radius, max(top-y, y-bottom)+radius
		return length(max(dx, 0), max(dy, 0)) + min(max(dx, dy), 0) - radius
	}}
}

func (s shape) within(other shape) shape {
	own := s.distance
	s.distance = func(x, y float64) float64 { return max(own(x, y), other.distance(x, y)) }
	return s
}

func (s shape) without(other shape) shape {
	own := s.distance
	s.distance = func(x, y float64) float64 { return max(own(x, y), -other.distance(x, y)) }
	return s
}

// fill measures the distance only near the outline, since it says how many pixels further on are all inside or all outside.
func (c canvas) fill(s shape, p paint) {
	scale, middle := float64(c.Dy())/100, float64(c.Dx())/2
	edge := max(p.blur*scale, 1)
	area := image.Rect(int(s.left*scale+middle), int(s.top*scale), int(s.right*scale+middle), int(s.bottom*scale))
	area = area.Inset(-int(edge/2) - 2).Intersect(c.Rectangle)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row, v := c.row(y), (float64(y)+0.5)/scale
		color := p.at(min(max((v-s.top)/(s.bottom-s.top), 0), 1))
		for x := area.Min.X; x < area.Max.X; {
			distance := s.distance((float64(x)+0.5-middle)/scale, v) * scale
			run := min(max(int(math.Abs(distance)-edge/2), 1), area.Max.X-x)
			cover := min(max(0.5-distance/edge, 0), 1)
			blend(row[4*x:][:4*run], color, int(256*cover*cover*(3-2*cover)*(1-p.clear)))
			x += run
		}
	}
}

func (p paint) at(share float64) (color [3]int) {
	for i := range color {
		top, bottom := float64(uint8(p.top>>(16-8*i))), float64(uint8(p.bottom>>(16-8*i)))
		color[i] = int(top + (bottom-top)*share)
	}
	return color
}

// blend takes an alpha from 0 to 256.
func blend(pixels []byte, color [3]int, alpha int) {
	for ; alpha > 0 && len(pixels) >= 4; pixels = pixels[4:] {
		mix := func(i int) uint8 { return uint8((int(pixels[i])*(256-alpha) + color[i]*alpha + 128) >> 8) }
		pixels[0], pixels[1], pixels[2], pixels[3] = mix(0), mix(1), mix(2), 255
	}
}
