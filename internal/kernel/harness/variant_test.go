package harness_test

import (
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/gofilter/gofilter/internal/device/cuda"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

// cpuOnly is for builds that differ only on the CPU, some of which run under an emulator.
var cpuOnly = flag.Bool("cpu-only", false, "compare only the best SIMD tier with the portable one, and not at 4K")

var (
	onlyGPU     = flag.String("gpu", "", "of the GPUs, test only cuda, or only opencl and then no SIMD")
	interpreted = flag.Bool("interpreted", false, "leave out large pictures on OpenCL, as Oclgrind needs")
)

func TestMain(m *testing.M) {
	if flag.Parse(); *cpuOnly {
		os.Exit(m.Run())
	}
	testenv.Main(m)
}

// variant is one implementation of the kernels, with the memory that it works on.
type variant interface {
	name() string
	geometries() []geometry
	// allocate gives a buffer its bytes and its address, and returns what frees them.
	allocate(t *testing.T, b *buffer, size int, g geometry) (free func())
	run(t *testing.T, job kernel.Job, buffers []*buffer, random *rand.Rand)
}

// buffer is the test's view of some memory, and the address at which a kernel finds it.
type buffer struct {
	bytes   []byte
	address uintptr
}

func cpuVariants() []variant {
	var all []variant
	for _, tier := range kernel.Tiers() {
		all = append(all, cpu{tier})
	}
	return all
}

// openOpenCL is nil with the tag noopencl, which is for builds that have no libav.
var openOpenCL func(*testing.T) variant

func allVariants(t *testing.T) []variant {
	switch {
	case *cpuOnly:
		return slices.Compact([]variant{cpu{kernel.Portable}, cpu{kernel.Best()}})
	case *onlyGPU == "opencl":
		return []variant{cpu{kernel.Portable}, openOpenCL(t)}
	case *onlyGPU == "cuda":
		return append(cpuVariants(), openGPU(t))
	default:
		return append(cpuVariants(), openGPU(t), openOpenCL(t))
	}
}

type cpu struct{ tier kernel.Tier }

func (c cpu) name() string { return c.tier.String() }

func (cpu) geometries() []geometry { return []geometry{aligned, odd, tight, flipped} }

// allocate puts one end of the buffer against a page that faults: the end of the last row, or its
// start when the stride is negative.
func (cpu) allocate(t *testing.T, b *buffer, size int, g geometry) func() {
	page := os.Getpagesize()
	usable := roundUp(size, page)
	mapping, err := unix.Mmap(-1, 0, usable+2*page, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	require.NoError(t, err)
	inside := mapping[page : page+usable]
	require.NoError(t, unix.Mprotect(inside, unix.PROT_READ|unix.PROT_WRITE))
	b.bytes = inside[:size]
	if g == tight {
		b.bytes = inside[usable-size:]
	}
	b.address = uintptr(unsafe.Pointer(&b.bytes[0]))
	return func() { require.NoError(t, unix.Munmap(mapping)) }
}

// run cuts the job into strips of random heights and does them in a random order.
func (c cpu) run(_ *testing.T, job kernel.Job, _ []*buffer, random *rand.Rand) {
	cuts := []int{0}
	for done := 0; done < job.Units(); {
		done = min(done+1+random.IntN(job.Units()), job.Units())
		cuts = append(cuts, done)
	}
	for _, strip := range random.Perm(len(cuts) - 1) {
		job.Run(c.tier, cuts[strip], cuts[strip+1])
	}
}

type gpu struct {
	context  cuda.Context
	launcher *cuda.Launcher
}

func openGPU(t *testing.T) gpu {
	if *cpuOnly || *onlyGPU == "opencl" {
		t.Skip("needs CUDA")
	}
	context, err := cuda.Create(0)
	require.NoError(t, err)
	g := gpu{context, context.NewLauncher()}
	t.Cleanup(func() {
		require.NoError(t, g.launcher.Close())
		require.NoError(t, context.Destroy())
	})
	return g
}

func (gpu) name() string {
	if testenv.Simulated() {
		return "cuda-simulated"
	}
	return "cuda"
}

func (gpu) geometries() []geometry { return []geometry{aligned, odd, mixed, tight} }

func (g gpu) allocate(t *testing.T, b *buffer, size int, _ geometry) func() {
	address, err := g.context.Allocate(size)
	require.NoError(t, err)
	*b = buffer{make([]byte, size), address}
	return func() { require.NoError(t, g.context.Free(address)) }
}

func (g gpu) run(t *testing.T, job kernel.Job, buffers []*buffer, _ *rand.Rand) {
	require.Implements(t, (*kernel.DeviceJob)(nil), job)
	for _, b := range buffers {
		require.NoError(t, g.context.Write(b.address, b.bytes))
	}
	require.NoError(t, g.launcher.Queue(withMutant(t, job.(kernel.DeviceJob).Launches())...))
	for _, b := range buffers {
		require.NoError(t, g.context.Read(b.bytes, b.address))
	}
}

func roundUp(value, multiple int) int { return (value + multiple - 1) / multiple * multiple }
