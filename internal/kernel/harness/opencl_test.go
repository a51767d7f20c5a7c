//go:build !noopencl

package harness_test

import (
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/device/opencl"
	"github.com/gofilter/gofilter/internal/kernel"
)

type openCL struct {
	device.Accelerator
	memory map[uintptr]device.Buffer
}

// The tests share one device, so that each kernel is built once.
var sharedOpenCL = sync.OnceValues(func() (*openCL, error) {
	gpu, err := opencl.Open(opencl.Config{})
	return &openCL{gpu, map[uintptr]device.Buffer{}}, err
})

func init() {
	openOpenCL = func(t *testing.T) variant {
		shared, err := sharedOpenCL()
		require.NoError(t, err)
		return shared
	}
}

func (*openCL) name() string { return "opencl" }

// Only Oclgrind sees an access beyond the end of a buffer.
func (*openCL) geometries() []geometry {
	if *interpreted {
		return []geometry{tight, aligned}
	}
	return []geometry{aligned, odd, mixed}
}

func (o *openCL) allocate(t *testing.T, b *buffer, size int, _ geometry) func() {
	memory, err := o.NewBuffer(size)
	require.NoError(t, err)
	*b, o.memory[memory.Address()] = buffer{make([]byte, size), memory.Address()}, memory
	return memory.Close
}

func (o *openCL) run(t *testing.T, job kernel.Job, buffers []*buffer, _ *rand.Rand) {
	require.Implements(t, (*kernel.DeviceJob)(nil), job)
	for _, b := range buffers {
		require.NoError(t, o.memory[b.address].Write(b.bytes))
	}
	for _, launch := range withMutant(t, kernel.PortableLaunches(job.(kernel.DeviceJob))) {
		keepSource(t, launch)
		require.NoError(t, o.Launch(launch))
	}
	for _, b := range buffers {
		require.NoError(t, o.memory[b.address].Read(b.bytes))
	}
}
