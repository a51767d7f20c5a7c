package screen

import "github.com/gofilter/gofilter/internal/kernel"

// Closeness starts at this where anything but screen is seen, and falls by this factor for each cell away.
const thinCloseness, closenessDecay = 0.42, 0.77

// A place is what surrounds a cell.
type place struct {
	kernel.Context
	// depth is how deep in the subject the cell lies, and interior the share of it that is core.
	depth, interior float32
	// These are the shares of it that are solid, and that are mixed in a blur.
	solid, mixed float32
	// veiled is the share of it that is smooth, paler than the screen and partly screen.
	veiled float32
}

func (s *subject) findPlaces(patches field[patch], screen *backdrop) {
	const quarter, roughCodes = 0.25, 64
	const strandGain, strandRange, strandCloseness = 3, 6, 0.2
	strands := float32(strandGain*screen.texture.unevenness) + strandRange
	clear(s.places.at)
	for y := range 2 * s.places.size.Y {
		row, bare, steps, places := patches.row(y), screen.bare.row(y), s.blur.steps.row(y), s.places.row(y/2)
		solid, inner, core, cells := s.solid.row(y), s.inner.row(y), s.core.row(y), screen.cells.row(y/2)
		for column := range 2 * len(places) {
			x, p := min(column, len(row)-1), &places[column>>1]
			p.Bare += float32(quarter * bare[x])
			p.Roughness += row[x].lumaRange
			if row[x].lumaRange > strands {
				p.Closeness = max(p.Closeness, strandCloseness)
			}
			if bare[x] == 1 {
				continue
			}
			p.depth += float32((solid[x] + inner[x] + core[x]) * (quarter / 3))
			p.Closeness = max(max(p.Closeness, p.depth), float32(thinCloseness*(1-bare[x])))
			p.Blurred += float32(quarter * float32(min(steps[x], 1)))
			p.mixed += float32(quarter * s.mixed.row(y)[x])
			p.solid += float32(quarter * square(solid[x]))
			if solid[x] < 1 && row[x].tone.y > cells[x>>1].tone.y {
				p.veiled += float32(quarter * (1 - solid[x]) * (1 - bare[x]) * screen.texture.smoothness(row[x].lumaRange))
			}
			p.interior += float32(quarter * core[x])
		}
	}
	for i := range s.places.at {
		s.places.at[i].Shadowed = min(screen.shadows.at[i], 1)
		s.places.at[i].Roughness = root(s.places.at[i].Roughness * (quarter / roughCodes))
	}
}

// findEnclosed keeps one more cell from the outline, since blocks interpolate between cells.
func (s *subject) findEnclosed() {
	const open, closed, bareCost = 0.3, 0.6, 1.5
	clear(s.scratch.at)
	for y := range s.places.size.Y {
		rows := [...][]place{s.places.row(y - 1), s.places.row(y), s.places.row(y + 1)}
		for x := range rows[1] {
			if rows[1][x].Bare == 1 {
				continue
			}
			var sum float32
			for _, row := range rows {
				for _, near := range [...]*place{&row[max(x-1, 0)], &row[x], &row[min(x+1, len(row)-1)]} {
					sum += near.solid - near.veiled - float32(bareCost*near.Bare)
				}
			}
			s.scratch.row(y)[x] = ramp(sum/9, open, closed)
		}
	}
	erode(s.enclosed, s.scratch)
}

// spreadCloseness sweeps from one corner, and back from the other.
func (s *subject) spreadCloseness() {
	for y := range s.places.size.Y {
		row, above := s.places.row(y), s.places.row(y-1)
		for x := range row {
			row[x].Closeness = max(row[x].Closeness, closenessDecay*max(row[max(x-1, 0)].Closeness, above[x].Closeness))
		}
	}
	for y := s.places.size.Y - 1; y >= 0; y-- {
		row, below := s.places.row(y), s.places.row(y+1)
		for x := len(row) - 1; x >= 0; x-- {
			row[x].Closeness = max(row[x].Closeness, closenessDecay*max(row[min(x+1, len(row)-1)].Closeness, below[x].Closeness))
		}
	}
}
