package compose

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/color"
	"os"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
)

// Text is one or more lines, centred from top to bottom in a layer's rectangle. Text that is too large for that is
// made smaller.
type Text struct {
	// String is shown as it is. No character in it has a meaning but the end of a line.
	String string
	// Font is a family for fontconfig, and FontFile the path of a font in its place. The default is "Sans".
	Font, FontFile string
	// Size is the font's, in pixels. The default is as large as the rectangle allows, up to a twelfth of the picture's height.
	Size  int
	Align Align
	// Color defaults to white, and Background, which fills the rectangle, to none.
	Color, Background color.Color
}

// Align says where the lines of a Text lie.
type Align int

// The alignments.
const (
	Center Align = iota
	Left
	Right
)

const (
	maxLines     = 100
	smallestFont = 2
	// A line is lineHeight times as high as its font's size, and has its baseline one size below its top.
	lineHeight = 1.3
)

func (t Text) source(s sourcing) (source, error) {
	t.String = strings.TrimRight(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "").Replace(strings.ToValidUTF8(t.String, "\uFFFD")), "\n")
	lines := strings.Split(t.String, "\n")
	switch {
	case t.Size < 0 || t.Align < Center || t.Align > Right:
		return source{}, invalid("its Text has a negative Size or an unknown Align")
	case len(lines) > maxLines:
		return source{}, invalid("its Text has more than %d lines", maxLines)
	}
	if _, err := os.Stat(t.FontFile); t.FontFile != "" && err != nil { // drawtext would take another font in silence
		return source{}, err
	}
	ink, paper := nrgbaOf(t.Color, color.White), nrgbaOf(t.Background, color.Transparent)
	t.Color, t.Background = ink, paper // which can be compared
	size := image.Pt(max(s.size.X, 2), max(s.size.Y, 2))
	return s.draw(drawing{t, size}, func() (*image.NRGBA, error) {
		mask, err := t.fit(s.compositor, lines, size)
		if err != nil {
			return nil, fmt.Errorf("cannot draw its Text: %w", err)
		}
		return stencil(mask, size, ink, paper), nil
	})
}

// fit returns the coverage of the text, at its place in a rectangle of a size.
func (t Text) fit(c *Compositor, lines []string, size image.Point) (*image.Alpha, error) {
	const shareOfPicture, fill = 12, 0.9
	tallest := int(fill * float64(size.Y) / lineHeight / float64(len(lines)))
	font := max(min(cmp.Or(t.Size, c.config.Height/shareOfPicture), tallest), smallestFont)
	for {
		// The sheet is wider than the room, which shows by how much a line is too long.
		sheet := image.Pt(min(2*size.X+2*font, c.config.Limits.FrameSide), int(float64(font)*lineHeight*float64(len(lines))))
		mask, err := t.trace(c, lines, font, sheet)
		if err != nil {
			return nil, err
		}
		left, right := inkedColumns(mask)
		margin := min(font/2, size.X/8)
		room := size.X - 2*margin
		if right-left > room && font > smallestFont {
			font = max(min(font*room/(right-left), font-1), smallestFont)
			continue
		}
		x := margin + int(t.Align.share()*float64(room-(right-left))) - left
		mask.Rect = mask.Rect.Add(image.Pt(x, (size.Y-sheet.Y)/2))
		return mask, nil
	}
}

// share is that of the spare room that lies before a line.
func (a Align) share() float64 { return [...]float64{Center: 0.5, Left: 0, Right: 1}[a] }

// trace draws the lines in white on black. Each has a filter of its own, since FFmpeg 5.1 cannot align them.
func (t Text) trace(c *Compositor, lines []string, font int, sheet image.Point) (*image.Alpha, error) {
	chain := graph.Chain{Filters: []graph.Filter{
		graph.Use("color", graph.Set("color", "black"), graph.Set("size", fmt.Sprintf("%dx%d", sheet.X, sheet.Y))), graph.Use("format", graph.Set("pix_fmts", "gbrp")),
	}}
	face := graph.Set("font", cmp.Or(t.Font, "Sans"))
	if t.FontFile != "" {
		face = graph.Set("fontfile", t.FontFile)
	}
	for i, line := range lines {
		if strings.TrimSpace(line) == "" {
			continue
		}
		chain.Filters = append(chain.Filters, graph.Use("drawtext", graph.Set("text", line), graph.Set("expansion", "none"), face,
			graph.Set("fontsize", font), graph.Set("fontcolor", "white"), graph.Set("x", fmt.Sprintf("%d+(w-tw-%d)*%g", font, 2*font, t.Align.share())),
			graph.Set("y", fmt.Sprintf("%d-ascent", font+int(float64(i*font)*lineHeight)))))
	}
	description, err := graph.Parser{Limits: c.config.Limits}.Build(chain)
	if err != nil {
		return nil, err
	}
	g, err := graph.New(description, graph.Config{
		Device: c.config.Device, Logger: c.config.Logger, Threads: 1, Outputs: []graph.Output{{Pixels: []frame.PixelFormat{"gbrp"}}},
	})
	if err != nil {
		return nil, err
	}
	defer g.Close()
	drawn, err := g.Receive(c.life, 0)
	if err != nil {
		return nil, err
	}
	defer drawn.Release()
	mask, plane := image.NewAlpha(image.Rectangle{Max: sheet}), drawn.Plane(0)
	for y := range plane.Rows {
		copy(mask.Pix[y*mask.Stride:], plane.Row(y))
	}
	return mask, nil
}

func inkedColumns(mask *image.Alpha) (left, right int) {
	left = mask.Stride
	for y := range mask.Rect.Dy() {
		row := mask.Pix[y*mask.Stride:][:mask.Stride]
		left, right = min(left, len(row)-len(bytes.TrimLeft(row, "\x00"))), max(right, len(bytes.TrimRight(row, "\x00")))
	}
	return min(left, right), right
}

// stencil lays ink on paper through a mask. Clear paper has the ink's colour, so that the letters get no dark fringe.
func stencil(mask *image.Alpha, size image.Point, ink, paper color.NRGBA) *image.NRGBA {
	if paper.A == 0 {
		paper = color.NRGBA{R: ink.R, G: ink.G, B: ink.B}
	}
	pixels := filled(size, paper)
	area := mask.Rect.Intersect(pixels.Rect)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			const full = 255
			over := int(mask.AlphaAt(x, y).A) * int(ink.A)
			if over == 0 {
				continue
			}
			under := (full*full - over) * int(paper.A) / full
			mix := func(a, b uint8) uint8 { return uint8((int(a)*over + int(b)*under + (over+under)/2) / (over + under)) }
			pixels.SetNRGBA(x, y, color.NRGBA{R: mix(ink.R, paper.R), G: mix(ink.G, paper.G), B: mix(ink.B, paper.B), A: uint8((over + under) / full)})
		}
	}
	return pixels
}
