package av

// #include "io.h"
import "C"

import (
	"errors"
	"strings"
)

// This file has what concerns the inputs that we read for libav: a pipe and a Reader.

// ErrIndexAtEnd is the failure of an MP4 that would have to go back for its packets, and cannot.
var ErrIndexAtEnd = errors.New("it is an MP4 with its index at the end, which needs seeking")

func (d *Demuxer) openOwn(config DemuxerConfig) error {
	switch {
	case config.Pipe != nil:
		d.own = C.gf_pipe_open(C.int(config.Pipe.Fd()), d.c.interrupt_callback)
	case config.Reader != nil:
		d.reader.Reader = config.Reader
		d.own, d.handle = d.reader.open()
	default:
		return nil
	}
	if d.c.pb = d.own; d.own == nil {
		return ErrNoMemory
	}
	return nil
}

// checkOrder finds an MP4 whose packets were passed on the way to its index. libav would take each for damage.
func (d *Demuxer) checkOrder() error {
	if d.own == nil || d.isSeekable() || !strings.HasPrefix(d.Format.Name(), "mov") {
		return nil
	}
	for _, stream := range streamsOf(d.c) {
		if first := C.avformat_index_get_entry(stream, 0); first != nil && first.pos < C.gf_io_oldest(d.own) {
			return ErrIndexAtEnd
		}
	}
	return nil
}

// explainByReader replaces whatever libav has made of the Reader's failure.
func (d *Demuxer) explainByReader(err error) error {
	switch {
	case err == nil || d.reader.failure == nil:
		return err
	case d.cancelled() != nil:
		return ErrExit
	}
	return d.reader.failure
}

// isVague reports whether too little has been read of a stream to describe it.
func (s *Stream) isVague() bool {
	return s.Kind == VideoStream && (s.Width == 0 || s.Pixel < 0) || s.Kind == AudioStream && s.Channels == 0
}
