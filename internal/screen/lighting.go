package screen

import "image"

// A square of lighting has this many cells each way, and a shadow is up to twice shadowReach squares wide.
const cellsPerSquare, shadowReach = 4, 4

// lighting is the screen's luma as it would be with no shadows. Dips are filled, and a steady fall toward one side
// is left, since that is the lamps'.
type lighting struct {
	// The squares have a margin, so that a fall toward the picture's edge is not taken for a dip.
	squares, scratch field[float32]
}

func newLighting(cells image.Point) lighting {
	size := cells.Add(image.Pt(cellsPerSquare-1, cellsPerSquare-1)).Div(cellsPerSquare).Add(image.Pt(2*shadowReach, 2*shadowReach))
	return lighting{newField[float32](size), newField[float32](size)}
}

func (l *lighting) measure(screen field[backing]) {
	for y := range l.squares.size.Y {
		top, row := (y-shadowReach)*cellsPerSquare, l.squares.row(y)
		for x := range row {
			left := (x - shadowReach) * cellsPerSquare
			at := func(across, down int) float32 {
				return screen.row(top + down)[min(max(left+across, 0), screen.size.X-1)].tone.y
			}
			row[x] = (at(1, 1) + at(2, 1) + at(1, 2) + at(2, 2)) / 4
		}
	}
	spreadExtreme(l.squares, l.scratch, shadowReach, 1)
	spreadExtreme(l.squares, l.scratch, shadowReach, -1)
}

func (l *lighting) at(x, y int) float32 {
	// In half cells, from the centre of the first square.
	const period, start = 2 * cellsPerSquare, 2*cellsPerSquare*shadowReach + 1 - cellsPerSquare
	x, y = 2*x+start, 2*y+start
	upper, lower := l.squares.row(y / period)[x/period:], l.squares.row(y/period + 1)[x/period:]
	across := float32(x%period) / period
	return mix(mix(upper[0], upper[1], across), mix(lower[0], lower[1], across), float32(y%period)/period)
}
