package device_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// forEachBackend is where a new accelerator joins these tests.
func forEachBackend(t *testing.T, test func(*testing.T, device.Backend)) {
	for _, kind := range []hwctx.Kind{hwctx.CPU, hwctx.CUDA} {
		d := testpicture.Device(t, hwctx.Config{Kind: kind})
		backend, err := device.Of(d).Backend(d.Memory())
		require.NoError(t, err)
		t.Run(d.Memory().String(), func(t *testing.T) { test(t, backend) })
	}
	testpicture.OnEachOpenCL(t, func(t *testing.T, d *hwctx.Device) { test(t, device.Of(d).GPU) })
}

func TestAJobReadsABufferAsItWasWhenTheJobWasQueued(t *testing.T) {
	forEachBackend(t, func(t *testing.T, backend device.Backend) {
		const size = 5
		source, err := backend.NewBuffer(size)
		require.NoError(t, err)
		defer source.Close()
		assert.Zero(t, source.Address()%16)
		result := make([]byte, size)
		mirror, err := backend.NewMirror(result)
		require.NoError(t, err)
		defer mirror.Close()

		row := func(b device.Buffer) kernel.Raster {
			return kernel.Raster{Plane: kernel.Plane{Address: b.Address(), Stride: size}, Width: size, Height: 1}
		}
		require.NoError(t, source.Write([]byte("first")))
		require.NoError(t, backend.Run(kernel.Place{Src: row(source), Dst: row(mirror), PixelBytes: 1}, size))
		require.NoError(t, source.Write([]byte("later")))

		require.NoError(t, mirror.Read(result))
		assert.Equal(t, "first", string(result))
		require.NoError(t, source.Read(result))
		assert.Equal(t, "later", string(result))
	})
}

func TestOnlyTheHostIsLeftAfterClose(t *testing.T) {
	d := testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA})
	require.Equal(t, frame.CUDA, d.Memory())
	require.NoError(t, d.Close())
	assert.Equal(t, frame.Host, d.Memory())
	_, err := device.Of(d).Backend(frame.CUDA)
	assert.ErrorIs(t, err, hwctx.ErrNoCUDA)
}
