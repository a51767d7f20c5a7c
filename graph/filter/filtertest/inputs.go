package filtertest

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
)

// The inputs have several ticks to a frame, so that a frame's number does not pass for its time.
var timeBase = frame.Rational{Num: 1, Den: 1000}

const ticksPerFrame = 40

func streamsOf(pixels []frame.PixelFormat, size image.Point) []filter.Stream {
	streams := make([]filter.Stream, len(pixels))
	for i, pixel := range pixels {
		format := frame.Format{Width: size.X, Height: size.Y, Pixel: pixel, TimeBase: timeBase}
		if !pixel.IsRGB() {
			format.Matrix, format.Range = frame.MatrixBT709, frame.RangeLimited
		}
		if strings.HasPrefix(string(pixel), "yuvj") {
			format.Range = frame.RangeFull
		}
		streams[i] = filter.Stream{Format: format, FrameRate: frame.Rational{Num: timeBase.Den / ticksPerFrame, Den: 1}, Matrix: frame.MatrixBT709}
	}
	return streams
}

// inputs is a frame for each input at each moment.
type inputs struct {
	streams []filter.Stream
	frames  [][]*frame.Frame // by moment
	// pictures is what the frames showed when they were made, by input.
	pictures [][]picture
}

// retouch may change the last of the frames that one input has so far.
type retouch func(frames []*frame.Frame, index int)

// newInputs makes noise on the host, which the caller releases even after an error.
func newInputs(streams []filter.Stream, moments int, retouch retouch) (inputs, error) {
	in := inputs{streams, make([][]*frame.Frame, moments), make([][]picture, len(streams))}
	for moment := range moments {
		for index, stream := range streams {
			f, err := frame.New(stream.Format)
			if err != nil {
				return in, err
			}
			fillWithNoise(f, uint64(moment*len(streams)+index))
			f.SetPTS(int64(moment+1) * ticksPerFrame)
			f.SetDuration(ticksPerFrame)
			in.frames[moment] = append(in.frames[moment], f)
			retouch(ofInput(in.frames[:moment+1], index), index)
			in.pictures[index] = append(in.pictures[index], pictureOf(f))
		}
	}
	return in, nil
}

func (in inputs) release() {
	for _, frames := range in.frames {
		releaseAll(frames)
	}
}

func ofInput(byMoment [][]*frame.Frame, index int) []*frame.Frame {
	frames := make([]*frame.Frame, len(byMoment))
	for moment := range frames {
		frames[moment] = byMoment[moment][index]
	}
	return frames
}

func (in inputs) checkSameAs(originals [][]picture, device *probe) error {
	for index, want := range originals {
		got, err := read(device, ofInput(in.frames, index))
		if err != nil {
			return err
		}
		if err := firstDifference(want, got); err != nil {
			return fmt.Errorf("it writes to input %d, which is borrowed: %w", index, err)
		}
	}
	return nil
}

// placed returns the same pictures where the device runs filters. The caller releases them even after an error.
func (in inputs) placed(device *probe, awkward bool) (inputs, error) {
	placed := inputs{streams: slices.Clone(in.streams), frames: make([][]*frame.Frame, len(in.frames))}
	for index := range placed.streams {
		frames, err := place(device, ofInput(in.frames, index), awkward)
		for moment, f := range frames {
			placed.frames[moment] = append(placed.frames[moment], f)
		}
		if err != nil {
			return placed, err
		}
		placed.streams[index].Format = frames[0].Format()
	}
	return placed, nil
}

func place(device *probe, frames []*frame.Frame, awkward bool) (placed []*frame.Frame, err error) {
	if awkward {
		return placeAwkwardly(device, frames)
	}
	if device.Memory() != frame.Host {
		return transferAll(device, frames)
	}
	for _, f := range frames {
		placed = append(placed, f.Ref())
	}
	return placed, nil
}

// placeAwkwardly sets each picture inside a wider one of other noise, as a crop would leave it.
func placeAwkwardly(device *probe, frames []*frame.Frame) (placed []*frame.Frame, err error) {
	bottomUp := device.Memory() == frame.Host
	var surrounds []*frame.Frame
	defer func() { releaseAll(surrounds) }()
	for _, f := range frames {
		surround, err := embed(f, bottomUp)
		if surrounds = append(surrounds, surround); err != nil {
			return nil, err
		}
	}
	if device.Memory() != frame.Host {
		onHost := surrounds
		defer releaseAll(onHost)
		if surrounds, err = transferAll(device, onHost); err != nil {
			return nil, err
		}
	}
	for i, surround := range surrounds {
		window, err := windowOf(surround, frames[i].Format().Width, bottomUp)
		if err != nil {
			return placed, err
		}
		placed = append(placed, window)
	}
	return placed, nil
}

// embed returns a wider frame whose window shows f.
func embed(f *frame.Frame, bottomUp bool) (*frame.Frame, error) {
	const margin = 16
	format := f.Format()
	format.Width += margin
	surround, err := frame.New(format)
	if err != nil {
		return nil, err
	}
	fillWithNoise(surround, ^uint64(f.PTS()))
	surround.SetPTS(f.PTS())
	surround.SetDuration(f.Duration())
	window, err := windowOf(surround, f.Format().Width, bottomUp)
	if err != nil {
		return surround, err
	}
	defer window.Release()
	copyRows(window, f, everyRow)
	return surround, nil
}

// windowOf returns a reference to the part of a frame that starts one pixel into each plane.
func windowOf(surround *frame.Frame, width int, bottomUp bool) (*frame.Frame, error) {
	reference, format := surround.Ref(), surround.Format()
	defer reference.Release()
	view := av.FrameAt(reference.AVFrame())
	view.SetPicture(width, format.Height, view.PixelFormat())
	for _, component := range descriptorOf(format.Pixel).Components {
		plane := surround.Plane(component.Plane)
		address, stride := plane.Address+uintptr(component.Step), plane.Stride
		if bottomUp {
			address, stride = address+uintptr((plane.Rows-1)*stride), -stride
		}
		view.SetPlane(component.Plane, address, stride)
	}
	return frame.FromAVFrame(reference.AVFrame(), format.TimeBase)
}
