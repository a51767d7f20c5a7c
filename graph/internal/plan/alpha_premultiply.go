package plan

import (
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/lavfi"
)

// needsPremultiplying reports whether the filter of libavfilter's that gives a stream would let hidden colours show.
func (c *alphaCare) needsPremultiplying(pad lavfi.Pad, pixel frame.PixelFormat) bool {
	node := c.changed.Nodes[pad.Filter]
	return pixel.HasAlpha() && pixel.Depth() <= 16 && !node.Forced && node.AveragesPixels(c.graph.ScalerFlags) && c.weighsAlpha(pad)
}

// premultiplyAround makes that filter weigh colours by alpha, and returns the format that it then gives. Before
// another of libavfilter's filters, it still gives whatever format that one chooses.
func (c *alphaCare) premultiplyAround(pad lavfi.Pad, pixel frame.PixelFormat) frame.PixelFormat {
	node := c.changed.Nodes[pad.Filter]
	w := weighing{depth: pixel.Depth(), workDepth: pixel.Depth(), share: 1}
	if node.Overshoots() {
		if w.share = 0.75; node.Scales() || isDeep(node.PixelFor([]frame.PixelFormat{unsubsampled(pixel, 16)}, 0)) {
			w.workDepth = 16
		}
	}
	staysInRun := node.TakesAnySize() || needsWholeRuns(c.graph) // or else it is opened for each size
	multiply := w.multiply(pixel, staysInRun && c.mayResize(node.Inputs[0]))
	multiplied := c.chain(c.resolve(node.Inputs[0]), multiply...)
	c.changed.Nodes[multiplied.Filter].Why = "colours are multiplied by their alpha for " + node.Name
	c.changed.Nodes[pad.Filter].Filter, c.changed.Nodes[pad.Filter].Joined = node.WithPremultipliedFill(), true
	c.bypasses.feed(pad.Filter, multiplied)

	coding := slices.DeleteFunc(slices.Clone(node.Arguments), func(a lavfi.Argument) bool { return a.Key != "out_color_matrix" && a.Key != "out_range" })
	if len(coding) > 0 && !lavfi.IsYUV(pixel) { // which only YUV can have
		pixel = planar(frame.YUV444P, pixel.Depth(), true)
	}
	divide, convert := w.divide(pixel), lavfi.Use("scale")
	if staysInRun && c.mayResize(pad) {
		divide, convert = w.divideAtAnySize(pixel, coding), lavfi.FollowSize()
	}
	last := c.chain(pad, append(divide, formatFilter(pixel))...)
	c.changed.Nodes[last.Filter].Forced = false // our kernels may subsample
	c.endWith(pad, last)
	if to := c.consumers[pad].node; to != toOutput && (c.graph.Nodes[to].Native == nil || c.graph.Nodes[to].HasFallback) {
		c.endWith(pad, c.add(convert, last))
	}
	return pixel
}

// unsubsampled returns the planar format with alpha and all chroma that is YUV if another is, or else RGB.
func unsubsampled(like frame.PixelFormat, depth int) frame.PixelFormat {
	if lavfi.IsYUV(like) {
		return planar(frame.YUV444P, depth, true)
	}
	return planar(frame.RGBA, depth, true)
}

// weighing makes the filters that multiply colours by alpha, and those that divide them by it again.
type weighing struct {
	// depth is that of the stream, and workDepth that of the products.
	depth, workDepth int
	// share is the part of alpha's range that is used. The rest is room to overshoot, since clipped alpha would brighten edges.
	share float64
}

func (w weighing) multiply(like frame.PixelFormat, anySize bool) []lavfi.Filter {
	filters := []lavfi.Filter{formatFilter(unsubsampled(like, w.workDepth))}
	if anySize {
		product := w.reduced(exponential)
		return slices.Concat(logarithmsTimes("1"), []lavfi.Filter{lut(product, product), lavfi.FollowSize()}, filters)
	}
	if w.share < 1 {
		filters = append(filters, lut("val", w.reduced("val")))
	}
	return slices.Concat(filters, []lavfi.Filter{lavfi.Use("premultiply", "inplace", "1")}, alphaMode("straight"))
}

func (w weighing) divide(like frame.PixelFormat) []lavfi.Filter {
	filters := slices.Concat([]lavfi.Filter{formatFilter(unsubsampled(like, w.workDepth))}, alphaMode("premultiplied"))
	if filters = append(filters, lavfi.Use("unpremultiply", "inplace", "1")); w.share < 1 {
		filters = append(filters, lut("val", w.restored("val")))
	}
	return filters
}

// divideAtAnySize works in RGB, and gives coding to the conversion from that.
func (w weighing) divideAtAnySize(like frame.PixelFormat, coding []lavfi.Argument) []lavfi.Filter {
	back := lavfi.FollowSize()
	back.Arguments = append(back.Arguments, coding...)
	return append(logarithmsTimes("-1"), lut("round("+exponential+")", w.restored(exponential)), back, formatFilter(unsubsampled(like, w.depth)), lavfi.FollowSize())
}

func (w weighing) reduced(value string) string { return fmt.Sprintf("round(%s*%g)", value, w.share) }

// restored also makes up for conversions between depths, which leave opaque a little short of the maximum.
func (w weighing) restored(alpha string) string {
	return fmt.Sprintf("if(gt(%[1]s/%[2]g,maxval*%[3]g),maxval,round(%[1]s/%[2]g))", alpha, w.share, 1-1.5/float64(int(1)<<w.depth))
}

// premultiply and unpremultiply take only frames of one size. Others are multiplied by adding logarithms, which is
// exact to 1 part in 5,000. With this unit the logarithm of 1 fits into 16 bits, and 65,535 stands for that of 0.
const (
	logarithm   = "if(val,round(5802*log(65535/val)),65535)"
	exponential = "if(65535-val,65535*exp(-val/5802))"
)

// logarithmsTimes returns the filters that give the logarithms of alpha, and of the colours times a power of it.
func logarithmsTimes(power string) []lavfi.Filter {
	return []lavfi.Filter{
		lavfi.FollowSize(), formatFilter(planar(frame.RGBA, 16, true)), lut(logarithm, logarithm),
		lavfi.Use("colorchannelmixer", "ra", power, "ga", power, "ba", power), lavfi.FollowSize(),
	}
}

func lut(colors, alpha string) lavfi.Filter {
	return lavfi.Use("lut", "c0", colors, "c1", colors, "c2", colors, "c3", alpha)
}

// alphaMode tags frames for the versions of libavfilter that would otherwise multiply and divide as they see fit.
func alphaMode(mode string) []lavfi.Filter {
	if tag := lavfi.Use("setparams", "alpha_mode", mode); tag.HasOption("alpha_mode") {
		return []lavfi.Filter{tag}
	}
	return nil
}
