package av

// #include "av.h"
import "C"

import "syscall"

// Error is a negative libav result. One that stands for a system error unwraps to its syscall.Errno.
type Error int

// The results that callers tell apart.
const (
	ErrAgain       = -Error(C.EAGAIN)
	ErrNoMemory    = -Error(C.ENOMEM)
	ErrInvalid     = -Error(C.EINVAL)
	ErrEOF         = Error(C.AVERROR_EOF)
	ErrExit        = Error(C.AVERROR_EXIT)
	ErrInvalidData = Error(C.AVERROR_INVALIDDATA)
)

// libav's own codes are four-character tags, which lie far beyond this.
const largestErrno = 4095

func (e Error) Error() string {
	var text [C.AV_ERROR_MAX_STRING_SIZE]C.char
	C.av_strerror(C.int(e), &text[0], C.size_t(len(text)))
	return C.GoString(&text[0])
}

func (e Error) Unwrap() error {
	if -e > largestErrno {
		return nil
	}
	return syscall.Errno(-e)
}

func check(result C.int) error {
	switch {
	case result >= 0:
		return nil
	case Error(result) == ErrAgain:
		return ErrAgain // a constant needs no allocation
	default:
		return Error(result)
	}
}
