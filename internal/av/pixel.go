package av

// #include "av.h"
import "C"

import (
	"math"
	"sync"
)

// PixelFormat is libav's number for a pixel format. The numbers differ between versions.
type PixelFormat int

// The pixel formats that describe no pixels in host memory.
const (
	NoPixelFormat   PixelFormat = C.AV_PIX_FMT_NONE
	PixelFormatCUDA PixelFormat = C.AV_PIX_FMT_CUDA
)

// Component says where one channel of a pixel format lies.
type Component struct {
	Plane  int
	Step   int // bytes from one sample to the next
	Offset int // bytes before the first sample
	Shift  int // unused low bits
	Depth  int
}

// PixelDescriptor describes a pixel format. Its components are Y, U, V or R, G, B, and then alpha.
type PixelDescriptor struct {
	Format                     PixelFormat
	Name                       string
	Components                 []Component
	Planes                     int
	ChromaShiftX, ChromaShiftY int
	RGB, Alpha, Paletted       bool
	BigEndian, Float           bool
	Bitstream, Hardware        bool
}

type pixelIndex struct {
	byFormat map[PixelFormat]*PixelDescriptor
	byName   map[string]*PixelDescriptor
}

var pixels = sync.OnceValue(func() pixelIndex {
	index := pixelIndex{map[PixelFormat]*PixelDescriptor{}, map[string]*PixelDescriptor{}}
	for c := C.av_pix_fmt_desc_next(nil); c != nil; c = C.av_pix_fmt_desc_next(c) {
		descriptor := describePixels(c)
		index.byFormat[descriptor.Format] = descriptor
		index.byName[descriptor.Name] = descriptor
	}
	return index
})

func describePixels(c *C.AVPixFmtDescriptor) *PixelDescriptor {
	descriptor := &PixelDescriptor{
		Format:       PixelFormat(C.av_pix_fmt_desc_get_id(c)),
		Name:         C.GoString(c.name),
		ChromaShiftX: int(c.log2_chroma_w),
		ChromaShiftY: int(c.log2_chroma_h),
		RGB:          c.flags&C.AV_PIX_FMT_FLAG_RGB != 0,
		Alpha:        c.flags&C.AV_PIX_FMT_FLAG_ALPHA != 0,
		Paletted:     c.flags&C.AV_PIX_FMT_FLAG_PAL != 0,
		BigEndian:    c.flags&C.AV_PIX_FMT_FLAG_BE != 0,
		Float:        c.flags&C.AV_PIX_FMT_FLAG_FLOAT != 0,
		Bitstream:    c.flags&C.AV_PIX_FMT_FLAG_BITSTREAM != 0,
		Hardware:     c.flags&C.AV_PIX_FMT_FLAG_HWACCEL != 0,
	}
	for _, comp := range c.comp[:c.nb_components] {
		descriptor.Components = append(descriptor.Components,
			Component{int(comp.plane), int(comp.step), int(comp.offset), int(comp.shift), int(comp.depth)})
		descriptor.Planes = max(descriptor.Planes, int(comp.plane)+1)
	}
	return descriptor
}

// FindPixelFormat returns the format of a name or of one of its aliases ("p010" for "p010le"), or
// NoPixelFormat.
func FindPixelFormat(name string) PixelFormat {
	if descriptor := pixels().byName[name]; descriptor != nil {
		return descriptor.Format
	}
	return PixelFormat(C.av_get_pix_fmt(cString(name)))
}

// Descriptor returns the shared, read-only description of the format, or nil for NoPixelFormat.
func (p PixelFormat) Descriptor() *PixelDescriptor { return pixels().byFormat[p] }

// String returns libav's name for the format, or "" for NoPixelFormat.
func (p PixelFormat) String() string {
	if descriptor := p.Descriptor(); descriptor != nil {
		return descriptor.Name
	}
	return ""
}

// IsChroma reports whether a plane has the size of the chroma grid.
func (d *PixelDescriptor) IsChroma(plane int) bool { return plane == 1 || plane == 2 }

// PlaneSize returns the visible bytes in each row of a plane, and the number of its rows.
func (d *PixelDescriptor) PlaneSize(plane, width, height int) (rowBytes, rows int) {
	// The channel with the longest step spans the row, and the first one wins a tie.
	step, samples := 0, width
	for i, component := range d.Components {
		if component.Plane == plane && component.Step > step {
			if step, samples = component.Step, width; i == 1 || i == 2 {
				samples = -(-width >> d.ChromaShiftX)
			}
		}
	}
	if rowBytes = step * samples; d.Bitstream {
		rowBytes = (rowBytes + 7) / 8
	}
	if d.IsChroma(plane) {
		return rowBytes, -(-height >> d.ChromaShiftY)
	}
	return rowBytes, height
}

// CheckPictureSize refuses a size that is empty, or too large for libav to address.
func CheckPictureSize(width, height int) error {
	if min(width, height) < 1 || max(width, height) > math.MaxInt32 {
		return ErrInvalid
	}
	return Explain(func() error { return check(C.av_image_check_size(C.uint(width), C.uint(height), 0, nil)) })
}
