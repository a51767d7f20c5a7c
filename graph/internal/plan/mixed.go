package plan

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// Mixed describes an input whose sound comes to a filter such as amix, which takes samples end to end.
type Mixed struct {
	// FromZero says that the mix takes its timestamps from a stream that is not placed, such as a file's.
	FromZero bool
	// Retimed says that the graph gives the sound other timestamps, so its first one tells nothing of when it starts.
	Retimed bool
}

// markMixed sets Mixed on the inputs that have a MaxGap.
func (p *planner) markMixed() {
	if !slices.ContainsFunc(p.inputs, func(input Stream) bool { return input.MaxGap > 0 }) {
		return
	}
	for _, node := range p.graph.Nodes {
		if !node.Has(lavfi.MixesSound) {
			continue
		}
		fromZero := false
		for i, pad := range node.Inputs {
			input, retimed := p.soundOrigin(pad)
			if input < 0 || p.inputs[input].MaxGap == 0 {
				fromZero = fromZero || i == 0
			} else {
				p.Inputs[input].Mixed = &Mixed{FromZero: fromZero, Retimed: retimed}
			}
		}
	}
}

// soundOrigin follows sound back to an input. It returns -1 at a filter that makes sound, picks among streams, puts them
// in sequence, or numbers samples anew and so means to close their gaps.
func (l *layout) soundOrigin(pad lavfi.Pad) (input int, retimed bool) {
	renumbers := func(a lavfi.Argument) bool { return lavfi.Renumbers(a.Value) }
	for pad.Filter != lavfi.FromInput {
		node := l.graph.Nodes[pad.Filter]
		setsTimes := node.Name == "asetpts"
		isInStep := len(node.Inputs) == 1 || node.Has(lavfi.MixesSound)
		if !isInStep || l.graph.MediaOf(node.Inputs[0]) != frame.Audio || setsTimes && slices.ContainsFunc(node.Arguments, renumbers) {
			return -1, false
		}
		pad, retimed = node.Inputs[0], retimed || setsTimes
	}
	return pad.Index, retimed
}
