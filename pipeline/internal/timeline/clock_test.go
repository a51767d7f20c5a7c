package timeline

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
)

var (
	millisecond = frame.Rational{Num: 1, Den: 1000}
	onePixel    = frame.Format{Width: 1, Height: 1, Pixel: frame.BGRA}
	monoSound   = frame.Format{Media: frame.Audio, SampleRate: 8000, Sample: "s16", Channels: "mono"}
)

func stamped(t *testing.T, c Clock, format frame.Format, data []byte, given []int64) (got []int64) {
	format.TimeBase = millisecond
	for _, pts := range given {
		f, err := frame.Wrap(format, nil, frame.Buffer{Data: data})
		require.NoError(t, err)
		f.SetPTS(pts)
		c.Stamp(f)
		at, _ := f.Time()
		got = append(got, at.Milliseconds())
		f.Release()
	}
	return got
}

func TestVideoTimestampsAlwaysRise(t *testing.T) {
	const missing = frame.NoTimestamp
	for name, times := range map[string][2][]int64{
		"equal":            {{0, 100, 100, 100, 400}, {0, 100, 101, 102, 400}},
		"a little back":    {{0, 500, 300, 400, 600}, {0, 500, 501, 502, 600}},
		"missing":          {{missing, missing, 1000, missing}, {0, 100, 1000, 1100}},
		"started again":    {{5000, 5100, 0, 100, missing, 3000}, {5000, 5100, 5101, 5201, 5301, 8101}},
		"twice":            {{5000, 0, 2000, 0, 100}, {5000, 5001, 7001, 7002, 7102}},
		"one stray":        {{5000, 0, 9000, 9100}, {5000, 5001, 9000, 9100}},
		"a run of strays":  {{5000, 0, 100, 5300}, {5000, 5001, 5101, 5300}},
		"one stray, ahead": {{0, 9000, 200, 300}, {0, 9000, 9001, 9101}},
	} {
		assert.Equal(t, times[1], stamped(t, &VideoClock{TimeBase: millisecond, Rate: frame.Rational{Num: 10, Den: 1}}, onePixel, make([]byte, 4), times[0]), name)
	}
}

func TestAudioGoesOnWhereItsClockStartsAgain(t *testing.T) {
	assert.Equal(t, []int64{5000, 5100, 5200, 5300, 5700},
		stamped(t, &AudioClock{}, monoSound, make([]byte, 2*800), []int64{5000, 5101, 0, 100, 500}))
}

func TestTimestampsAreRepaired(t *testing.T) {
	timeBase := frame.Rational{Num: 1, Den: 1000}
	clock := &VideoClock{TimeBase: timeBase, Rate: frame.Rational{Num: 30, Den: 1}}
	var stamped []int64
	const none = frame.NoTimestamp
	for _, pts := range []int64{none, none, none, none, 200, 200, 150, 300, none} {
		picture, err := frame.New(frame.Format{Width: 2, Height: 2, Pixel: frame.NV12, TimeBase: timeBase})
		require.NoError(t, err)
		picture.SetPTS(pts)
		clock.Stamp(picture)
		stamped = append(stamped, picture.PTS())
		picture.Release()
	}
	assert.Equal(t, []int64{0, 33, 67, 100, 200, 201, 202, 300, 333}, stamped)
}
