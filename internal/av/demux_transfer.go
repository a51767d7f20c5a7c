package av

// #include "demux_transfer.h"
import "C"

import (
	"cmp"
	"crypto/aes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/cgo"
	"slices"
	"strings"
	"unsafe"
)

// connection is the address of libav's context for one HTTP connection. It is never read through.
type connection uintptr

// bodyState says how an HTTP body will end, or that it has. Its zero stands for one that has a length.
type bodyState int

const (
	// A chunked body is unfinished until its last chunk.
	unfinished bodyState = iota + 1
	finished
	// An unbounded one ends with its connection, which libav takes for an error.
	unbounded
)

// transfer is a file or a download that libav has opened.
type transfer struct {
	url string
	// connections has several for a protocol that joins others.
	connections []connection
	// ranged says that only a part was asked for.
	ranged bool
	// reused says that HLS may send further requests over it, and so forget how the last one ended.
	reused bool
	// isPlaylist says that it is one of HLS, which is always read to its end.
	isPlaylist bool
	judged     bool
}

// transfers finds the files and downloads of one input that are missing or incomplete. It hears of those
// that libav uses within follow.
type transfers struct {
	open    map[*C.AVIOContext]*transfer
	opening *transfer
	// bodies has those with no length. libav takes a chunked one that closes early for complete.
	bodies   map[connection]bodyState
	segments segments
	// loss is the first that has not been taken.
	loss   error
	handle cgo.Handle
}

func newTransfers(format *C.AVFormatContext) *transfers {
	t := &transfers{open: map[*C.AVIOContext]*transfer{}, bodies: map[connection]bodyState{}}
	t.handle, t.segments = cgo.NewHandle(t), newSegments(t.lose)
	C.gf_transfer_install(format)
	return t
}

func (t *transfers) close() { t.handle.Delete() }

// follow runs a call that may read.
func (t *transfers) follow(call func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	previous := C.gf_transfer_follow(C.uintptr_t(t.handle))
	defer C.gf_transfer_follow(previous)
	err := call()
	t.segments.settle()
	t.judgeReused()
	return err
}

func (t *transfers) lose(err error) { t.loss = cmp.Or(t.loss, err) }

func (t *transfers) takeLoss() (loss error) {
	loss, t.loss = t.loss, nil
	return loss
}

func (t *transfers) judgeReused() {
	for pb, tr := range t.open {
		if tr.reused {
			t.judge(pb, tr)
		}
	}
}

func (t *transfers) judge(pb *C.AVIOContext, tr *transfer) {
	if err := t.breach(pb, tr); err != nil && !tr.judged {
		tr.judged = true
		t.lose(&brokenError{cmp.Or(locationOf(pb), tr.url, "a part of it"), err, tr.isPlaylist})
	}
}

// breach returns why a transfer has ended before its end, if it has.
func (t *transfers) breach(pb *C.AVIOContext, tr *transfer) error {
	if err := t.failure(pb, tr); err != nil && !errors.Is(err, ErrExit) {
		return err
	}
	if pb.eof_reached == 0 && !tr.isPlaylist {
		return nil
	}
	// The protocol crypto takes any failure under it for the end.
	const maxPadding = 16
	isShort := strings.HasPrefix(tr.url, "crypto") && !tr.ranged && C.gf_transfer_size(pb)-pb.pos > maxPadding
	if t.hasBody(tr, unfinished) || isShort {
		return io.ErrUnexpectedEOF
	}
	if pb.bytes_read == 0 && pb.eof_reached != 0 {
		return errors.New("it is empty")
	}
	// Some servers give every file this type, so only one that is small and cannot be MPEG-TS counts.
	const largestPage, packetSize = 32 << 10, 188
	if tr.reused && !tr.isPlaylist && pb.bytes_read < largestPage && pb.bytes_read%packetSize != 0 && pb.bytes_read%aes.BlockSize != 0 &&
		strings.HasPrefix(httpOption(pb, "mime_type"), "text/html") {
		return errors.New("the server sent a web page in its place")
	}
	return nil
}

// breachOf is for the input's own transfer, which stays open.
func (t *transfers) breachOf(pb *C.AVIOContext) error {
	if tr := t.open[pb]; tr != nil {
		if err := t.breach(pb, tr); err != nil {
			return &brokenError{what: "the download", cause: err}
		}
	}
	return nil
}

func (t *transfers) hasBody(tr *transfer, state bodyState) bool {
	return tr != nil && slices.ContainsFunc(tr.connections, func(c connection) bool { return t.bodies[c] == state })
}

// failure returns the error that reading has met, if any. tr may be nil.
func (t *transfers) failure(pb *C.AVIOContext, tr *transfer) error {
	if pb == nil || pb.error >= 0 || Error(pb.error) == ErrEOF || Error(pb.error) == ErrAgain || t.isPastEnd(pb, tr) {
		return nil
	}
	return Error(pb.error)
}

// isPastEnd knows the error with which libav ends an unbounded body, and FFmpeg 9 a chunked one.
func (t *transfers) isPastEnd(pb *C.AVIOContext, tr *transfer) bool {
	return tr != nil && len(tr.connections) == 1 && (t.hasBody(tr, finished) || t.hasBody(tr, unbounded)) && pb.error == -C.EIO
}

func locationOf(pb *C.AVIOContext) string { return httpOption(pb, "location") }

func httpOption(pb *C.AVIOContext, name string) string {
	value := C.gf_transfer_option(pb, cString(name))
	defer C.av_free(unsafe.Pointer(value))
	return C.GoString(value)
}

func (t *transfers) closing(pb *C.AVIOContext) {
	tr := t.open[pb]
	if tr == nil {
		tr = &transfer{connections: []connection{connection(pb.opaque)}}
	}
	t.judge(pb, tr)
	for _, c := range tr.connections {
		delete(t.bodies, c)
	}
	delete(t.open, pb)
}

func (t *transfers) hearHeader(c connection, line string) {
	switch header := headerIn(line); {
	case strings.HasPrefix(header, "http/"):
		t.bodies[c] = unbounded
		if t.opening != nil && !slices.Contains(t.opening.connections, c) {
			t.opening.connections = append(t.opening.connections, c)
		}
	case strings.HasPrefix(header, "transfer-encoding:") && strings.Contains(header, "chunked"):
		t.bodies[c] = unfinished
	case strings.HasPrefix(header, "content-length:") && t.bodies[c] == unbounded:
		delete(t.bodies, c)
	}
}

// hearNested notes a file of a concat list, which is opened with neither of the callbacks.
func (t *transfers) hearNested(format *C.AVFormatContext) {
	pb := format.pb
	if pb == nil || pb.av_class == nil || t.open[pb] != nil {
		return
	}
	t.open[pb] = &transfer{url: C.GoString(format.url)}
	if locationOf(pb) != "" {
		t.open[pb].connections = []connection{connection(pb.opaque)}
	}
}

func followerOf(handle C.uintptr_t) *transfers { return cgo.Handle(handle).Value().(*transfers) }

//export gfTransferOpening
func gfTransferOpening(follower C.uintptr_t, url *C.char, ranged C.bool) {
	t := followerOf(follower)
	t.opening = &transfer{url: C.GoString(url), ranged: bool(ranged)}
}

// triesNames has the formats that look for files which need not exist. They report those that must.
var triesNames = []string{"image2", "mlv", "mov,mp4,m4a,3gp,3g2,mj2"}

//export gfTransferOpened
func gfTransferOpened(follower C.uintptr_t, format *C.AVFormatContext, pb *C.AVIOContext, result C.int) {
	t := followerOf(follower)
	tr, name := t.opening, InputFormat{format.iformat}.Name()
	isInput := pb == format.pb
	switch t.opening = nil; {
	case pb != nil:
		tr.reused = name == "hls" && !isInput
		tr.isPlaylist = tr.reused && !t.segments.isRequesting()
		t.open[pb] = tr
	case t.segments.explain(tr.url, Error(result)):
	case !isInput && !slices.Contains(triesNames, name):
		t.lose(missing(tr.url, Error(result)))
	}
}

//export gfTransferClosing
func gfTransferClosing(follower C.uintptr_t, pb *C.AVIOContext) { followerOf(follower).closing(pb) }

//export gfTransferCue
func gfTransferCue(follower C.uintptr_t, cue C.gf_cue, context unsafe.Pointer, text *C.char, lineNumber C.int64_t) {
	t, line := followerOf(follower), strings.TrimSpace(C.GoString(text))
	switch cue {
	case C.GF_CUE_HTTP_HEADER:
		t.hearHeader(connection(context), line)
	case C.GF_CUE_HTTP_CHUNK:
		if isLastChunk(line) {
			t.bodies[connection(context)] = finished
		}
	case C.GF_CUE_HLS_REQUEST, C.GF_CUE_DASH_REQUEST:
		t.judgeReused()
		t.segments.hearRequest(line, int64(lineNumber))
	case C.GF_CUE_HLS_FAILURE, C.GF_CUE_DASH_FAILURE:
		t.segments.hearFailure(int64(lineNumber))
	case C.GF_CUE_NESTED_INPUT:
		t.hearNested((*C.AVFormatContext)(context))
	case C.GF_CUE_CLOSE:
		// This is the only sign of what is closed without the callback.
		if pb := (*C.AVIOContext)(context); t.open[pb] != nil {
			t.closing(pb)
		}
	}
}

// brokenError says that a transfer began, and did not come to its end.
type brokenError struct {
	what       string
	cause      error
	isPlaylist bool
}

func (e *brokenError) Error() string {
	return fmt.Sprintf("%s broke off before its end (%v)", e.what, e.cause)
}

func (e *brokenError) Unwrap() error { return e.cause }

// missing takes a nil cause, since libav does not always tell it.
func missing(url string, cause error) error {
	if cause == nil {
		return fmt.Errorf("it needs %s and cannot open it", url)
	}
	return fmt.Errorf("it needs %s and cannot open it (%w)", url, cause)
}
