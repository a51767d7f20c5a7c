package lavfi

import (
	"cmp"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
)

// colorTrace follows colours through a configured run. Left alone, libavfilter turns RGB into
// untagged BT.601, and reads all untagged YUV as BT.601.
type colorTrace struct {
	spec        Spec
	trial       *built
	arriving    [][]*color // at each input of each filter that has been visited; nil for audio
	leaving     map[Pad]*color
	conversions []conversion
	// interlaced is that of a Plan.
	interlaced map[Pad]bool
}

func traceColors(spec Spec, trial *built) *colorTrace {
	t := &colorTrace{spec: spec, trial: trial, arriving: make([][]*color, len(spec.Filters)), leaving: map[Pad]*color{}, interlaced: map[Pad]bool{}}
	for i, input := range spec.Inputs {
		t.leaving[Pad{FromInput, i}] = &color{tags: tagsOf(input.Format), matrix: input.Matrix, recolored: i < len(spec.Recolored) && spec.Recolored[i]}
	}
	for i := range spec.Filters {
		t.visit(i)
	}
	return t
}

func (t *colorTrace) visit(index int) {
	if t.arriving[index] != nil {
		return
	}
	inputs := t.spec.Filters[index].Inputs
	t.arriving[index] = make([]*color, len(inputs))
	var yuv []int
	for i, pad := range inputs {
		received := t.trial.nodes[index].Input(i)
		if received.Audio {
			continue
		}
		c := t.of(pad)
		if sent := t.trial.sent(pad); sent.Pixel != received.Pixel {
			c = t.convert(conversion{filter: index, input: i, in: c}, Use("scale"), sent, received)
		}
		if t.arriving[index][i] = c; IsYUV(pixelOf(received)) {
			yuv = append(yuv, i)
		}
	}
	if !t.agree(index, yuv) {
		for _, i := range yuv {
			t.arriving[index][i] = t.arriving[index][i].onLink(t.trial.nodes[index].Input(i))
		}
	}
	if t.spec.Filters[index].Has(IgnoresPixels) {
		markVarying(t.arriving[index], yuv)
	}
}

// markVarying is for the inputs of a filter that passes on the frames of each, with their own tags.
func markVarying(arriving []*color, inputs []int) {
	differs := func(i int) bool {
		c, first := arriving[i], arriving[inputs[0]]
		return c.varies || !c.made && !first.made && (c.tags.Matrix != first.tags.Matrix || c.tags.Range != first.tags.Range)
	}
	if slices.ContainsFunc(inputs, differs) {
		for _, i := range inputs {
			arriving[i].varies = true
		}
	}
}

// restoreRanges tags full-range frames again for the filters that take the level of black from that tag.
func (t *colorTrace) restoreRanges(pinned *Spec) {
	for index, f := range t.spec.Filters {
		if f.Name != "premultiply" && f.Name != "unpremultiply" {
			continue
		}
		if c := t.arriving[index][0]; c.redrawn && c.tags.Range == frame.RangeFull {
			pad := &pinned.Filters[index].Inputs[0]
			*pad = pinned.Extend(*pad, Use("setparams", "range", string(frame.RangeFull)))
		}
	}
}

// forPassingFilters lists the conversions before filters that ignore pixels, once all colours are chosen.
func (t *colorTrace) forPassingFilters() (conversions []Conversion) {
	for index, f := range t.spec.Filters {
		for input, pad := range f.Inputs {
			if sent, received := t.trial.sent(pad), t.trial.nodes[index].Input(input); sent.Pixel != received.Pixel && f.Has(IgnoresPixels) {
				conversions = append(conversions, Conversion{index, input, t.of(pad).stream(sent), t.arriving[index][input].stream(received)})
			}
		}
	}
	return conversions
}

// arrivals describes the inputs of every filter, once all colours are chosen.
func (t *colorTrace) arrivals() [][]Arrival {
	arrivals := make([][]Arrival, len(t.spec.Filters))
	for index, f := range t.spec.Filters {
		arrivals[index] = make([]Arrival, len(f.Inputs))
		for input, pad := range f.Inputs {
			if received := t.trial.nodes[index].Input(input); !received.Audio {
				pad = t.spec.beforeAdmission(pad)
				c := t.of(pad)
				arrivals[index][input] = Arrival{c.stream(t.trial.sent(pad)), pixelOf(received), c.made || c.recolored}
			}
		}
	}
	return arrivals
}

// agree makes the colours that gofilter chooses, at some inputs of a filter, follow an input whose
// colours are the user's. It reports whether any had to.
func (t *colorTrace) agree(index int, inputs []int) (changed bool) {
	if len(inputs) < 2 {
		return false
	}
	arriving := t.arriving[index]
	leader := arriving[slices.MinFunc(inputs, func(a, b int) int { return arriving[a].freedom() - arriving[b].freedom() })]
	for leader.leader != nil {
		leader = leader.leader
	}
	for _, i := range inputs {
		switch c := arriving[i]; {
		case c == leader:
		case c.isOpen():
			c.leader, changed = leader, true
		case c.recolored && t.spec.Filters[index].Has(mixesInputs) &&
			(!SameMatrix(c.matrix, leader.matrix) || c.tags.Matrix != leader.tags.Matrix || c.tags.Range != leader.tags.Range):
			link := t.trial.nodes[index].Input(i)
			arriving[i], changed = &color{tags: c.tags, made: true, leader: leader}, true
			arriving[i].tags.Range = ""
			t.conversions = append(t.conversions, conversion{filter: index, input: i, in: c, out: arriving[i]}.between(link, link))
		}
	}
	return changed
}

// freedom ranks colours by how readily they give way.
func (c *color) freedom() int {
	switch {
	case c.isOpen():
		return 2
	case c.recolored:
		return 1
	default:
		return 0
	}
}

// of returns the colour of the video that leaves a pad.
func (t *colorTrace) of(pad Pad) *color {
	if t.leaving[pad] == nil {
		t.visit(pad.Filter)
		t.leaving[pad] = t.through(pad)
	}
	return t.leaving[pad]
}

func (t *colorTrace) through(pad Pad) *color {
	f, arriving, sent := t.spec.Filters[pad.Filter], t.arriving[pad.Filter], t.trial.sent(pad)
	input := slices.IndexFunc(arriving, func(c *color) bool { return c != nil })
	if f.Has(ParallelStreams) {
		input = pad.Index
	}
	in, received := &color{matrix: frame.MatrixBT601}, sent // as libavfilter's sources draw
	var inputs []filter.Stream
	if input >= 0 {
		in, received = arriving[input], t.trial.nodes[pad.Filter].Input(input)
	}
	switch {
	case f.Name == "scale" && len(arriving) == 1 && !f.Has(NamesColorSpace):
		return t.convert(conversion{filter: pad.Filter, input: byFilter, in: in}, f, received, sent)
	case f.Has(setsColorTags) || f.Has(NamesColorSpace):
		if in.choose("", ""); input >= 0 {
			inputs = append(inputs, in.stream(received))
		}
		picture := observe(f, inputs, pad.Index, sent)
		defer picture.Release()
		t.interlaced[pad] = picture != nil && picture.FieldOrder() != frame.Progressive
		return in.asObserved(picture)
	case IsYUV(pixelOf(received)) != IsYUV(pixelOf(sent)):
		return &color{matrix: frame.MatrixBT601, tags: frame.Format{Primaries: in.tags.Primaries, Transfer: in.tags.Transfer}}
	default:
		in.redrawn = in.redrawn || !f.Has(IgnoresPixels)
		return in
	}
}

// asObserved returns the colour that a filter has made of this one, if it has given a picture.
func (c *color) asObserved(picture *frame.Frame) *color {
	if picture == nil {
		return c
	}
	format := picture.Format()
	if format.Primaries == "" && c.tags.Primaries.IsCustom() { // which libavfilter does not see
		format.Primaries, format.Transfer = c.tags.Primaries, cmp.Or(format.Transfer, c.tags.Transfer)
	}
	if format.Matrix == "gbr" && IsYUV(format.Pixel) {
		format.Matrix = ""
	}
	return &color{tags: tagsOf(format), matrix: cmp.Or(format.Matrix, c.matrix, frame.MatrixBT601), redrawn: c.redrawn, varies: c.varies}
}

// between completes a conversion from the links on its two sides.
func (c conversion) between(from, to av.FilterLink) conversion {
	c.from, c.to = pixelOf(from), pixelOf(to)
	c.oddWidth = from.Width%2 != 0 || IsYUV(c.from) && to.Width%2 != 0
	c.byField = from.Height == to.Height && ConvertsByField(c.from, c.to, to.Height)
	// Where the links have colours, libavfilter tags every new frame from them.
	c.retags = IsYUV(c.from) && c.in.redrawn && !c.in.varies && from.Color == av.Color{}
	return c
}

// convert returns the colour after a scaler, and records the conversion if it needs pinning.
func (t *colorTrace) convert(c conversion, scaler Filter, from, to av.FilterLink) *color {
	c = c.between(from, to)
	c.out = &color{tags: frame.Format{Primaries: c.in.tags.Primaries, Transfer: c.in.tags.Transfer}}
	matrix, colorRange := scalerMatrices[scaler.Option("out_color_matrix")], scalerRanges[scaler.Option("out_range")]
	if IsFullRange(c.to) {
		colorRange = frame.RangeFull
	}
	needsPin := false
	switch {
	case c.from.IsRGB() && IsYUV(c.to):
		c.out.made, c.out.tags.Range, needsPin = true, colorRange, true
		if matrix != "" {
			c.out.choose(matrix, colorRange)
		}
	case IsYUV(c.from) && c.to.IsRGB():
		needsPin = (c.in.tags.Matrix == "" || c.retags) && (c.in.made || !SameMatrix(c.in.matrix, frame.MatrixBT601))
	case IsYUV(c.from) && IsYUV(c.to):
		c.out, needsPin = rescaled(c.in, scaler, from, to, matrix, colorRange), matrix != ""
	case c.from.IsRGB() && c.to.IsRGB():
		c.out = c.in
	default:
		c.out.matrix = frame.MatrixBT601
		if needsPin = IsYUV(c.to) && matrix != ""; needsPin { // from grey
			c.out.made, c.out.matrix, c.out.tags.Matrix, c.out.tags.Range = true, matrix, matrix, cmp.Or(colorRange, frame.RangeLimited)
		}
	}
	c.keepsColors = !needsPin && (!c.retags || c.in.tags.Range != frame.RangeFull)
	if c.byField || !c.keepsColors {
		t.conversions = append(t.conversions, c)
	}
	return c.out
}

// rescaled returns the colour of YUV after a scaler that was asked for a matrix and a range, or not.
func rescaled(in *color, scaler Filter, from, to av.FilterLink, matrix frame.Matrix, colorRange frame.Range) *color {
	if matrix == "" && colorRange == "" && in.tags.Range != frame.RangeFull {
		return in
	}
	in.choose("", "")
	// Whether full range survives a scaler depends on the version of libavfilter.
	picture := observe(scaler, []filter.Stream{in.stream(from)}, 0, to)
	defer picture.Release()
	out := *in.asObserved(picture)
	out.recolored = in.recolored
	out.tags.Matrix, out.matrix = cmp.Or(matrix, in.tags.Matrix), cmp.Or(matrix, in.matrix)
	return &out
}
