package screen

import "image"

// A field has a value for each place of a grid, row by row.
type field[T any] struct {
	size image.Point
	at   []T
}

func newField[T any](size image.Point) field[T] { return field[T]{size, make([]T, size.X*size.Y)} }

// row repeats the outermost rows beyond the edges.
func (f field[T]) row(y int) []T {
	return f.at[min(max(y, 0), f.size.Y-1)*f.size.X:][:f.size.X]
}

// erode gives each place the least of itself and its four neighbours.
func erode(dst, src field[float32]) {
	for y := range src.size.Y {
		level := src.row(y)
		out, above, below := dst.row(y)[:len(level)], src.row(y - 1)[:len(level)], src.row(y + 1)[:len(level)]
		for x, own := range level {
			sides := lesser(level[max(x-1, 0)], level[min(x+1, len(level)-1)])
			out[x] = lesser(lesser(own, sides), lesser(above[x], below[x]))
		}
	}
}

// widen gives each place the sum of itself and the places up to two from it each way.
func widen(f, scratch field[float32]) {
	const reach = 2
	clear(scratch.at)
	for y := range f.size.Y {
		sums := scratch.row(y)
		for near := max(y-reach, 0); near <= min(y+reach, f.size.Y-1); near++ {
			for x, value := range f.row(near) {
				sums[x] += value
			}
		}
	}
	for y := range f.size.Y {
		sums, out := scratch.row(y), f.row(y)
		for x := range out {
			out[x] = 0
			for _, sum := range sums[max(x-reach, 0):min(x+reach+1, len(sums))] {
				out[x] += sum
			}
		}
	}
}

func lesser(a, b float32) float32 { return min(a, b) }
