package kernel

// #include "jobs.h"
import "C"

// Plane is the first row of a plane in host or device memory, and the distance in bytes to the next.
type Plane struct {
	Address uintptr
	Stride  int
}

// Layout says how YUV samples are stored. Those deeper than 8 bits are little-endian 16-bit words.
type Layout struct {
	Depth int
	// ChromaShiftX and ChromaShiftY are (1, 1) for 4:2:0, (1, 0) for 4:2:2 and (0, 0) for 4:4:4.
	ChromaShiftX, ChromaShiftY int
	// Interleaved chroma is one plane of U, V pairs.
	Interleaved bool
	// TopAligned samples lie in the high bits of their words, as in P010.
	TopAligned bool
	Alpha      bool
}

// Image is a YUV picture. Interleaved chroma is in U.
type Image struct {
	Width, Height int
	Layout
	Y, U, V, A Plane
}

// SampleBytes is the size of one stored sample.
func (l Layout) SampleBytes() int { return shiftRoundingUp(l.Depth, 3) }

// ChromaWidth is the number of U samples in a row.
func (m Image) ChromaWidth() int { return shiftRoundingUp(m.Width, m.ChromaShiftX) }

// ChromaHeight is the number of rows of chroma.
func (m Image) ChromaHeight() int { return shiftRoundingUp(m.Height, m.ChromaShiftY) }

func shiftRoundingUp(value, shift int) int { return (value + 1<<shift - 1) >> shift }

func maxSample(depth int) int { return 1<<depth - 1 }

func (l Layout) padding() int {
	if l.TopAligned {
		return 8*l.SampleBytes() - l.Depth
	}
	return 0
}

func (p Plane) args() C.Plane {
	return C.Plane{address: C.uint64_t(p.Address), stride: C.int64_t(p.Stride)}
}

func (l Layout) args() C.Layout {
	return C.Layout{
		depth:          C.int32_t(l.Depth),
		chroma_shift_x: C.int32_t(l.ChromaShiftX),
		chroma_shift_y: C.int32_t(l.ChromaShiftY),
		interleaved:    flag(l.Interleaved),
		padding:        C.int32_t(l.padding()),
		alpha:          flag(l.Alpha),
	}
}

func (m Image) args() C.Image {
	return C.Image{
		width: C.int32_t(m.Width), height: C.int32_t(m.Height), layout: m.Layout.args(),
		y: m.Y.args(), u: m.U.args(), v: m.V.args(), a: m.A.args(),
	}
}

func flag(set bool) C.int32_t {
	if set {
		return 1
	}
	return 0
}
