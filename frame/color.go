package frame

import "strings"

// The colour tags hold libav's names, and every name that libav knows is valid. "" is unspecified. Primaries and a
// Transfer may also be custom ones, which only an ICC profile can describe.
type (
	// Matrix says how YUV was derived from RGB.
	Matrix string
	// Range says which codes stand for black and white.
	Range string
	// Primaries says which red, green, blue and white are meant.
	Primaries string
	// Transfer says how codes relate to light.
	Transfer string
	// Siting says where a chroma sample lies among its luma pixels.
	Siting string
)

// Common colour tags. MatrixBT601 and MatrixBT470BG are two names of the same matrix.
const (
	MatrixBT709   Matrix = "bt709"
	MatrixBT601   Matrix = "smpte170m"
	MatrixBT470BG Matrix = "bt470bg"
	MatrixBT2020  Matrix = "bt2020nc"

	RangeLimited Range = "tv"
	RangeFull    Range = "pc"

	PrimariesBT709     Primaries = "bt709"
	PrimariesBT2020    Primaries = "bt2020"
	PrimariesDisplayP3 Primaries = "smpte432"
	PrimariesDCIP3     Primaries = "smpte431"

	TransferBT709 Transfer = "bt709"
	TransferSRGB  Transfer = "iec61966-2-1"
	TransferPQ    Transfer = "smpte2084"
	TransferHLG   Transfer = "arib-std-b67"

	SitingLeft   Siting = "left"
	SitingCenter Siting = "center"
)

// IsHDR reports whether the transfer function is PQ or HLG.
func (t Transfer) IsHDR() bool { return t == TransferPQ || t == TransferHLG }

// IsWide reports whether the primaries are those of BT.2020 or P3, whose gamuts are much wider than BT.709's, or custom.
func (p Primaries) IsWide() bool {
	return p == PrimariesBT2020 || p == PrimariesDisplayP3 || p == PrimariesDCIP3 || p.IsCustom()
}

// IsCustom reports whether the primaries have been read from an ICC profile, such as Adobe RGB, and libav has no name
// for them. An AVFrame has them as unspecified.
func (p Primaries) IsCustom() bool { return strings.HasPrefix(string(p), "icc ") }

// IsCustom is that of Primaries.
func (t Transfer) IsCustom() bool { return Primaries(t).IsCustom() }
