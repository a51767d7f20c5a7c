package screen

import (
	"image"
	"slices"
)

// An outline is where a screen ends within the picture. It is the convex hull of the screen, less the sides that
// are only the picture's edge or that the subject hides.
type outline struct {
	borders []border
	// onScreen marks the patches of the screen's parts.
	onScreen field[bool]
}

// A border keeps the patches for which its measure is above 0. That is a distance, in patches.
type border struct{ x, y, offset float32 }

// inside is the limit to alpha at a cell's centre. It falls from 1 to 0 within a third of a patch.
func (o *outline) inside(x, y int) float32 {
	const steepness, far = 3, 1000
	least := float32(far)
	for _, b := range o.borders {
		least = min(least, float32(b.x*(float32(2*x)+0.5))+float32(b.y*(float32(2*y)+0.5))+b.offset)
	}
	return least * steepness
}

func (o *outline) measure(interior field[float32], area image.Rectangle) {
	o.markScreen(interior, area)
	corners := convexHull(o.rowEnds())
	isBorder := make([]bool, len(corners))
	next := func(i int) int { return (i + 1) % len(corners) }
	for i, from := range corners {
		to := corners[next(i)]
		// People come into view from below or from a side, so a head does not make the screen's top doubtful.
		isTop := to.X-from.X > 2*max(to.Y-from.Y, from.Y-to.Y) && min(from.Y, to.Y) > area.Min.Y
		isBorder[i] = !alongEdge(from, to, area) && (isTop || o.isSeen(from, to))
	}
	o.borders = o.borders[:0]
	for i, from := range corners {
		// A short side next to a hidden one may be the subject's outline.
		const shortest = 6
		// The patches next to those of the hull are bare too.
		const margin = 0.5
		step := corners[next(i)].Sub(from)
		length := root(float32(step.X*step.X + step.Y*step.Y))
		if isBorder[i] && length > 0 && (length >= shortest || isBorder[next(i)] && isBorder[(i+len(corners)-1)%len(corners)]) {
			x, y := float32(-step.Y)/length, float32(step.X)/length
			o.borders = append(o.borders, border{x, y, margin - float32(x*float32(from.X)) - float32(y*float32(from.Y))})
		}
	}
}

// markScreen leaves out things of the screen's colour elsewhere in the room. The subject may cut the screen in parts,
// so one counts if no more than an arm lies between it and a larger one. A large one may lie twice as far, or at any
// distance if it reaches about as high as the largest.
func (o *outline) markScreen(interior field[float32], area image.Rectangle) {
	const partsPerLargest, armsPerSide, stepsPerHeight = 8, 5, 4
	parts := connectedParts(interior, area)
	if o.onScreen.at == nil {
		o.onScreen = newField[bool](interior.size)
	}
	clear(o.onScreen.at)
	if len(parts) == 0 {
		return
	}
	slices.SortStableFunc(parts, func(a, b []image.Point) int { return len(b) - len(a) })
	// A part starts at its top.
	largest, top := len(parts[0]), parts[0][0].Y
	height := slices.MaxFunc(parts[0], func(a, b image.Point) int { return a.Y - b.Y }).Y - top
	arm := int(root(float32(largest))) / armsPerSide
	isWithin := func(part []image.Point, gap int) bool {
		return slices.ContainsFunc(part, func(at image.Point) bool {
			return slices.ContainsFunc(sides[:], func(way image.Point) bool { return o.isOnScreen(at.Add(way.Mul(gap + 2))) })
		})
	}
	for _, part := range parts {
		isLarge, isHigh := len(part)*partsPerLargest > largest, (part[0].Y-top)*stepsPerHeight <= height
		if isLarge && (isHigh || isWithin(part, 2*arm)) || isWithin(part, arm) {
			for _, at := range part {
				*o.onScreen.of(at) = true
			}
		}
	}
}

func (o *outline) isOnScreen(at image.Point) bool { return o.onScreen.has(at) && *o.onScreen.of(at) }

// connectedParts lists the places of each part of an area in which the values are above a half.
func connectedParts(values field[float32], area image.Rectangle) (parts [][]image.Point) {
	taken := newField[bool](values.size)
	var open []image.Point
	join := func(at image.Point) {
		if at.In(area) && !*taken.of(at) && *values.of(at) > 0.5 {
			*taken.of(at), open = true, append(open, at)
		}
	}
	for i := range values.at {
		var part []image.Point
		for join(image.Pt(i%values.size.X, i/values.size.X)); len(open) > 0; open = open[1:] {
			part = append(part, open[0])
			for _, way := range sides {
				join(open[0].Add(way))
			}
		}
		if len(part) > 0 {
			parts = append(parts, part)
		}
	}
	return parts
}

// rowEnds lists the first and last patch of each row, from the top.
func (o *outline) rowEnds() (ends []image.Point) {
	for y := range o.onScreen.size.Y {
		row := o.onScreen.row(y)
		if first, last := slices.Index(row, true), len(row)-1; first >= 0 {
			for !row[last] {
				last--
			}
			ends = append(ends, image.Pt(first, y), image.Pt(last, y))
		}
	}
	return ends
}

// convexHull takes points in the order of reading, and goes round them clockwise.
func convexHull(points []image.Point) (hull []image.Point) {
	for half := 0; half < 2 && len(points) > 0; half++ {
		start := len(hull)
		for _, p := range points {
			for len(hull) >= start+2 {
				before, last := hull[len(hull)-2], hull[len(hull)-1]
				if (last.X-before.X)*(p.Y-before.Y) > (last.Y-before.Y)*(p.X-before.X) {
					break
				}
				hull = hull[:len(hull)-1]
			}
			hull = append(hull, p)
		}
		hull = hull[:len(hull)-1]
		slices.Reverse(points)
	}
	return hull
}

func alongEdge(a, b image.Point, area image.Rectangle) bool {
	return a.X == b.X && (a.X == area.Min.X || a.X == area.Max.X-1) || a.Y == b.Y && (a.Y == area.Min.Y || a.Y == area.Max.Y-1)
}

// isSeen reports whether the screen comes up to a good part of a line.
func (o *outline) isSeen(from, to image.Point) bool {
	const places, enough = 20, 9
	seen := 0
	for i := range places {
		at := from.Mul(2*(places-i) - 1).Add(to.Mul(2*i + 1)).Add(image.Pt(places, places)).Div(2 * places)
		if slices.ContainsFunc(sides[:], func(way image.Point) bool { return o.isOnScreen(at.Add(way)) }) {
			seen++
		}
	}
	return seen >= enough
}
