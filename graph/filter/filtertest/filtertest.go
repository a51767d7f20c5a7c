// Package filtertest checks that a filter keeps the rules of package filter. It says nothing on whether
// the pictures are the right ones, which takes a test of the filter's own.
//
// [Check] runs the filter on noise, in every pixel format that it declares, and reports the first rule
// that each Case breaks:
//
//   - Its options have distinct names and help, take their own defaults, and set the filter's own fields.
//     If libavfilter has a filter of its name, they are in that one's order.
//   - Output is pure, and nothing changes the Filter once its options are set.
//   - It takes odd sizes and any stride, and a second input that has no frame yet.
//   - It leaves its inputs as they were, and its frames once it has emitted them.
//   - It emits frames of the format that Output gave, with every sample written and with rising timestamps.
//   - It gives the same frames each time, on any number of threads, with any SIMD, and on CUDA.
//   - While disabled it has no effect. It heeds a live change, and keeps its state through one.
//   - If it declares TimeInvariant, a picture gives the same result whenever it comes.
//   - If it declares Resumable with no History, it gives the same frames when it is opened in mid-stream.
//   - If it declares Bands, the band data that it gets changes no result, and that which it gives is true.
//   - It leaves no frame, pool, GPU memory or goroutine behind.
//
// [Main] supplies a simulated GPU, so that the checks on CUDA need no card.
package filtertest

import (
	"errors"
	"fmt"
	"image"
	"runtime/debug"
	"testing"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter"
)

// Case is one way to use a filter. The zero Case has its default options.
type Case struct {
	Options []graph.Option
	// Changes are other values of Live options, which are set halfway through the frames.
	Changes []graph.Option
	// Sizes are those of the inputs. The default is 33x17, 1x1 and 64x32. Output may refuse some.
	Sizes []image.Point
	// Frames is how often Process is called. The default, and the least, is 4.
	Frames int
}

const minFrames = 4

var defaultSizes = []image.Point{{33, 17}, {1, 1}, {64, 32}}

// Check fails the test if the filter breaks a rule in any of the cases, or with no case, with its default
// options. A filter that declares CUDA also runs on the first GPU; with none, Check logs that it has not.
//
// Leaks are counted over the whole process, so no other test may run in parallel.
func Check(t testing.TB, definition filter.Definition, cases ...Case) {
	t.Helper()
	if err := guarded(func() error { return checkDefinition(definition) }); err != nil {
		t.Errorf("%s: %v", definition.Name, err)
		return
	}
	if len(cases) == 0 {
		cases = []Case{{}}
	}
	for _, c := range cases {
		if len(c.Sizes) == 0 {
			c.Sizes = defaultSizes
		}
		c.Frames = max(c.Frames, minFrames)
		if err := guarded(func() error { return checkCase(t, definition, c) }); err != nil {
			t.Errorf("%v: %v", graph.Chain{Filters: []graph.Filter{graph.Use(definition.Name, c.Options...)}}, err)
		}
	}
}

func checkCase(t testing.TB, definition filter.Definition, c Case) (err error) {
	s, err := newSubject(definition, c)
	if err != nil {
		return err
	}
	devices, err := openDevices(s.traits.CUDA)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, devices.close(err == nil)) }()
	if s.traits.CUDA && devices.gpu == nil {
		t.Logf("%s was not checked on CUDA (filtertest.Main supplies a simulated GPU): %v", definition.Name, devices.noGPU)
	}
	for _, pixels := range pixelChoices(s.traits.Inputs) {
		if err := s.checkPixels(devices, pixels); err != nil {
			return err
		}
	}
	return nil
}

// guarded turns a panic of the filter into an error.
func guarded(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("it panics: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}
