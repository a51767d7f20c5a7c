package encode

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

func TestNumberedPacketsGetTheirTimesBack(t *testing.T) {
	feeder := newPictureFeeder(true)
	for _, pts := range []int64{100, 110, 500, 510} {
		picture, err := frame.New(frame.Format{Width: 2, Height: 2, Pixel: frame.NV12})
		require.NoError(t, err)
		picture.SetPTS(pts)
		picture.SetDuration(10)
		require.NoError(t, feeder.feed(picture, func(av.Frame) error { return nil }))
		picture.Release()
	}
	var restored []av.Times
	for _, reordered := range []av.Times{{PTS: 0, DTS: -1}, {PTS: 3, DTS: 0}, {PTS: 1, DTS: 1}, {PTS: 2, DTS: 2}} {
		restored = append(restored, feeder.restore(reordered))
	}
	assert.Equal(t, []av.Times{
		{PTS: 100, DTS: 90, Duration: 10}, {PTS: 510, DTS: 100, Duration: 10},
		{PTS: 110, DTS: 110, Duration: 10}, {PTS: 500, DTS: 500, Duration: 10},
	}, restored)
}
