package main

import (
	"bytes"
	"math/rand/v2"

	"github.com/gofilter/gofilter/frame"
)

// page is a screen of black marks on white that scrolls by a row a frame.
type page struct {
	format frame.Format
	// pixels has the picture twice, one above the other.
	pixels []byte
	spare  chan []byte
}

func newPage(format frame.Format) *page {
	const markPixels, inkedOneIn = 2, 8
	random := rand.New(rand.NewPCG(1, 2))
	pixels := bytes.Repeat([]byte{0xFF}, 4*format.Width*format.Height)
	for range format.Width * format.Height / markPixels / inkedOneIn {
		clear(pixels[4*random.IntN(format.Width*format.Height-markPixels):][:4*markPixels])
	}
	return &page{format: format, pixels: bytes.Repeat(pixels, 2), spare: make(chan []byte, 16)}
}

// capture copies a picture into a reused buffer, as an X server would.
func (p *page) capture(number int) (*frame.Frame, error) {
	var buffer []byte
	select {
	case buffer = <-p.spare:
	default:
		buffer = make([]byte, len(p.pixels)/2)
	}
	copy(buffer, p.pixels[number%p.format.Height*4*p.format.Width:])
	return frame.Wrap(p.format, func() { p.spare <- buffer }, frame.Buffer{Data: buffer})
}
