package av

// #include "mux_upload.h"
import "C"

import (
	"cmp"
	"fmt"
	"runtime/cgo"
	"unsafe"

	"github.com/gofilter/gofilter/internal/secret"
)

// uploads follows the files that a muxer sends to a server. Its methods do nothing to nil.
type uploads struct {
	c       *C.gf_uploads
	answers *answers
	// open has the URL of each connection, and failed the URLs that no later try has delivered.
	open   map[*C.AVIOContext]string
	failed map[string]error
}

// WatchUploads makes a call fail in which a segment or a playlist could not be sent.
func (m *Muxer) WatchUploads() {
	u := &uploads{(*C.gf_uploads)(C.malloc(C.sizeof_gf_uploads)), m.answers, map[*C.AVIOContext]string{}, map[string]error{}}
	m.uploads, u.c.listener = u, C.uintptr_t(cgo.NewHandle(u))
	C.gf_uploads_watch(m.c, u.c)
}

//export gfUploadFlags
func gfUploadFlags(url *C.char, options *C.AVDictionary) C.int {
	if optionsOf(options)["method"] == "DELETE" { // of a segment that may be gone already
		return C.AVIO_FLAG_WRITE
	}
	return writingFlags(C.GoString(url), options)
}

//export gfUploadOpened
func gfUploadOpened(listener C.uintptr_t, pb *C.AVIOContext, url *C.char, result C.int) {
	u := cgo.Handle(listener).Value().(*uploads)
	if result < 0 {
		u.failed[C.GoString(url)] = Error(result)
	} else {
		u.open[pb] = C.GoString(url)
	}
}

//export gfCloseUpload
func gfCloseUpload(listener C.uintptr_t, pb *C.AVIOContext) C.int {
	u := cgo.Handle(listener).Value().(*uploads)
	url, found := u.open[pb]
	if !found {
		return C.avio_close(pb)
	}
	delete(u.open, pb)
	delete(u.failed, url)
	err := cmp.Or(u.answers.conclude(pb), check(C.avio_close(pb)))
	if err != nil {
		u.failed[url] = err
	}
	return resultOf(err)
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
