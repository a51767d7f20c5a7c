package plates

import (
	"image"
	"math"
)

// shutter is the share of a frame's time for which the camera gathers light.
const shutter = 0.5

// A swing is a value that moves to and fro. Time is counted in frames.
type swing struct{ middle, reach, speed, phase float64 }

func (s swing) at(time float64) float64 { return s.middle + s.reach*math.Sin(s.speed*time+s.phase) }

// A part is a rigid piece of a person, which turns about a pivot and sways sideways.
type part struct {
	*layer
	pivot      point
	turn, sway swing
}

// A pose places a part at one moment.
type pose struct{ pivot, moved, turned point }

func (p part) pose(time float64) pose {
	return pose{p.pivot, p.pivot.plus(point{p.sway.at(time), 0}), heading(p.turn.at(time))}
}

func (p pose) toScene(at point) point {
	at = at.minus(p.pivot)
	return p.moved.plus(point{at.x*p.turned.x - at.y*p.turned.y, at.x*p.turned.y + at.y*p.turned.x})
}

func (p pose) toPart(at point) point {
	return pose{p.moved, p.pivot, point{p.turned.x, -p.turned.y}}.toScene(at)
}

// expose draws the part on a picture, blurred by its motion while the shutter is open.
func (p part) expose(picture *layer, time float64) {
	opening, closing := p.pose(time), p.pose(time+shutter)
	var area image.Rectangle
	var travel float64
	for _, x := range []int{p.bounds.Min.X, p.bounds.Max.X} {
		for _, y := range []int{p.bounds.Min.Y, p.bounds.Max.Y} {
			corner := point{float64(x), float64(y)}
			from, to := opening.toScene(corner), closing.toScene(corner)
			area, travel = area.Union(around(from, to, 0)), max(travel, to.minus(from).length())
		}
	}
	poses := make([]pose, 1+int(travel))
	for i := range poses {
		poses[i] = p.pose(time + shutter*(float64(i)+0.5)/float64(len(poses)))
	}
	area = area.Intersect(picture.bounds)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			var sum pixel
			for _, moment := range poses {
				sum = sum.plus(p.sample(moment.toPart(point{float64(x), float64(y)})))
			}
			*picture.at(x, y) = sum.times(1 / float64(len(poses))).over(*picture.at(x, y))
		}
	}
}
