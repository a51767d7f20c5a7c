package screen

import (
	"image"
	"math"
)

// Distances between shades are shares of the screen's saturation.
const (
	// deepest is how many patches into the subject depth is counted.
	deepest = 3
	// From this distance on, a patch holds some of the subject.
	present = 0.21
	// These ramps, of distance and of evenness, say how solid a patch is.
	farStart, farWidth, evenStart, evenWidth = 0.0354, 1.09, 0.42, 0.315
	evenCap, unevenCost                      = 0.77, 0.83
	// A patch is a worse example for each share of the screen's tint that it has, and each patch that it is away.
	tintCost, distanceCost = 3.02, 0.14
	// At the outline the screen lights the subject this strongly, and a mix may be this share off.
	edgeSpill, mixError = 1.4, 0.0553
	// A patch on an edge has this weight where a solid one has 1 more, and this much settles a place's colour.
	edgeWeight, subjectWeight = 0.148, 2.46
)

// A subject is the colour of what stands before the screen, all over the picture.
type subject struct {
	// For each patch: how far its shade is from the screen's, how surely it is all subject, how deep in the
	// subject it lies, and its worth as an example of the subject's colour.
	distance, solid, depth, worth field[float32]
	scratch                       [2]field[float32]

	// For each cell: the mean of the subject's light, of its squares, and of the products of its channels.
	means, squares, products pyramid
	// nearness is above 0 within two cells of something solid, and cellDepth is from 0 to 1.
	nearness, cellDepth, cellScratch field[float32]
}

func newSubject(patches, cells image.Point) subject {
	s := subject{means: newPyramid(cells), squares: newPyramid(cells), products: newPyramid(cells)}
	for _, f := range []*field[float32]{&s.distance, &s.solid, &s.depth, &s.worth, &s.scratch[0], &s.scratch[1]} {
		*f = newField[float32](patches)
	}
	for _, f := range []*field[float32]{&s.nearness, &s.cellDepth, &s.cellScratch} {
		*f = newField[float32](cells)
	}
	return s
}

func (s *subject) measure(patches field[patch], screen field[backing], k key) {
	perSaturation := 1 / k.saturation
	for y := range patches.size.Y {
		row, distance, cells := patches.row(y), s.distance.row(y), screen.row(y/2)
		for x := range row {
			distance[x] = row[x].shade.from(cells[x>>1].shade) * perSaturation
		}
	}
	s.findSolid(patches, screen, k)
	s.findDepth()
	s.findColours(patches, screen)
}

// findSolid takes a patch for subject if it is far from the screen's shade, or if it is nearer but as near
// as its neighbours are, which a patch on an edge is not.
func (s *subject) findSolid(patches field[patch], screen field[backing], k key) {
	for y := range patches.size.Y {
		above, level, below := s.distance.row(y-1), s.distance.row(y), s.distance.row(y+1)
		row, cells, solid, worth := patches.row(y), screen.row(y/2), s.solid.row(y), s.worth.row(y)
		for x, own := range level {
			if own <= farStart {
				solid[x], worth[x] = 0, 0
				continue
			}
			left, right := level[max(x-1, 0)], level[min(x+1, len(level)-1)]
			low, high := min(own, left, right, above[x], below[x], evenCap), min(max(own, left, right, above[x], below[x]), evenCap)
			solid[x] = max(ramp(own, farStart, farWidth), ramp(low-float32(unevenCost*(high-low)), evenStart, evenWidth))

			light, cell := row[x].light, &cells[x>>1]
			tinted := max(light.dot(k.tint)*cell.perTint/max(light.sum()*cell.perLight, 1), 0)
			worth[x] = solid[x] / square(square(square(1+float32(tintCost*tinted))))
		}
	}
}

func square(value float32) float32 { return float32(value * value) }

func (s *subject) findDepth() {
	clear(s.depth.at)
	eroded := s.solid
	for step := range deepest {
		erode(s.scratch[step%2], eroded)
		eroded = s.scratch[step%2]
		for i, value := range eroded.at {
			s.depth.at[i] += value
		}
	}
	clear(s.nearness.at)
	clear(s.cellDepth.at)
	for y := range 2 * s.nearness.size.Y {
		row, nearness, cellDepth := s.depth.row(y), s.nearness.row(y/2), s.cellDepth.row(y/2)
		for x := range nearness {
			left, right := row[2*x], row[min(2*x+1, len(row)-1)]
			nearness[x] += float32((min(left, 1) + min(right, 1)) / 4)
			cellDepth[x] += (left + right) / (4 * deepest)
		}
	}
	widen(s.nearness, s.cellScratch)
}

// moments are weighted sums of colours, of their squares, and of the products of their channels.
type moments struct {
	light, squares, products rgb
	weight                   float32
}

func (m *moments) add(light rgb, weight float32) {
	weighed := light.times(weight)
	m.light, m.squares, m.weight = m.light.plus(weighed), m.squares.plus(weighed.litBy(light)), m.weight+weight
	m.products = m.products.plus(weighed.litBy(rgb{light.g, light.b, light.r}))
}

func (s *subject) findColours(patches field[patch], screen field[backing]) {
	means, squares, products := s.means.base(), s.squares.base(), s.products.base()
	for _, each := range []field[tally]{means, squares, products} {
		clear(each.at)
	}
	for y := range patches.size.Y {
		for x, distance := range s.distance.row(y) {
			// Two patches of each cell are enough, and this is the model's slowest step.
			if distance <= present || (x+y)&1 == 1 {
				continue
			}
			i, cell := y*patches.size.X+x, y>>1*screen.size.X+x>>1
			found := s.colourAt(image.Pt(x, y), patches, screen.at[cell].light)
			if found.weight < tiny {
				continue
			}
			weight, perWeight := edgeWeight+s.solid.at[i], 1/found.weight
			means.at[cell].add(found.light.times(perWeight), weight)
			squares.at[cell].add(found.squares.times(perWeight), weight)
			products.at[cell].add(found.products.times(perWeight), weight)
		}
	}
	const midGrey = 0.3
	s.means.fill(subjectWeight, white.times(midGrey))
	s.squares.fill(subjectWeight, white.times(midGrey*midGrey))
	s.products.fill(subjectWeight, white.times(midGrey*midGrey))
}

// A probe is a place near a patch at which to look for the subject's own colour.
type probe struct {
	offset image.Point
	weight float32
}

func newProbes() []probe {
	probes := []probe{{weight: 1}}
	for _, reach := range []int{2, 5} {
		for _, way := range []image.Point{{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}} {
			distance := float64(reach) * math.Hypot(float64(way.X), float64(way.Y))
			probes = append(probes, probe{way.Mul(reach), float32(math.Exp(-distanceCost * distance))})
		}
	}
	return probes
}

var probes = newProbes()

// colourAt weighs the solid patches nearby by how well each, mixed with the screen, explains what is seen.
func (s *subject) colourAt(at image.Point, patches field[patch], screen rgb) (found moments) {
	i := at.Y*patches.size.X + at.X
	seen, depth := patches.at[i].light, s.depth.at[i]
	if depth >= deepest {
		found.add(seen, 1)
		return found
	}
	spilt := white.plus(screen.times(edgeSpill * (1 - depth/deepest)))
	change, perError := seen.minus(screen), 1/(mixError*mixError*(seen.dot(seen)+0.01))
	for _, p := range probes {
		x, y := at.X+p.offset.X, at.Y+p.offset.Y
		if uint(x) >= uint(patches.size.X) || uint(y) >= uint(patches.size.Y) {
			continue
		}
		near := y*patches.size.X + x
		if worth := s.worth.at[near]; worth > 0 {
			light := patches.at[near].light
			line := light.litBy(spilt).minus(screen)
			miss := change.minus(line.times(unitRange(change.dot(line) / (line.dot(line) + tiny))))
			found.add(light, worth*p.weight/square(square(1+float32(miss.dot(miss)*perError)))+tiny)
		}
	}
	return found
}
