package screen

import "image"

const (
	// A patch is bare screen if its shade is this near to the screen's, as a share of the saturation.
	broadSpread, growingSpread, fineSpread = 0.11, 0.11, 0.048
	// This many bare patches settle a place's colour.
	broadWeight, growingWeight, fineWeight = 32.8, 20, 1.53
	outlineWeight                          = 0.105
)

// A backing is the screen at one cell, whether or not the subject hides it there.
type backing struct {
	light rgb
	shade shade
	// These bring the screen's tint, and the sum of its light, to 1.
	perTint, perLight float32
}

// A backdrop is the screen's colour all over the picture, with its shadows and hot spots.
type backdrop struct {
	cells          field[backing]
	bare, interior field[float32]
	pyramid        pyramid
}

func newBackdrop(patches, cells image.Point) backdrop {
	return backdrop{newField[backing](cells), newField[float32](patches), newField[float32](patches), newPyramid(cells)}
}

func newBacking(light, tint rgb) backing {
	const leastTint = 1e-3
	return backing{light, light.shade(), 1 / max(light.dot(tint), leastTint), 1 / max(light.sum(), leastTint)}
}

// assume makes the screen even.
func (b *backdrop) assume(light rgb) {
	for i := range b.cells.at {
		b.cells.at[i] = newBacking(light, newKey(light).tint)
	}
}

// measure first finds the screen's broad shape from its overall shade. It then grows that into corners whose
// light is of another colour, and last finds the detail.
func (b *backdrop) measure(patches field[patch], k key) {
	perSpread := 1 / (broadSpread * k.saturation)
	for i := range patches.at {
		b.bare.at[i] = unitRange(2 - float32(patches.at[i].shade.from(k.shade)*perSpread))
	}
	b.spread(patches, k, 0, broadWeight)
	b.findBare(patches, growingSpread*k.saturation)
	b.spread(patches, k, 0, growingWeight)
	b.findBare(patches, fineSpread*k.saturation)
	b.spread(patches, k, outlineWeight, fineWeight)
}

func (b *backdrop) findBare(patches field[patch], spread float32) {
	perSpread := 1 / spread
	for y := range patches.size.Y {
		row, bare, cells := patches.row(y), b.bare.row(y), b.cells.row(y/2)
		for x := range row {
			bare[x] = unitRange(2 - float32(row[x].shade.from(cells[x>>1].shade)*perSpread))
		}
	}
}

// spread fills the cells from the bare patches. One beside the subject may hold a little of it, and has
// only the outline's weight.
func (b *backdrop) spread(patches field[patch], k key, outline, enough float32) {
	erode(b.interior, b.bare)
	base := b.pyramid.base()
	clear(base.at)
	for y := range patches.size.Y {
		row, bare, interior, sums := patches.row(y), b.bare.row(y), b.interior.row(y), base.row(y/2)
		for x := range row {
			sums[x>>1].add(row[x].light, interior[x]+float32(outline*bare[x]))
		}
	}
	b.pyramid.fill(enough, k.light)
	for i := range base.at {
		b.cells.at[i] = newBacking(base.at[i].sum, k.tint)
	}
}
