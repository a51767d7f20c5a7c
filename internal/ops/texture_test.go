package ops

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device/cuda"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
)

func TestATextureConvertsLikeLinearMemory(t *testing.T) {
	b := bench{t, testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA}), frame.CUDA}
	context, err := cuda.Borrow(b.device.Handles().Context, b.device.Handles().Stream)
	require.NoError(t, err)
	for pixel, texel := range map[frame.PixelFormat]cuda.Texture{
		frame.BGRA:    {Channels: 4, ChannelBits: 8},
		frame.X2RGB10: {Channels: 1, ChannelBits: 32},
		frame.RGB565:  {Channels: 1, ChannelBits: 16},
	} {
		linear := b.noise(pixel, oddSize, 1)
		texel.Address, texel.Stride, texel.Width, texel.Height = linear.Plane(0).Address, linear.Plane(0).Stride, oddSize.X, oddSize.Y
		object, err := context.CreateTexture(texel)
		require.NoError(t, err)
		released := make(chan struct{})
		texture := testpicture.Keeper(t)(b.device.WrapTexture(linear.Format(), object, func() {
			defer close(released)
			assert.NoError(t, context.DestroyTexture(object))
		}))
		assert.Equal(t, frame.CUDATexture, texture.Format().Memory)

		converted := b.convert(texture, frame.P010)
		texture.Release()
		<-released
		assert.Equal(t, b.planes(b.convert(linear, frame.P010)), b.planes(converted), pixel)
	}
}
