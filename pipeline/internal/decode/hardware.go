package decode

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device/vaapi"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// The Names of Decoders that work on a GPU.
const (
	NVDEC = "NVDEC"
	VAAPI = "VAAPI"
)

// exactCodecs are those whose standards fix every decoded sample, so that hardware gives software's bytes.
var exactCodecs = []string{"h264", "hevc", "vp8", "vp9", "av1"}

var (
	// parserOptions are those of a decoder that also count when it drives hardware.
	parserOptions = []string{"flags", "err_detect", "strict", "max_pixels", "codec_whitelist", "extra_hw_frames", "hwaccel_flags"}
	// neutralOptions change no sample.
	neutralOptions = []string{"threads", "thread_type", "color_primaries", "color_trc", "colorspace", "color_range", "chroma_sample_location"}
)

// worksInHardware reports whether that gives the frames that software gives with an option.
func worksInHardware(name, value string) bool {
	return slices.Contains(parserOptions, name) || slices.Contains(neutralOptions, name) || name == croppingOption && value == croppings["all"].byCodec
}

// resizesFreely reports whether a codec can change its size with no keyframe. libav then starts the hardware
// anew, without the pictures that the next ones are predicted from.
func resizesFreely(codec av.CodecID) bool { return codec.String() == "vp9" || codec.String() == "av1" }

// engine is the part of a GPU that decodes.
type engine struct {
	name   string
	device *hwctx.Device
	// context is libav's, and gives frames in the format surface.
	context av.Buffer
	surface av.PixelFormat
	// pixels are the formats of streams whose layout there the filters know.
	pixels []string
	// mostLent is how many of VAAPI's surfaces may be on their way at once. Further pictures are downloaded, so that
	// the decoder never runs out.
	mostLent int
}

func nvdecOf(device *hwctx.Device) *engine {
	return &engine{
		name: NVDEC, device: device, context: av.BufferAt(device.AVDevice()), surface: av.PixelFormatCUDA,
		pixels: []string{"yuv420p", "yuvj420p", "yuv420p10le", "yuv444p", "yuvj444p", "yuv444p10le"},
	}
}

// vaapiOf is told whether the graphs can hold its surfaces.
func vaapiOf(device *hwctx.Device, graphsHold bool) *engine {
	// That is enough for the queues on both sides of a graph, and for an encoder with B-frames.
	const mostLent = 16
	e := &engine{
		name: VAAPI, device: device, context: vaapi.Of(device).AV(), surface: av.PixelFormatVAAPI,
		pixels: []string{"yuv420p", "yuvj420p", "yuv420p10le"},
	}
	if graphsHold {
		e.mostLent = mostLent
	}
	return e
}

// objection says why the engine might not give software's bytes for such pictures.
func (e *engine) objection(codec av.CodecID, size av.Size, pixel av.PixelFormat) error {
	switch {
	case !slices.Contains(exactCodecs, codec.String()):
		return fmt.Errorf("%s is not used for %v", e.name, codec)
	case !slices.Contains(e.pixels, pixel.String()):
		return fmt.Errorf("%s is not used for %v in %v", e.name, codec, cmp.Or(pixel.String(), "an unknown format"))
	case size.Width%2 != 0 || size.Height%2 != 0:
		// libav and the driver disagree about where the chroma starts.
		return fmt.Errorf("%s is not used for the odd size %dx%d", e.name, size.Width, size.Height)
	}
	return nil
}

// hardware is what a decoder needs while it works on an engine.
type hardware struct {
	*engine
	// pool is that of the last frame. libav makes a new one whenever it starts the engine anew.
	pool av.Buffer
	size av.Size
	// worked is set by the first frame that is passed on, and refused counts the failures since the last.
	worked  bool
	refused int

	lent   atomic.Int64
	format frame.Format
	copier copier
}

type copier interface {
	Apply(*frame.Frame) (*frame.Frame, error)
	Close()
}

// check says why a frame that a decoder has just given may not be the one that software would.
func (h *hardware) check(codec av.CodecID, decoder *av.Decoder, f av.Frame) error {
	if err := h.objection(codec, decoder.Size(), decoder.SoftwarePixelFormat()); err != nil {
		return err
	}
	pool, size := f.HardwareFrames(), decoder.Size()
	if f.PixelFormat() != h.surface {
		return fmt.Errorf("%s cannot decode this %v %dx%d %v", h.name, codec, size.Width, size.Height, decoder.SoftwarePixelFormat())
	}
	restarted := !h.pool.Is(pool) || h.size != size
	if restarted {
		h.pool.Unref()
		h.pool, h.size = pool.Ref(), size
	}
	switch {
	case restarted && resizesFreely(codec) && !f.IsKeyPicture():
		return fmt.Errorf("its size changes with no keyframe, which %s cannot follow", h.name)
	case f.NeedsCropping():
		return errors.New(h.name + " is not used for pictures that are cropped at the top or the left")
	case f.IsDamaged():
		return fmt.Errorf("it is damaged, and %s would conceal that in its own way", h.name)
	}
	return nil
}

// detach takes over a frame and returns one that may be kept. VAAPI, and NVDEC in old versions of libav, hand out the decoder's
// own surfaces, which are so few that a queue, a filter or an encoder that kept some would stop it.
func (h *hardware) detach(f *frame.Frame) (*frame.Frame, error) {
	h.worked, h.refused = true, 0
	format := f.Format()
	switch {
	case format.Memory == frame.Host, format.Memory == frame.CUDA && !av.LendsDecoderSurfaces:
		return f, nil
	case h.lent.Load() < int64(h.mostLent):
		return h.lend(f)
	}
	defer f.Release()
	if !format.SameSamples(h.format) {
		if err := h.openCopier(format); err != nil {
			return nil, err
		}
	}
	return h.copier.Apply(f)
}

func (h *hardware) lend(f *frame.Frame) (*frame.Frame, error) {
	h.lent.Add(1)
	if err := stage.AVFrame(f).HoldMemory(0, 0, func() { h.lent.Add(-1) }); err != nil {
		f.Release()
		return nil, err
	}
	return f, nil
}

func (h *hardware) openCopier(format frame.Format) (err error) {
	var opened copier
	if format.Memory == frame.CUDA {
		opened, err = ops.NewRepack(h.device, format, format)
	} else {
		opened, err = h.device.NewTransfer(format)
	}
	if err == nil {
		h.closeCopier()
		h.format, h.copier = format, opened
	}
	return err
}

func (h *hardware) closeCopier() {
	if h.copier != nil {
		h.copier.Close()
	}
}

func (h *hardware) close() {
	if h != nil {
		h.closeCopier()
		h.pool.Unref()
	}
}
