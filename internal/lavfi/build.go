package lavfi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
)

// built is a Spec as a configured libavfilter graph.
type built struct {
	purpose
	graph av.FilterGraph
	nodes []node
	// sources and sinks end with those of the checkpoints.
	sources     []av.FilterSource
	sinks       []av.FilterSink
	checkpoints int
	fixed       map[int]Pixels
	// onDevice has the formats of the filters that run on a GPU. While it is nil, others stand in for those.
	onDevice map[int]Pixels
}

func build(spec Spec, purpose purpose) (*built, error) {
	b, err := assemble(spec, purpose)
	if err != nil {
		return nil, err
	}
	if err := b.graph.Configure(); err != nil {
		b.graph.Free()
		return nil, err
	}
	return b, nil
}

func assemble(spec Spec, purpose purpose) (*built, error) {
	b := newBuilt(spec, purpose)
	b.onDevice = formatsOnDevices(spec)
	if err := b.addAll(spec); err != nil {
		b.graph.Free()
		return nil, err
	}
	return b, nil
}

func newBuilt(spec Spec, purpose purpose) *built {
	scalerOptions := ""
	if spec.ScalerFlags != "" {
		scalerOptions = "flags=" + spec.ScalerFlags
	}
	return &built{purpose: purpose, graph: av.NewFilterGraph(purpose.threads, scalerOptions), checkpoints: len(spec.checkpoints), fixed: spec.Fixed}
}

// addAll adds the filters before the ends, as the ffmpeg command does: that order decides on which
// side of a filter libavfilter converts.
func (b *built) addAll(spec Spec) error {
	for _, step := range []func(Spec) error{b.addFilters, b.addSources, b.linkFilters, b.addSinks} {
		if err := step(spec); err != nil {
			return err
		}
	}
	return nil
}

func (b *built) addFilters(spec Spec) error {
	nodes := make([]node, len(spec.Filters))
	for _, index := range spec.negotiationOrder() {
		f := spec.Filters[index]
		if f.Name == "scale" && spec.ScalerFlags != "" {
			f = f.withDefault("flags", spec.ScalerFlags)
		}
		var err error
		if f.deviceType() != "" {
			nodes[index], err = b.addOnDevice(f, index)
		} else {
			nodes[index].FilterNode, err = b.add(f)
		}
		if err != nil {
			return err
		}
	}
	b.nodes = nodes
	return nil
}

func (s *Spec) negotiationOrder() []int {
	order := make([]int, len(s.Filters))
	for i := range order {
		order[i] = i
	}
	place := func(index int) int {
		if f := s.Filters[index]; f.isAttached {
			return f.Inputs[0].Filter
		}
		return index
	}
	slices.SortStableFunc(order, func(a, b int) int { return place(a) - place(b) })
	return order
}

func (b *built) add(f Filter) (av.FilterNode, error) {
	kind, found := av.FindFilter(f.Name)
	if !found {
		return av.FilterNode{}, fmt.Errorf("this build of libavfilter lacks the filter %s", f.Name)
	}
	if b.isTrial {
		f = f.writingNothing()
	}
	device, err := f.openDevice()
	if err != nil {
		return av.FilterNode{}, err
	}
	added, err := b.graph.Add(kind, f.Instance, f.argumentText(), device)
	b.nodes = append(b.nodes, node{FilterNode: added})
	return added, err
}

func (b *built) addSources(spec Spec) error {
	var links []av.FilterLink
	for i, input := range spec.Inputs {
		link := linkOf(input)
		link.VariableRate = spec.paceOf(i).variable
		links = append(links, link)
	}
	for _, checkpoint := range spec.checkpoints {
		links = append(links, checkpoint.Link)
	}
	for _, link := range links {
		source, err := b.graph.AddSource(link)
		if err != nil {
			return err
		}
		b.sources = append(b.sources, source)
	}
	return nil
}

func (b *built) node(pad Pad) (node av.FilterNode, output int) {
	if pad.Filter == FromInput {
		return b.sources[pad.Index].FilterNode, 0
	}
	return b.nodes[pad.Filter].exit(pad.Index)
}

// sent describes a stream as it leaves a pad, before any conversion that libavfilter has inserted.
func (b *built) sent(pad Pad) av.FilterLink {
	node, output := b.node(pad)
	return node.Output(output)
}

func (b *built) linkFilters(spec Spec) error {
	reentering := map[Pad]Pad{}
	for i, checkpoint := range spec.checkpoints {
		reentering[checkpoint.From] = Pad{FromInput, len(spec.Inputs) + i}
	}
	for i, f := range spec.Filters {
		for input, pad := range f.Inputs {
			from := cmp.Or(reentering[pad], pad)
			between := b.constraints(from, pixelAt(b.fixed[i].Inputs, input))
			if !f.Scales() && !f.isGlue() && spec.hidesSizes(pad, len(between) > 0) {
				between = append(between, FollowSize())
			} else if f.Scales() && between == nil && spec.tellsSizes(pad) {
				between = []Filter{Use("null")}
			}
			if from, isGated := f.Gates[input]; isGated && !b.isTrial {
				between = append([]Filter{Use("trim", "start_pts", fmt.Sprint(from))}, between...)
			}
			to, entry := b.nodes[i].entry(input)
			if err := b.link(from, between, to, entry); err != nil {
				return err
			}
		}
	}
	return nil
}

// constraints returns a format filter for each end of a stream whose format is fixed.
func (b *built) constraints(pad Pad, taken frame.PixelFormat) (filters []Filter) {
	for _, pixel := range slices.Compact([]frame.PixelFormat{pixelAt(b.fixed[pad.Filter].Outputs, pad.Index), taken}) {
		if pixel != "" {
			filters = append(filters, formatOf(pixel))
		}
	}
	return filters
}

// link joins a stream to an input of a node, through some filters.
func (b *built) link(pad Pad, between []Filter, to av.FilterNode, input int) error {
	from, output := b.node(pad)
	for _, f := range between {
		next, err := b.add(f)
		if err != nil {
			return err
		}
		if err := from.Link(output, next, 0); err != nil {
			return err
		}
		from, output = next, 0
	}
	return from.Link(output, to, input)
}

func pixelAt(pixels []frame.PixelFormat, pad int) frame.PixelFormat {
	if pixels == nil {
		return ""
	}
	return pixels[pad]
}

func (b *built) addSinks(spec Spec) error {
	for _, output := range spec.Outputs {
		from, pad := b.node(output.From)
		audio := from.GivesAudio(pad)
		if err := b.addSink(output.From, output.Accept.filter(audio), audio); err != nil {
			return err
		}
	}
	for _, checkpoint := range spec.checkpoints {
		if err := b.addSink(checkpoint.From, checkpoint.constraint(), checkpoint.Link.Audio); err != nil {
			return err
		}
	}
	return nil
}

func (b *built) addSink(from Pad, constraint Filter, audio bool) error {
	node, err := b.add(constraint)
	if err != nil {
		return err
	}
	sink, err := b.graph.AddSink(audio)
	if err != nil {
		return err
	}
	b.sinks = append(b.sinks, sink)
	return errors.Join(b.link(from, b.constraints(from, ""), node, 0), node.Link(0, sink.FilterNode, 0))
}

// filter returns the filter that lets only accepted formats through.
func (a Accept) filter(audio bool) Filter {
	if audio {
		constraint := Use("aformat")
		for _, list := range []Argument{
			{"sample_fmts", join(a.Samples)}, {"sample_rates", join(a.SampleRates)}, {"channel_layouts", join(a.Channels)},
		} {
			if list.Value != "" {
				constraint.Arguments = append(constraint.Arguments, list)
			}
		}
		return constraint
	}
	if len(a.Pixels) == 0 {
		return Use("null")
	}
	return Use("format", "pix_fmts", join(a.Pixels))
}

func join[T ~string | int](values []T) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = fmt.Sprint(value)
	}
	return strings.Join(texts, "|")
}

func linkOf(stream filter.Stream) av.FilterLink {
	f := stream.Format
	if f.Aspect.Num > 0 && f.Aspect.Den > 0 { // a GIF has 64:64, which concat would tell from 1:1
		f.Aspect = frame.Rational(av.Reduce(f.Aspect.Num, f.Aspect.Den))
	}
	return av.FilterLink{
		Audio: f.Media == frame.Audio, TimeBase: av.Rational(f.TimeBase), FrameRate: av.Rational(stream.FrameRate),
		Width: f.Width, Height: f.Height, Pixel: av.FindPixelFormat(string(f.Pixel)), Aspect: av.Rational(f.Aspect),
		Color: av.Color{Matrix: string(f.Matrix), Range: string(f.Range)},
		Sound: av.Sound{SampleRate: f.SampleRate, SampleFormat: string(f.Sample), Channels: string(f.Channels)},
	}
}

// untaggedFormat returns the format of a link, without colour tags.
func untaggedFormat(link av.FilterLink) frame.Format {
	if link.Audio {
		return frame.Format{
			Media: frame.Audio, TimeBase: frame.Rational(link.TimeBase), SampleRate: link.Sound.SampleRate,
			Sample: frame.SampleFormat(link.Sound.SampleFormat), Channels: frame.ChannelLayout(link.Sound.Channels),
		}
	}
	return frame.Format{
		TimeBase: frame.Rational(link.TimeBase), Width: link.Width, Height: link.Height,
		Pixel: pixelOf(link), Aspect: frame.Rational(link.Aspect),
	}
}

func pixelOf(link av.FilterLink) frame.PixelFormat { return frame.PixelFormat(link.Pixel.String()) }
