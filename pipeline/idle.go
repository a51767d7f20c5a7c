package pipeline

import "github.com/gofilter/gofilter/frame"

// idleEdges keeps the length of an output whose window starts or ends while band_hash withholds
// unchanged frames, by showing the picture of that time at the edge.
type idleEdges struct{ previous *frame.Frame }

// before borrows a frame, and lends to emit those that must come before it.
func (e *idleEdges) before(f *frame.Frame, w window, emit func(*frame.Frame) error) error {
	shown := e.previous
	e.previous = f.Ref()
	if shown == nil {
		return nil
	}
	defer shown.Release()
	timeBase, length := f.Format().TimeBase, max(shown.Duration(), 1)
	for _, edge := range []int64{toTicks(w.start, timeBase), toTicks(w.end, timeBase) - length} {
		if edge > f.PTS()-length || edge < shown.PTS()+length {
			continue
		}
		shown.SetPTS(edge)
		repeat := shown.Ref() // emit may change its time base
		err := emit(repeat)
		repeat.Release()
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *idleEdges) close() { e.previous.Release() }
