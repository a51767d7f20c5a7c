package frame

// The colour tags hold libav's names, and every name that libav knows is valid. "" is unspecified.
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

	PrimariesBT709 Primaries = "bt709"
	TransferBT709  Transfer  = "bt709"

	SitingLeft   Siting = "left"
	SitingCenter Siting = "center"
)
