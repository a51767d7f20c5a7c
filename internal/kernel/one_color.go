package kernel

import "math"

// ConvertColor returns the R', G' and B' that give the light of a colour in another colour space. All run from 0 to 1.
// No tone is mapped, and what the other cannot hold is clipped.
func ConvertColor(rgb [3]float64, from, to ColorSpace) [3]float64 {
	var light vector
	for i, signal := range rgb {
		light[i] = from.Transfer.light(clipped(signal))
	}
	if from.Transfer == HLG {
		light = light.withLuminanceTo(hlgGamma, from.Primaries)
	}
	light = from.Primaries.to(to.Primaries).times(from.Transfer.nits() / to.Transfer.nits()).apply(light)
	if to.Transfer == HLG {
		light = light.withLuminanceTo(1/hlgGamma, to.Primaries)
	}
	for i := range rgb {
		rgb[i] = rounded(to.Transfer.signal(clipped(light[i])))
	}
	return rgb
}

// withLuminanceTo raises the luminance of a light to a power, and keeps its chromaticity.
func (v vector) withLuminanceTo(power float64, primaries Primaries) vector {
	luminance := primaries.luminance().dot(v)
	if luminance <= 0 {
		return vector{}
	}
	gain := math.Pow(luminance, power-1)
	return diagonal(vector{gain, gain, gain}).apply(v)
}

// Rematrix returns the R', G' and B' of which other makes the Y, U and V that m makes of rgb, as nearly as there are any.
func (m Matrix) Rematrix(rgb [3]float64, other Matrix) [3]float64 {
	y, u, v := m.yuv(rgb[0], rgb[1], rgb[2])
	r, g, b := other.rgb(u, v)
	return [3]float64{clipped(y + r), clipped(y + g), clipped(y + b)}
}

func clipped(value float64) float64 { return min(max(value, 0), 1) }
