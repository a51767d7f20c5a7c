package screen

import "github.com/gofilter/gofilter/internal/kernel"

// codes are the picture's own Y, U and V, on the scale of 8 bits.
type codes = [3]float32

// A camera relates a picture's codes to colours.
type camera struct {
	// hdr is nil for SDR, which needs only the forms.
	hdr            *kernel.HDRView
	toSDR, fromSDR [3]kernel.Form
	// These are what a step of one code is in a colour, near the middle of the range.
	lumaStep, chromaStep float32
}

func newCamera(space kernel.ColorSpace) (c camera) {
	if sdr := kernel.SDRVideo.Encoding; space.Transfer == kernel.PQ || space.Transfer == kernel.HLG {
		c.hdr = kernel.NewHDRView(space)
	} else {
		c.toSDR, c.fromSDR = kernel.Recoding(space.Encoding, sdr), kernel.Recoding(sdr, space.Encoding)
	}
	middle := c.codes(color{y: lumaSpan / 2})
	stepped := c.color(codes{middle[0] + 1, middle[1], middle[2] + 1})
	c.lumaStep, c.chromaStep = c.color(codes{middle[0] + 1, middle[1], middle[2]}).y-lumaSpan/2, stepped.chroma()
	return c
}

func (c *camera) color(seen codes) color {
	if c.hdr != nil {
		seen = c.hdr.Signals(seen)
	}
	return c.decode(seen[0], seen[1], seen[2])
}

// decode is the part of color that is linear.
func (c *camera) decode(first, second, third float32) color {
	if c.hdr != nil {
		return rgb{first, second, third}.color()
	}
	to := &c.toSDR
	return color{to[0].Apply(first, second, third) - blackCode, to[1].Apply(first, second, third) - neutral, to[2].Apply(first, second, third) - neutral}
}

func (c *camera) codes(of color) codes {
	if c.hdr != nil {
		signal := of.rgb()
		return c.hdr.Codes(codes{signal.r, signal.g, signal.b})
	}
	y, u, v, from := of.y+blackCode, of.u+neutral, of.v+neutral, &c.fromSDR
	return codes{from[0].Apply(y, u, v), from[1].Apply(y, u, v), from[2].Apply(y, u, v)}
}

// toneForms gives decode and then a turn, as the kernels take them.
func (c *camera) toneForms(t turn) (forms [3]kernel.Form) {
	// Long steps keep the differences exact.
	const step = 256
	origin := t.tone(c.decode(0, 0, 0))
	for i, far := range [...]color{c.decode(step, 0, 0), c.decode(0, step, 0), c.decode(0, 0, step)} {
		weights := t.tone(far).minus(origin).times(1.0 / step)
		forms[0][i], forms[1][i], forms[2][i] = weights.y, weights.u, weights.v
	}
	forms[0][3], forms[1][3], forms[2][3] = origin.y, origin.u, origin.v
	return forms
}
