package device

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/kernel"
)

const cacheLine = 64

type host struct {
	threads *Threads
	tier    kernel.Tier
}

// NewHost returns the Backend of the CPU.
func NewHost(threads *Threads, tier kernel.Tier) Backend { return host{threads, tier} }

// TierOf returns that of a Backend from NewHost, for jobs that no accelerator does.
func TierOf(backend Backend) kernel.Tier { return backend.(host).tier }

func (host) NewPool(format frame.Format) (Pool, error) { return NewHostPool(format, AllocateOnHost) }

// NewHostPool returns a pool in some kind of host memory.
func NewHostPool(format frame.Format, allocate Allocator) (Pool, error) {
	layout, err := LayoutOf(format, cacheLine)
	if err != nil {
		return nil, err
	}
	return NewBlockPool(layout, allocate, av.Buffer{}), nil
}

// AllocateOnHost is the Allocator of ordinary memory.
func AllocateOnHost(size int) (Block, error) {
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return Block{}, fmt.Errorf("cannot allocate %d bytes: %w", size, err)
	}
	return Block{AddressOf(memory), func() { _ = unix.Munmap(memory) }}, nil
}

// Go's allocator aligns a whole number of cache lines to one.
func (host) NewBuffer(size int) (Buffer, error) {
	return hostBuffer(make([]byte, size, roundUp(size, cacheLine))), nil
}

func (host) NewMirror(data []byte) (Buffer, error) { return hostBuffer(data), nil }

func (host) Compile(...string) error { return nil }

func (h host) Run(job kernel.DeviceJob, unitBytes int) error {
	h.threads.ForEachStrip(job.Units(), unitBytes, func(from, to int) { job.Run(h.tier, from, to) })
	return nil
}

type hostBuffer []byte

func (b hostBuffer) Address() uintptr { return AddressOf(b) }
func (hostBuffer) Close()             {}

func (b hostBuffer) Write(from []byte) error {
	copy(b, from)
	return nil
}

func (b hostBuffer) Read(to []byte) error {
	copy(to, b)
	return nil
}

// AddressOf is for memory that stays in place: foreign, or on Go's heap.
func AddressOf(memory []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(memory))) }

// BytesOf returns the memory of values that hold no pointer.
func BytesOf[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(values[0])))
}
