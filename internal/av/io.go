package av

// #include "io.h"
import "C"

import (
	"io"
	"runtime/cgo"
	"unsafe"
)

// This file has the Go side of the callbacks through which libav reads and writes. None of what they call may panic.

// Rereader is a writer that may be able to give back what it has been given.
type Rereader interface {
	Reread() (*io.SectionReader, error)
}

// goReader is what libav reads. It remembers the failure that libav hears of only as a number.
type goReader struct {
	io.Reader
	failure error
}

func (r *goReader) Seek(offset int64, whence int) (int64, error) {
	return r.Reader.(io.Seeker).Seek(offset, whence)
}

// open returns nil for lack of memory. The caller deletes the handle.
func (r *goReader) open() (*C.AVIOContext, cgo.Handle) {
	_, seeks := r.Reader.(io.Seeker)
	handle := cgo.NewHandle(r)
	return C.gf_reader_open(C.uintptr_t(handle), C.bool(seeks)), handle
}

//export gfRead
func gfRead(reader C.uintptr_t, buffer unsafe.Pointer, size C.int) C.int {
	r := cgo.Handle(reader).Value().(*goReader)
	if r.failure != nil {
		return -C.EIO
	}
	count, err := r.Read(unsafe.Slice((*byte)(buffer), size))
	switch {
	case count > 0:
		return C.int(count)
	case err == io.EOF: //nolint:errorlint // an error that wraps it is not the end
		return C.AVERROR_EOF
	}
	r.failure = err
	return -C.EIO
}

//export gfWrite
func gfWrite(writer C.uintptr_t, data unsafe.Pointer, size C.int) C.int {
	return systemResult(cgo.Handle(writer).Value().(io.Writer).Write(unsafe.Slice((*byte)(data), size)))
}

//export gfSeek
func gfSeek(seeker C.uintptr_t, offset C.int64_t, whence C.int) C.int64_t {
	s := cgo.Handle(seeker).Value().(io.Seeker)
	var position int64
	var err error
	if whence == C.AVSEEK_SIZE {
		position, err = sizeOf(s)
	} else {
		position, err = s.Seek(int64(offset), int(whence))
	}
	if err != nil {
		return -C.EINVAL
	}
	return C.int64_t(position)
}

func sizeOf(s io.Seeker) (size int64, err error) {
	position, err := s.Seek(0, io.SeekCurrent)
	if err == nil {
		size, err = s.Seek(0, io.SeekEnd)
	}
	if err == nil {
		_, err = s.Seek(position, io.SeekStart)
	}
	return size, err
}

//export gfReopen
func gfReopen(writer C.uintptr_t) *C.AVIOContext {
	written, err := cgo.Handle(writer).Value().(Rereader).Reread()
	if err != nil {
		return nil
	}
	pb, handle := (&goReader{Reader: written}).open()
	if pb == nil {
		handle.Delete()
	}
	return pb
}

//export gfForget
func gfForget(handle C.uintptr_t) { cgo.Handle(handle).Delete() }
