package av

// #include "media.h"
import "C"

import (
	"cmp"
	"errors"
	"slices"
)

// maxFruitlessReads ends the search for the next good packet, if it reads no new byte.
const maxFruitlessReads = 1000

// Read returns the next packet, which the caller frees, or ErrEOF. A device may return ErrAgain. It
// passes over damage, and counts it. A download that breaks off is an error. So is a part that is missing, if
// the input HasEnd; otherwise that is damage too.
func (d *Demuxer) Read() (Packet, error) {
	damage := d.damage
	packet, err := d.readPastDamage()
	switch {
	case d.reader.failure != nil && (err != nil || d.damage > damage):
		packet.Free()
		d.damage = damage
		return Packet{}, d.explainByReader(d.reader.failure)
	case err == nil:
		d.heap.note(packet)
		d.noteExtent(packet)
		d.joinGrid(packet)
	case errors.Is(err, ErrEOF) && d.cutOff != nil:
		return packet, d.cutOff
	case errors.Is(err, ErrEOF):
		d.noteEnd()
	default:
		return packet, err
	}
	if loss := d.takeLoss(); loss != nil {
		packet.Free()
		return Packet{}, loss
	}
	return packet, err
}

func (d *Demuxer) readPastDamage() (Packet, error) {
	packet, messages, err := d.readOnce()
	if err != nil && !d.isDamage(err) && !errors.Is(err, ErrAgain) && !errors.Is(err, ErrEOF) {
		if isTimeout(err) {
			return packet, err // the messages are only about being interrupted
		}
		return packet, explained(err, messages)
	}
	if len(messages) > 0 && d.cancelled() != nil { // they tell of a packet that this has cut short
		packet.Free()
		return Packet{}, ErrExit
	}
	for _, message := range messages {
		message.log()
	}
	refused := d.isDamage(err) && !d.transfers.segments.mayHaveEnded()
	if refused || err == nil && d.isCutShort(packet) || slices.ContainsFunc(messages, d.tellsOfDamage) {
		if d.cancelled() != nil { // that is what has cut the packet short
			packet.Free()
			return Packet{}, ErrExit
		}
		d.damage++
	}
	for fruitless := 0; d.isDamage(err); fruitless++ {
		if fruitless == maxFruitlessReads {
			return packet, ErrEOF
		}
		before := d.bytesRead()
		if packet, _, err = d.readOnce(); d.bytesRead() != before {
			fruitless = 0
		}
	}
	return packet, err
}

func (d *Demuxer) readOnce() (packet Packet, messages []Message, err error) {
	messages = Capture(func() {
		err = d.call(func() (err error) {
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
	if failure := d.connectionFailure(); failure != nil {
		return failure
	}
	if d.transfers.isPastEnd(d.c.pb, d.transfers.open[d.c.pb]) && errors.Is(err, Error(d.c.pb.error)) {
		return ErrEOF
	}
	d.cutOff = cmp.Or(d.cutOff, d.transfers.breachOf(d.c.pb))
	if d.Format.Name() == "mpjpeg" && d.c.pb.eof_reached != 0 {
		return ErrEOF // it refuses the boundary that follows the last picture
	}
	return err
}

func (d *Demuxer) connectionFailure() error {
	return d.transfers.failure(d.c.pb, d.transfers.open[d.c.pb])
}

// isDamage reports whether an error is about the bytes that were read. Formats have many codes for that,
// among them EIO. Those that open other files or connections pass on their failures as well.
func (d *Demuxer) isDamage(err error) bool {
	is := func(target Error) bool { return errors.Is(err, target) }
	switch {
	case err == nil, isTimeout(err), d.connectionFailure() != nil, slices.ContainsFunc([]Error{ErrEOF, ErrAgain, ErrExit}, is):
		return false
	case is(ErrNoMemory) && !hasRoomForAnyPacket():
		return false
	case d.c.pb == nil, d.Format.describesOthers():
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

func (d *Demuxer) bytesRead() int64 {
	if d.c.pb == nil {
		return 0
	}
	return int64(d.c.pb.bytes_read)
}
