// Package icc reads enough of an ICC profile to tell which pictures it can describe, and which colour tags say the same.
package icc

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/gofilter/gofilter/frame"
)

// Profile is the bytes of one, which need not be valid.
type Profile []byte

// text and number read zeros beyond the end.
func (p Profile) text(at int) string {
	if at < 0 || at+4 > len(p) {
		return "\x00\x00\x00\x00"
	}
	return string(p[at : at+4])
}

func (p Profile) number(at int) int { return int(int32(binary.BigEndian.Uint32([]byte(p.text(at))))) }

func (p Profile) fixed(at int) float64 { return float64(p.number(at)) / (1 << 16) }

// tag returns the data under a signature, or nil.
func (p Profile) tag(signature string) Profile {
	const tableAt, entrySize = 128, 12
	for i, at := 0, tableAt+4; i < p.number(tableAt) && at < len(p); i, at = i+1, at+entrySize {
		if start := p.number(at + 4); p.text(at) == signature && start >= 0 && start < len(p) {
			return p[start:]
		}
	}
	return nil
}

// Holds reports whether the profile can describe pictures of a format. It cannot if it is for other channels, or if
// their tags name other colours than it does.
func (p Profile) Holds(format frame.Format) bool {
	const modelAt = 16
	if IsGrey(format.Pixel) {
		return p.text(modelAt) == "GRAY"
	}
	if p.text(modelAt) != "RGB " || format.Transfer.IsHDR() {
		return false
	}
	if primaries, transfer := p.WideSpace(); primaries != "" {
		return (format.Primaries == "" || format.Primaries == primaries) && (format.Transfer == "" || format.Transfer == transfer)
	}
	return !format.Primaries.IsWide()
}

// IsGrey reports whether pixels have no colour, and so no gamut.
func IsGrey(pixel frame.PixelFormat) bool {
	name := string(pixel)
	return strings.HasPrefix(name, "gray") || strings.HasPrefix(name, "ya") || strings.HasPrefix(name, "mono")
}

// colorants has X, Y and Z of red, green and blue, adapted to D50 by Bradford's method as profiles have them.
type colorants [3][3]float64

var (
	sRGB  = colorants{{0.4361, 0.2225, 0.0139}, {0.3851, 0.7169, 0.0971}, {0.1431, 0.0606, 0.7141}}
	named = map[frame.Primaries]colorants{
		frame.PrimariesDisplayP3: {{0.5151, 0.2412, -0.0011}, {0.2920, 0.6922, 0.0419}, {0.1571, 0.0666, 0.7841}},
		frame.PrimariesBT2020:    {{0.6735, 0.2790, -0.0019}, {0.1657, 0.6753, 0.0300}, {0.1250, 0.0456, 0.7968}},
	}
)

// sRGBAtHalf is the light that half of the signal gives, by which curves are told apart.
const sRGBAtHalf = 0.214

// WideSpace returns the tags of a profile that is made of a matrix and curves. It returns none for any other, and for
// one that is as close to sRGB as BT.601 and BT.709 are.
func (p Profile) WideSpace() (frame.Primaries, frame.Transfer) {
	const same, alike, alikeLight = 0.005, 0.03, 0.05
	own, light := p.colorants(), p.tag("gTRC").lightAtHalf()
	if own.isWithin(alike, sRGB) && math.Abs(light-sRGBAtHalf) < alikeLight {
		return "", ""
	}
	for primaries, want := range named {
		if transfer := namedTransfer(light); transfer != "" && own.isWithin(same, want) {
			return primaries, transfer
		}
	}
	return customSpace(own, light)
}

func (p Profile) colorants() (c colorants) {
	const valuesAt = 8
	for channel, signature := range []string{"rXYZ", "gXYZ", "bXYZ"} {
		for i := range c[channel] {
			c[channel][i] = p.tag(signature).fixed(valuesAt + 4*i)
		}
	}
	return c
}

func (c colorants) isWithin(tolerance float64, of colorants) bool {
	for channel := range c {
		for i := range c[channel] {
			if math.Abs(float64(c[channel][i])-of[channel][i]) > tolerance {
				return false
			}
		}
	}
	return true
}

func namedTransfer(lightAtHalf float64) frame.Transfer {
	const bt709, bt1886, tolerance = 0.260, 0.189, 0.008
	switch {
	case math.Abs(lightAtHalf-sRGBAtHalf) < tolerance:
		return frame.TransferSRGB
	case math.Abs(lightAtHalf-bt709) < tolerance, math.Abs(lightAtHalf-bt1886) < tolerance:
		return frame.TransferBT709
	}
	return ""
}

// lightAtHalf is for the data of a curve. It leaves out the offsets and the dark segment that a formula may have.
func (p Profile) lightAtHalf() float64 {
	const kindAt, valuesAt = 8, 12
	entry := func(i int) float64 { return float64(uint32(p.number(valuesAt+2*i-2)) & 0xFFFF) }
	switch kind, count := p.text(0), p.number(kindAt); {
	case kind == "curv" && count == 1:
		return math.Pow(0.5, entry(0)/(1<<8))
	case kind == "curv" && count > 1:
		return (entry((count-1)/2) + entry(count/2)) / 2 / math.MaxUint16
	case kind == "para" && count == 0:
		return math.Pow(0.5, p.fixed(valuesAt))
	case kind == "para":
		return math.Pow(float64(p.fixed(valuesAt+4)/2)+float64(p.fixed(valuesAt+8)), p.fixed(valuesAt))
	}
	return 0
}
