package hwctx_test

import (
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestAutoFindsTheGPUAndCPUDoesNot(t *testing.T) {
	cards, err := hwctx.Cards()
	require.NoError(t, err)
	auto := testpicture.Device(t, hwctx.Config{})
	require.NoError(t, auto.Fallback())
	assert.Contains(t, auto.Name(), cards[0].Name)

	cpu := testpicture.Device(t, hwctx.Config{Kind: hwctx.CPU, MaxSIMD: hwctx.Portable})
	assert.Equal(t, "CPU (portable)", cpu.Name())
	_, err = cpu.NewPool(frame.Format{Width: 2, Height: 2, Pixel: frame.NV12, Memory: frame.CUDA})
	assert.ErrorIs(t, err, hwctx.ErrNoCUDA)
}

func TestAMissingGPUFailsOnlyWhenItIsDemanded(t *testing.T) {
	_, err := hwctx.Open(hwctx.Config{Kind: hwctx.CUDA, Index: 99})
	require.ErrorIs(t, err, hwctx.ErrNoCUDA)
	assert.ErrorContains(t, err, "there is no GPU 99; choose one from 0 to")

	auto := testpicture.Device(t, hwctx.Config{Index: 99})
	assert.False(t, auto.HasCUDA())
	assert.Equal(t, err, auto.Fallback())
}

func TestAutoFallsBackWhenTheContextCannotBeMade(t *testing.T) {
	testenv.Use(t, testenv.Fail("cuCtxCreate_v2", 0))
	auto := testpicture.Device(t, hwctx.Config{})
	assert.False(t, auto.HasCUDA())
	assert.ErrorContains(t, auto.Fallback(), "cuCtxCreate")
}

func TestStripsCoverEveryRowOnce(t *testing.T) {
	device := testpicture.Device(t, hwctx.Config{Kind: hwctx.CPU, Threads: 3})
	for _, count := range []int{1, 2, 13, 1080} {
		visits := make([]atomic.Int32, count)
		var strips atomic.Int32
		device.ForEachStrip(count, 1<<20, func(from, to int) {
			strips.Add(1)
			for row := from; row < to; row++ {
				visits[row].Add(1)
			}
		})
		for row := range visits {
			require.EqualValues(t, 1, visits[row].Load(), "row %d of %d", row, count)
		}
		assert.Equal(t, count > 1, strips.Load() > 1)
	}
}

func TestPoolsReuseOnlyReleasedMemory(t *testing.T) {
	device := testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA})
	for _, format := range []frame.Format{
		{Width: 6, Height: 4, Pixel: frame.NV12},
		{Width: 6, Height: 4, Pixel: frame.NV12, Memory: frame.CUDA, Matrix: frame.MatrixBT709},
		{Width: 5, Height: 3, Pixel: "yuva444p10le", Memory: frame.CUDA},
	} {
		pool, err := device.NewPool(format)
		require.NoError(t, err)
		keep := testpicture.Keeper(t)
		first := keep(pool.Get())
		assert.Equal(t, format, first.Format())
		address, held := first.Plane(0).Address, first.Ref()
		first.Release()
		assert.NotEqual(t, address, keep(pool.Get()).Plane(0).Address)
		held.Release()
		assert.Equal(t, address, keep(pool.Get()).Plane(0).Address)
		pool.Close()
	}
}

func TestPoolsRefuseWhatTheyCannotHold(t *testing.T) {
	device := testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA})
	for _, format := range []frame.Format{
		{Width: 0, Height: 4, Pixel: frame.NV12},
		{Width: 1 << 20, Height: 1 << 20, Pixel: frame.NV12, Memory: frame.CUDA},
		{Width: 4, Height: 4, Pixel: "pal8"},
		{Width: 4, Height: 4, Pixel: frame.BGRA, Memory: frame.CUDATexture},
	} {
		_, err := device.NewPool(format)
		assert.ErrorContains(t, err, format.String())
	}
}

func TestOnlyAGPUThatWasNotDemandedGivesWayWhenItIsShortOfMemory(t *testing.T) {
	const free = 100 << 20
	testenv.Use(t, testenv.FreeMemory(free))
	auto := testpicture.Device(t, hwctx.Config{MaxSIMD: hwctx.Portable})
	assert.Same(t, auto, auto.Needing(free))

	cpu := auto.Needing(free + 1)
	assert.Equal(t, "CPU (portable)", cpu.Name())
	assert.ErrorIs(t, cpu.Fallback(), hwctx.ErrNoCUDA)
	assert.ErrorContains(t, cpu.Fallback(), "has 100 MiB of memory free, and 101 may be needed")
	assert.NoError(t, cpu.Close())
	assert.True(t, auto.HasCUDA())

	demanded := testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA})
	assert.Same(t, demanded, demanded.Needing(free+1))
}
