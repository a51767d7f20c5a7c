package frame_test

import (
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
)

type croppable interface {
	image.Image
	SubImage(image.Rectangle) image.Image
}

var whole = image.Rect(-2, -2, 9, 8)

func painted[T draw.Image](picture T, alpha byte) T {
	for y := whole.Min.Y; y < whole.Max.Y; y++ {
		for x := whole.Min.X; x < whole.Max.X; x++ {
			picture.Set(x, y, color.NRGBA{byte(20 * x), byte(30 * y), byte(x * y), alpha})
		}
	}
	return picture
}

func planar(ratio image.YCbCrSubsampleRatio) *image.YCbCr {
	picture := image.NewYCbCr(image.Rect(0, 0, 9, 8), ratio)
	picture.Y, picture.Cb, picture.Cr = counting(len(picture.Y)), counting(len(picture.Cb)), counting(len(picture.Cr) + 9)[9:]
	return picture
}

func TestAnyImageComesBackWithItsStraightColors(t *testing.T) {
	for name, picture := range map[string]croppable{
		"straight": painted(image.NewNRGBA(whole), 100), "premultiplied": painted(image.NewRGBA(whole), 100),
		"opaque": painted(image.NewRGBA(whole), 255), "grey": painted(image.NewGray(whole), 255),
		"deep": painted(image.NewRGBA64(whole), 255), "paletted": painted(image.NewPaletted(whole, palette.WebSafe), 255),
		"4:2:0 from an odd corner": planar(image.YCbCrSubsampleRatio420), "4:1:1": planar(image.YCbCrSubsampleRatio411),
	} {
		part := picture.SubImage(image.Rect(1, 3, 8, 7))
		f, err := frame.FromImage(part)
		require.NoError(t, err, name)
		got, err := f.Image()
		f.Release()
		require.NoError(t, err, name)
		require.Equal(t, image.Rect(0, 0, 7, 4), got.Rect, name)
		for i := range 7 * 4 {
			x, y := i%7, i/7
			require.Equal(t, color.NRGBAModel.Convert(part.At(x+1, y+3)), got.At(x, y), "%s at %d,%d", name, x, y)
		}
	}
}

func TestAJPEGsPlanesStayYUV(t *testing.T) {
	picture := planar(image.YCbCrSubsampleRatio420)
	f, err := frame.FromImage(picture.SubImage(image.Rect(2, 2, 9, 7)))
	require.NoError(t, err)
	defer f.Release()
	assert.Equal(t, "7x5 yuv420p bt470bg pc host", f.Format().String())
	assert.Equal(t, picture.Y[6*9+2:][:7], f.Plane(0).Row(4))
	assert.Equal(t, picture.Cb[3*5+1:][:4], f.Plane(1).Row(2))
	assert.Equal(t, picture.Cr[3*5+1:][:4], f.Plane(2).Row(2))
	_, err = f.Image()
	assert.ErrorContains(t, err, "ask for rgba")
}

func TestImageReadsEveryOrderOfBytes(t *testing.T) {
	for pixel, data := range map[frame.PixelFormat][]byte{
		frame.BGRA: {3, 2, 1, 255}, frame.XRGB: {9, 1, 2, 3}, frame.BGRX: {3, 2, 1, 0}, "bgr24": {3, 2, 1}, "gbrp": {2, 3, 1},
	} {
		f, err := frame.Wrap(frame.Format{Width: 1, Height: 1, Pixel: pixel}, nil, frame.Buffer{Data: data})
		require.NoError(t, err)
		picture, err := f.Image()
		f.Release()
		require.NoError(t, err)
		assert.Equal(t, []byte{1, 2, 3, 255}, picture.Pix, pixel)
	}
}

func TestAnImageWithNoUsableBoundsIsRefused(t *testing.T) {
	for _, picture := range []image.Image{image.NewUniform(color.White), &image.RGBA{}, &image.YCbCr{}} {
		_, err := frame.FromImage(picture)
		assert.ErrorContains(t, err, "empty or too large")
	}
}
