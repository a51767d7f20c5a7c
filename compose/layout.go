package compose

import (
	"image"
	"math"
	"slices"
)

// Grid returns the layers in rows of equal cells within an area, with a gap between them. A last row that is not full
// is centred.
func Grid(area image.Rectangle, gap int, layers ...Layer) []Layer {
	layers = slices.Clone(layers)
	if len(layers) == 0 {
		return layers
	}
	columns := int(math.Ceil(math.Sqrt(float64(len(layers)))))
	rows := (len(layers) + columns - 1) / columns
	if area.Dy() > area.Dx() {
		columns, rows = rows, columns
	}
	// Edges are counted in half cells, and cells reach over one gap.
	edge := func(halves, cells, length int) int { return halves * (length + gap) / (2 * cells) &^ 1 }
	for i := range layers {
		row, column := i/columns, i%columns
		left := 2*column + columns - min(columns, len(layers)-row*columns)
		corner := image.Pt(edge(left, columns, area.Dx()), edge(2*row, rows, area.Dy()))
		end := image.Pt(edge(left+2, columns, area.Dx())-gap, edge(2*row+2, rows, area.Dy())-gap)
		layers[i].Rect = image.Rect(corner.X, corner.Y, max(end.X, corner.X+1), max(end.Y, corner.Y+1)).Add(area.Min)
	}
	return layers
}

// PictureInPicture returns the first layer over the whole of an area, and the others small along its lower edge, from
// the right.
func PictureInPicture(area image.Rectangle, layers ...Layer) []Layer {
	layers = slices.Clone(layers)
	if len(layers) == 0 {
		return layers
	}
	layers[0].Rect = area
	const marginsAcross, largestShare = 48, 4
	insets, margin := layers[1:], area.Dx()/marginsAcross&^1
	for i := range insets {
		width := max(min(area.Dx()/largestShare, (area.Dx()-margin)/len(insets)-margin)&^1, 2)
		size := image.Pt(width, max(width*area.Dy()/max(area.Dx(), 1)&^1, 2))
		end := area.Max.Sub(image.Pt(margin+i*(width+margin), margin))
		insets[i].Rect = image.Rectangle{Min: end.Sub(size), Max: end}
	}
	return layers
}
