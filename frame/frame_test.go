package frame_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

var tagged = frame.Format{
	Width: 7, Height: 5, Pixel: frame.NV12, TimeBase: frame.Rational{Num: 1, Den: 30},
	Matrix: frame.MatrixBT709, Range: frame.RangeLimited, Primaries: frame.PrimariesBT709,
	Transfer: frame.TransferBT709, Siting: frame.SitingCenter, Aspect: frame.Rational{Num: 2, Den: 1},
}

func allocate(t *testing.T, format frame.Format) *frame.Frame {
	t.Helper()
	picture, err := frame.New(format)
	require.NoError(t, err)
	t.Cleanup(picture.Release)
	return picture
}

func TestOddSizesRoundChromaUp(t *testing.T) {
	picture := allocate(t, tagged)
	require.Equal(t, 2, picture.Planes())
	chroma := picture.Plane(1)
	assert.Equal(t, 3, chroma.Rows)
	assert.Len(t, chroma.Row(2), 8)
	assert.Panics(t, func() { chroma.Row(3) })
}

func TestReferencesShareSamplesButNotTime(t *testing.T) {
	before := av.LiveFrames()
	first := allocate(t, tagged)
	first.Plane(0).Row(4)[6] = 99
	first.SetPTS(1)
	second := first.Ref()
	second.SetPTS(2)
	assert.EqualValues(t, 1, first.PTS())

	first.Release()
	assert.EqualValues(t, 99, second.Plane(0).Row(4)[6])
	second.Release()
	second.Release()
	assert.Equal(t, before, av.LiveFrames())
}

func TestFormatAndSamplesSurviveAnAVFrame(t *testing.T) {
	picture := allocate(t, tagged)
	foreign := av.NewFrame()
	defer foreign.Free()
	require.NoError(t, picture.ToAVFrame(foreign.Pointer()))
	back, err := frame.FromAVFrame(foreign.Pointer(), tagged.TimeBase)
	require.NoError(t, err)
	defer back.Release()
	assert.Equal(t, tagged, back.Format())
	assert.Equal(t, picture.Plane(1).Address, back.Plane(1).Address)
}

func TestCopyPropertiesKeepsTheFormat(t *testing.T) {
	source := allocate(t, frame.Format{Width: 1, Height: 1, Pixel: frame.BGRA, Range: frame.RangeFull})
	source.SetPTS(40)
	source.SetDuration(3)
	picture := allocate(t, tagged)
	require.NoError(t, picture.CopyProperties(source))
	assert.Equal(t, tagged, picture.Format())
	assert.EqualValues(t, 40, picture.PTS())
	assert.EqualValues(t, 3, picture.Duration())
}

func TestRetagCannotChangeTheSamples(t *testing.T) {
	picture := allocate(t, tagged)
	other := tagged
	other.Matrix = frame.MatrixBT2020
	picture.Retag(other)
	assert.Equal(t, other, picture.Format())
	other.Width++
	assert.Panics(t, func() { picture.Retag(other) })
}

func TestJPEGFormatsAreFullRange(t *testing.T) {
	picture := allocate(t, frame.Format{Width: 2, Height: 2, Pixel: "yuvj420p"})
	assert.Equal(t, frame.RangeFull, picture.Format().Range)
}

func TestNewAudioIsSilent(t *testing.T) {
	format := frame.Format{Media: frame.Audio, SampleRate: 48000, Sample: "s16p", Channels: "stereo"}
	sound, err := frame.NewAudio(format, 3)
	require.NoError(t, err)
	defer sound.Release()
	assert.Equal(t, format, sound.Format())
	assert.Equal(t, [][]byte{make([]byte, 6), make([]byte, 6)}, sound.SampleData())
}

func TestImpossibleFormatsAreRefused(t *testing.T) {
	before := av.LiveFrames()
	for _, format := range []frame.Format{
		{Width: 0, Height: 2, Pixel: frame.NV12},
		{Width: 2, Height: 2, Pixel: "nv13"},
		{Width: 1 << 20, Height: 1 << 20, Pixel: frame.NV12},
		{Width: 2, Height: 2, Pixel: frame.NV12, Memory: frame.CUDA},
	} {
		_, err := frame.New(format)
		assert.ErrorContains(t, err, format.String())
	}
	assert.Equal(t, before, av.LiveFrames())
}

func TestParsePixelFormatResolvesAliases(t *testing.T) {
	format, err := frame.ParsePixelFormat("p010")
	require.NoError(t, err)
	assert.Equal(t, frame.P010, format)
	_, err = frame.ParsePixelFormat("cuda")
	assert.Error(t, err)
}
