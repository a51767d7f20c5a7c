package cuda

import (
	"errors"
	"unsafe"
)

// Mirror is a few bytes of device memory with a pinned copy on the host, for what crosses the bus at every
// frame. A copy to or from Go's memory would keep the thread inside the driver, spinning, until it is done.
type Mirror struct {
	context Context
	host    []byte
	// Address is that of the bytes on the device.
	Address uintptr
}

// NewMirror returns uninitialised memory, for Close to free.
func (c Context) NewMirror(size int) (*Mirror, error) {
	host, err := c.AllocatePinned(size)
	if err != nil {
		return nil, err
	}
	address, err := c.Allocate(size)
	if err != nil {
		return nil, errors.Join(err, c.FreePinned(host))
	}
	return &Mirror{c, host, address}, nil
}

func (m *Mirror) sides(offset, size int) (host, device Rows) {
	return Rows{Address: uintptr(unsafe.Pointer(&m.host[offset])), Stride: size},
		Rows{Address: m.Address + uintptr(offset), Stride: size, OnDevice: true}
}

// Write queues a copy to the device. The same place may be written again only after a Read.
func (m *Mirror) Write(offset int, data []byte) error {
	host, device := m.sides(offset, copy(m.host[offset:], data))
	return m.context.CopyRows(device, host, len(data), 1)
}

// Read sleeps until all queued work is done, and copies from the device.
func (m *Mirror) Read(data []byte, offset int) error {
	host, device := m.sides(offset, len(data))
	if err := m.context.CopyRows(host, device, len(data), 1); err != nil {
		return err
	}
	if err := m.context.Wait(); err != nil {
		return err
	}
	copy(data, m.host[offset:])
	return nil
}

// Close frees the memory once queued work is done with it. It does nothing to nil.
func (m *Mirror) Close() {
	if m != nil {
		_, _, _ = m.context.Wait(), m.context.Free(m.Address), m.context.FreePinned(m.host) // a failure leaves nothing to do
	}
}
