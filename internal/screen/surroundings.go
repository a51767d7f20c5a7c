package screen

import "github.com/gofilter/gofilter/internal/kernel"

// The context network is told of each of a cell's four patches, of the cell, and of the picture. Tones are relative to
// the screen's there.
const (
	patchFeatures, cellFeatures = 6, 9
	SurroundingsFeatures        = 4*patchFeatures + cellFeatures + len(Conditions{})
)

// Surroundings returns what the context network was told of the last picture.
func (m *Model) Surroundings() *kernel.FeatureGrid { return m.context.input }

// feature squeezes any value into the range from -4 to 4, and leaves small ones nearly as they are.
func feature(value float32) int16 {
	const most = 4
	return int16(value * (most * kernel.FeatureUnit) / (most + magnitude(value)))
}

// A yardstick measures tones against the screen at one cell.
type yardstick struct {
	screen            backing
	perLuma, perAlong float32
}

func newYardstick(screen backing) yardstick {
	const glare, leastChroma = 10, 4
	return yardstick{screen, 1 / (screen.tone.y + glare), 1 / (screen.tone.u + leastChroma)}
}

func (s *yardstick) describe(features *[3]int16, tone color) {
	features[0] = feature((tone.y - s.screen.tone.y) * s.perLuma)
	features[1] = feature((s.screen.tone.u - tone.u) * s.perAlong)
	features[2] = feature((tone.v - float32(tone.u*s.screen.skew)) * s.perAlong)
}

func (m *Model) describeSurroundings(conditions Conditions) {
	const midLuma, roughCodes, nearCells = 100, 32, 4
	var shared [len(conditions)]int16
	for i, condition := range conditions {
		shared[i] = feature(condition)
	}
	for y := range m.backdrop.cells.size.Y {
		row, subjects, shadows := m.context.input.Row(y), m.subject.tones.base().row(y), m.backdrop.shadows.row(y)
		distances, rims := m.backdrop.distance.row(y), m.subject.rim.row(y)
		patches := [2][]patch{m.patches.row(2 * y), m.patches.row(2*y + 1)}
		solid := [2][]float32{m.subject.solid.row(2 * y), m.subject.solid.row(2*y + 1)}
		bare := [2][]float32{m.backdrop.bare.row(2 * y), m.backdrop.bare.row(2*y + 1)}
		for x, screen := range m.backdrop.cells.row(y) {
			stick, features := newYardstick(screen), (*[SurroundingsFeatures]int16)(row[x*SurroundingsFeatures:])
			for i := range 4 {
				column, own := min(2*x+i&1, m.patches.size.X-1), (*[patchFeatures]int16)(features[i*patchFeatures:])
				p := &patches[i>>1][column]
				stick.describe((*[3]int16)(own[:]), p.tone)
				own[3], own[4] = feature(root(p.lumaRange*(1.0/roughCodes))), feature(root(p.chromaRange*stick.perAlong))
				own[5] = int16((solid[i>>1][column] - bare[i>>1][column]) * (kernel.FeatureUnit / 2))
			}
			own := features[4*patchFeatures:]
			stick.describe((*[3]int16)(own), subjects[x].sum)
			own[3], own[4], own[5] = feature(screen.tone.y/midLuma), feature(screen.tone.y/m.screen.y-1), feature(screen.tone.u/m.screen.u-1)
			own[6], own[7], own[8] = feature(min(shadows[x], 1)), feature(min(distances[x], farCells)/nearCells), feature(rims[x])
			*(*[len(shared)]int16)(own[cellFeatures:]) = shared
		}
	}
}
