package ops

import (
	"cmp"
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/icc"
	"github.com/gofilter/gofilter/internal/kernel"
)

var (
	illuminantC = kernel.Chromaticity{X: 0.310, Y: 0.316}
	dciWhite    = kernel.Chromaticity{X: 0.314, Y: 0.351}
)

// gamuts has the values of H.273.
var gamuts = map[frame.Primaries]kernel.Primaries{
	frame.PrimariesBT709:     kernel.SDRVideo.Primaries,
	frame.PrimariesBT2020:    kernel.PQVideo.Primaries,
	frame.PrimariesDisplayP3: kernel.NewPrimaries(kernel.D65, [...]float64{0.680, 0.320, 0.265, 0.690, 0.150, 0.060}),
	frame.PrimariesDCIP3:     kernel.NewPrimaries(dciWhite, [...]float64{0.680, 0.320, 0.265, 0.690, 0.150, 0.060}),
	"bt470bg":                kernel.NewPrimaries(kernel.D65, [...]float64{0.640, 0.330, 0.290, 0.600, 0.150, 0.060}),
	"smpte170m":              kernel.NewPrimaries(kernel.D65, [...]float64{0.630, 0.340, 0.310, 0.595, 0.155, 0.070}),
	"smpte240m":              kernel.NewPrimaries(kernel.D65, [...]float64{0.630, 0.340, 0.310, 0.595, 0.155, 0.070}),
	"ebu3213":                kernel.NewPrimaries(kernel.D65, [...]float64{0.630, 0.340, 0.295, 0.605, 0.155, 0.077}),
	"bt470m":                 kernel.NewPrimaries(illuminantC, [...]float64{0.670, 0.330, 0.210, 0.710, 0.140, 0.080}),
	"film":                   kernel.NewPrimaries(illuminantC, [...]float64{0.681, 0.319, 0.243, 0.692, 0.145, 0.049}),
}

// transfers takes the curves of television cameras as a display shows them.
var transfers = map[frame.Transfer]kernel.Transfer{
	frame.TransferBT709: kernel.BT1886, "smpte170m": kernel.BT1886, "smpte240m": kernel.BT1886, "bt2020-10": kernel.BT1886,
	"bt2020-12": kernel.BT1886, "iec61966-2-4": kernel.BT1886, "bt1361e": kernel.BT1886,
	frame.TransferSRGB: kernel.SRGB, "bt470m": kernel.Gamma(2.2), "bt470bg": kernel.Gamma(2.8), "linear": kernel.Gamma(1),
	frame.TransferPQ: kernel.PQ, frame.TransferHLG: kernel.HLG,
}

// oldMatrices are known only to a conversion of the colour space.
var oldMatrices = map[frame.Matrix]kernel.Matrix{"fcc": {Kr: 0.30, Kb: 0.11}, "smpte240m": {Kr: 0.212, Kb: 0.087}}

// colorSpaceOf takes an untagged transfer function for BT.709's. The matrix stands in for the format's tag, and
// is "" for RGB and grey.
func colorSpaceOf(format frame.Format, matrix frame.Matrix) (space kernel.ColorSpace, err error) {
	var knownPrimaries, knownTransfer bool
	space.Primaries, knownPrimaries = gamuts[PrimariesOf(format)]
	space.Transfer, knownTransfer = transfers[cmp.Or(format.Transfer, frame.TransferBT709)]
	if xy, custom := icc.Chromaticities(format.Primaries); custom {
		space.Primaries, knownPrimaries = kernel.NewPrimaries(kernel.Chromaticity{X: icc.White[0], Y: icc.White[1]}, xy), true
	}
	if exponent, custom := icc.Gamma(format.Transfer); custom {
		space.Transfer, knownTransfer = kernel.Gamma(exponent), true
	}
	space.Encoding = kernel.Encoding{Matrix: cmp.Or(matrices[matrix], oldMatrices[matrix]), FullRange: format.Range == frame.RangeFull}
	const lacks = "colorconv cannot convert the %s %s; if that tag is wrong, correct it with setparams"
	switch {
	case !knownPrimaries:
		err = fmt.Errorf(lacks, "primaries", format.Primaries)
	case !knownTransfer:
		err = fmt.Errorf(lacks, "transfer function", format.Transfer)
	case matrix != "" && space.Matrix == kernel.GBR:
		err = fmt.Errorf(lacks, "matrix", matrix)
	}
	return space, err
}

// CheckColorSpace returns nil if colours can be converted from and to those of a format, or else says what is
// lacking. The matrix stands in for the format's tag, and is "" for RGB and grey.
func CheckColorSpace(format frame.Format, matrix frame.Matrix) error {
	_, err := colorSpaceOf(format, matrix)
	return err
}

// SameColorSpace reports whether two formats have the same primaries and transfer function, under whatever names.
func SameColorSpace(a, b frame.Format) bool {
	return sameEntry(gamuts, PrimariesOf(a), PrimariesOf(b)) &&
		sameEntry(transfers, cmp.Or(a.Transfer, frame.TransferBT709), cmp.Or(b.Transfer, frame.TransferBT709))
}

func sameEntry[Name, Value comparable](table map[Name]Value, a, b Name) bool {
	first, knownFirst := table[a]
	second, knownSecond := table[b]
	return a == b || knownFirst && knownSecond && first == second
}

// PrimariesOf returns a format's primaries. Untagged, they are BT.2020's in HDR and otherwise BT.709's.
func PrimariesOf(format frame.Format) frame.Primaries {
	if format.Transfer.IsHDR() {
		return cmp.Or(format.Primaries, frame.PrimariesBT2020)
	}
	return cmp.Or(format.Primaries, frame.PrimariesBT709)
}

// MatrixFor returns the matrix that YUV of these primaries usually has.
func MatrixFor(primaries frame.Primaries) frame.Matrix {
	if primaries == frame.PrimariesBT2020 {
		return frame.MatrixBT2020
	}
	return frame.MatrixBT709
}
