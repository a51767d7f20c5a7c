package chunk

import (
	"bytes"
	"fmt"
	"hash/crc32"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/nal"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// Seam is a digest of the picture at a cut, which the chunks on both sides have made.
type Seam struct {
	Frame    int64
	Pixel    frame.PixelFormat
	Checksum uint32
}

func seamOf(number int64, f *frame.Frame, device *hwctx.Device) (*Seam, error) {
	if f.Format().Memory != frame.Host {
		transfer, err := device.NewTransfer(f.Format())
		if err != nil {
			return nil, err
		}
		defer transfer.Close()
		if f, err = transfer.Apply(f); err != nil {
			return nil, err
		}
		defer f.Release()
	}
	seam := &Seam{Frame: number, Pixel: f.Format().Pixel}
	for i := range f.Planes() {
		plane := f.Plane(i)
		for y := range plane.Rows {
			seam.Checksum = crc32.Update(seam.Checksum, crc32.IEEETable, plane.Row(y))
		}
	}
	return seam, nil
}

// seams compares the chunks of one track.
type seams struct {
	first  *av.StoredStream
	latest *Seam
}

// check is given each record in turn. It has nothing to compare where only one chunk had a picture in a GPU's layout.
func (s *seams) check(r *record) error {
	switch earlier := s.latest; {
	case r.Seam != nil:
		if s.latest = r.Seam; earlier != nil && earlier.Frame == r.Seam.Frame && earlier.Pixel == r.Seam.Pixel && *earlier != *r.Seam {
			return fmt.Errorf("%w: two of them disagree on frame %d", stage.ErrSeam, r.Seam.Frame)
		}
	case r.Stream != nil && s.first == nil:
		s.first = r.Stream
	case r.Stream != nil && !areAlike(s.first.Contents, r.Stream.Contents):
		return fmt.Errorf("%w: the header of the video changes", stage.ErrSeam)
	}
	return nil
}

func areAlike(a, b av.Contents) bool {
	return a.Codec == b.Codec && a.Width == b.Width && a.Height == b.Height && bytes.Equal(essenceOf(a), essenceOf(b))
}

// essenceOf returns a header without what x265 says in it of its machine.
func essenceOf(c av.Contents) (header []byte) {
	roleOf := nal.SyntaxOf(c.Codec.String(), c.Header)
	if roleOf == nil {
		return c.Header
	}
	for unit := range nal.Units(c.Header) {
		if roleOf(unit) != nal.Other {
			header = append(header, unit...)
		}
	}
	return header
}
