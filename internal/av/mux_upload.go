package av

// #include "mux_upload.h"
import "C"

import (
	"fmt"
	"runtime/cgo"
	"unsafe"

	"github.com/gofilter/gofilter/internal/secret"
)

// uploads follows the files that a muxer sends to a server. Its methods do nothing to nil.
type uploads struct {
	c *C.gf_uploads
	// open has the URL of each connection, and failed the URLs that no later try has delivered.
	open   map[C.uintptr_t]string
	failed map[string]error
}

// WatchUploads makes a call fail in which a segment or a playlist could not be sent.
func (m *Muxer) WatchUploads() {
	u := &uploads{(*C.gf_uploads)(C.malloc(C.sizeof_gf_uploads)), map[C.uintptr_t]string{}, map[string]error{}}
	m.uploads, u.c.listener = u, C.uintptr_t(cgo.NewHandle(u))
	C.gf_uploads_watch(m.c, u.c)
}

//export gfUploadOpened
func gfUploadOpened(listener, connection C.uintptr_t, url *C.char, result C.int) {
	u := cgo.Handle(listener).Value().(*uploads)
	if result < 0 {
		u.failed[C.GoString(url)] = Error(result)
	} else {
		u.open[connection] = C.GoString(url)
	}
}

//export gfUploadClosed
func gfUploadClosed(listener, connection C.uintptr_t, result C.int) {
	u := cgo.Handle(listener).Value().(*uploads)
	url, found := u.open[connection]
	delete(u.open, connection)
	if delete(u.failed, url); found && result < 0 {
		u.failed[url] = Error(result)
	}
}

func (u *uploads) failure() error {
	if u != nil {
		for url, err := range u.failed {
			return fmt.Errorf("%s was not delivered: %w", secret.URL(url), err)
		}
	}
	return nil
}

func (u *uploads) close() {
	if u != nil {
		cgo.Handle(u.c.listener).Delete()
		C.free(unsafe.Pointer(u.c))
	}
}
