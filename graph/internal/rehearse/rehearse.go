// Package rehearse finds out how a graph can start in mid-stream and still give the same frames.
//
// A rehearsal runs the graph's skeleton over the whole stream, on tiny pictures. The filters that choose or time frames
// are the real ones, and all others are stand-ins that note the time of each frame. From those notes an Entry is worked
// out backwards: for some frame of each output, the frame that each input must start with, and what each filter has
// missed by then.
package rehearse

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/plan"
	"github.com/gofilter/gofilter/graph/internal/wiring"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// Rehearsal has a graph's skeleton, and the notes of its run.
type Rehearsal struct {
	Skeleton *wiring.Graph

	graph *wiring.Graph
	order []int
	// needs has those of each node that works on pictures.
	needs map[int]lavfi.Resumption
	notes map[lavfi.Pad]*times
	// drivers has the input that sets the pace of a node of several.
	drivers map[int]int
	// fellBack marks the nodes that libavfilter runs.
	fellBack map[int]bool
}

// New is given a graph and its plan. Its error says which filter cannot start in mid-stream, and why.
func New(graph *wiring.Graph, planned *plan.Plan) (r *Rehearsal, err error) {
	r = &Rehearsal{graph: graph, needs: map[int]lavfi.Resumption{}, notes: map[lavfi.Pad]*times{}, drivers: map[int]int{}, fellBack: map[int]bool{}}
	if r.order, err = graph.Order(); err != nil {
		return nil, err
	}
	for index, node := range graph.Nodes {
		r.fellBack[index] = slices.ContainsFunc(planned.Parts, func(part *plan.Part) bool { return part.ID == index+1 && part.Native == nil })
		if err := r.classify(index); err != nil {
			return nil, fmt.Errorf("%s cannot start in mid-stream: %w", node.Title(), err)
		}
	}
	r.moveHistories()
	r.Skeleton = r.skeleton()
	return r, nil
}

func (r *Rehearsal) classify(index int) (err error) {
	node := r.graph.Nodes[index]
	media := slices.Clone(node.OutputMedia)
	for _, pad := range node.Inputs {
		media = append(media, r.graph.MediaOf(pad))
	}
	switch hasVideo, hasAudio := slices.Contains(media, frame.Video), slices.Contains(media, frame.Audio); {
	case hasVideo && hasAudio:
		return errors.New("it works on both pictures and sound")
	case node.Filter.Has(lavfi.SendsCommands):
		return errors.New("it changes other filters while it runs")
	case !hasVideo && node.WritesFile():
		return errors.New("it writes a file")
	case !hasVideo:
		return nil
	case node.Native == nil || r.fellBack[index]:
		r.needs[index], err = node.Resumption()
	default:
		r.needs[index], err = nativeNeeds(node)
	}
	if err == nil && r.needs[index].Counts && len(node.Inputs) > 1 && node.Native == nil {
		return errors.New("it counts the frames of several inputs")
	}
	return err
}

func nativeNeeds(node wiring.Node) (lavfi.Resumption, error) {
	traits := node.Traits
	if !traits.Resumable && !traits.TimeInvariant || len(node.Inputs) == 0 {
		return lavfi.Resumption{}, lavfi.ErrNotResumable
	}
	// Its options may count only where libavfilter's filter takes over, after a change of format.
	written := node.Filter
	written.Arguments = slices.Concat(node.Arguments, node.Settings)
	needs := lavfi.Resumption{History: traits.History, Counts: !node.Has(lavfi.TimeInvariant) && !traits.FollowsAll}
	if len(node.Inputs) > 1 || changesTiming(node) {
		needs.Relation, needs.Frames = lavfi.ByTime, traits.LookAhead
	}
	return needs, written.CheckPure()
}

func changesTiming(node wiring.Node) bool {
	return node.Traits.LookAhead > 0 || node.Traits.RateFactor > 1
}

// moveHistories gives that of a filter to a consumer of several inputs. If the two are fused, it sees only the frames
// for which the consumer has a moment.
func (r *Rehearsal) moveHistories() {
	for index, needs := range r.needs {
		for _, pad := range r.graph.Nodes[index].Inputs {
			if feeder := r.needs[pad.Filter]; len(r.graph.Nodes[index].Inputs) > 1 && feeder.History > 0 && len(r.graph.Nodes[pad.Filter].Inputs) == 1 {
				needs.History, feeder.History = max(needs.History, feeder.History), 0
				r.needs[index], r.needs[pad.Filter] = needs, feeder
			}
		}
	}
}

// Planned is told the plan of the skeleton.
func (r *Rehearsal) Planned(skeleton *plan.Plan) {
	for _, step := range skeleton.Steps {
		if step.Kind == plan.Native && len(step.In) > 1 {
			r.drivers[step.Parts[len(step.Parts)-1].ID-1] = step.Driver
		}
	}
}

// Check comes after the run. It fails if frames cannot be found by their times.
func (r *Rehearsal) Check() error {
	for _, index := range r.order {
		for _, pad := range r.graph.OutputsOf(index) {
			if notes := r.notes[pad]; notes != nil && !slices.IsSorted(notes.pts) {
				return fmt.Errorf("the times of the frames behind %s go backwards", r.graph.Nodes[index].Title())
			}
		}
	}
	return nil
}
