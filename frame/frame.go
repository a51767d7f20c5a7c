// Package frame holds reference-counted pictures and audio, and the formats that describe them.
//
// A Frame is one reference to samples that may be shared. Release every frame that you allocate,
// receive or Ref: the garbage collector cannot see libav's memory or the GPU's. A frame that is
// passed as an argument is borrowed and read-only.
package frame

import (
	"errors"
	"fmt"
	"math"
	"time"
	"unsafe"

	"github.com/gofilter/gofilter/internal/av"
)

// NoTimestamp is the PTS of a frame whose time is unknown.
const NoTimestamp = av.NoTimestamp

// Frame is a reference to a picture or to a run of audio samples, with its own format and time.
// Any number of goroutines may read a Frame, but only its owner may set or release it.
type Frame struct {
	av     av.Frame
	format Format
	bands  Bands

	orientation Orientation
}

// Bands says which parts of a picture differ from the picture before it. The zero Bands says nothing.
// References share its slices, so they are read-only.
type Bands struct {
	// Rows is the height of a band. The last band may be shorter.
	Rows int
	// Changed lists the bands that differ, in rising order.
	Changed []int
	// Versions has a number for each band, or is nil. Where two pictures of a stream have the same
	// number, they have the same samples, and later steps reuse their work on the earlier one.
	Versions []uint64
}

// New allocates a picture in host memory. Its pixels are uninitialised.
func New(format Format) (*Frame, error) {
	if format.Media != Video || format.Memory != Host {
		return nil, fmt.Errorf("cannot allocate %v: not a picture in host memory", format)
	}
	if err := format.checkPicture(); err != nil {
		return nil, fmt.Errorf("cannot allocate %v: %w", format, err)
	}
	return allocate(format, func(empty av.Frame) error {
		return empty.AllocatePicture(format.Width, format.Height, format.Pixel.descriptor().Format)
	})
}

// NewAudio allocates silence of the given number of samples in each channel.
func NewAudio(format Format, samples int) (*Frame, error) {
	if min(samples, format.SampleRate) < 1 || max(samples, format.SampleRate) > math.MaxInt32 {
		return nil, fmt.Errorf("cannot allocate %d samples of %v", samples, format)
	}
	sound := av.Sound{
		SampleRate: format.SampleRate, SampleFormat: string(format.Sample), Channels: string(format.Channels),
	}
	return allocate(format, func(empty av.Frame) error { return empty.AllocateSound(sound, samples) })
}

func allocate(format Format, fill func(empty av.Frame) error) (*Frame, error) {
	f := &Frame{av: av.NewFrame()}
	if err := av.Explain(func() error { return fill(f.av) }); err != nil {
		f.Release()
		return nil, fmt.Errorf("cannot allocate %v: %w", format, err)
	}
	f.tag(format)
	return f, nil
}

// FromAVFrame takes a new reference to the contents of an AVFrame, such as go-astiav's
// Frame.UnsafePointer returns, whose timestamps count in timeBase. The caller keeps the AVFrame,
// which must come from the same libav. A picture is in host memory or in CUDA's.
func FromAVFrame(pointer unsafe.Pointer, timeBase Rational) (*Frame, error) {
	if pointer == nil {
		return nil, errNilAVFrame
	}
	if source := av.FrameAt(pointer); source.Samples() == 0 {
		switch descriptor := source.PixelFormat().Descriptor(); {
		case descriptor == nil:
			return nil, errors.New("the AVFrame is empty")
		case descriptor.Hardware && memoryOf(source) == Host:
			return nil, fmt.Errorf("the AVFrame is a %s surface; transfer it to host memory first", descriptor.Name)
		}
	}
	f := &Frame{av: av.NewFrame()}
	if err := f.av.Ref(av.FrameAt(pointer)); err != nil {
		f.Release()
		return nil, fmt.Errorf("cannot take a reference to the AVFrame: %w", err)
	}
	f.format = formatOf(f.av, timeBase)
	return f, nil
}

// ToAVFrame replaces the contents of the caller's AVFrame with a new reference to this frame's.
func (f *Frame) ToAVFrame(pointer unsafe.Pointer) error {
	if pointer == nil {
		return errNilAVFrame
	}
	if f.format.Memory == OpenCL {
		return errors.New("libav cannot read a picture in OpenCL memory; transfer it to host memory first")
	}
	return av.FrameAt(pointer).Ref(f.held())
}

var errNilAVFrame = errors.New("the AVFrame pointer is nil")

// held turns the use of a released frame into a panic, where libav would crash.
func (f *Frame) held() av.Frame {
	if f.av == (av.Frame{}) {
		panic("frame: the frame has been released")
	}
	return f.av
}

// AVFrame returns the frame's own AVFrame, which is borrowed until Release.
func (f *Frame) AVFrame() unsafe.Pointer { return f.av.Pointer() }

// Ref returns another reference to the same samples.
func (f *Frame) Ref() *Frame {
	return &Frame{av: f.held().Clone(), format: f.format, bands: f.bands, orientation: f.orientation}
}

// Release gives up the reference. It does nothing to a nil or released frame.
func (f *Frame) Release() {
	if f != nil {
		f.av.Free()
		f.av = av.Frame{}
	}
}

// Format returns the format of the frame.
func (f *Frame) Format() Format { return f.format }

// Retag takes the colour tags, aspect and time base from format, and changes no sample and no
// timestamp. It panics if format differs from the frame's in anything else.
func (f *Frame) Retag(format Format) {
	if !format.SameSamples(f.format) {
		panic(fmt.Sprintf("frame: cannot retag %v as %v", f.format, format))
	}
	f.tag(format)
}

func (f *Frame) tag(format Format) {
	if format.Media == Video {
		f.av.SetColor(format.color())
		f.av.SetAspect(av.Rational(format.Aspect))
	}
	if f.format = formatOf(f.av, format.TimeBase); format.Primaries.IsCustom() {
		f.format.Primaries, f.format.Transfer = format.Primaries, format.Transfer
	}
}

// CopyProperties takes the timestamps, flags and side data of source, but not its format, bands or orientation.
func (f *Frame) CopyProperties(source *Frame) error {
	err := f.held().CopyProperties(source.held())
	f.tag(f.format)
	return err
}

// PTS returns the presentation time in the format's time base, or NoTimestamp.
func (f *Frame) PTS() int64 { return f.av.PTS() }

// SetPTS sets the presentation time.
func (f *Frame) SetPTS(pts int64) { f.av.SetPTS(pts) }

// Time returns the presentation time, and false if the frame has none or no time base.
func (f *Frame) Time() (t time.Duration, known bool) {
	if f.PTS() == NoTimestamp || f.format.TimeBase.Float() <= 0 {
		return 0, false
	}
	return time.Duration(av.Rescale(f.PTS(), av.Rational(f.format.TimeBase), nanosecond)), true
}

// SetTime sets the presentation time to the nearest tick. A frame with no time base gets microseconds.
func (f *Frame) SetTime(t time.Duration) {
	if f.format.TimeBase.Float() <= 0 {
		f.format.TimeBase = Rational(av.Microsecond)
	}
	f.SetPTS(av.Rescale(int64(t), nanosecond, av.Rational(f.format.TimeBase)))
}

var nanosecond = av.Rational{Num: 1, Den: int(time.Second)}

// Duration returns how long the frame lasts in the format's time base, or 0 if that is unknown.
func (f *Frame) Duration() int64 { return f.held().Duration() }

// SetDuration sets how long the frame lasts.
func (f *Frame) SetDuration(duration int64) { f.held().SetDuration(duration) }

// Bands returns what band_hash found, if no filter since may have moved or changed rows.
func (f *Frame) Bands() Bands { return f.bands }

// SetBands records which bands have changed.
func (f *Frame) SetBands(bands Bands) { f.bands = bands }
