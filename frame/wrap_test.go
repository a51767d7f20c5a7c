package frame_test

import (
	"bytes"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

func counting(size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(i)
	}
	return data
}

func TestWrapReadsInPlaceUntilTheLastReferenceGoes(t *testing.T) {
	data, released := counting(7*5+8*3), 0
	first, err := frame.Wrap(tagged, func() { released++ }, frame.Buffer{Data: data})
	require.NoError(t, err)
	assert.Equal(t, tagged, first.Format())
	assert.Same(t, &data[7*4], &first.Plane(0).Row(4)[0])
	assert.Same(t, &data[7*5+8*2], &first.Plane(1).Row(2)[0])
	assert.False(t, av.FrameAt(first.AVFrame()).IsWritable(), "or a filter would work in place")

	foreign := av.NewFrame()
	require.NoError(t, first.ToAVFrame(foreign.Pointer()))
	second := first.Ref()
	first.Release()
	second.Release()
	runtime.GC()
	assert.Zero(t, released)
	assert.Equal(t, counting(7), foreign.Row(0, 0, 7))
	foreign.Free()
	assert.Equal(t, 1, released)
}

func TestWrapTakesAStrideForEachPlane(t *testing.T) {
	luma, chroma := counting(4*10+7), counting(3*8)
	picture, err := frame.Wrap(tagged, nil, frame.Buffer{Data: luma, Stride: 10}, frame.Buffer{Data: chroma})
	require.NoError(t, err)
	defer picture.Release()
	assert.Equal(t, luma[40:], picture.Plane(0).Row(4))
	assert.Equal(t, chroma[16:], picture.Plane(1).Row(2))
}

func TestWrapRefusesWhatItWouldReadPastAndReleasesAtOnce(t *testing.T) {
	bgra := frame.Format{Width: 4, Height: 2, Pixel: frame.BGRA}
	stereo := frame.Format{Media: frame.Audio, SampleRate: 8000, Sample: "s16p", Channels: "stereo"}
	one := func(size, stride int) []frame.Buffer {
		return []frame.Buffer{{Data: make([]byte, size), Stride: stride}}
	}
	for message, given := range map[string]struct {
		format frame.Format
		planes []frame.Buffer
	}{
		"32 bytes, and the buffer has 31": {bgra, one(31, 0)},
		"32 bytes, and the buffer has 40": {bgra, one(40, 0)},
		"needs 36 bytes and has 35":       {bgra, one(35, 20)},
		"stride cannot be 15":             {bgra, one(32, 15)},
		"stride cannot be -16":            {bgra, one(32, -16)},
		"and got 0":                       {bgra, nil},
		"it takes 2 buffers":              {tagged, one(100, 8)},
		"empty or too large":              {frame.Format{Width: 1<<32 + 4, Height: 2, Pixel: frame.BGRA}, one(32, 0)},
		`unknown pixel format "cuda"`:     {frame.Format{Width: 4, Height: 2, Pixel: "cuda"}, one(32, 0)},
		"palette":                         {frame.Format{Width: 4, Height: 2, Pixel: "pal8"}, one(8, 0)},
		"by its Device":                   {frame.Format{Width: 4, Height: 2, Pixel: frame.BGRA, Memory: frame.CUDA}, one(32, 0)},
		"6 bytes are not":                 {stereo, one(6, 0)},
		"2 bytes are not":                 {stereo, append(one(4, 0), one(2, 0)...)},
	} {
		released, live := 0, av.LiveFrames()
		_, err := frame.Wrap(given.format, func() { released++ }, given.planes...)
		assert.ErrorContains(t, err, message)
		assert.Equal(t, 1, released, message)
		assert.Equal(t, live, av.LiveFrames(), message)
	}
}

func TestWrapCopiesAudio(t *testing.T) {
	data := counting(8)
	for sample, want := range map[frame.SampleFormat][][]byte{"s16": {data}, "s16p": {data[:4], data[4:]}} {
		given := bytes.Clone(data)
		format := frame.Format{Media: frame.Audio, SampleRate: 8000, Sample: sample, Channels: "stereo"}
		sound, err := frame.Wrap(format, func() { clear(given) }, frame.Buffer{Data: given})
		require.NoError(t, err)
		assert.Equal(t, make([]byte, 8), given, "released at once")
		assert.Equal(t, 2, sound.Samples())
		assert.Equal(t, want, sound.SampleData())
		sound.Release()
	}
}

func TestMisuseIsAnErrorOrAPanicAndNoCrash(t *testing.T) {
	foreign := av.NewFrame()
	defer foreign.Free()
	_, err := frame.FromAVFrame(foreign.Pointer(), frame.Rational{})
	assert.ErrorContains(t, err, "is empty")
	foreign.SetPicture(2, 2, av.FindPixelFormat("vaapi"))
	_, err = frame.FromAVFrame(foreign.Pointer(), frame.Rational{})
	assert.ErrorContains(t, err, "vaapi surface")
	_, err = frame.New(frame.Format{Width: 1<<32 + 2, Height: 2, Pixel: frame.BGRA})
	assert.ErrorContains(t, err, "too large")
	_, err = frame.NewAudio(frame.Format{Media: frame.Audio, Sample: "s16", Channels: "mono"}, 1)
	assert.ErrorContains(t, err, "0 Hz")

	picture := allocate(t, tagged)
	assert.Error(t, picture.ToAVFrame(nil))
	picture.Release()
	assert.PanicsWithValue(t, "frame: the frame has been released", func() { picture.Ref() })
}
