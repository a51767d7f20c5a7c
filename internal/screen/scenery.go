package screen

import (
	"image"
	"slices"
)

// A layout is where in the lattice a surface lies.
type layout struct {
	survey survey
	has    [latticeRows][latticeColumns]bool
	// bounds holds the rows and columns in which it has more than stray samples.
	bounds image.Rectangle
	// gaps counts the samples that have it to their left and right, but are something else.
	count, gaps int
}

func (s survey) layoutOf(c color) *layout {
	const stray = 2
	l, like := &layout{survey: s}, likenessOf(c, surfaceSpread)
	for y := range latticeRows {
		var span image.Rectangle
		inRow := 0
		for x := range latticeColumns {
			if l.has[y][x] = like.of(s[y*latticeColumns+x].shade) > 0; l.has[y][x] {
				span, inRow = span.Union(image.Rect(x, y, x+1, y+1)), inRow+1
			}
		}
		if inRow > stray {
			l.bounds, l.count, l.gaps = l.bounds.Union(span), l.count+inRow, l.gaps+span.Dx()-inRow
		}
	}
	return l
}

// isScenery reports whether a surface of a screen's colour lies as something else does.
func (l *layout) isScenery(of shade) bool {
	isAzure := of.b > of.g && of.g-of.r > 0.3*(of.b-of.r)
	return l.isGround() || isAzure && l.isSky() || l.isShirt()
}

// roughness is the median step between neighbours in the surface: in luma, in shade, and within their patches. Paint
// and cloth have under 0.05, unless the cloth is crumpled or the picture noisy. Leaves and grass have about 0.1 or more.
func (l *layout) roughness() float32 {
	const shadeShare, noise, speckleShare = 0.5, 0.2, 0.5
	var steps []float32
	for i := range l.survey {
		x, y, own := i%latticeColumns, i/latticeColumns, &l.survey[i]
		for _, next := range [...]image.Point{{x + 1, y}, {x, y + 1}} {
			if l.has[y][x] && next.X < latticeColumns && next.Y < latticeRows && l.has[next.Y][next.X] {
				other, size := &l.survey[next.Y*latticeColumns+next.X], max(own.color.y, 0)+own.color.chroma()
				steps = append(steps, magnitude(own.color.y-other.color.y)/size+
					float32(shadeShare*(own.shade.from(other.shade)/own.shade.saturation()))+float32(speckleShare*max(own.speckle/size-noise, 0)))
			}
		}
	}
	// Specks that have few neighbours are no surface.
	if len(steps) <= l.count {
		return 1
	}
	slices.Sort(steps)
	return steps[len(steps)/2]
}

func (l *layout) isWide() bool { return l.bounds.Dx() >= latticeColumns*7/8 }

// isGround is true of a field, which runs from side to side below a horizon, or is a long strip at the bottom.
func (l *layout) isGround() bool {
	isStrip := l.bounds.Dx() >= latticeColumns/2 && l.bounds.Min.Y >= latticeRows*3/4
	return l.bounds.Max.Y >= latticeRows-1 && (l.isWide() && l.bounds.Min.Y >= latticeRows/4 || isStrip)
}

// isSky is true above a horizon, with nobody in front.
func (l *layout) isSky() bool {
	return l.isWide() && l.bounds.Min.Y == 0 && l.bounds.Max.Y <= latticeRows*3/4 && l.gaps*8 < l.count
}

// isShirt is true of something at the bottom with skin above its middle, and less of that above its sides.
func (l *layout) isShirt() bool {
	const faceRows, paleSkin = 3, 0.08
	if l.bounds.Max.Y < latticeRows || l.bounds.Min.Y < faceRows+1 {
		return false
	}
	var skin, all [2]int
	for y := l.bounds.Min.Y - faceRows; y < l.bounds.Min.Y; y++ {
		for x := max(l.bounds.Min.X-2, 0); x < min(l.bounds.Max.X+2, latticeColumns); x++ {
			side := 1
			if off := 2*x + 1 - l.bounds.Min.X - l.bounds.Max.X; 3*max(off, -off) <= l.bounds.Dx() {
				side = 0
			}
			if shade := l.survey[y*latticeColumns+x].shade; shade.isWarm() && shade.saturation() > paleSkin {
				skin[side]++
			}
			all[side]++
		}
	}
	return 2*skin[0] > all[0] && 2*skin[1] < all[1]
}
