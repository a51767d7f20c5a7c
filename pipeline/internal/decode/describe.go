package decode

import (
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// describe notes what the graphs need to know, from the first frame or, with none, from the container.
func (d *Decoder) describe(first *frame.Frame) {
	if d.Name = d.software.Name(); d.hardware != nil {
		d.Name = d.hardware.name
	}
	if d.fallback != nil {
		d.Reason = d.fallback.Error()
	}
	description := &d.Queue.Description
	description.Format, description.Loop = declaredFormat(d.Stream), d.graphRepeats()
	if d.Stream.Kind == av.AudioStream {
		return
	}
	if matrix, found := d.Stream.DisplayMatrix(); found && !d.NoAutorotate {
		d.orientation = orientationOf(matrix)
	}
	if description.Orientation = d.orientation; first != nil {
		d.orient(first)
		description.Orientation, description.Interlaced = first.Orientation(), first.FieldOrder() != frame.Progressive
		d.Profile, d.Transfer, d.HDR = stage.AVFrame(first).ICCProfile(), first.Format().Transfer, d.hdr
		if d.hardware != nil {
			description.SoftwarePixel = frame.PixelFormat(d.codec.SoftwarePixelFormat().String())
		}
	}
	if !d.keepsMargins {
		description.Filters = cropFilters(d.Stream, d.Stream.Crop(), description.Orientation)
	}
	description.Filters = append(description.Filters, d.cuvid.filters(d.Stream, *description)...)
	if d.Input.Format.Name() == "lavfi" {
		description.UntaggedMatrix = frame.MatrixBT601
	}
	description.FrameRate = d.Rate
	description.Sequence = d.Input.Pictures && !d.Input.OnePicture && d.Input.Format.Name() != "apng"
}

func declaredFormat(stream *av.Stream) frame.Format {
	if stream.Kind == av.AudioStream {
		return frame.Format{
			Media: frame.Audio, TimeBase: frame.Rational{Num: 1, Den: stream.Sound.SampleRate},
			SampleRate: stream.Sound.SampleRate, Sample: frame.SampleFormat(stream.Sound.SampleFormat),
			Channels: frame.ChannelLayout(av.DefaultChannels(stream.Channels)),
		}
	}
	return frame.Format{
		TimeBase: frame.Rational(stream.TimeBase), Width: stream.Width, Height: stream.Height,
		Pixel: frame.PixelFormat(stream.Pixel.String()),
	}
}

// orient tells the graphs how to turn a frame. The matrix of a photograph is its own, but one in a film lasts until the next.
func (d *Decoder) orient(f *frame.Frame) {
	orientation := d.orientation
	if matrix, found := stage.AVFrame(f).TakeDisplayMatrix(); found && !d.NoAutorotate && !d.Reoriented {
		if orientation = orientationOf(matrix); !d.Input.Pictures && d.Stream.Codec.String() != "mjpeg" {
			d.orientation = orientation
		}
	}
	f.SetOrientation(orientation)
}

func orientationOf(m av.DisplayMatrix) frame.Orientation {
	degrees, mirrored := m.Turn()
	return frame.Orientation{Mirrored: mirrored, Degrees: degrees}
}
