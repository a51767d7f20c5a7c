package plan

import (
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/ops/fusion"
)

// recipe records how a step's filter was made, so that it can be made again when a member changes.
type recipe struct {
	fusion.Member
	// isPart says that the member is one of the step's Parts.
	isPart bool
	// A fused filter has the pair that it was made of, and the recipes of the two.
	pair             fusion.Pair
	feeder, consumer *recipe
}

func (s *Step) recipe() *recipe {
	if s.fused != nil {
		return s.fused
	}
	return &recipe{Member: s.member(), isPart: len(s.Parts) > 0}
}

func (s *Step) member() fusion.Member {
	return fusion.Member{Filter: s.Filter, Inputs: s.FilterInputs(), Output: s.Out[0].Stream.Stream}
}

// fuse offers each filter those that feed it. Package fusion has the rules.
func (p *planner) fuse(placed bool) {
	if p.request.NoFuse {
		return
	}
	absorbed := map[*Step]bool{}
	for _, step := range p.Steps {
		for input := range step.In {
			for feeder := step.In[input].From; step.absorb(input, placed); feeder = step.In[input].From {
				absorbed[feeder] = true
			}
		}
	}
	p.Steps = slices.DeleteFunc(p.Steps, func(step *Step) bool { return absorbed[step] })
}

func (s *Step) mayAbsorb(edge *Edge) bool {
	feeder := edge.From
	if s.Kind != Native || feeder.Kind != Native || len(feeder.In) != 1 || edge.Motion.IsOneFrame() && !s.Out[0].Motion.IsOneFrame() {
		return false
	}
	// Pairing skips and repeats frames, so the expression would not see those that it sees alone.
	return len(s.In) == 1 || !slices.ContainsFunc(feeder.Parts, func(part *Part) bool { return part.Enable.Text != "" })
}

// absorb fuses into the step the one that feeds an input, and reports whether it could.
func (s *Step) absorb(input int, placed bool) bool {
	feeder := s.In[input].From
	if !s.mayAbsorb(s.In[input]) {
		return false
	}
	made := &recipe{feeder: feeder.recipe(), consumer: s.recipe()}
	made.pair = fusion.Pair{Feeder: made.feeder.Member, Consumer: made.consumer.Member, Input: input, Placed: placed}
	fused, why := made.pair.Fuse()
	if fused == nil {
		return false
	}
	if _, skips := fused.(fusion.Skipping); skips {
		if s.unfused == nil {
			s.unfused = map[int]*Edge{}
		}
		s.unfused[input] = s.In[input]
	}
	s.In[input] = feeder.In[0]
	s.In[input].To = s
	for _, part := range feeder.Parts {
		part.Input = input
	}
	s.Parts = slices.Concat(feeder.Parts, s.Parts)
	s.Name, s.Inserted = feeder.Name+"+"+s.Name, s.Inserted && feeder.Inserted
	reasons := slices.Compact(slices.Concat(s.Reasons, []string{"fused, so that " + why}))
	s.Reasons = append(slices.DeleteFunc(feeder.Reasons, func(reason string) bool { return slices.Contains(reasons, reason) }), reasons...)
	s.run(fused, fused.Traits())
	made.Member, s.fused = s.member(), made
	return true
}

// IsFused reports whether the step's Filter does the work of several.
func (s *Step) IsFused() bool { return s.fused != nil }

// PartState is one of the Parts of a Native step as it is now.
type PartState struct {
	Filter   filter.Filter
	Disabled bool
}

// FilterFor returns the filter that a Native step runs while its Parts are in these states.
func (s *Step) FilterFor(states []PartState) (filter.Filter, error) {
	if member, _ := s.recipe().remake(states); member.Filter != nil {
		return member.Filter, nil
	}
	return nil, fmt.Errorf("these options do not suit the step %s", s.Name)
}

// remake returns the member, with no Filter if a fusion is refused, and the states of the Parts after its own.
func (r *recipe) remake(states []PartState) (fusion.Member, []PartState) {
	member, pair := r.Member, r.pair
	switch {
	case r.isPart:
		member.Filter, member.Disabled, states = states[0].Filter, states[0].Disabled, states[1:]
	case r.feeder != nil:
		pair.Feeder, states = r.feeder.remake(states)
		pair.Consumer, states = r.consumer.remake(states)
		if member.Filter = nil; pair.Feeder.Filter != nil && pair.Consumer.Filter != nil {
			member.Filter, _ = pair.Fuse()
		}
	}
	return member, states
}
