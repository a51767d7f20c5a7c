package stack

import (
	"errors"
	"fmt"
	"image"
	"strconv"
	"strings"
)

// inGrid fills rows from the left. The pictures of a row must be of one height, and the rows of one width.
func inGrid(sizes []image.Point, columns int) ([]image.Rectangle, error) {
	windows := make([]image.Rectangle, len(sizes))
	for i, size := range sizes {
		var corner image.Point
		first := i - i%columns
		if i > first {
			corner = image.Pt(windows[i-1].Max.X, windows[i-1].Min.Y)
		} else if i > 0 {
			corner.Y = windows[i-1].Max.Y
		}
		windows[i] = image.Rectangle{Min: corner, Max: corner.Add(size)}
		if size.Y != sizes[first].Y {
			return nil, fmt.Errorf("input %d is %d pixels high, but input %d beside it is %d; scale them to one height", i, size.Y, first, sizes[first].Y)
		}
		if width := windows[columns-1].Max.X; i == first+columns-1 && windows[i].Max.X != width {
			return nil, fmt.Errorf("the row with input %d is %d pixels wide, but the first is %d; scale them to one width", i, windows[i].Max.X, width)
		}
	}
	return windows, nil
}

// inLayout reads a corner such as "w0+10_h1" for each picture.
func inLayout(sizes []image.Point, layout string) ([]image.Rectangle, error) {
	corners := split(layout, '|')
	if len(corners) < len(sizes) {
		return nil, fmt.Errorf("the layout has %d corners for %d inputs", len(corners), len(sizes))
	}
	windows := make([]image.Rectangle, len(sizes))
	for i, size := range sizes {
		sums := split(corners[i], '_')
		if len(sums) < 2 {
			return nil, fmt.Errorf("the corner %q is not X_Y, such as w0_0", corners[i])
		}
		x, xErr := distance(sums[0], sizes, i)
		y, yErr := distance(sums[1], sizes, i)
		if err := errors.Join(xErr, yErr); err != nil {
			return nil, err
		}
		windows[i] = image.Rectangle{Max: size}.Add(image.Pt(x, y))
	}
	return windows, nil
}

// distance adds up numbers, and the widths and heights of inputs other than own.
func distance(sum string, sizes []image.Point, own int) (total int, err error) {
	for _, term := range split(sum, '+') {
		side := term[0]
		number, err := strconv.ParseUint(strings.TrimSpace(strings.TrimLeft(term, "wh")), 10, 31)
		switch n := int(number); {
		case side == '-':
			return 0, fmt.Errorf("%s in the layout is negative, but the output begins at 0_0", term)
		case err != nil: // libavfilter's filter skips what follows a number
			return 0, leftToLibav(fmt.Errorf("%q in the layout is not a number, wN or hN", term))
		case side != 'w' && side != 'h':
			total += n
		case n >= len(sizes) || n == own:
			return 0, fmt.Errorf("%s in the corner of input %d must name one of the other inputs", term, own)
		case side == 'w':
			total += sizes[n].X
		default:
			total += sizes[n].Y
		}
	}
	return total, nil
}

// split leaves out empty parts, as FFmpeg does.
func split(text string, separator rune) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == separator })
}
