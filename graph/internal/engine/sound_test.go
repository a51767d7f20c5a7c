package engine

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
)

func TestSoundWithoutItsStartKeepsTheRestOfEveryChannel(t *testing.T) {
	for sample, want := range map[frame.SampleFormat][][]byte{
		"u8":   {{6, 7, 8, 9}},
		"s16p": {{6, 7, 8, 9}, {106, 107, 108, 109}},
	} {
		t.Run(string(sample), func(t *testing.T) {
			f, err := frame.NewAudio(frame.Format{
				Media: frame.Audio, SampleRate: 1000, Sample: sample, Channels: "stereo", TimeBase: frame.Rational{Num: 1, Den: 1000},
			}, 5)
			require.NoError(t, err)
			defer f.Release()
			for p, plane := range f.SampleData() {
				for i := range plane {
					plane[i] = byte(100*p + i)
				}
			}

			rest, err := withoutStart(f, 3*time.Millisecond)
			require.NoError(t, err)
			defer rest.Release()
			assert.Equal(t, want, rest.SampleData())
			assert.EqualValues(t, 2, rest.Duration())
		})
	}
}
