package filtertest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// picture is a copy of what a frame shows, and when.
type picture struct {
	pts, duration       int64
	height, chromaShift int
	bands               frame.Bands
	// planes holds the visible bytes of each row.
	planes [][][]byte
}

func pictureOf(f *frame.Frame) picture {
	_, shift := f.Format().Pixel.ChromaShift()
	p := picture{f.PTS(), f.Duration(), f.Format().Height, shift, f.Bands(), make([][][]byte, f.Planes())}
	for index := range p.planes {
		plane := f.Plane(index)
		for y := range plane.Rows {
			p.planes[index] = append(p.planes[index], bytes.Clone(plane.Row(y)))
		}
	}
	return p
}

// read returns the pictures of frames of one format, wherever they are.
func read(device *probe, frames []*frame.Frame) ([]picture, error) {
	if len(frames) > 0 && frames[0].Format().Memory != frame.Host {
		downloaded, err := transferAll(device, frames)
		defer releaseAll(downloaded)
		if err != nil {
			return nil, err
		}
		frames = downloaded
	}
	pictures := make([]picture, len(frames))
	for i, f := range frames {
		pictures[i] = pictureOf(f)
	}
	return pictures, nil
}

// transferAll returns whole copies in the other memory, which the caller releases even after an error.
func transferAll(device *probe, frames []*frame.Frame) (copies []*frame.Frame, err error) {
	transfer, err := device.NewTransfer(frames[0].Format())
	if err != nil {
		return nil, err
	}
	defer transfer.Close()
	for _, f := range frames {
		bands := f.Bands()
		f.SetBands(frame.Bands{}) // they may be false
		moved, err := transfer.Apply(f)
		if f.SetBands(bands); err != nil {
			return copies, err
		}
		moved.SetBands(bands)
		copies = append(copies, moved)
	}
	return copies, nil
}

func releaseAll(frames []*frame.Frame) {
	for _, f := range frames {
		f.Release()
	}
}

func firstDifference(want, got []picture) error {
	if len(got) != len(want) {
		return fmt.Errorf("it emits %d frames, not %d", len(got), len(want))
	}
	for i, w := range want {
		if g := got[i]; g.pts != w.pts || g.duration != w.duration {
			return fmt.Errorf("frame %d is at %d for %d, not at %d for %d", i, g.pts, g.duration, w.pts, w.duration)
		}
		if err := got[i].sameSamples(w); err != nil {
			return fmt.Errorf("frame %d differs: %w", i, err)
		}
	}
	return nil
}

func (p picture) sameSamples(want picture) error { return p.sameRows(want, everyRow) }

// rowSet says whether it has a row of luma.
type rowSet func(y int) bool

func everyRow(int) bool { return true }

// spans reports whether the set has all that one row of a plane spans.
func (has rowSet) spans(y, planeRows, height, chromaShift int) bool {
	if planeRows == height {
		return has(y)
	}
	return has(y<<chromaShift) && has(min((y+1)<<chromaShift, height)-1)
}

func (p picture) sameRows(want picture, rows rowSet) error {
	for index, plane := range want.planes {
		for y, row := range plane {
			for x, got := range p.planes[index][y] {
				if got != row[x] && rows.spans(y, len(plane), p.height, p.chromaShift) {
					return fmt.Errorf("plane %d, row %d, byte %d is %d, not %d", index, y, x, got, row[x])
				}
			}
		}
	}
	return nil
}

func copyRows(to, from *frame.Frame, rows rowSet) {
	_, shift := from.Format().Pixel.ChromaShift()
	for index := range from.Planes() {
		plane := from.Plane(index)
		for y := range plane.Rows {
			if rows.spans(y, plane.Rows, from.Format().Height, shift) {
				copy(to.Plane(index).Row(y), plane.Row(y))
			}
		}
	}
}

func descriptorOf(pixel frame.PixelFormat) *av.PixelDescriptor {
	return av.FindPixelFormat(string(pixel)).Descriptor()
}

func isPaletted(pixel frame.PixelFormat) bool { return descriptorOf(pixel).Paletted }

// fillWithNoise writes random samples that are all valid in the frame's format.
func fillWithNoise(f *frame.Frame, seed uint64) {
	random, descriptor := rand.New(rand.NewPCG(seed, 0)), descriptorOf(f.Format().Pixel)
	first, order := descriptor.Components[0], binary.ByteOrder(binary.LittleEndian)
	if descriptor.BigEndian {
		order = binary.BigEndian
	}
	size, write := 1, func(to []byte) { to[0] = byte(random.Uint32()) }
	switch {
	case descriptor.Float && first.Depth == 32:
		size, write = 4, func(to []byte) { order.PutUint32(to, math.Float32bits(random.Float32())) }
	case first.Depth > 8 && first.Depth < 16 && first.Step == 2:
		size, write = 2, func(to []byte) { order.PutUint16(to, uint16(random.UintN(1<<first.Depth)<<first.Shift)) }
	}
	for index := range f.Planes() {
		plane := f.Plane(index)
		for y := range plane.Rows {
			for row := plane.Row(y); len(row) >= size; row = row[size:] {
				write(row)
			}
		}
	}
}
