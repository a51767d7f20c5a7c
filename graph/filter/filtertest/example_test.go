package filtertest_test

import (
	"fmt"
	"testing"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/filter/filtertest"
)

// blackout blanks the top row, and makes the mistake of doing so in place.
type blackout struct{}

func (blackout) Options() []filter.Option { return nil }
func (blackout) Traits() filter.Traits {
	return filter.Traits{Inputs: []filter.Pad{{Pixels: []frame.PixelFormat{frame.BGRA}}}}
}
func (blackout) Output(inputs []filter.Stream) (frame.Format, error) { return inputs[0].Format, nil }
func (b blackout) Open(filter.Setup) (filter.Processor, error)       { return b, nil }
func (blackout) Flush(filter.Emit) error                             { return nil }
func (blackout) Close() error                                        { return nil }

func (blackout) Process(in filter.Input, emit filter.Emit) error {
	clear(in.Frames[0].Plane(0).Row(0))
	emit(in.Frames[0].Ref())
	return nil
}

// printer stands in for a test's *testing.T.
type printer struct{ testing.TB }

func (printer) Helper()                                {}
func (printer) Errorf(format string, arguments ...any) { fmt.Printf(format, arguments...) }

func ExampleCheck() {
	var t printer
	filtertest.Check(t, filter.Definition{
		Name: "blackout", Summary: "Blank the top row.", New: func() filter.Filter { return blackout{} },
	})
	// Output:
	// blackout: on 33x17 [bgra]: it writes to input 0, which is borrowed: frame 0 differs: plane 0, row 0, byte 0 is 0, not 104
}
