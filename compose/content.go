package compose

import (
	"image"
	"image/color"
	"image/draw"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
)

// Content is what a layer shows: an *Input, an *Image, a Text or a Color.
type Content interface {
	source(sourcing) (source, error)
}

// sourcing is what a Content is prepared for.
type sourcing struct {
	compositor *Compositor
	size       image.Point
	drawn      drawings
}

// source is where the pictures of a layer come from, and the graph that they pass. It has an input or an image.
type source struct {
	input       *Input
	image       *Image
	description *graph.Description
	// fills says that it has no shape of its own.
	fills bool
	// identity is the Content, in a form that can be compared.
	identity Content
}

// drawings has the pictures of colours and texts, so that the next scene can use them again.
type drawings map[drawing]*Image

type drawing struct {
	content Content
	size    image.Point
}

func (s sourcing) draw(key drawing, draw func() (*image.NRGBA, error)) (source, error) {
	if s.drawn[key] == nil {
		s.drawn[key] = s.compositor.drawn[key]
	}
	if s.drawn[key] == nil {
		pixels, err := draw()
		if err != nil {
			return source{}, err
		}
		s.drawn[key] = &Image{pixels, pixels.Opaque()}
	}
	return source{image: s.drawn[key], fills: true, identity: key.content}, nil
}

func (in *Input) source(s sourcing) (source, error) {
	if in == nil || in.compositor != s.compositor {
		return source{}, invalid("its Input is nil, or was not added to this Compositor")
	}
	return source{input: in, identity: in}, nil
}

// Image is a still picture, such as a background or a logo. It is read-only, and any number of layers and
// Compositors may share it.
type Image struct {
	pixels   *image.NRGBA
	isOpaque bool
}

// NewImage copies a picture in sRGB.
func NewImage(picture image.Image) *Image {
	bounds := picture.Bounds()
	pixels := image.NewNRGBA(bounds.Sub(bounds.Min))
	draw.Draw(pixels, pixels.Rect, picture, bounds.Min, draw.Src)
	return &Image{pixels, pixels.Opaque()}
}

func (m *Image) source(s sourcing) (source, error) {
	if m == nil || m.pixels == nil || m.pixels.Rect.Empty() {
		return source{}, invalid("its Image is nil or empty")
	}
	return source{image: m, identity: m}, s.compositor.config.Limits.CheckSize(m.pixels.Rect.Dx(), m.pixels.Rect.Dy())
}

func (m *Image) frame() (*frame.Frame, error) {
	format := frame.Format{Width: m.pixels.Rect.Dx(), Height: m.pixels.Rect.Dy(), Pixel: frame.RGBA}
	if m.isOpaque {
		format.Pixel = frame.RGBX
	}
	return frame.Wrap(format, nil, frame.Buffer{Data: m.pixels.Pix, Stride: m.pixels.Stride})
}

// Color fills a layer's rectangle. A is its alpha, so an opaque one has 255.
type Color color.NRGBA

// RGBA implements color.Color.
func (c Color) RGBA() (r, g, b, a uint32) { return color.NRGBA(c).RGBA() }

func (c Color) source(s sourcing) (source, error) {
	return s.draw(drawing{content: c}, func() (*image.NRGBA, error) {
		const side = 16
		return filled(image.Pt(side, side), color.NRGBA(c)), nil
	})
}

func filled(size image.Point, with color.NRGBA) *image.NRGBA {
	pixels := image.NewNRGBA(image.Rectangle{Max: size})
	for i := 0; i < len(pixels.Pix); i += 4 {
		copy(pixels.Pix[i:], []byte{with.R, with.G, with.B, with.A})
	}
	return pixels
}
