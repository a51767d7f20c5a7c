package jobs

import (
	"testing"
	"time"

	"github.com/gofilter/gofilter/hwctx"
)

func TestCuttingAnIdleScreenKeepsItsLength(t *testing.T) {
	const tenth = 100 * time.Millisecond
	for _, c := range []struct {
		start, duration time.Duration
		want            []float64
	}{
		{0, 30 * tenth, []float64{0, 1, 2, 2.9}},
		{0, 21 * tenth, []float64{0, 1, 2}},
		{15 * tenth, 0, []float64{0, 0.5, 1.5, 2.4}},
		{12 * tenth, 5 * tenth, []float64{0, 0.4}},
		{12 * tenth, tenth, []float64{0}},
	} {
		f := newFixture(t, hwctx.CPU)
		assertTimes(t, c.want, f.convert(lavfi("color=size=64x36:rate=10:duration=4,format=bgr0"), Output{
			URL: "out.mkv", Start: c.start, Duration: c.duration, Video: Video{Filter: "band_hash=drop=1,colorconv", Codec: "ffv1"},
		}))
	}
}
