package graph

import (
	"io"
	"log/slog"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
)

// Config says what a graph runs on, and what its open ends are joined to.
type Config struct {
	// Device must stay open until the graph is closed. Only NewPlan can do without one.
	Device    *hwctx.Device
	Placement Placement
	// Inputs and Outputs are in the order of the Description's.
	Inputs  []Input
	Outputs []Output
	// Logger gets notes and warnings. The default is slog's.
	Logger *slog.Logger
	// Create opens the files that native filters write. The default replaces whatever has the name.
	Create func(path string) (io.WriteCloser, error)
	// NoFuse runs each filter as a step of its own. The bytes are the same.
	NoFuse bool
	// Threads limits those of libavfilter's filters. The default is one for each core.
	Threads int
	// Entry, unless it is nil, has the graph start in mid-stream. The Inputs still describe the first frames of the whole streams.
	Entry *Entry
}

// Placement says where native filters run.
type Placement int

// The placements.
const (
	Cheapest Placement = iota // on the GPU, if there is one and the work or the frames' route pays for it
	OnCPU                     // even if the device has a GPU
	OnCUDA                    // all on the device's GPU. With CUDA, one that has no kernel is an error; with OpenCL, it runs on the host
)

// Input describes the frames that will be sent to an input.
type Input struct {
	// Format and Orientation are those of the first frame. Later ones may differ: they reach the filters as
	// they are, and are fitted into the first format only before an output or a filter that needs one format.
	Format      frame.Format
	Orientation frame.Orientation
	// Interlaced says that the first frame is flagged as interlaced. If it is not set, the graph is planned again
	// when such a frame comes.
	Interlaced bool
	// FrameRate may be zero if it is unknown.
	FrameRate frame.Rational
	// SoftwarePixel is the format that software decoding would give, such as yuv420p where NVDEC gives
	// nv12. With it, a graph gives the same bytes either way. The default is Format.Pixel.
	SoftwarePixel frame.PixelFormat
	// UntaggedMatrix is the matrix of YUV that has no tag. The default is BT.601 up to 576 rows and
	// BT.709 above.
	UntaggedMatrix frame.Matrix
	// Still says that the input is one picture. It takes its rate and length from the moving input
	// that it is paired with, and is converted and uploaded once.
	Still bool
	// Loop makes a Still picture an endless stream where it is paired with none. It is still sent once.
	Loop bool
	// Live says that frames come in real time and may stall, so send them as they come, asked or not.
	// Paired with a live input that sets the pace, this one is not waited for: its last frame stands in, and
	// before its first it is left out or blank. In a mix, silence stands in for sound that is 0.25 s behind
	// that of another live input. With Still, each frame that is sent replaces the picture.
	Live bool
	// MayStall, which Live implies, says that frames come at a pace of their own. streamselect and astreamselect then
	// wait for the input only while they show it. Other filters still do, unless it is Live.
	MayStall bool
	// MaxGap has filters such as amix take sound by its timestamps. A late start or a gap up to this long becomes
	// silence, and a longer one counts as a change of clock. The default is a minute if the input is Live. Otherwise it
	// is to take samples end to end, as FFmpeg does.
	MaxGap time.Duration
	// Sequence says that the frames are separate pictures, as in a slideshow. Whatever keeps one format then gets one
	// with colour even if the first is grey, and one with alpha if that will be applied.
	Sequence bool
	// Filters run on the upright picture before the graph's own, and no message names them.
	Filters []Filter
}

// Output says what the receiver of an output takes. An empty list stands for anything.
type Output struct {
	Pixels []frame.PixelFormat
	// DefaultPixels stands in for Pixels, unless the last filter is format or colorconv.
	DefaultPixels []frame.PixelFormat
	// Memory is Host, or that of the device.
	Memory frame.Memory
	// Matrix and Range may be unset. Then YUV keeps its own, and RGB becomes BT.709 limited.
	Matrix frame.Matrix
	Range  frame.Range
	// DefaultRange stands in for Range, unless a filter names a range.
	DefaultRange frame.Range
	// Untagged says that the receiver cannot tell players the matrix. It then gets the one that they assume, which
	// is BT.601 up to 576 rows and BT.709 above.
	Untagged bool
	// Primaries and Transfer may be unset. A source that has such a tag is converted, and any other is only tagged.
	Primaries frame.Primaries
	Transfer  frame.Transfer
	// DefaultSDR turns HDR and wide gamut into BT.709, as a list of none but 8-bit formats does. The graph overrides it
	// by naming a colour space or, in its last filter, a deep format.
	DefaultSDR bool
	// Interlaced says that the receiver wants fields. A scale then keeps those of flagged frames apart, where
	// otherwise the frames would be deinterlaced.
	Interlaced bool
	// KeepsWideGamut spares SDR that conversion, for a receiver that describes its colours in another way.
	KeepsWideGamut bool
	// EvenSize grows a picture to whole chroma samples, by repeating its right and bottom edges.
	EvenSize bool
	// AnySize lets pictures that change in mid-stream keep their own size, and take the format that suits each.
	// Otherwise they get the format of the first, and are fitted into its size on black.
	AnySize bool
	// Keeps, if set, lets the output follow its first picture where that is not the input's, as after trim. It reports
	// whether the receiver will keep a picture, which it borrows. The first that is kept gets the format that suits
	// it, whatever Plan.Output says, and later ones are fitted into that.
	Keeps func(*frame.Frame) bool

	Samples     []frame.SampleFormat
	SampleRates []int
	Channels    []frame.ChannelLayout

	// Filters run after the graph's own, and no message names them.
	Filters []Filter
}
