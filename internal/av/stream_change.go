package av

// #include "media.h"
import "C"

import (
	"encoding/binary"
	"math"
	"unsafe"
)

// This file has the changes that a user makes to an input's description of a stream, before anything reads it.

// TurnBy returns the matrix that mirrors a picture, if asked, and then turns it clockwise.
func TurnBy(degrees int, mirrored bool) DisplayMatrix {
	sin, cos := math.Sincos(float64(degrees) * math.Pi / 180)
	if mirrored {
		return DisplayMatrix{A: -cos, B: -sin, C: -sin, D: cos}
	}
	return DisplayMatrix{A: cos, B: sin, C: -sin, D: cos}
}

// Turn is the inverse of TurnBy.
func (m DisplayMatrix) Turn() (degrees int, mirrored bool) {
	if mirrored = m.A*m.D < m.B*m.C; mirrored {
		m.A, m.B = -m.A, -m.B
	}
	return int(math.Round(math.Atan2(m.B, m.A)*180/math.Pi)+360) % 360, mirrored
}

func (m DisplayMatrix) sideData() (data []byte) {
	const one, projectiveOne = 1 << 16, 1 << 30
	for _, value := range []float64{m.A * one, m.B * one, 0, m.C * one, m.D * one, 0, 0, 0, projectiveOne} {
		data = binary.NativeEndian.AppendUint32(data, uint32(int32(math.Round(value))))
	}
	return data
}

// SetDisplayMatrix replaces the container's.
func (s *Stream) SetDisplayMatrix(matrix DisplayMatrix) {
	s.sideData[C.AV_PKT_DATA_DISPLAYMATRIX] = matrix.sideData()
}

// SetTag replaces the container's.
func (s *Stream) SetTag(tag Tag) { s.parameters.codec_tag = C.uint32_t(tag) }

// Stretch lowers the frame rate to suit timestamps that are multiplied by a factor.
func (s *Stream) Stretch(factor float64) {
	const largest = 1001000
	for _, rate := range []*Rational{&s.FrameRate, &s.averageRate} {
		if rate.Num > 0 && rate.Den > 0 {
			*rate = Nearest(float64(rate.Num)/float64(rate.Den)/factor, largest)
		}
	}
}

// Filter opens a chain of bitstream filters for the stream's packets, and describes the stream anew.
func (s *Stream) Filter(chain string) (*BitstreamFilter, error) {
	in, err := s.Parameters()
	if err != nil {
		return nil, err
	}
	f, out, err := startChain(chain, in)
	if err != nil {
		return nil, err
	}
	return f, out.copyTo(s.parameters)
}

// Attachment returns a copy of the file that a stream of that kind carries.
func (s *Stream) Attachment() []byte {
	return C.GoBytes(unsafe.Pointer(s.parameters.extradata), s.parameters.extradata_size)
}
