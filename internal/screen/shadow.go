package screen

import (
	"image"
	"slices"
)

// A patch is dim below the first share of the luma around it, and has a sharp edge if it ranges over the second.
const dim, sharp = 0.6, 0.4

// followShadows goes from the lit screen down to the core of a deep shadow, which has too little colour to be known
// by that alone. Something black that mirrors the screen has no such way in, since its edge is sharp, and dark
// hair is not smooth.
func (b *backdrop) followShadows(patches field[patch]) {
	const steps, steepest, black = 6, 3, 0.28
	open := b.likeShadow(patches)
	clear(b.inShadow.at)
	for range steps {
		for _, at := range open {
			*b.inShadow.of(at) = *b.inShadow.of(at) || slices.ContainsFunc(sides[:], func(way image.Point) bool {
				from := at.Add(way)
				return patches.has(from) && patches.of(from).tone.y < steepest*(patches.of(at).tone.y+darkGlare) && b.leadsIn(patches, from)
			})
		}
	}
	for _, at := range open {
		if *b.inShadow.of(at) {
			smooth := ramp(b.texture.smoothness(patches.of(at).lumaRange), 0, 0.5)
			*b.bare.of(at), *b.interior.of(at) = max(*b.bare.of(at), smooth), max(*b.interior.of(at), smooth)
		} else if patches.of(at).tone.y < black*b.cells.of(at.Div(2)).tone.y {
			*b.bare.of(at), *b.interior.of(at) = 0, 0
		}
	}
}

// leadsIn reports whether a patch is in a shadow, or is lit screen with no edge in it.
func (b *backdrop) leadsIn(patches field[patch], at image.Point) bool {
	p, lit := patches.of(at), b.cells.of(at.Div(2)).tone.y
	return *b.inShadow.of(at) || *b.bare.of(at) == 1 && p.tone.y >= dim*lit && p.lumaRange < sharp*lit
}

// likeShadow lists the dim patches that have no sharp edge and some of the screen's colour.
func (b *backdrop) likeShadow(patches field[patch]) (found []image.Point) {
	const coreMiss = 0.45
	for y := range patches.size.Y {
		row, cells := patches.row(y), b.cells.row(y/2)
		for x := range row {
			if p, lit := &row[x], &cells[x>>1]; p.tone.y < dim*lit.tone.y && p.lumaRange < sharp*lit.tone.y && lit.miss(p.tone) < coreMiss {
				found = append(found, image.Pt(x, y))
			}
		}
	}
	return found
}
