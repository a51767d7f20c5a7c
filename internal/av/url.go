package av

// #include "io.h"
import "C"

import (
	"context"
	"io"
	"unsafe"
)

type urlWriter struct {
	c         *C.AVIOContext
	interrupt interruptHandle
}

// CreateURL opens a URL of any protocol, which gets each write at once. The end of ctx ends a call that blocks.
func CreateURL(ctx context.Context, url string) (io.WriteCloser, error) {
	callback, handle := interrupt(ctx)
	var c *C.AVIOContext
	if err := Explain(func() error { return check(C.avio_open2(&c, cString(url), C.AVIO_FLAG_WRITE, &callback, nil)) }); err != nil {
		handle.Delete()
		return nil, err
	}
	return urlWriter{c, handle}, nil
}

func (w urlWriter) Write(data []byte) (int, error) {
	C.avio_write(w.c, (*C.uchar)(unsafe.SliceData(data)), C.int(len(data)))
	C.avio_flush(w.c)
	if err := check(w.c.error); err != nil {
		return 0, err
	}
	return len(data), nil
}

func (w urlWriter) Close() error {
	defer w.interrupt.Delete()
	return Explain(func() error { return check(C.avio_close(w.c)) })
}
