package screen

// texture is how much the samples of a bare patch range, in codes.
type texture struct {
	// grain is that of luma where the screen is smooth, and unevenness counts its folds too.
	grain, unevenness, chroma float32
}

func (b *backdrop) findTexture(patches field[patch]) {
	// Harmonic means are those of the smooth parts, whatever hair lies over the rest.
	const least, mostUneven = 1, 1.6
	var total, perLuma, perChroma, luma float32 = tiny, tiny, tiny, 0
	for y := range b.cells.size.Y {
		row := patches.row(2 * y)
		for x, weight := range b.roughInterior.row(y) {
			p := &row[2*x]
			total, luma = total+weight, luma+float32(weight*p.lumaRange)
			perLuma, perChroma = perLuma+weight/(p.lumaRange+least), perChroma+weight/(p.chromaRange+least)
		}
	}
	grain := total / perLuma
	b.texture = texture{grain, min(luma/total+least, mostUneven*grain), total / perChroma}
}

// smoothness falls from 1 to 0 as a patch's luma varies more than the screen's does, as it does in hair.
func (t texture) smoothness(lumaRange float32) float32 {
	const hairRange = 2.5
	return 1 / (1 + square(square(lumaRange/(t.unevenness+hairRange))))
}
