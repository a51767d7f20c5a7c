package ops

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
)

// edit flips bits in one byte of a picture.
type edit struct {
	plane, row, column int
	bits               byte
}

// hashEdit returns the results for a picture, for the same again, and for it after the edit.
func (b bench) hashEdit(pixel frame.PixelFormat, settings BandSettings, change edit) (results [3]BandResult) {
	picture := testpicture.Noise(b, formatOf(pixel, oddSize), 1)
	step, err := NewBandHash(b.device, b.place(picture).Format(), settings)
	require.NoError(b, err)
	defer step.Close()
	for i := range results {
		if i == 2 {
			picture.Plane(change.plane).Row(change.row)[change.column] ^= change.bits
		}
		results[i], err = step.Apply(b.place(picture))
		require.NoError(b, err)
	}
	return results
}

func TestBandsChangeWithVisibleSamplesOnly(t *testing.T) {
	const rows = 9 // odd, so that two bands share a row of chroma
	lastPixel := 4 * (oddSize.X - 1)
	cases := []struct {
		pixel       frame.PixelFormat
		edit        edit
		changed     []int
		hashChanges bool
	}{
		{frame.BGRX, edit{0, 36, lastPixel + 2, 1}, []int{4}, true},
		{frame.BGRX, edit{0, 0, 3, 0xFF}, []int{}, false},
		{frame.XRGB, edit{0, 9, 3, 0x80}, []int{1}, true},
		{frame.XRGB, edit{0, 9, 0, 0xFF}, []int{}, false},
		{frame.BGRA, edit{0, 17, 3, 1}, []int{1}, false},
		{frame.ABGR, edit{0, 18, 0, 1}, []int{2}, false},
		{frame.X2RGB10, edit{0, 0, 3, 0x20}, []int{0}, true},
		{frame.X2RGB10, edit{0, 0, 3, 0xC0}, []int{}, false},
		{frame.RGB565, edit{0, 0, 1, 0x80}, []int{0}, true},
		{"rgb24", edit{0, 36, 3*oddSize.X - 1, 1}, []int{4}, true},
		{frame.NV12, edit{1, 4, 67, 1}, []int{0, 1}, true},
		{frame.YUVA420P, edit{3, 20, 66, 1}, []int{2}, true},
		{frame.P010, edit{0, 0, 0, 0x3F}, []int{}, false},
	}
	inEachMemory(t, func(b bench) {
		for _, c := range cases {
			for _, values := range []bool{false, true} {
				name := fmt.Sprint(c.pixel, c.edit, values)
				results := b.hashEdit(c.pixel, BandSettings{rows, values}, c.edit)
				assert.Equal(b, []int{0, 1, 2, 3, 4}, results[0].Changed, name)
				assert.Empty(b, results[1].Changed, name)
				assert.Equal(b, c.changed, results[2].Changed, name)
				assert.Equal(b, results[0].Hashes, results[1].Hashes, name)
				assert.Equal(b, values && c.hashChanges, !assert.ObjectsAreEqual(results[1].Hashes, results[2].Hashes), name)
			}
		}
	})
}

// Users store these values, so they may never change.
func TestHashValuesFollowTheManual(t *testing.T) {
	mix := func(z uint64) uint64 {
		z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
		z = (z ^ z>>27) * 0x94D049BB133111EB
		return z ^ z>>31
	}
	inEachMemory(t, func(b bench) {
		for _, c := range []struct {
			pixel frame.PixelFormat
			rows  [][][]byte // by plane
			want  uint64
		}{
			{frame.ARGB, [][][]byte{{{9, 1, 2, 3}, {9, 4, 5, 6}}}, mix(0x030201) + mix(1<<24|0x060504)},
			{frame.NV12, [][][]byte{{{1}, {2}}, {{3, 4}}}, mix(1) + mix(1<<32|2) + mix(2<<32|0x0403)},
		} {
			picture := testpicture.Noise(b, frame.Format{Width: 1, Height: 2, Pixel: c.pixel}, 0)
			for plane, rows := range c.rows {
				for y, row := range rows {
					copy(picture.Plane(plane).Row(y), row)
				}
			}
			picture = b.place(picture)
			step, err := NewBandHash(b.device, picture.Format(), BandSettings{Rows: 32, Values: true})
			require.NoError(b, err)
			result, err := step.Apply(picture)
			step.Close()
			require.NoError(b, err)
			assert.Equal(b, []uint64{c.want}, result.Hashes, c.pixel)
		}
	})
}
