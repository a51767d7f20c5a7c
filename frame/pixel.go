package frame

import (
	"fmt"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
)

// PixelFormat is libav's name for a layout of pixels. Every name that `ffmpeg -pix_fmts` lists is
// valid, not only the constants here.
type PixelFormat string

// Packed RGB, named in the order of its bytes in memory. The "ARGB" of graphics APIs is BGRA.
const (
	BGRA    PixelFormat = "bgra"
	BGRX    PixelFormat = "bgr0"
	RGBA    PixelFormat = "rgba"
	RGBX    PixelFormat = "rgb0"
	ARGB    PixelFormat = "argb"
	XRGB    PixelFormat = "0rgb"
	ABGR    PixelFormat = "abgr"
	XBGR    PixelFormat = "0bgr"
	X2RGB10 PixelFormat = "x2rgb10le"
	X2BGR10 PixelFormat = "x2bgr10le"
	RGB565  PixelFormat = "rgb565le"
)

// YUV.
const (
	NV12      PixelFormat = "nv12"
	P010      PixelFormat = "p010le"
	YUV420P   PixelFormat = "yuv420p"
	YUV422P   PixelFormat = "yuv422p"
	YUV444P   PixelFormat = "yuv444p"
	YUVA420P  PixelFormat = "yuva420p"
	YUV420P10 PixelFormat = "yuv420p10le"
	YUV444P10 PixelFormat = "yuv444p10le"
	YUV444P16 PixelFormat = "yuv444p16le"
)

// ParsePixelFormat returns the format that libav knows by a name or an alias, such as "p010".
func ParsePixelFormat(name string) (PixelFormat, error) {
	descriptor := av.FindPixelFormat(name).Descriptor()
	if descriptor == nil || descriptor.Hardware {
		return "", fmt.Errorf("unknown pixel format %q", name)
	}
	return PixelFormat(descriptor.Name), nil
}

func (p PixelFormat) descriptor() *av.PixelDescriptor {
	if descriptor := av.FindPixelFormat(string(p)).Descriptor(); descriptor != nil {
		return descriptor
	}
	return &av.PixelDescriptor{Format: av.NoPixelFormat}
}

// IsRGB reports whether pixels are red, green and blue, directly or through a palette.
func (p PixelFormat) IsRGB() bool { return p.descriptor().RGB || p.descriptor().Paletted }

// HasAlpha reports whether pixels have an alpha channel. An unused byte is none.
func (p PixelFormat) HasAlpha() bool { return p.descriptor().Alpha }

// Depth returns the number of bits in the deepest channel.
func (p PixelFormat) Depth() int {
	depth := 0
	for _, component := range p.descriptor().Components {
		depth = max(depth, component.Depth)
	}
	return depth
}

// ChromaShift returns log2 of the luma pixels that a chroma sample spans: 1 and 1 for 4:2:0.
func (p PixelFormat) ChromaShift() (x, y int) {
	return p.descriptor().ChromaShiftX, p.descriptor().ChromaShiftY
}

// isFullRange reports whether the name itself fixes the range, as those of JPEG's formats do.
func (p PixelFormat) isFullRange() bool { return strings.HasPrefix(string(p), "yuvj") }
