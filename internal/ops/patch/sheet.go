package patch

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"math"

	"golang.org/x/sys/unix"

	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
)

// sheet is the black picture that libavfilter draws on in white, and the patch that gets what it has drawn.
type sheet struct {
	stream filter.Stream
	patch  *ops.Patch
	// pixels is a mapping of its own. Pages that were never drawn on are then one page of zeros, which stays in the cache.
	pixels []byte
	stride int
	blank  []byte
}

// The sheet is searched in cells of this size.
const cellWidth, cellHeight = 128, 4

func (s *sheet) open(stream filter.Stream) (err error) {
	s.stream, s.stride = stream, (stream.Format.Width+cellWidth-1)/cellWidth*cellWidth
	s.blank = make([]byte, cellHeight*s.stride)
	size := s.stride * (stream.Format.Height + cellHeight + 1)
	if s.pixels, err = unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS); err != nil {
		return fmt.Errorf("cannot allocate %d bytes: %w", size, err)
	}
	_ = unix.Madvise(s.pixels, unix.MADV_NOHUGEPAGE) // it only saves time
	return nil
}

func (s *sheet) close() {
	if s.patch.Close(); s.pixels != nil {
		_ = unix.Munmap(s.pixels)
	}
}

// lift moves what has been drawn to the patch, in a colour. Each run of rows that are not blank becomes a mask.
func (s *sheet) lift(named color.NRGBA) error {
	mask := ops.Mask{Gain: math.MaxUint8 / float64(lavfi.DrawnWhite()), Codes: ops.CodesOf(named, s.stream.Format, s.stream.Matrix)}
	for _, rows := range s.drawnRows() {
		mask.Area = s.narrowed(rows)
		mask.Bytes = kernel.Plane{Address: device.AddressOf(s.pixels[rows.Min.Y*s.stride+mask.Area.Min.X:]), Stride: s.stride}
		if err := s.patch.Add(mask); err != nil {
			return err
		}
		for y := rows.Min.Y; y < rows.Max.Y; y++ {
			clear(s.pixels[y*s.stride:][mask.Area.Min.X:mask.Area.Max.X])
		}
	}
	return nil
}

// drawnRows returns the runs of cells that are not blank.
func (s *sheet) drawnRows() (runs []image.Rectangle) {
	for top := 0; top < s.stream.Format.Height; top += cellHeight {
		switch last := len(runs) - 1; {
		case s.isBlank(top*s.stride, (top+cellHeight)*s.stride):
		case last >= 0 && runs[last].Max.Y == top:
			runs[last].Max.Y += cellHeight
		default:
			runs = append(runs, image.Rect(0, top, s.stride, top+cellHeight))
		}
	}
	return runs
}

// shed gives back the pages that are used, so that text which has moved leaves no trail in memory.
func (s *sheet) shed() { _ = unix.Madvise(s.pixels, unix.MADV_DONTNEED) } // which are blank either way

func (s *sheet) isBlank(from, to int) bool { return bytes.Equal(s.pixels[from:to], s.blank[:to-from]) }

// narrowed leaves out the blank cells at both ends of some rows.
func (s *sheet) narrowed(rows image.Rectangle) image.Rectangle {
	left, right := rows.Max.X, 0
	for y := rows.Min.Y; y < rows.Max.Y; y++ {
		row := y * s.stride
		if s.isBlank(row, row+left) && s.isBlank(row+max(left, right), row+s.stride) {
			continue
		}
		for x := 0; x < s.stride; x += cellWidth {
			if !s.isBlank(row+x, row+x+cellWidth) {
				left, right = min(left, x), max(right, x+cellWidth)
			}
		}
	}
	rows.Min.X, rows.Max.X = left, right
	return rows
}
