package screen

import (
	"image"
	"time"

	"github.com/gofilter/gofilter/internal/kernel"
)

// A model must forget, or a job with it could not start in mid-stream. So at each multiple of a term, an understudy starts to
// watch with no knowledge, and one term later it takes over. By then it has settled on the same values, if the screen is in view.
const (
	term = 10 * time.Second
	// Memory is the longest time for which a picture can affect later ones.
	Memory = 2 * term
)

// An observer is all that a model keeps from one picture to the next, while the screen is in view.
type observer struct {
	patches field[patch]
	started bool
	finder  finder
}

func (m *Model) newObserver() observer {
	return observer{patches: newField[patch](image.Pt(m.patchGrid.Columns, m.patchGrid.Rows)), finder: newFinder(m.controls.Color)}
}

// Reach tells the time of the next picture. A model that is never told one forgets nothing.
func (m *Model) Reach(at time.Duration) {
	reached := at - (at%term+term)%term
	switch {
	case m.understudy == nil:
	case reached == m.termStart:
		return
	case reached == m.termStart+term:
		m.handOver(*m.understudy)
	default:
		m.handOver(m.newObserver())
	}
	m.understudy, m.termStart = new(m.newObserver()), reached
}

// handOver also clears what a model keeps of a screen that is out of view.
func (m *Model) handOver(next observer) {
	_, finds := m.Screen()
	if m.earlierFinds = max(finds, m.earlierFinds); next.finder.finds > 0 {
		isSame := finds > 0 && next.finder.screen.color.shade().likeness(m.finder.screen.color.shade()) >= sameHue
		if m.earlierFinds -= next.finder.finds; !isSame {
			m.earlierFinds++
		}
	}
	m.observer, m.backdrop, m.outline = next, newBackdrop(next.patches.size, m.backdrop.cells.size), outline{}
	m.turn, m.screen, m.spill, *m.tables.network = turn{}, color{}, kernel.Spill{}, kernel.FixedNetwork{}
	m.assumeEvenScreen()
}

func (m *Model) assumeEvenScreen() {
	if c := m.finder.screen.color; m.finder.known {
		m.backdrop.assume(newTurn(c).tone(c))
	}
}

// watch has the observer and any understudy look at a picture, within an area of patches.
func (m *Model) watch(thumbnail []kernel.Patch, area image.Rectangle) {
	const perCode = 1.0 / 256
	m.seen = m.seen[:0]
	for _, p := range thumbnail {
		m.seen = append(m.seen, patch{
			color:     m.camera.color(codes{float32(p.Y) * perCode, float32(p.U) * perCode, float32(p.V) * perCode}),
			lumaRange: float32(float32(p.LumaRange) * m.camera.lumaStep), chromaRange: float32(float32(p.ChromaRange) * m.camera.chromaStep),
		})
	}
	for _, o := range [...]*observer{&m.observer, m.understudy} {
		if o != nil {
			o.smoothOverTime(m.seen)
			o.finder.sample(o.patches, area)
			o.finder.look()
		}
	}
}

// smoothOverTime averages each patch over time for as long as it changes no more than noise would, so that the
// model does not flicker, and does not lag behind motion either.
func (o *observer) smoothOverTime(seen []patch) {
	// A change of motionCodes is taken whole, and of the least change this share.
	const motionCodes, leastChange = 8.0, 0.25
	least := float32(1)
	if o.started {
		least = leastChange
	}
	o.started = true
	for i := range seen {
		p, now := &o.patches.at[i], &seen[i]
		change := now.color.minus(p.color)
		share := min(least+float32((square(change.y)+square(change.u)+square(change.v))*(1/(motionCodes*motionCodes))), 1)
		p.color = p.color.plus(change.times(share))
		p.lumaRange, p.chromaRange = mix(p.lumaRange, now.lumaRange, share), mix(p.chromaRange, now.chromaRange, share)
	}
}
