package screen

import "image"

// A field has a value for each place of a grid, row by row.
type field[T any] struct {
	size image.Point
	at   []T
}

func newField[T any](size image.Point) field[T] { return field[T]{size, make([]T, size.X*size.Y)} }

// row repeats the outermost rows beyond the edges.
func (f *field[T]) row(y int) []T {
	return f.at[min(max(y, 0), f.size.Y-1)*f.size.X:][:f.size.X]
}

func (f *field[T]) has(at image.Point) bool {
	return uint(at.X) < uint(f.size.X) && uint(at.Y) < uint(f.size.Y)
}

func (f *field[T]) index(place image.Point) int { return place.Y*f.size.X + place.X }

func (f *field[T]) of(place image.Point) *T { return &f.at[f.index(place)] }

// sides lead to the four neighbours of a place.
var sides = [...]image.Point{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}

// erode gives each place the least of itself and its four neighbours.
func erode(dst, src field[float32]) {
	for y := range src.size.Y {
		level := src.row(y)
		out, above, below := dst.row(y)[:len(level)], src.row(y - 1)[:len(level)], src.row(y + 1)[:len(level)]
		left, own := level[0], level[0]
		for x, right := range level[1:] {
			out[x] = min(min(min(left, own), right), min(above[x], below[x]))
			left, own = own, right
		}
		last := len(level) - 1
		out[last] = min(min(left, own), min(above[last], below[last]))
	}
}

// spreadExtreme gives each place the greatest value within a square around it, or the least if sign is -1.
func spreadExtreme(f, scratch field[float32], reach int, sign float32) {
	for y := range f.size.Y {
		out := scratch.row(y)
		for x, value := range f.row(y) {
			out[x] = sign * value
		}
		for near := y - reach; near <= y+reach; near++ {
			for x, value := range f.row(near) {
				out[x] = max(out[x], sign*value)
			}
		}
	}
	for y := range f.size.Y {
		columns, out := scratch.row(y), f.row(y)
		for x, most := range columns {
			for _, value := range columns[max(x-reach, 0):min(x+reach+1, len(columns))] {
				most = max(most, value)
			}
			out[x] = sign * most
		}
	}
}
