package rehearse

import (
	"slices"
	"sort"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// times has that of each frame of a stream.
type times struct {
	pts      []int64
	timeBase frame.Rational
}

// A moment is a time in some time base.
type moment struct {
	pts      int64
	timeBase frame.Rational
}

var nanosecond = frame.Rational{Num: 1, Den: int(time.Second)}

func (m moment) minus(d time.Duration) moment {
	return moment{m.pts - av.Rescale(int64(d), av.Rational(nanosecond), av.Rational(m.timeBase)), m.timeBase}
}

func (t *times) add(f *frame.Frame) { t.pts, t.timeBase = append(t.pts, f.PTS()), f.Format().TimeBase }

func (t *times) count() int64 { return int64(len(t.pts)) }

// at takes the nearest frame for a number that none has.
func (t *times) at(number int64) moment {
	if t.count() == 0 {
		return moment{0, nanosecond}
	}
	return moment{t.pts[min(max(number, 0), t.count()-1)], t.timeBase}
}

// before counts the frames that come before a moment.
func (t *times) before(m moment) int64 {
	return int64(sort.Search(len(t.pts), func(i int) bool {
		return av.CompareTimes(t.pts[i], av.Rational(t.timeBase), m.pts, av.Rational(m.timeBase)) >= 0
	}))
}

// findable returns the number of a frame, no later than the one given, that is the first with its time.
func (t *times) findable(number int64) int64 {
	first, _ := slices.BinarySearch(t.pts, t.at(number).pts)
	return int64(first)
}
