package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// mix brings the pictures that a filter shows together to the colour space of one of them. A native filter
// sees to matrix, range and depth itself, as its inputs are fed.
func (s colorSurvey) mix(index int, pictures []picture) {
	node := s.graph.Nodes[index]
	leader := slices.MaxFunc(pictures, func(a, b picture) int { return slices.Compare(s.rank(a), s.rank(b)) })
	depth := 0
	if leader.space().transfer.IsHDR() {
		depth = hdrDepth
	}
	if node.Native == nil {
		depth = s.deepen(index, pictures, depth)
	}
	for i := range pictures {
		p := &pictures[i]
		if to := p.space().matching(leader.space()); to != p.space() {
			p.to, p.eightBits, p.depth = to, false, depth
			p.reason = fmt.Sprintf("%s brings its inputs to %v", node.Name, leader.space())
			if p.note = ""; node.Native == nil || leader.Software.IsRGB() {
				p.like = leader.Software
			}
			p.follow(leader)
		}
		if node.Native != nil {
			continue
		}
		if p.Software.Depth() < depth {
			p.like = cmp.Or(p.like, s.arrivals[p.pad].Received)
			p.depth, p.reason = depth, cmp.Or(p.reason, fmt.Sprintf("%s keeps the %d bits of its deepest input", node.Name, depth))
		}
		if s.hasOwnMatrix(*p) && s.hasOwnMatrix(leader) && (!p.hasMatrixOf(leader) || p.to != leader.to) {
			p.follow(leader)
			p.reason = cmp.Or(p.reason, fmt.Sprintf("%s brings its inputs to %s %s", node.Name, p.matrix, p.colorRange))
		}
	}
	s.shareAlpha(index, pictures)
}

// shareAlpha gives every input of a filter of libavfilter's alpha if one has it, since an opaque one may set the format.
func (s colorSurvey) shareAlpha(index int, pictures []picture) {
	node, hasAlpha := s.graph.Nodes[index], func(p picture) bool { return p.Software.HasAlpha() && s.useOfAlpha(p.pad) != alphaUnused }
	isKept := func(p picture) bool { return p.reason == "" && s.arrivals[p.pad].Received.HasAlpha() }
	if node.Native != nil || !mixesAlpha(node) || !slices.ContainsFunc(pictures, hasAlpha) || all(pictures, isKept) {
		return
	}
	// The depth that libavfilter would have kept must not be lost by its next choice.
	deepest := slices.MaxFunc(pictures, func(a, b picture) int { return a.Software.Depth() - b.Software.Depth() })
	kept := min(deepest.Software.Depth(), s.arrivals[deepest.pad].Received.Depth())
	for i := range pictures {
		p := &pictures[i]
		if p.addsAlpha = true; !p.Software.HasAlpha() || lavfi.IsIndexed(p.Software) {
			p.like, p.depth = cmp.Or(p.like, planarWithAlpha(p.Software)), max(p.depth, kept)
			p.reason = cmp.Or(p.reason, node.Name+" keeps the alpha of its other inputs")
		}
	}
}

// mixesAlpha reports whether a filter treats the alpha of several inputs like their colours.
func mixesAlpha(node wiring.Node) bool {
	return (node.Native == nil || node.Traits.SharedPixels) && mixedInputs(node) > 1 && !node.AppliesAlpha(1)
}

// rank is highest for the picture that would lose most in a conversion.
func (s colorSurvey) rank(p picture) []int {
	space := p.space()
	return ranksOf(append([]bool{
		p.Motion == Moving, space.transfer.IsHDR(), space.primaries == frame.PrimariesBT2020, space.primaries.IsWide(), s.hasOwnMatrix(p),
	}, merits(p.Stream)...))
}

// merits lists what speaks for the matrix and the range of a stream, the weightiest first.
func merits(s Stream) []bool {
	return []bool{!lavfi.SameMatrix(s.Matrix, frame.MatrixBT601), rangeOf(s.Format) == frame.RangeLimited, s.Format.Matrix != ""}
}

func ranksOf(facts []bool) (ranks []int) {
	for _, holds := range facts {
		if ranks = append(ranks, 0); holds {
			ranks[len(ranks)-1] = 1
		}
	}
	return ranks
}

// hasOwnMatrix reports whether a picture is mixed as YUV whose matrix a run cannot choose.
func (s colorSurvey) hasOwnMatrix(p picture) bool {
	arrival, inRun := s.arrivals[p.pad]
	return lavfi.IsYUV(p.Software) && (!inRun || lavfi.IsYUV(arrival.Received) && !arrival.Follows)
}

// hasMatrixOf also compares tags, since newer versions of libavfilter would convert what has none as BT.601.
func (p picture) hasMatrixOf(other picture) bool {
	return p.Matrix == other.Matrix && p.Format.Matrix == other.Format.Matrix && rangeOf(p.Format) == rangeOf(other.Format)
}

// follow gives a picture the matrix and the range that another is to have.
func (p *picture) follow(leader picture) {
	if !lavfi.IsYUV(leader.Software) {
		return
	}
	p.matrix, p.matrixTag, p.colorRange, p.rangeTag = leader.Matrix, leader.Format.Matrix, rangeOf(leader.Format), leader.Format.Range
	if leader.to != (colorSpace{}) {
		p.matrix, p.matrixTag, p.rangeTag = frame.MatrixBT709, frame.MatrixBT709, p.colorRange
	}
}

// deepen returns the depth to give the inputs of a filter of libavfilter's, which would go by the first, or else 0.
func (s colorSurvey) deepen(index int, pictures []picture, least int) (depth int) {
	moves := slices.ContainsFunc(pictures, func(p picture) bool { return p.Motion == Moving })
	for _, p := range pictures {
		if !p.eightBits && (p.Motion == Moving || !moves) {
			depth = max(depth, p.Software.Depth(), least)
		}
	}
	// Where libavfilter loses nothing its choice stands, unless its conversion would take frames off the GPU.
	node, first := s.graph.Nodes[index], pictures[0].pad
	chosen := s.arrivals[first].Received
	if depth <= 8 || s.demandAt(first).depth == eightBits || chosen.Depth() >= depth && (s.willBeRead(first) || !lavfi.IsYUV(chosen)) {
		return least
	}
	if node.Name == "overlay" && !node.Sets("format") {
		s.colorWork.deepOverlays, s.stale[index] = append(s.colorWork.deepOverlays, index), true
	}
	return depth
}
