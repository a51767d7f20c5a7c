package opencl

import (
	"fmt"
	"sync"

	"github.com/gofilter/gofilter/internal/device/cl"
	"github.com/gofilter/gofilter/internal/kernel"
)

// OpenCL names memory by buffer and offset, where frames and jobs have an address. So each buffer gets a
// range of addresses that no process can have. Reading one on the host faults.
const (
	firstAddress = 1 << 62
	offsetBits   = 40
)

// An allocation is a buffer, and the address of its start.
type allocation struct {
	cl.Buffer
	address uintptr
	size    int
}

// addressSpace is safe for concurrent use.
type addressSpace struct {
	queue *queue

	mutex sync.RWMutex
	// allocations is indexed by the upper bits of an address. Those at the vacant indices are zero.
	allocations []allocation
	vacant      []int
	bytes       int
}

func newAddressSpace(q *queue) *addressSpace { return &addressSpace{queue: q} }

// add takes over a buffer.
func (s *addressSpace) add(buffer cl.Buffer, size int) allocation {
	s.queue.retain()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	index := len(s.allocations)
	if last := len(s.vacant) - 1; last >= 0 {
		index, s.vacant = s.vacant[last], s.vacant[:last]
	} else {
		s.allocations = append(s.allocations, allocation{})
	}
	s.allocations[index] = allocation{buffer, firstAddress + uintptr(index)<<offsetBits, size}
	s.bytes += size
	return s.allocations[index]
}

func (s *addressSpace) free(a allocation) {
	s.mutex.Lock()
	index := indexOf(a.address)
	s.allocations[index], s.vacant, s.bytes = allocation{}, append(s.vacant, int(index)), s.bytes-a.size
	s.mutex.Unlock()
	a.Release()
	s.queue.release()
}

func indexOf(address uintptr) uintptr { return (address - firstAddress) >> offsetBits }

// find returns the allocation that an address lies in or ends.
func (s *addressSpace) find(address uintptr) (allocation, error) {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	if index := indexOf(address); index < uintptr(len(s.allocations)) {
		if a := s.allocations[index]; address-a.address <= uintptr(a.size) {
			return a, nil
		}
	}
	return allocation{}, fmt.Errorf("%#x is not in the OpenCL device's memory", address)
}

func (s *addressSpace) rows(plane kernel.Plane) (cl.Rows, error) {
	a, err := s.find(plane.Address)
	return cl.Rows{Buffer: a.Buffer, Offset: plane.Address - a.address, Stride: plane.Stride}, err
}

func (s *addressSpace) allocatedBytes() int {
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	return s.bytes
}
