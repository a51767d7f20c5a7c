package pipeline

import (
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/syntax"
)

// hasEnd is false for a job that is live, or that only a stop can end. Where that is in doubt it is true, since
// a job with an end replaces no file until it gets there.
func (p *Pipeline) hasEnd() bool {
	return !p.muxers.Live && !slices.ContainsFunc(p.outputs, (*output).isEndless)
}

// isCutShort is asked when a stop has ended the reading. Beside an endless output, others may still have ends.
func (p *Pipeline) isCutShort() bool {
	isShort := func(out *output) bool {
		return !out.isEndless() && slices.ContainsFunc(out.tracks, func(t *track) bool { return !t.Ended })
	}
	return p.interrupted.Load() && (p.hasEnd() || !p.muxers.Live && slices.ContainsFunc(p.outputs, isShort))
}

func (out *output) isEndless() bool {
	switch {
	case out.Duration > 0 || out.MaxBytes > 0 || slices.ContainsFunc(out.tracks, func(t *track) bool { return t.MaxFrames > 0 }):
		return false
	case out.Shortest:
		return !slices.ContainsFunc(out.tracks, func(t *track) bool { return !t.IsSparse() && !t.isEndless() })
	}
	return slices.ContainsFunc(out.tracks, (*track).isEndless)
}

func (t *track) isEndless() bool {
	if t.pick.graph == nil {
		return t.pick.input.isEndless()
	}
	var inputs []bool
	for _, s := range t.pick.graph.streams {
		// A picture lasts as long as what it is laid over.
		if in := s.input; !in.isSource() && (!in.OnePicture || in.isEndless()) {
			inputs = append(inputs, in.isEndless())
		}
	}
	return goesOnForever(t.pick.graph.text, inputs)
}

func (in *input) isEndless() bool {
	return in.Duration == 0 && (in.Loop || in.Repeat == Forever || in.settings.Format == "lavfi" && goesOnForever(in.settings.URL, nil))
}

// goesOnForever judges a graph by its text, and by whether each of its inputs is endless.
func goesOnForever(text string, inputs []bool) bool {
	written, _ := syntax.Parse(text) // it has been parsed before
	prolonged := false
	for _, filter := range slices.Concat(written.Chains...) {
		name := strings.TrimPrefix(filter.Name.Text, "lavfi.")
		kind, found := av.FindFilter(name)
		switch known := lavfi.Use(name); {
		case known.Has(lavfi.MayEndStream):
			return false
		case known.Has(lavfi.Loops):
			prolonged = prolonged || argument(filter, 0, "loop") == "-1"
		case known.Has(lavfi.PadsForever):
			prolonged = prolonged || len(filter.Arguments) == 0
		case known.Has(lavfi.PlaysFile):
			inputs = append(inputs, argument(filter, -1, "loop") == "0")
		case found && kind.IsSource():
			inputs = append(inputs, isEndlessSource(kind, filter))
		}
	}
	if prolonged {
		return len(inputs) <= 1
	}
	return len(inputs) > 0 && !slices.Contains(inputs, false)
}

// isEndlessSource is for a source of libavfilter's. Those that take no duration end when their work is done.
func isEndlessSource(kind av.FilterKind, filter syntax.Filter) bool {
	positional := slices.DeleteFunc(kind.Options(), func(option av.FilterOption) bool { return !option.Positional })
	place := slices.IndexFunc(positional, func(option av.FilterOption) bool { return option.Name == "duration" })
	if place < 0 {
		return lavfi.Use(kind.Name()).Has(lavfi.Endless)
	}
	duration := argument(filter, place, "duration", "d")
	return duration == "" || strings.HasPrefix(duration, "-")
}

// argument returns the value that is written under one of the names, or without one at that place.
func argument(filter syntax.Filter, place int, names ...string) string {
	for i, given := range filter.Arguments {
		if slices.Contains(names, given.Key.Text) || given.Key.Text == "" && i == place {
			return given.Value.Text
		}
	}
	return ""
}
