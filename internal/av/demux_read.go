package av

// #include "media.h"
import "C"

import (
	"errors"
	"log/slog"
	"slices"
)

// mostFruitlessReads ends the search for the next good packet, if it reads no new byte.
const mostFruitlessReads = 1000

// Read returns the next packet, which the caller frees, or ErrEOF. A device may return ErrAgain. It
// passes over damage, and counts it.
func (d *Demuxer) Read() (Packet, error) {
	packet, messages, err := d.readOnce()
	if err != nil && !d.isDamage(err) && !errors.Is(err, ErrAgain) && !errors.Is(err, ErrEOF) {
		if isTimeout(err) {
			return packet, err // the messages are only about being interrupted
		}
		return packet, explained(err, messages)
	}
	for _, message := range messages {
		message.log()
	}
	if d.isDamage(err) || err == nil && d.isCutShort(packet) || slices.ContainsFunc(messages, Message.isError) {
		d.damage++
	}
	for fruitless := 0; d.isDamage(err); fruitless++ {
		if fruitless == mostFruitlessReads {
			return packet, ErrEOF
		}
		before := d.bytesRead()
		if packet, _, err = d.readOnce(); d.bytesRead() != before {
			fruitless = 0
		}
	}
	return packet, err
}

// Damage returns the number of places at which the input was found to be damaged or cut off.
func (d *Demuxer) Damage() int { return d.damage }

func (d *Demuxer) readOnce() (packet Packet, messages []Message, err error) {
	messages = Capture(func() {
		err = d.watchdog.watch(func() (err error) {
			packet, err = fillPacket(func(c *C.AVPacket) C.int { return C.av_read_frame(d.c, c) })
			return d.explainByConnection(err)
		})
	})
	return packet, messages, err
}

// explainByConnection finds the failure that a format has taken for the end, or for damage.
func (d *Demuxer) explainByConnection(err error) error {
	if err == nil || errors.Is(err, ErrAgain) {
		return err
	}
	if d.cancelled() != nil {
		return ErrExit
	}
	if d.connectionFailed() {
		return Error(d.c.pb.error)
	}
	return err
}

func (d *Demuxer) connectionFailed() bool {
	return d.c.pb != nil && d.c.pb.error < 0 && Error(d.c.pb.error) != ErrEOF && Error(d.c.pb.error) != ErrAgain
}

// isDamage reports whether an error is about the bytes that were read. Formats have many codes for that,
// among them EIO. Those that open other files or connections pass on their failures as well.
func (d *Demuxer) isDamage(err error) bool {
	is := func(target Error) bool { return errors.Is(err, target) }
	switch {
	case err == nil, isTimeout(err), d.connectionFailed(), slices.ContainsFunc([]Error{ErrEOF, ErrAgain, ErrExit}, is):
		return false
	case is(ErrNoMemory) && !hasRoomForAnyPacket():
		return false
	case d.c.pb == nil, slices.Contains([]string{"concat", "hls", "dash", "imf", "sdp"}, d.Format.Name()):
		return is(ErrInvalidData)
	}
	return true
}

// hasRoomForAnyPacket tells a real lack of memory from a damaged length, which libav reports alike.
func hasRoomForAnyPacket() bool {
	const largest = 1 << 30
	room := C.av_malloc(largest) // never touched
	defer C.av_free(room)
	return room != nil
}

// isCutShort leaves out bare sound in a pipe, whose length is unknown, and whose last packet is always marked.
// It also leaves out raw video, whose decoder reports a short frame with a better hint.
func (d *Demuxer) isCutShort(packet Packet) bool {
	isPipedSound := len(d.Streams) == 1 && d.Streams[0].Kind == AudioStream && !d.isSeekable()
	return packet.c.flags&C.AV_PKT_FLAG_CORRUPT != 0 && !isPipedSound && d.Format.Name() != "rawvideo"
}

func (d *Demuxer) bytesRead() int64 {
	if d.c.pb == nil {
		return 0
	}
	return int64(d.c.pb.bytes_read)
}

func (m Message) isError() bool { return m.Level >= slog.LevelError }
