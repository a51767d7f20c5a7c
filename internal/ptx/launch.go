package ptx

import (
	"image"
	"reflect"
	"sync"
	"unsafe"
)

// Launch is one call of a kernel.
type Launch struct {
	// PTX is the text of the module that holds the kernel.
	PTX   string
	Entry string
	// Grid counts blocks, and Block the threads in each.
	Grid, Block image.Point
	Arguments   []Argument
}

// Argument is the value of one parameter.
type Argument struct {
	Bytes []byte
	// Addresses are the offsets of those of its fields that point to device memory. It is read-only.
	Addresses []int
}

// Arg returns the argument for a value that holds no Go pointer. Its fields of type uint64 are its addresses.
func Arg[T any](value T) Argument {
	kind := reflect.TypeFor[T]()
	addresses, known := addressesByType.Load(kind)
	if !known {
		addresses = appendAddresses(nil, kind, 0)
		addressesByType.Store(kind, addresses)
	}
	offsets, _ := addresses.([]int)
	return Argument{unsafe.Slice((*byte)(unsafe.Pointer(&value)), unsafe.Sizeof(value)), offsets}
}

var addressesByType sync.Map

func appendAddresses(offsets []int, t reflect.Type, start int) []int {
	switch t.Kind() {
	case reflect.Uint64:
		offsets = append(offsets, start)
	case reflect.Array:
		for i := range t.Len() {
			offsets = appendAddresses(offsets, t.Elem(), start+i*int(t.Elem().Size()))
		}
	case reflect.Struct:
		for field := range t.Fields() {
			offsets = appendAddresses(offsets, field.Type, start+int(field.Offset))
		}
	}
	return offsets
}
