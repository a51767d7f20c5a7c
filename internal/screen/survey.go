package screen

import "image"

const (
	latticeColumns, latticeRows = 32, 18
	// Shades this close, as a share of their saturation, are one surface, and are its middle.
	surfaceSpread, coreSpread = 0.3, 0.15
)

// A survey is a lattice of patches, in which to look for a screen.
type survey []sample

type sample struct {
	color color
	shade shade
	// weight is a share of the picture, in which the top and the sides count for more: people stand in the middle.
	weight float32
	// speckle is how much luma ranges within the patch.
	speckle float32
}

// A surface is the part of a picture that has one shade.
type surface struct {
	color color
	// share is of the samples' weight, and area of their number.
	share, area float32
}

func (s *survey) sample(patches field[patch], area image.Rectangle) {
	*s = (*s)[:0]
	var total float32
	for i := 0; i < latticeColumns*latticeRows && !area.Empty(); i++ {
		across, down := float32((float32(i%latticeColumns)+0.5)/latticeColumns), (float32(i/latticeColumns)+0.5)/latticeRows
		x, y := area.Min.X+int(across*float32(area.Dx())), area.Min.Y+int(down*float32(area.Dy()))
		fromEdge := min(across, 1-across, down)
		weight := float32((0.15 + unitRange(1-float32(4*fromEdge))) * (1.25 - down))
		seen := &patches.row(y)[x]
		*s, total = append(*s, sample{seen.color, seen.color.shade(), weight, seen.lumaRange}), total+weight
	}
	for i := range *s {
		(*s)[i].weight /= total
	}
}

// A likeness says which shades belong to a surface.
type likeness struct {
	centre shade
	// Most samples are past leastCosine, and need no root.
	perRadius, leastCosine float32
}

func likenessOf(c color, spread float32) likeness {
	centre := c.shade()
	radius := max(spread*centre.saturation(), 1e-3)
	return likeness{centre, 1 / radius, root(max(1-square(radius), 0))}
}

func (l *likeness) of(s shade) float32 {
	if s.dot(l.centre) <= l.leastCosine {
		return 0
	}
	return unitRange(2 - float32(2*s.from(l.centre)*l.perRadius))
}

// surfaceLike gathers the samples of about one shade.
func (s survey) surfaceLike(c color, spread float32) surface {
	like := likenessOf(c, spread)
	var found tally
	var count float32
	for i := range s {
		if belongs := like.of(s[i].shade); belongs > 0 {
			found.add(s[i].color, s[i].weight*belongs)
			count += belongs
		}
	}
	return surface{found.mean(c), found.weight, count / (latticeColumns * latticeRows)}
}

// settle moves to the middle of the surface that a colour belongs to.
func (s survey) settle(c color) surface {
	found := s.surfaceLike(c, surfaceSpread)
	found.color = s.surfaceLike(s.surfaceLike(found.color, coreSpread).color, coreSpread).color
	return found
}
