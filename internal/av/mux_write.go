package av

// #include "io.h"
import "C"

import (
	"cmp"
	"io"
	"runtime/cgo"
	"unsafe"
)

func (m *Muxer) call(action func() C.int) error {
	err := Explain(func() error { return check(action()) })
	return cmp.Or(m.uploads.failure(), err)
}

// setURL is for the formats that open the output, or open it again.
func (m *Muxer) setURL(url string) error {
	C.av_free(unsafe.Pointer(m.c.url))
	if m.c.url = C.av_strdup(cString(url)); m.c.url == nil {
		return ErrNoMemory
	}
	return nil
}

// SetOptions changes options of the format.
func (m *Muxer) SetOptions(options Options) error { return options.set(unsafe.Pointer(m.c)) }

// Open opens url with the options of its protocol, unless the format does that itself.
func (m *Muxer) Open(url string, protocolOptions Options) error {
	if err := m.setURL(url); err != nil || (OutputFormat{m.c.oformat}).OpensFiles() {
		return err
	}
	var options *C.AVDictionary
	defer C.av_dict_free(&options)
	protocolOptions.store(&options)
	return m.call(func() C.int {
		return C.avio_open2(&m.c.pb, m.c.url, writingFlags(url, options), &m.c.interrupt_callback, &options)
	})
}

type customOutput struct {
	writer io.WriteCloser
	handle cgo.Handle
}

// OpenOn is Open for a writer, which the muxer takes over. It seeks if that is an io.Seeker, and opens nothing
// else if it is a Rereader.
func (m *Muxer) OpenOn(url string, writer io.WriteCloser) error {
	m.custom = &customOutput{writer, cgo.NewHandle(writer)}
	_, seeks := writer.(io.Seeker)
	if m.c.pb = C.gf_writer_open(C.uintptr_t(m.custom.handle), C.bool(seeks)); m.c.pb == nil {
		return ErrNoMemory
	}
	if _, rereads := writer.(Rereader); rereads {
		C.gf_writer_reopens(m.c)
	}
	return m.setURL(url)
}

// WriteHeader starts the output, once it is open and its streams are described.
func (m *Muxer) WriteHeader() error {
	return m.call(func() C.int {
		result := C.avformat_write_header(m.c, nil)
		m.unfinished = result >= 0
		return result
	})
}

// Write empties a packet, whose times count in the stream's time base, into the file. The muxer
// keeps it until it can be put in order with those of the other streams.
func (m *Muxer) Write(stream MuxStream, packet Packet) error {
	packet.c.stream_index, packet.c.pos = stream.c.index, -1
	return m.call(func() C.int { return C.av_interleaved_write_frame(m.c, packet.c) })
}

// WriteAtOnce is Write for a format that keeps its streams apart, and so needs them in no order.
func (m *Muxer) WriteAtOnce(stream MuxStream, packet Packet) error {
	packet.c.stream_index, packet.c.pos = stream.c.index, -1
	return m.call(func() C.int { return C.av_write_frame(m.c, packet.c) })
}

// Flush gives the system all that has been written, without waiting for other streams to catch up.
func (m *Muxer) Flush() error {
	return m.call(func() C.int {
		result, file := C.av_interleaved_write_frame(m.c, nil), m.c.pb
		// The first flush of an MP4 with delay_moov writes only the header. Of the formats that open their
		// own files, some claim to take a flush and crash on one.
		for pass := 0; file != nil && pass < 2 && result >= 0; pass++ {
			result = C.av_write_frame(m.c, nil)
		}
		if file == nil || result < 0 {
			return result
		}
		C.avio_flush(file)
		return file.error
	})
}

// Finish writes the packets that were kept and the trailer, and closes the file.
func (m *Muxer) Finish() error {
	m.unfinished = false
	err := m.call(func() C.int { return C.av_write_trailer(m.c) })
	if m.size = m.Size(); err == nil && m.c.pb != nil && m.custom == nil {
		err = m.answers.conclude(m.c.pb)
	}
	if err != nil {
		return err
	}
	return m.call(m.closeFile)
}

// Size returns how many bytes have been written, or 0 for a format that opens its own files.
func (m *Muxer) Size() int64 {
	file := m.c.pb
	if file == nil || (OutputFormat{m.c.oformat}).OpensFiles() {
		return m.size
	}
	m.size = max(m.size, int64(file.pos)+int64(uintptr(unsafe.Pointer(file.buf_ptr))-uintptr(unsafe.Pointer(file.buffer))))
	return m.size
}

func (m *Muxer) closeFile() C.int {
	switch {
	case m.custom != nil:
		C.gf_io_close(m.c.pb)
		err := m.custom.writer.Close()
		m.custom.handle.Delete()
		m.c.pb, m.custom = nil, nil
		return systemResult(0, err)
	case (OutputFormat{m.c.oformat}).OpensFiles():
		return 0
	}
	return C.avio_closep(&m.c.pb)
}

// Abandon closes a file that was not finished. Only Close may follow.
func (m *Muxer) Abandon() {
	Capture(func() { m.closeFile() }) // it can only repeat why it failed
}

// Close frees the muxer, and abandons a file that was not finished. Its context should have ended.
func (m *Muxer) Close() {
	// Only the trailer ends the thread of fifo, which tee may use too.
	if name := (OutputFormat{m.c.oformat}).Name(); m.unfinished && (name == "fifo" || name == "tee") {
		Capture(func() { C.av_write_trailer(m.c) })
	}
	m.Abandon()
	C.avformat_free_context(m.c)
	m.interrupt.Delete()
	m.uploads.close()
}
