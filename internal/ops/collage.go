package ops

import (
	"fmt"
	"image"
	"image/color"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/kernel"
)

// Piece is a picture with its place in a Collage.
type Piece struct {
	// Picture has the collage's pixel format, or yuva420p.
	Picture *frame.Frame
	// Window lies inside the result and on its chroma grid. It shows the picture from Corner on, which is on that grid too.
	Window image.Rectangle
	Corner image.Point
	// Opacity is from 0 to 1.
	Opacity float64
	// Scale, unless it is nil, takes an opaque Picture straight into the Window. Corner is then in the scaled picture.
	Scale *ScaleCrop
}

// IsOpaque reports whether the piece hides what lies under its window.
func (p Piece) IsOpaque() bool { return p.Opacity >= 1 && !p.Picture.Format().Pixel.HasAlpha() }

// Collage lays any number of pictures on a colour. Unlike a Stack, it takes other places and sizes for each result.
type Collage struct {
	reshaping
	layout kernel.Layout
	// planes stand in for the alpha of a piece that is not at full opacity.
	planes *hwctx.Pool
}

// NewCollage opens one for 8-bit 4:2:0 of an even size.
func NewCollage(device *hwctx.Device, out frame.Format) (*Collage, error) {
	possible := (out.Pixel == frame.NV12 || out.Pixel == frame.YUV420P) && out.Width%2 == 0 && out.Height%2 == 0
	base, err := newReshaping(device, out, out, possible, "compose")
	if err != nil {
		return nil, err
	}
	c := &Collage{reshaping: base}
	c.layout, _ = layoutOf(out.Pixel)
	if c.planes, err = c.newPlanePool(out, c.layout); err == nil {
		err = c.backend.Compile(kernel.OverlayPTX)
	}
	return opened(c, err)
}

// Apply draws the pieces in order, on an opaque colour. The result has no timestamp.
func (c *Collage) Apply(background color.NRGBA, pieces []Piece) (*frame.Frame, error) {
	result, err := c.results.Get()
	if err != nil {
		return nil, err
	}
	if !hidesAll(pieces, boundsOf(c.out)) {
		err = c.fill(result, background)
	}
	for i := 0; i < len(pieces) && err == nil; i++ {
		err = c.draw(result, pieces[i])
	}
	if err != nil {
		result.Release()
		return nil, err
	}
	return result, nil
}

// hidesAll finds the usual cases: one opaque piece fills the picture, or the first few tile it.
func hidesAll(pieces []Piece, bounds image.Rectangle) bool {
	var tiles []Tile
	for _, p := range pieces {
		if !p.IsOpaque() {
			break
		}
		if tiles = append(tiles, Tile{Window: p.Window}); cover(tiles, bounds) {
			return true
		}
	}
	return slices.ContainsFunc(pieces, func(p Piece) bool { return p.IsOpaque() && p.Window == bounds })
}

func (c *Collage) fill(result *frame.Frame, background color.NRGBA) error {
	fills := fillsOf(c.out, background, c.out.Matrix)
	for index, shape := range c.shapes {
		if err := c.run(kernel.Place{Dst: shape.whole(result, index), PixelBytes: shape.pixelBytes(), Fill: fills[index]}); err != nil {
			return err
		}
	}
	return nil
}

func (c *Collage) draw(result *frame.Frame, p Piece) error {
	format := p.Picture.Format()
	part := p.Window.Sub(p.Window.Min).Add(p.Corner)
	if p.Scale != nil {
		format = p.Scale.scale.whole
	}
	isOnGrid := (p.Window.Min.X|p.Window.Min.Y|p.Window.Max.X|p.Window.Max.Y|p.Corner.X|p.Corner.Y)&1 == 0
	switch {
	case format.Pixel != c.out.Pixel && format.Pixel != frame.YUVA420P, format.Memory != c.out.Memory, !c.device.Holds(p.Picture),
		!isOnGrid, p.Window.Empty(), !p.Window.In(boundsOf(c.out)), !part.In(boundsOf(format)):
		return fmt.Errorf("cannot draw %v of %v at %v of %v", part, format, p.Window, c.out)
	case p.Scale != nil:
		return c.scaleInto(result, p)
	case !p.IsOpaque():
		return c.blend(result, p, part)
	}
	for index, shape := range c.shapes {
		job := kernel.Place{Src: shape.part(planeOf(p.Picture, index), part), Dst: shape.part(planeOf(result, index), p.Window), PixelBytes: shape.pixelBytes()}
		if err := c.backend.Run(job, job.Dst.Width*shape.pixelBytes()); err != nil {
			return err
		}
	}
	return nil
}

func (c *Collage) scaleInto(result *frame.Frame, p Piece) error {
	scale := p.Scale.scale
	if err := c.accept(p.Picture, scale.in); err != nil {
		return err
	}
	scale.corner = p.Corner
	for index, shape := range c.shapes {
		job := scale.planeJob(p.Picture, index, shape.part(planeOf(result, index), p.Window))
		if err := c.backend.Run(job, scale.in.Width*scale.in.Height>>(2*shape.shift.Y)/job.Units()); err != nil {
			return err
		}
	}
	return nil
}

func (c *Collage) blend(result *frame.Frame, p Piece, part image.Rectangle) error {
	// The kernel is given only the part of the result that changes, from a column at which a GPU can read whole vectors.
	const alignment = 32
	area := p.Window
	area.Min.X &= -alignment
	layout, _ := layoutOf(p.Picture.Format().Pixel)
	under := partOf(imageOf(result, c.layout), area)
	job := kernel.Overlay{Main: under, Top: partOf(imageOf(p.Picture, layout), part), Dst: under, X: p.Window.Min.X - area.Min.X}
	rows := area.Dy() * area.Dx() / c.out.Width
	if p.Opacity < 1 {
		plane, err := c.planes.Get()
		if err != nil {
			return err
		}
		defer plane.Release()
		if err := c.thin(&job.Top, planeOf(plane, 0), p.Opacity); err != nil {
			return err
		}
	}
	return c.runRows(job, rows)
}
