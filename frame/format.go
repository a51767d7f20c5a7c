package frame

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
)

// MediaType tells video from audio.
type MediaType int

// The media types.
const (
	Video MediaType = iota
	Audio
)

func (m MediaType) String() string {
	if m == Audio {
		return "audio"
	}
	return "video"
}

// Memory says where the pixels of a picture are.
type Memory int

// The places where a picture can be.
const (
	Host        Memory = iota
	CUDA               // linear memory on the GPU
	CUDATexture        // behind a texture object, as graphics interop provides
	OpenCL             // on an OpenCL device, where only gofilter's own filters can reach it
	VAAPI              // a surface of a VAAPI decoder or encoder, which no filter reads
)

func (m Memory) String() string {
	switch m {
	case CUDA:
		return "cuda"
	case CUDATexture:
		return "cuda texture"
	case OpenCL:
		return "opencl"
	case VAAPI:
		return "vaapi"
	default:
		return "host"
	}
}

// Linear returns where pictures that are made from one in this memory lie: CUDA for CUDATexture, and otherwise the same.
func (m Memory) Linear() Memory {
	if m == CUDATexture {
		return CUDA
	}
	return m
}

// SampleFormat is libav's name for a layout of audio samples, such as "s16" or "fltp".
type SampleFormat string

// ChannelLayout is libav's name for a set of audio channels, such as "stereo" or "5.1".
type ChannelLayout string

// Rational is a fraction. The zero Rational means unknown.
type Rational struct{ Num, Den int }

// Float returns the value of the fraction, or 0 if it is unknown.
func (r Rational) Float() float64 {
	if r.Den == 0 {
		return 0
	}
	return float64(r.Num) / float64(r.Den)
}

func (r Rational) String() string { return fmt.Sprintf("%d/%d", r.Num, r.Den) }

// Format is all that describes a frame but its samples and its time. Formats are compared with ==.
type Format struct {
	Media MediaType
	// TimeBase is the length in seconds of one tick of a timestamp.
	TimeBase Rational

	// These describe video.
	Width, Height int
	Pixel         PixelFormat
	Memory        Memory
	Matrix        Matrix
	Range         Range
	Primaries     Primaries
	Transfer      Transfer
	Siting        Siting
	Aspect        Rational // of one pixel

	// These describe audio.
	SampleRate int
	Sample     SampleFormat
	Channels   ChannelLayout
}

// String gives a short form for messages, such as "1920x1080 nv12 bt709 tv cuda".
func (f Format) String() string {
	if f.Media == Audio {
		return fmt.Sprintf("%d Hz %s %s", f.SampleRate, f.Channels, f.Sample)
	}
	text := fmt.Sprintf("%dx%d %s %s %s %s", f.Width, f.Height, f.Pixel, f.Matrix, f.Range, f.Memory)
	return strings.Join(strings.Fields(text), " ")
}

func (f Format) checkPicture() error {
	if _, err := ParsePixelFormat(string(f.Pixel)); err != nil {
		return err
	}
	if av.CheckPictureSize(f.Width, f.Height) != nil {
		return errors.New("its size is empty or too large")
	}
	return nil
}

func formatOf(source av.Frame, timeBase Rational) Format {
	if source.Samples() > 0 {
		sound := source.Sound()
		return Format{
			Media: Audio, TimeBase: timeBase, SampleRate: sound.SampleRate,
			Sample: SampleFormat(sound.SampleFormat), Channels: ChannelLayout(sound.Channels),
		}
	}
	color := source.Color()
	format := Format{
		TimeBase: timeBase, Pixel: PixelFormat(source.StoredPixelFormat().String()), Memory: memoryOf(source),
		Matrix: Matrix(color.Matrix), Range: Range(color.Range), Primaries: Primaries(color.Primaries),
		Transfer: Transfer(color.Transfer), Siting: Siting(color.Siting),
	}
	format.Width, format.Height = source.Size()
	if aspect := source.Aspect(); aspect.Num != 0 {
		format.Aspect = Rational(aspect)
	}
	if format.Pixel.isFullRange() {
		format.Range = RangeFull
	}
	return format
}

// A texture travels as a picture on the GPU whose one plane is the texture object, with no stride.
func memoryOf(source av.Frame) Memory {
	switch _, stride := source.Plane(0); {
	case source.IsInOpenCLBuffer():
		return OpenCL
	case source.IsSurface():
		return VAAPI
	case source.PixelFormat() != av.PixelFormatCUDA:
		return Host
	case stride == 0:
		return CUDATexture
	default:
		return CUDA
	}
}

// SameSamples reports whether the formats differ in nothing but colour tags, aspect and time base.
func (f Format) SameSamples(other Format) bool { return f.untagged() == other.untagged() }

func (f Format) untagged() Format {
	f.TimeBase, f.Aspect = Rational{}, Rational{}
	f.Matrix, f.Range, f.Primaries, f.Transfer, f.Siting = "", "", "", "", ""
	return f
}

func (f Format) color() av.Color {
	return av.Color{
		Matrix: string(f.Matrix), Range: string(f.Range), Primaries: string(f.Primaries),
		Transfer: string(f.Transfer), Siting: string(f.Siting),
	}
}
