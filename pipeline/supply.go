package pipeline

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/schedule"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// This file chooses the streams of an added output.

// supply is a stream that an added output can take.
type supply struct {
	pick
	outlet      *schedule.Outlet
	description graph.Input
	// mayBeLent says that its pictures may be in an application's memory.
	mayBeLent bool
}

func (in Input) isOptional() bool { return in.Source != nil && in.Source.config.Optional }

// addSpare keeps the stream of a Source that no Output takes.
func (p *Pipeline) addSpare(s inputStream) {
	p.supplies = append(p.supplies, supply{pick{inputStream: s}, p.scheduler.AddSpare(s.scheduled()), s.input.settings.Source.queue.Description, true})
}

func (p *Pipeline) relaySpares() error {
	p.scheduler.Device = p.job.Device
	return p.scheduler.RelaySpares()
}

func (p *Pipeline) noteSupplies() {
	for _, g := range p.graphs {
		for port, s := range g.streams {
			if description := g.config.Inputs[port]; !description.Still && s.stream.Kind != av.SubtitleStream {
				description.Live = false
				p.supplies = append(p.supplies, supply{pick{inputStream: s}, g.Outlet(port), description, s.input.isSource()})
			}
		}
	}
	for _, g := range p.graphs[:len(p.job.Graphs)] {
		g.Shared = true
		isPushed := slices.ContainsFunc(g.streams, func(s inputStream) bool { return s.input.isSource() })
		for port, t := range g.tracks {
			format, rate := g.plan.Output(port)
			p.supplies = append(p.supplies, supply{pick{graph: g, port: port}, t.Outlet(), graph.Input{Format: format, FrameRate: rate}, isPushed})
		}
	}
}

func (s supply) checkSuits(settings StreamSettings) error {
	if settings.Codec == Copy {
		return stage.Invalid("an added output gets frames, which cannot be copied; name an encoder, or write Packets with OpenMuxer")
	}
	if s.graph == nil {
		return nil
	}
	owner := s.graph.tracks[s.port]
	if made, wanted := owner.settings.Video, settings.Video; made.Width != 0 && (wanted.Width == 0 || wanted.Width > made.Width || wanted.Height > made.Height) {
		return stage.Invalid("the video of the graph is scaled to %dx%d for %s; give the added output that size or less, "+
			"or have the graph split it", made.Width, made.Height, owner.output)
	}
	return nil
}

// pickSupplies is pickStreams for an added output.
func (p *Pipeline) pickSupplies(out *output) (chosen []supply, err error) {
	var picks []pick
	if len(out.Streams) == 0 {
		picks = p.usualPicks(out)
	}
	for _, name := range out.Streams {
		if label, isLabel := strings.CutPrefix(name, "["); !isLabel {
			picks, err = p.applyMap(picks, name)
		} else if found := p.labelled(strings.TrimSuffix(label, "]")); len(found) > 0 {
			picks = append(picks, found[0])
		} else {
			err = stage.Invalid("no graph has an output of that name")
		}
		if err != nil {
			return nil, stage.Invalid("%s: %w", p.nameMap(name), err)
		}
	}
	for _, k := range picks {
		s, found := p.supplyOf(k)
		switch {
		case k.graph == nil && out.leavesOut(k.kind()):
		case found && s.outlet.Ended() && k.demand != "":
			return nil, stage.Invalid("%s has ended", p.nameMap(k.demand))
		case found && s.outlet.Ended():
		case found:
			chosen = append(chosen, s)
		default:
			if err := p.leaveOut(k, "an added output takes only the moving pictures and the sound that the job decodes"); err != nil {
				return nil, err
			}
		}
	}
	if len(chosen) == 0 {
		return nil, stage.Invalid("the job has no running stream that would go into it")
	}
	return chosen, nil
}

func (p *Pipeline) supplyOf(k pick) (s supply, found bool) {
	k.demand = ""
	if index := slices.IndexFunc(p.supplies, func(s supply) bool { return s.pick == k }); index >= 0 {
		return p.supplies[index], true
	}
	return s, false
}

func (p *Pipeline) labelled(label string) (picks []pick) {
	for _, s := range p.supplies {
		if s.graph != nil && s.graph.description.Outputs()[s.port].Label == label {
			picks = append(picks, s.pick)
		}
	}
	return picks
}

// usualPicks prefers the streams that the job decodes to better ones that it does not.
func (p *Pipeline) usualPicks(out *output) []pick {
	picks := slices.DeleteFunc(p.labelled(""), func(k pick) bool { return out.leavesOut(k.kind()) || !out.hasPlaceFor(k.kind()) })
	for _, best := range p.bestStreams(out, picks) {
		_, found := p.supplyOf(best)
		if other := slices.IndexFunc(p.supplies, func(s supply) bool { return s.graph == nil && s.kind() == best.kind() }); !found && other >= 0 {
			best = p.supplies[other].pick
		}
		picks = append(picks, best)
	}
	return picks
}

var placeSpecifier = regexp.MustCompile(`^(?:([vas])(?::(\d+))?|(\d*))$`)

// matchByPlace is match for an input that is being read, and so cannot be asked.
func (in *input) matchByPlace(specifier string) ([]*av.Stream, error) {
	if in.isSource() {
		return in.match(specifier)
	}
	parts := placeSpecifier.FindStringSubmatch(specifier)
	if parts == nil {
		return nil, fmt.Errorf("an added output names streams by their kinds and places, as 0:v, 0:a:1 and 0:2 do, and not by %q", specifier)
	}
	streams := slices.SortedFunc(maps.Keys(in.perStream), func(a, b *av.Stream) int { return a.Index - b.Index })
	if kind, named := map[string]av.StreamKind{"v": av.VideoStream, "a": av.AudioStream, "s": av.SubtitleStream}[parts[1]]; named {
		streams = slices.DeleteFunc(streams, func(s *av.Stream) bool { return s.Kind != kind })
	}
	if number := parts[2] + parts[3]; number != "" {
		place, _ := strconv.Atoi(number) // one that is too large stays so
		streams = streams[min(place, len(streams)):]
		streams = streams[:min(1, len(streams))]
	}
	return slices.DeleteFunc(streams, func(s *av.Stream) bool { return in.perStream[s].Disabled }), nil
}
