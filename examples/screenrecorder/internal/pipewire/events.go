package pipewire

// #include "consumer.h"
import "C"

import (
	"errors"
	"fmt"
	"runtime/cgo"
	"slices"
)

func streamOf(owner C.uintptr_t) *Stream { return cgo.Handle(owner).Value().(*Stream) }

//export onEnd
func onEnd(owner C.uintptr_t, cause *C.char) {
	err := errors.New("the stream has ended")
	if cause != nil {
		err = fmt.Errorf("%w (%s)", err, C.GoString(cause))
	}
	streamOf(owner).End(err)
}

//export onAddBuffer
func onAddBuffer(owner C.uintptr_t, raw *C.struct_pw_buffer, format *C.struct_spa_video_info_raw) {
	s := streamOf(owner)
	if b, err := mapBuffer(raw, format); err != nil {
		s.End(err)
	} else {
		s.buffers[raw] = b
	}
}

//export onRemoveBuffer
func onRemoveBuffer(owner C.uintptr_t, raw *C.struct_pw_buffer) {
	s := streamOf(owner)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held == raw {
		// The next picture may be long in coming, or never come.
		s.held, s.picture.pixels = nil, slices.Clone(s.picture.pixels)
	}
	if b := s.buffers[raw]; b != nil {
		b.unmap()
		delete(s.buffers, raw)
	}
}

// onBuffer returns the buffer that the producer may have back, or nil. It keeps the new one if that has a picture.
//
//export onBuffer
func onBuffer(owner C.uintptr_t, raw *C.struct_pw_buffer) (spent *C.struct_pw_buffer) {
	s := streamOf(owner)
	s.mu.Lock()
	defer s.mu.Unlock()
	b := s.buffers[raw]
	if s.failure != nil || b.isVoid() {
		return raw
	}
	if s.config.Cursor {
		s.cursor.update(b.meta(C.SPA_META_Cursor))
	}
	if spent = raw; b.hasPicture() {
		next, err := b.picture()
		if err != nil {
			s.end(err)
			return raw
		}
		s.show(next, b.damage())
		spent, s.held = s.held, raw
	}
	if s.isStale() {
		s.rouse()
	}
	return spent
}
