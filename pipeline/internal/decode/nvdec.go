package decode

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/ops"
)

// NVDEC is the Name of a Decoder that works on the GPU.
const NVDEC = "NVDEC"

// exactCodecs are those whose standards fix every decoded sample, so that NVDEC gives software's bytes.
var exactCodecs = []string{"h264", "hevc", "vp8", "vp9", "av1"}

// nvdecPixels are the formats of streams whose layout on the GPU the filters know.
var nvdecPixels = []string{"yuv420p", "yuvj420p", "yuv420p10le", "yuv444p", "yuvj444p", "yuv444p10le"}

var (
	// parserOptions are those of a decoder that also count when it drives NVDEC.
	parserOptions = []string{"flags", "err_detect", "strict", "max_pixels", "codec_whitelist", "extra_hw_frames", "hwaccel_flags"}
	// neutralOptions change no sample.
	neutralOptions = []string{"threads", "thread_type", "color_primaries", "color_trc", "colorspace", "color_range", "chroma_sample_location"}
)

// worksWithNVDEC reports whether NVDEC gives the frames that software gives with an option.
func worksWithNVDEC(name, value string) bool {
	return slices.Contains(parserOptions, name) || slices.Contains(neutralOptions, name) || name == croppingOption && value == croppings["all"].byCodec
}

// resizesFreely reports whether a codec can change its size with no keyframe. libav then starts NVDEC
// anew, without the pictures that the next ones are predicted from.
func resizesFreely(codec av.CodecID) bool { return codec.String() == "vp9" || codec.String() == "av1" }

// nvdecObjection says why NVDEC might not give software's bytes for such pictures.
func nvdecObjection(codec av.CodecID, size av.Size, pixel av.PixelFormat) error {
	switch {
	case !slices.Contains(exactCodecs, codec.String()):
		return fmt.Errorf("NVDEC is not used for %v", codec)
	case !slices.Contains(nvdecPixels, pixel.String()):
		return fmt.Errorf("NVDEC is not used for %v in %v", codec, cmp.Or(pixel.String(), "an unknown format"))
	case size.Width%2 != 0 || size.Height%2 != 0:
		// libav and the driver disagree about where the chroma starts.
		return fmt.Errorf("NVDEC is not used for the odd size %dx%d", size.Width, size.Height)
	}
	return nil
}

// nvdec is what a decoder needs while it works on the GPU.
type nvdec struct {
	device *hwctx.Device
	// pool is that of the last frame. libav makes a new one whenever it starts NVDEC anew.
	pool av.Buffer
	size av.Size
	// worked is set by the first frame that is passed on, and refused counts the failures since the last.
	worked  bool
	refused int

	format frame.Format
	copier *ops.Repack
}

// check says why a frame that a decoder has just given may not be the one that software would.
func (n *nvdec) check(codec av.CodecID, decoder *av.Decoder, f av.Frame) error {
	if err := nvdecObjection(codec, decoder.Size(), decoder.SoftwarePixelFormat()); err != nil {
		return err
	}
	pool, size := f.HardwareFrames(), decoder.Size()
	if f.PixelFormat() != av.PixelFormatCUDA {
		return fmt.Errorf("NVDEC cannot decode this %v %dx%d %v", codec, size.Width, size.Height, decoder.SoftwarePixelFormat())
	}
	restarted := !n.pool.Is(pool) || n.size != size
	if restarted {
		n.pool.Unref()
		n.pool, n.size = pool.Ref(), size
	}
	switch {
	case restarted && resizesFreely(codec) && !f.IsKeyPicture():
		return errors.New("its size changes with no keyframe, which NVDEC cannot follow")
	case f.NeedsCropping():
		return errors.New("NVDEC is not used for pictures that are cropped at the top or the left")
	case f.IsDamaged():
		return errors.New("it is damaged, and NVDEC would conceal that in its own way")
	}
	return nil
}

// detach takes over a frame and returns one that may be kept. Old versions of libav hand out the decoder's
// own surfaces, which are so few that a queue, a filter or an encoder that kept some would stop it.
func (n *nvdec) detach(f *frame.Frame) (*frame.Frame, error) {
	n.worked, n.refused = true, 0
	if !av.LendsDecoderSurfaces || f.Format().Memory == frame.Host {
		return f, nil
	}
	defer f.Release()
	if format := f.Format(); !format.SameSamples(n.format) {
		copier, err := ops.NewRepack(n.device, format, format)
		if err != nil {
			return nil, err
		}
		n.closeCopier()
		n.format, n.copier = format, copier
	}
	return n.copier.Apply(f)
}

func (n *nvdec) closeCopier() {
	if n.copier != nil {
		n.copier.Close()
	}
}

func (n *nvdec) close() {
	if n != nil {
		n.closeCopier()
		n.pool.Unref()
	}
}
