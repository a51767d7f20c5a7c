package screen

import (
	_ "embed"
	"encoding/json"
	"sync"

	"github.com/gofilter/gofilter/internal/kernel"
)

// Conditions are the clues that hold for a whole picture.
type Conditions [9]float32

// Weights are what scripts/train-greenscreen.sh learns.
type Weights struct {
	Context []Layer
	// Block has the kernels' network, and what each condition adds to it. So a picture has a network that suits it, at
	// no cost to the kernels.
	Block [1 + len(Conditions{})]kernel.Network
}

//go:embed weights.json
var weightsText []byte

var trained = sync.OnceValue(func() *Weights {
	weights := new(Weights)
	if err := json.Unmarshal(weightsText, weights); err != nil {
		panic(err)
	}
	return weights
})

// under returns the kernels' network for a picture.
func (w *Weights) under(conditions Conditions) kernel.Network {
	network := w.Block[0]
	sums := network.All()
	for i, condition := range conditions {
		for at, weight := range w.Block[1+i].All() {
			sums[at] += float32(condition * weight)
		}
	}
	return network
}

// Conditions describe the last picture. Each stays within the range that the network was trained on.
func (m *Model) Conditions() Conditions {
	texture, skin := m.backdrop.texture, m.turn.tone(color{0, skinHue.u, skinHue.v})
	return Conditions{
		ramp(root(m.screen.u), 3, 12), ramp(m.screen.u/(m.screen.u+max(m.screen.y, 1)), 0.1, 0.8), ramp(skin.u, -1, 0.5),
		ramp(root(texture.grain), 1, 4), ramp(root(texture.unevenness/max(m.screen.y, 1)), 0, 0.5),
		ramp(root(float32(m.cellGrid.Size)), 2, 6), float32(m.picture.ChromaShiftX+m.picture.ChromaShiftY) / 2,
		ramp(m.subject.spill, -0.02, 0.12), ramp(m.subject.cast, -0.6, 0.3),
	}
}
