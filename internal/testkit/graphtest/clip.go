package graphtest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
)

// Release releases the frames.
func (c Clip) Release() {
	for _, f := range c.Frames {
		f.Release()
	}
}

// Then returns the clip followed by another, which may have another format.
func (c Clip) Then(next Clip) Clip {
	c.Frames = slices.Concat(c.Frames, next.Frames)
	return c
}

// AsStill returns the first frame as a still picture.
func (c Clip) AsStill(loop bool) Clip {
	c.Frames, c.Still, c.Loop = c.Frames[:1], true, loop
	return c
}

// Milliseconds returns the time of each frame.
func (c Clip) Milliseconds() []int {
	times := []int{}
	for _, f := range c.Frames {
		times = append(times, int(math.Round(float64(f.PTS())*f.Format().TimeBase.Float()*1000)))
	}
	return times
}

// Samples returns the visible samples of a frame on the host.
func Samples(f *frame.Frame) []byte {
	if f.Format().Media == frame.Audio {
		return bytes.Join(f.SampleData(), nil)
	}
	return bytes.Join(testpicture.Planes(f), nil)
}

// Hashes returns a hash of the samples of each frame.
func (c Clip) Hashes() []string {
	hashes := []string{}
	for _, f := range c.Frames {
		hashes = append(hashes, fmt.Sprintf("%.8x", sha256.Sum256(Samples(f))))
	}
	return hashes
}

// Digest returns the time, format and hash of each frame.
func (c Clip) Digest() []string {
	lines := c.Hashes()
	for i, f := range c.Frames {
		format := f.Format()
		lines[i] += fmt.Sprintf(" %d+%d of %v %v %s %s", f.PTS(), f.Duration(), format.TimeBase, format, format.Primaries, format.Transfer)
	}
	return lines
}

// Pixel returns the sample of each plane at a pixel of an 8-bit planar picture.
func (c Clip) Pixel(number, x, y int) []int {
	f := c.Frames[number]
	shiftX, shiftY := f.Format().Pixel.ChromaShift()
	samples := make([]int, f.Planes())
	for index := range samples {
		column, row := x, y
		if index == 1 || index == 2 {
			column, row = x>>shiftX, y>>shiftY
		}
		samples[index] = int(f.Plane(index).Row(row)[column])
	}
	return samples
}
