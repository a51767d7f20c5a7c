// Package limits bounds what a graph may ask for. Package graph documents the limits.
package limits

import (
	"cmp"
	"fmt"
)

// Limits has no zero field once WithDefaults has made it.
type Limits struct {
	FrameSide       int
	FramePixels     int
	GraphBytes      int
	Filters         int
	ExpressionDepth int
	BufferedBytes   int64
}

// The names by which messages and flags know the limits.
const (
	FrameSide       = "frame-side"
	FramePixels     = "frame-pixels"
	GraphBytes      = "graph-bytes"
	Filters         = "filters"
	ExpressionDepth = "expression-depth"
	BufferedBytes   = "buffered-bytes"
)

// WithDefaults fills in the limits that are zero.
func (l Limits) WithDefaults() Limits {
	return Limits{
		FrameSide:       cmp.Or(l.FrameSide, 16384),
		FramePixels:     cmp.Or(l.FramePixels, 1<<27),
		GraphBytes:      cmp.Or(l.GraphBytes, 1<<20),
		Filters:         cmp.Or(l.Filters, 10_000),
		ExpressionDepth: cmp.Or(l.ExpressionDepth, 10_000),
		BufferedBytes:   cmp.Or(l.BufferedBytes, 4<<30),
	}
}

// Error is a limit that has been passed.
type Error struct {
	Limit string
	Max   int64
}

func (e *Error) Error() string { return fmt.Sprintf("the limit %s is %d", e.Limit, e.Max) }

// Passed returns the error of a limit, after words that say what has passed it.
func Passed[T int | int64](limit string, most T, format string, args ...any) error {
	return fmt.Errorf("%s: %w", fmt.Sprintf(format, args...), &Error{limit, int64(most)})
}

// CheckSize refuses a picture that is too large.
func (l Limits) CheckSize(width, height int) error {
	const tooLarge = "a picture of %dx%d is too large"
	switch {
	case max(width, height) > l.FrameSide:
		return Passed(FrameSide, l.FrameSide, tooLarge, width, height)
	case height > 0 && width > l.FramePixels/height:
		return Passed(FramePixels, l.FramePixels, tooLarge, width, height)
	default:
		return nil
	}
}
