// Package testpicture gives tests devices and pictures that are released when the test ends.
package testpicture

import (
	"encoding/binary"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// Device opens a device, and fails the test if it then leaks a frame or, on the simulated driver,
// anything of the GPU's. The counts are the process's, so the test must not be a parallel one.
func Device(t testing.TB, config hwctx.Config) *hwctx.Device {
	t.Helper()
	frames := av.LiveFrames()
	t.Cleanup(func() { assert.Equal(t, frames, av.LiveFrames(), "live frames") })
	if testenv.Simulated() && config.Kind != hwctx.CPU {
		before := testenv.ReadCounters(t)
		t.Cleanup(func() {
			left := testenv.ReadCounters(t).Since(before)
			assert.Zero(t, left.LiveAllocations, "live allocations")
			assert.Zero(t, left.LiveHandles, "live handles")
		})
	}
	device, err := hwctx.Open(config)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, device.Close()) })
	return device
}

// Keeper returns a function that takes the results of a call that makes a frame.
func Keeper(t testing.TB) func(*frame.Frame, error) *frame.Frame {
	return func(made *frame.Frame, err error) *frame.Frame {
		t.Helper()
		require.NoError(t, err)
		t.Cleanup(made.Release)
		return made
	}
}

// Noise returns a host picture of random samples. In deep YUV, the bits outside a sample are zero.
func Noise(t testing.TB, format frame.Format, seed uint64) *frame.Frame {
	t.Helper()
	picture := Keeper(t)(frame.New(format))
	random := rand.New(rand.NewPCG(seed, 0))
	luma := av.FindPixelFormat(string(format.Pixel)).Descriptor().Components[0]
	for index := range picture.Planes() {
		plane := picture.Plane(index)
		for y := range plane.Rows {
			row := plane.Row(y)
			for x := range row {
				row[x] = byte(random.Uint32())
			}
			for x := 0; x < len(row) && luma.Depth > 8 && !format.Pixel.IsRGB(); x += 2 {
				binary.LittleEndian.PutUint16(row[x:], uint16(random.UintN(1<<luma.Depth)<<luma.Shift))
			}
		}
	}
	return picture
}

// Move returns the picture in the given memory.
func Move(t testing.TB, device *hwctx.Device, picture *frame.Frame, to frame.Memory) *frame.Frame {
	t.Helper()
	if picture.Format().Memory == to {
		return picture
	}
	transfer, err := device.NewTransfer(picture.Format())
	require.NoError(t, err)
	defer transfer.Close()
	return Keeper(t)(transfer.Apply(picture))
}

// Planes returns a copy of the visible bytes of each plane of a host picture.
func Planes(picture *frame.Frame) [][]byte {
	planes := make([][]byte, picture.Planes())
	for index := range planes {
		plane := picture.Plane(index)
		for y := range plane.Rows {
			planes[index] = append(planes[index], plane.Row(y)...)
		}
	}
	return planes
}
