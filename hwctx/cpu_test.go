package hwctx_test

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/hwctx"
)

func TestAPanicInAStripReachesTheCallerAfterTheOtherStrips(t *testing.T) {
	device, err := hwctx.Open(hwctx.Config{Kind: hwctx.CPU, Threads: 2})
	require.NoError(t, err)
	defer device.Close()
	// The caller takes one of the two strips and a worker the other, so each of them gets to panic.
	for fatal := range 2 {
		var begun atomic.Int64
		var finished atomic.Bool
		assert.Panics(t, func() {
			device.ForEachStrip(2, 1<<20, func(from, _ int) {
				for begun.Add(1); begun.Load() < 2; {
					time.Sleep(time.Millisecond)
				}
				if from == fatal {
					panic("boom")
				}
				time.Sleep(20 * time.Millisecond)
				finished.Store(true)
			})
		})
		assert.True(t, finished.Load())
	}
}

func TestMaxSIMDGivesTheWidestThatIsNoWider(t *testing.T) {
	chosen := func(limit hwctx.SIMD) hwctx.SIMD {
		device, err := hwctx.Open(hwctx.Config{Kind: hwctx.CPU, MaxSIMD: limit})
		require.NoError(t, err)
		defer device.Close()
		return device.SIMD()
	}
	assert.Equal(t, hwctx.Portable, chosen(hwctx.Portable))
	assert.Equal(t, chosen(hwctx.BestSIMD), chosen(hwctx.AVX512))
	assert.NotEqual(t, hwctx.AVX512, chosen(hwctx.AVX2))
	assert.Equal(t, runtime.GOARCH == "arm64", chosen(hwctx.NEON) != hwctx.Portable)
	assert.Equal(t, "neon", hwctx.NEON.String())
}
