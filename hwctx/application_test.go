package hwctx_test

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device/cuda"
)

// application stands for a program that has CUDA memory of its own.
type application struct {
	t        *testing.T
	device   *hwctx.Device
	context  cuda.Context
	releases atomic.Int32
}

func newApplication(t *testing.T, device *hwctx.Device) *application {
	context, err := cuda.Borrow(device.Handles().Context, device.Handles().Stream)
	require.NoError(t, err)
	return &application{t: t, device: device, context: context}
}

// upload gives each plane an allocation that ends with its last sample. It starts offset bytes in, and
// its rows are that far apart.
func (a *application) upload(picture *frame.Frame, offset int) (planes []hwctx.Buffer, free func()) {
	for index := range picture.Planes() {
		plane := picture.Plane(index)
		var bytes []byte
		for y := range plane.Rows {
			bytes = append(append(bytes, make([]byte, offset)...), plane.Row(y)...)
		}
		address, err := a.context.Allocate(len(bytes))
		require.NoError(a.t, err)
		require.NoError(a.t, a.context.Write(address, bytes))
		planes = append(planes, hwctx.Buffer{Address: address + uintptr(offset), Stride: plane.RowBytes + offset})
	}
	return planes, func() {
		a.releases.Add(1)
		for _, plane := range planes {
			// Unlike a free, this does not wait for kernels that have yet to read the plane.
			a.scribble(plane.Address)
			assert.NoError(a.t, a.context.Free(plane.Address-uintptr(offset)))
		}
	}
}

func (a *application) scribble(address uintptr) {
	beside, err := a.context.NewStream()
	if assert.NoError(a.t, err) {
		assert.NoError(a.t, beside.Write(address, []byte{0x55}))
		assert.NoError(a.t, beside.DestroyStream())
	}
}

// pointer returns the picture as wrapped memory, which the caller releases.
func (a *application) pointer(picture *frame.Frame, offset int) *frame.Frame {
	planes, free := a.upload(picture, offset)
	wrapped, err := a.device.WrapPointer(picture.Format(), free, planes...)
	require.NoError(a.t, err)
	wrapped.SetPTS(picture.PTS())
	return wrapped
}

// texture returns a 32-bit picture, whose width is a multiple of 8, as a wrapped texture.
func (a *application) texture(picture *frame.Frame) *frame.Frame {
	format := picture.Format()
	planes, free := a.upload(picture, 0)
	object, err := a.context.CreateTexture(cuda.Texture{
		Address: planes[0].Address, Stride: planes[0].Stride, Width: format.Width, Height: format.Height, Channels: 4, ChannelBits: 8,
	})
	require.NoError(a.t, err)
	wrapped, err := a.device.WrapTexture(format, object, func() {
		assert.NoError(a.t, a.context.DestroyTexture(object))
		free()
	})
	require.NoError(a.t, err)
	wrapped.SetPTS(picture.PTS())
	return wrapped
}

func (a *application) awaitReleases(count int) {
	a.t.Helper()
	a.device.AwaitReleases()
	require.EqualValues(a.t, count, a.releases.Load())
}
