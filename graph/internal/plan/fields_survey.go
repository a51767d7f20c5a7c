package plan

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// scan is what is known of the fields of a stream.
type scan int

const (
	settled   scan = iota // the user or the planner has dealt with them, or there are none to deal with
	unflagged             // no picture has been flagged as interlaced yet
	flagged
	woven // the user's filters have made the fields, or have kept them
)

// fieldNeeds says what lies ahead of a stream. Any number of them may hold, since a stream may branch.
type fieldNeeds struct {
	// blender names a filter that would blend the fields.
	blender string
	// keeper names a filter or an output that needs them intact.
	keeper string
	// deinterlacer says that the keeper is a deinterlacer of the user's.
	deinterlacer bool
	// calledWhole says that the user overrules the flags further on.
	calledWhole bool
	// other says that some branch needs neither.
	other bool
}

func (n fieldNeeds) and(m fieldNeeds) fieldNeeds {
	return fieldNeeds{
		max(n.blender, m.blender), max(n.keeper, m.keeper), n.deinterlacer || m.deinterlacer, n.calledWhole || m.calledWhole, n.other || m.other,
	}
}

// fieldSurvey follows fields through the graph as it was written.
type fieldSurvey struct {
	*planner
	consumers map[lavfi.Pad]consumer
	scans     memo[lavfi.Pad, scan]
	needs     memo[lavfi.Pad, fieldNeeds]
	scalers   memo[lavfi.Pad, string]
}

func (s *fieldSurvey) isToBeDeinterlaced(pad lavfi.Pad) bool {
	if s.arrivingScan(pad) != flagged {
		return false
	}
	needs := s.needsOf(pad)
	return needs.blender != "" && needs.keeper == "" && !needs.other
}

// scanOf is arrivingScan behind any deinterlacer that is to be inserted.
func (s *fieldSurvey) scanOf(pad lavfi.Pad) scan {
	if s.isToBeDeinterlaced(pad) {
		return settled
	}
	return s.arrivingScan(pad)
}

func (s *fieldSurvey) arrivingScan(pad lavfi.Pad) scan {
	return s.scans.of(pad, func(lavfi.Pad) scan { return s.scanFrom(s.written, pad, s.scanOf) })
}

// scanFrom returns that of a stream, given those of the streams that it is made from.
func (p *planner) scanFrom(graph *wiring.Graph, pad lavfi.Pad, scanOf func(lavfi.Pad) scan) scan {
	if pad.Filter == lavfi.FromInput {
		return p.request.scanOf(pad.Index)
	}
	node := graph.Nodes[pad.Filter]
	if node.OutputMedia[pad.Index] != frame.Video {
		return settled
	}
	in := unflagged
	if len(node.Inputs) > 0 {
		in = scanOf(node.Inputs[0])
	} else if p.playsFields[pad] {
		in = flagged
	}
	for i, other := range node.Inputs {
		if node.Has(lavfi.ParallelStreams) && i == pad.Index {
			in = scanOf(other)
		} else if node.Has(lavfi.IgnoresPixels) { // such as concat, whose frames keep their own flags
			in = max(in, scanOf(other))
		}
	}
	switch use := node.FieldUse(); {
	case use == lavfi.Deinterlaces, use == lavfi.FlagsProgressive:
		return settled
	case use == lavfi.Interlaces, use == lavfi.KeepsFields:
		return woven
	case use == lavfi.FlagsFields && p.motionAt(pad) == Moving:
		return max(in, flagged)
	default:
		return in
	}
}

func (s *fieldSurvey) needsOf(pad lavfi.Pad) fieldNeeds { return s.needs.of(pad, s.findNeeds) }

func (s *fieldSurvey) findNeeds(pad lavfi.Pad) fieldNeeds {
	to := s.consumers[pad]
	if to.node == toOutput {
		return s.needsOfOutput(to.index)
	}
	node := s.written.Nodes[to.node]
	switch use := node.FieldUse(); {
	case node.IsDeinterlacer(), node.IsFeedback(to.index):
		return fieldNeeds{other: true}
	case use == lavfi.Deinterlaces, use == lavfi.KeepsFields:
		return fieldNeeds{keeper: node.Name, deinterlacer: use == lavfi.Deinterlaces}
	case use == lavfi.FlagsProgressive:
		return fieldNeeds{other: true, calledWhole: true}
	case use == lavfi.FlagsFields, use == lavfi.DetectsFields: // any deinterlacer comes after it
		after := s.needsAfter(to.node)
		after.blender, after.other = "", true
		return after
	case use == lavfi.Interlaces:
		return fieldNeeds{other: true}
	}
	after := s.needsAfter(to.node)
	// The user has no way to put a deinterlacer before the turn that makes an input upright.
	isLeftToUser := after.calledWhole || after.deinterlacer && !node.Turns
	if !s.blends(to.node) || to.index > 0 || isLeftToUser || after.keeper != "" && s.canKeepFields(to.node) {
		return after
	}
	return fieldNeeds{blender: node.Name}
}

func (s *fieldSurvey) needsAfter(index int) (needs fieldNeeds) {
	for i, pad := range s.written.OutputsOf(index) {
		if s.written.Nodes[index].OutputMedia[i] == frame.Video {
			needs = needs.and(s.needsOf(pad))
		}
	}
	return needs
}

func (s *fieldSurvey) needsOfOutput(index int) fieldNeeds {
	if again := s.request.again; again != nil {
		end := again.Ends[index]
		stream, _ := s.streamAt(s.written.Outputs[index].From)
		switch isFitted := !end.free && end.Next == nil && stream.Format.Height != end.Format.Height; {
		case end.needs.keeper == "" && end.needs.blender != "": // no later step can be planned again for it
			return fieldNeeds{blender: end.needs.blender}
		case end.needs.keeper == "" && isFitted:
			return fieldNeeds{blender: "fitting a new size"}
		}
		return end.needs
	}
	if s.request.Outputs[index].Interlaced {
		return fieldNeeds{keeper: "an interlaced output"}
	}
	if scaler := s.scalerBefore(s.written.Outputs[index].From); scaler != "" {
		return fieldNeeds{blender: scaler}
	}
	return fieldNeeds{other: true}
}

// scalerBefore names a scaler that has kept the fields of a stream apart for the sake of another branch, if any.
func (s *fieldSurvey) scalerBefore(pad lavfi.Pad) string {
	return s.scalers.of(pad, func(lavfi.Pad) (name string) {
		if pad.Filter == lavfi.FromInput {
			return ""
		}
		node := s.written.Nodes[pad.Filter]
		if node.ScalesFieldsApart() {
			return node.Name
		}
		for i, input := range node.Inputs {
			if node.FieldUse() == lavfi.PassesFields && (i == 0 || node.Has(lavfi.IgnoresPixels)) {
				name = max(name, s.scalerBefore(input))
			}
		}
		return name
	})
}

// blends reports whether a filter, as it was written, would blend the fields of its first input.
func (s *fieldSurvey) blends(index int) bool {
	node := s.written.Nodes[index]
	use := node.FieldUse()
	if use != lavfi.ScalesFields && use != lavfi.TurnsFields && !s.request.again.fitsAt(index) {
		return node.Turns && node.Name == "vflip" // which swaps the fields
	}
	in, _ := s.streamAt(node.Inputs[0])
	out, _ := s.streamAt(lavfi.Pad{Filter: index})
	if use == lavfi.TurnsFields {
		passesThrough := node.Name == "transpose" && in.Format.Height == out.Format.Height && in.Format.Width != in.Format.Height
		return !passesThrough
	}
	return in.Format.Height != out.Format.Height || node.Has(lavfi.Resizes)
}

func (s *fieldSurvey) canKeepFields(index int) bool {
	return s.request.again.fitsAt(index) || s.written.Nodes[index].CanKeepFields()
}

// whyKeepFields gives the reason, if any, for a scale to keep fields apart. That costs other pictures nothing, so
// it does not wait for a flagged one.
func (s *fieldSurvey) whyKeepFields(index int) string {
	node := s.written.Nodes[index]
	if node.FieldUse() != lavfi.ScalesFields || !s.blends(index) || !s.canKeepFields(index) {
		return ""
	}
	switch in := s.scanOf(node.Inputs[0]); {
	case in == woven:
		return "the graph has made or kept them"
	case in != settled && s.needsAfter(index).keeper != "":
		return s.needsAfter(index).keeper + " needs them"
	default:
		return ""
	}
}

// scanOf is that of an input.
func (r Request) scanOf(input int) scan {
	switch stream := r.Inputs[input]; {
	case stream.Format.Media != frame.Video || stream.Motion != Moving:
		return settled
	case input < len(r.Interlaced) && r.Interlaced[input]:
		return flagged
	case r.again != nil:
		return r.again.From.scan
	default:
		return unflagged
	}
}
