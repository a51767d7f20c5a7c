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

// cachedBytes is the largest first plane of a result that is worth leaving in the CPU's cache for the next step.
const cachedBytes = 3 << 20

// Tile is the place of one input in a Stack.
type Tile struct {
	Window image.Rectangle
	// Source is the format of the input. If its size is not the window's it is scaled by Method, and pictures that
	// have the window's size are taken too.
	Source frame.Format
	Method kernel.Method
}

// StackSettings say where pictures go. Where tiles overlap, the later one shows.
type StackSettings struct {
	Tiles []Tile
	// Fill is for what no tile covers, and Matrix is that of PadSettings.
	Fill   color.NRGBA
	Matrix frame.Matrix
}

// Stack puts pictures beside each other.
type Stack struct {
	reshaping
	tiles   []*tile
	hasGaps bool
	fills   [4]uint32
}

type tile struct {
	window image.Rectangle
	format frame.Format // of a picture that fills the window
	scale  *Scale
	// latest is the last picture that was to be scaled. scaled is kept once that has come twice, as it does after
	// its input has ended.
	latest, scaled *frame.Frame
}

// NewStack opens a stack of the format out.
func NewStack(device *hwctx.Device, out frame.Format, settings StackSettings) (*Stack, error) {
	fits := !slices.ContainsFunc(settings.Tiles, func(t Tile) bool { return t.Source.Pixel != out.Pixel || !t.Window.In(boundsOf(out)) })
	base, err := newReshaping(device, out, out, fits, "stack")
	if err != nil {
		return nil, err
	}
	s := &Stack{reshaping: base, hasGaps: !cover(settings.Tiles, boundsOf(out)), fills: fillsOf(out, settings.Fill, settings.Matrix)}
	for _, given := range settings.Tiles {
		t := &tile{window: given.Window, format: given.Source}
		t.format.Width, t.format.Height = t.window.Dx(), t.window.Dy()
		if !t.format.SameSamples(given.Source) {
			if t.scale, err = NewScale(device, given.Source, t.format, given.Method, false); err != nil {
				return opened(s, fmt.Errorf("input %d: %w", len(s.tiles), err))
			}
			s.owned = append(s.owned, t)
		}
		s.tiles = append(s.tiles, t)
	}
	return s, nil
}

// cover reports whether tiles show each pixel of a picture exactly once.
func cover(tiles []Tile, bounds image.Rectangle) bool {
	area := 0
	for i, t := range tiles {
		if slices.ContainsFunc(tiles[:i], func(other Tile) bool { return other.Window.Overlaps(t.Window) }) {
			return false
		}
		area += t.Window.Dx() * t.Window.Dy()
	}
	return area == bounds.Dx()*bounds.Dy()
}

// Apply stacks one picture for each tile.
func (s *Stack) Apply(sources []*frame.Frame) (*frame.Frame, error) {
	return s.produceLike(sources[0], func(result *frame.Frame) error {
		for index := 0; s.hasGaps && index < len(s.shapes); index++ {
			shape := s.shapes[index]
			if err := s.run(kernel.Place{Dst: shape.whole(result, index), PixelBytes: shape.pixelBytes(), Fill: s.fills[index]}); err != nil {
				return err
			}
		}
		for i, source := range sources {
			offerHDR(result, source)
			if err := s.show(result, source, s.tiles[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Stack) show(result, source *frame.Frame, t *tile) (err error) {
	if t.scale == nil || source.Format().SameSamples(t.format) {
		return s.paste(result, source, t)
	}
	if err := s.accept(source, t.scale.in); err != nil {
		return err
	}
	if t.latest == nil || planeOf(t.latest, 0) != planeOf(source, 0) {
		t.forget()
		if t.latest = source.Ref(); !s.isCut(result, t) {
			return s.scaleInto(result, source, t)
		}
	}
	if t.scaled == nil {
		if t.scaled, err = t.scale.Apply(source); err != nil {
			return err
		}
	}
	return s.paste(result, t.scaled, t)
}

// place returns the part of a plane that shows a tile. As in FFmpeg, chroma at an odd position moves on to the next
// sample, and so may be cut short by the edge.
func (s *Stack) place(result *frame.Frame, index int, t *tile) kernel.Raster {
	shape := s.shapes[index]
	span := image.Pt(1<<shape.shift.X, 1<<shape.shift.Y)
	corner := shape.corner(t.window.Min.Add(span).Sub(image.Pt(1, 1)))
	part, whole := shape.part(planeOf(result, index), t.window.Sub(t.window.Min).Add(image.Pt(corner.X*span.X, corner.Y*span.Y))), shape.whole(result, index)
	part.Width, part.Height = min(part.Width, whole.Width-corner.X), min(part.Height, whole.Height-corner.Y)
	return part
}

func (s *Stack) isCut(result *frame.Frame, t *tile) bool {
	chroma := len(s.shapes) / 2
	shown, all := s.place(result, chroma, t), s.shapes[chroma].part(kernel.Plane{}, boundsOf(t.format))
	return shown.Width < all.Width || shown.Height < all.Height
}

func (s *Stack) scaleInto(result, source *frame.Frame, t *tile) error {
	for index := range s.shapes {
		if err := t.scale.run(t.scale.planeJob(source, index, s.place(result, index, t))); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stack) paste(result, source *frame.Frame, t *tile) error {
	if err := s.accept(source, t.format); err != nil {
		return err
	}
	for index, shape := range s.shapes {
		dst := s.place(result, index, t)
		if dst.Width == 0 || dst.Height == 0 {
			continue
		}
		src := kernel.Raster{Plane: planeOf(source, index), Width: dst.Width, Height: dst.Height}
		job := kernel.Place{Src: src, Dst: dst, PixelBytes: shape.pixelBytes(), Streams: s.out.Width*s.out.Height*s.shapes[0].pixelBytes() > cachedBytes}
		if err := s.backend.Run(job, 2*dst.Width*shape.pixelBytes()); err != nil {
			return err
		}
	}
	return nil
}

func (t *tile) forget() {
	t.latest.Release()
	t.scaled.Release()
	t.latest, t.scaled = nil, nil
}

// Close is for a tile that scales.
func (t *tile) Close() {
	t.forget()
	t.scale.Close()
}
