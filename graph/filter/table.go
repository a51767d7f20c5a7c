package filter

import (
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device"
)

// Table is a copy of some data, such as a lookup table, in the memory where a filter runs, for its kernels to
// read. It belongs to one Processor, which closes it, and is for one goroutine at a time.
type Table struct {
	backend device.Backend
	buffer  device.Buffer // nil while the table is empty
	size    int
}

// Bytes returns the memory of values for a Table, and copies nothing. They are numbers, or arrays or structs
// of numbers. Like hwctx.Arg, it panics on any other type.
func Bytes[T any](values []T) []byte {
	hwctx.Arg([0]T{})
	return device.BytesOf(values)
}

// NewTable copies data to where the filter runs.
func NewTable(setup Setup, data []byte) (*Table, error) {
	backend, err := device.Of(setup.Device).Backend(setup.Output.Memory)
	if err != nil {
		return nil, err
	}
	table := &Table{backend: backend}
	if err := table.Set(data); err != nil {
		table.Close()
		return nil, err
	}
	return table, nil
}

// Set replaces the contents, as after a live change. Kernels that were launched before still read the old ones.
func (t *Table) Set(data []byte) error {
	if len(data) != t.size {
		t.Close()
	}
	if len(data) == 0 {
		return nil
	}
	if t.buffer == nil {
		buffer, err := t.backend.NewBuffer(len(data))
		if err != nil {
			return err
		}
		t.buffer, t.size = buffer, len(data)
	}
	return t.buffer.Write(data)
}

// Address is the pointer to give a kernel, until the next Set. That of an empty table is 0.
func (t *Table) Address() uintptr {
	if t.buffer == nil {
		return 0
	}
	return t.buffer.Address()
}

// Close frees the memory, once the kernels that were launched have read it.
func (t *Table) Close() {
	if t.buffer != nil {
		t.buffer.Close()
	}
	t.buffer, t.size = nil, 0
}
