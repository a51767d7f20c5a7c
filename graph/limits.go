package graph

import "github.com/gofilter/gofilter/internal/limits"

// Limits bound what a graph may ask for. A field that is zero has its default.
type Limits struct {
	// FrameSide is the greatest width or height of a picture, anywhere in the graph. The default is 16384.
	FrameSide int
	// FramePixels is the greatest width times height. The default is 2^27.
	FramePixels int
	// GraphBytes is the length of the graph string, or of one value for SetOptions. The default is 1 MiB.
	GraphBytes int
	// Filters is their number. One with many inputs and outputs counts once for every four. The default
	// is 10,000.
	Filters int
	// ExpressionDepth is the number of operators and brackets that a value may stand under: a+b*(c+d)
	// has four. The default is 10,000, and several times that may overflow a thread's stack.
	ExpressionDepth int
	// BufferedBytes is the size of the frames that may wait in the graph. The default is 4 GiB.
	BufferedBytes int64
}

// WithDefaults returns the limits with no field zero.
func (l Limits) WithDefaults() Limits { return Limits(l.effective()) }

// CheckSize refuses a picture that is too large, with an error that wraps a *LimitError.
func (l Limits) CheckSize(width, height int) error {
	return published(l.effective().CheckSize(width, height))
}

func (l Limits) effective() limits.Limits { return limits.Limits(l).WithDefaults() }

// Limit names one of the Limits.
type Limit string

// The limits.
const (
	LimitFrameSide       Limit = limits.FrameSide
	LimitFramePixels     Limit = limits.FramePixels
	LimitGraphBytes      Limit = limits.GraphBytes
	LimitFilters         Limit = limits.Filters
	LimitExpressionDepth Limit = limits.ExpressionDepth
	LimitBufferedBytes   Limit = limits.BufferedBytes
)

// LimitError is what errors.As finds in the refusal of anything past one of the Limits.
type LimitError struct {
	Limit Limit
	Max   int64
}

func (e *LimitError) Error() string {
	return (&limits.Error{Limit: string(e.Limit), Max: e.Max}).Error()
}
