package plan

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/conversion"
)

func soundOf(f frame.Format) lavfi.Accept {
	return lavfi.Accept{Samples: []frame.SampleFormat{f.Sample}, SampleRates: []int{f.SampleRate}, Channels: []frame.ChannelLayout{f.Channels}}
}

// fitting says how a stream is conformed.
type fitting struct {
	// evenSize lets a picture grow to whole chroma samples, and clearBorders makes those of one with alpha transparent.
	evenSize, clearBorders bool
	// gainsChannels is that of replanning.
	gainsChannels bool
}

// fittingAt is for a stream of the graph that the stretch is a part of.
func (r *replanning) fittingAt(pad lavfi.Pad, evenSize bool) fitting {
	return fitting{evenSize, r.plan.origin.useOfAlpha(pad) >= alphaStraight, r.gainsChannels}
}

// conform gives a stream that has changed in mid-stream the samples of another. The time base and the tags
// of its frames are left to the caller.
func (b *builder) conform(edge *Edge, want Stream, how fitting) (*Edge, error) {
	const reason = "the format has changed in mid-stream"
	if how.gainsChannels { // libswresample keeps a downmix within full scale only for integer samples, unless it is told to
		return b.resample(edge, soundOf(want.Format), reason, lavfi.Use("aresample", "rematrix_maxval", "1"))
	} else if want.Format.Media == frame.Audio {
		return b.resample(edge, soundOf(want.Format), reason)
	}
	wanted := target{pixel: want.Software, matrix: want.Matrix, colorRange: rangeOf(want.Format)}
	if space := spaceOf(edge.Format).matching(spaceOf(want.Format)); space != spaceOf(edge.Format) {
		wanted.primaries, wanted.transfer = space.primaries, space.transfer
	}
	size := edge.Format
	if size.Pixel = want.Software; how.evenSize {
		size.Width, size.Height = roundUpToGrid(size)
	}
	if width, height := fitted(edge.Format, want.Format); width != want.Format.Width || height != want.Format.Height ||
		size.Width != width || size.Height != height {
		if ops.CanReshape(want.Software) || !ops.CanReshape(edge.Software) {
			edge = b.convert(edge, wanted, reason)
		}
		edge = b.fit(edge, want.Format, width, height, how.clearBorders)
	}
	edge = b.convert(edge, wanted, reason)
	wanted.pixel = want.Format.Pixel
	if edge = b.convert(edge, wanted, reason); how.evenSize {
		edge, _ = b.growToGrid(edge, reason)
	}
	return edge, nil
}

func channelCount(f frame.Format) int { return av.ChannelCount(string(f.Channels)) }

func sameSize(a, b frame.Format) bool { return a.Width == b.Width && a.Height == b.Height }

// shapeIn returns a picture's width over its height, in the samples of another.
func shapeIn(actual, want frame.Format) float64 {
	stretch := cmp.Or(actual.Aspect.Float(), want.Aspect.Float(), 1) / cmp.Or(want.Aspect.Float(), 1)
	return float64(actual.Width) * stretch / float64(actual.Height)
}

// sameShape allows for sizes such as 426x240, which only stand for a shape and are not worth a border.
func sameShape(actual, want frame.Format) bool {
	const tolerance = 0.01
	return math.Abs(shapeIn(actual, want)*float64(want.Height)/float64(want.Width)-1) < tolerance
}

// fitted returns the largest size within want's at which a picture keeps its shape on screen.
func fitted(actual, want frame.Format) (width, height int) {
	if sameShape(actual, want) {
		return want.Width, want.Height
	}
	shape := shapeIn(actual, want)
	width = min(want.Width, int(math.Round(float64(want.Height)*shape)))
	height = min(want.Height, int(math.Round(float64(want.Width)/shape)))
	return max(width, 1), max(height, 1)
}

const fitReason = "a new size is fitted into the first"

// fit scales a picture to width and height, and centres it on black.
func (b *builder) fit(edge *Edge, want frame.Format, width, height int, clearBorders bool) *Edge {
	// pad works in whole chroma samples.
	width, height = roundUpToGrid(frame.Format{Width: width, Height: height, Pixel: edge.Software})
	if !ops.CanReshape(edge.Software) {
		return b.fitInLibav(edge, want, width, height, clearBorders)
	}
	kind := conversion.Scale
	if edge.weighsAlpha {
		kind = conversion.ScaleByAlpha
	}
	edge = b.resize(b.asSoftware(edge), kind, min(width, want.Width), min(height, want.Height), want.Aspect)
	if kind = conversion.Pad; clearBorders {
		kind = conversion.PadClear
	}
	return b.resize(edge, kind, want.Width, want.Height, want.Aspect)
}

func (b *builder) resize(edge *Edge, kind *conversion.Kind, width, height int, aspect frame.Rational) *Edge {
	if edge.Format.Width == width && edge.Format.Height == height {
		return edge
	}
	out := edge.Stream
	out.Format.Width, out.Format.Height, out.Format.Aspect = width, height, aspect
	return b.insertConversion(kind, edge, out, fitReason)
}

func (b *builder) fitInLibav(edge *Edge, want frame.Format, width, height int, clearBorders bool) *Edge {
	// Older versions of scale and pad know full range only by the name of the format.
	if full, err := frame.ParsePixelFormat(strings.Replace(string(edge.Software), "yuv", "yuvj", 1)); err == nil && edge.Format.Range == frame.RangeFull {
		edge = b.convert(edge, target{pixel: full}, fitReason)
	}
	out := edge.Stream
	out.Format.Width, out.Format.Height, out.Format.Aspect = want.Width, want.Height, want.Aspect
	border := "black"
	if clearBorders {
		border = "black@0"
	}
	outerWidth, outerHeight := roundUpToGrid(out.Format)
	size := func(width, height int) []string { return []string{"w", strconv.Itoa(width), "h", strconv.Itoa(height)} }
	scale := append(size(width, height), "interl", "-1")
	if lavfi.IsYUV(out.Software) {
		scale = append(scale, "in_range", string(rangeOf(out.Format)), "out_range", string(rangeOf(out.Format)))
	}
	pad := lavfi.Use("pad", append(size(outerWidth, outerHeight), "x", "(ow-iw)/2", "y", "(oh-ih)/2", "color", border)...)
	if edge.interlaced {
		pad = pad.OnFieldGrid()
	}
	return b.insertRun("fit", edge, out, fitReason, lavfi.Use("scale", scale...), pad,
		lavfi.Use("crop", append(size(want.Width, want.Height), "x", "0", "y", "0", "exact", "1")...))
}
