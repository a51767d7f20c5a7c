package decode

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gofilter/gofilter/internal/av"
)

// A stream passes from hardware to software when that fails or may give other pixels, and back at the next
// keyframe. The new decoder starts from the history, so the frames are those that software alone would give.

const (
	// maxHistoryBytes holds 25 s at 20 Mbit/s.
	maxHistoryBytes = 64 << 20
	// maxRefusals is how many pictures in a row may be taken for damage where software cannot take over.
	maxRefusals = 300
)

// startEngine leaves the decoder in software for good if the engine cannot be opened.
func (d *Decoder) startEngine() {
	stream := d.Stream
	// Only libav's own decoder, which has the codec's name, can drive hardware.
	codec, found := av.FindDecoder(stream.Codec.String())
	if !found {
		d.fallback, d.engine = fmt.Errorf("%s is not used for %v", d.engine.name, stream.Codec), nil
		return
	}
	options := maps.Clone(d.options)
	maps.DeleteFunc(options, func(name, _ string) bool { return !slices.Contains(parserOptions, name) })
	accelerated, err := av.OpenDecoder(av.DecoderConfig{
		Codec: codec, Stream: stream, Device: d.engine.context, ExtraSurfaces: d.engine.mostLent, Scope: d.Scope, MaxPixels: d.Limits.FramePixels,
		Options: codec.Taken(options),
	})
	if err != nil {
		d.fallback, d.engine = err, nil
		return
	}
	d.pastComplaints += d.codec.Complaints()
	d.replace(accelerated, &hardware{engine: d.engine})
}

// objectionTo says why a stream is to be decoded in software from its start.
func (d *Decoder) objectionTo(e *engine) error {
	for _, name := range d.options.Names() {
		if !worksInHardware(name, d.options[name]) {
			return fmt.Errorf("%s does not follow %s", e.name, d.Option(name))
		}
	}
	switch stream := d.Stream; {
	case hasWebMAlpha(stream):
		return errors.New(e.name + " would leave its alpha out")
	case d.Input.Kind.IsRealTime() && resizesFreely(stream.Codec):
		return fmt.Errorf("live %v can change its size with no keyframe, which %s cannot follow", stream.Codec, e.name)
	default:
		return e.objection(stream.Codec, av.Size{Width: stream.Width, Height: stream.Height}, stream.Pixel)
	}
}

// retreat hands the stream to software. The engine is tried again only if it has given a frame.
func (d *Decoder) retreat(reason error) error {
	d.scratch.Unref()
	software, err := d.openSoftware()
	if err != nil {
		return err
	}
	if !d.hardware.worked {
		d.engine = nil
	}
	if d.damage.decoded && d.fallback == nil {
		d.Infof("decoding part of %s with %s, because %v", d.Input, d.software.Name(), reason)
	}
	d.fallback = reason
	d.replace(software, nil)
	return nil
}

func (d *Decoder) replace(codec *av.Decoder, on *hardware) {
	d.codec.Close()
	d.hardware.close()
	d.codec, d.hardware = codec, on
	d.history.rewind()
}

// admit reports whether the frame in d.scratch is to be passed on.
func (d *Decoder) admit() (bool, error) {
	codec, isOld := d.Stream.Codec, d.history.isOld(d.scratch)
	isStart := !isOld && d.history.reach(d.scratch)
	if d.hardware != nil {
		if reason := d.hardware.check(codec, d.codec, d.scratch); reason != nil && !d.history.broken {
			return false, d.retreat(reason)
		}
	} else if isStart && d.engine != nil {
		width, height := d.scratch.Size()
		d.engineDue = d.engine.objection(codec, av.Size{Width: width, Height: height}, d.scratch.PixelFormat()) == nil
	}
	if isOld {
		d.scratch.Unref()
	} else {
		d.history.give()
	}
	return !isOld, nil
}

// boundHistory is called before each new packet. A live stream has no time to catch up, so it keeps its
// packets only until their first frame.
func (d *Decoder) boundHistory() error {
	stream, tooLong := d.Stream, d.history.bytes > maxHistoryBytes
	switch {
	case tooLong && d.hardware != nil && resizesFreely(stream.Codec):
		d.engine = nil
		return d.retreat(fmt.Errorf("its keyframes are far apart, and %s cannot follow %v that changes its size between them", d.hardware.name, stream.Codec))
	case tooLong, d.engine == nil, d.history.broken, d.Input.Kind.IsRealTime() && d.history.given > 0:
		d.history.forget()
	}
	return nil
}

// engineFailed returns an error only if the job cannot go on.
func (d *Decoder) engineFailed(err error) error {
	driver, fromDriver := errors.AsType[*av.DriverError](err)
	if fromDriver {
		err = driver
	}
	if stream := d.Stream; !d.history.broken && !d.damage.decoded {
		return d.retreat(fmt.Errorf("%s cannot decode this %v %dx%d %v (%w)", d.hardware.name, stream.Codec, stream.Width, stream.Height, stream.Pixel, err))
	} else if !d.history.broken {
		return d.retreat(fmt.Errorf("%s cannot decode a picture (%w)", d.hardware.name, err))
	}
	d.hardware.refused++
	if errors.Is(err, av.ErrInvalidData) || fromDriver && driver.IsOfOnePicture() && d.hardware.refused <= maxRefusals {
		return d.damage.note(err)
	}
	return fmt.Errorf("%s failed: %w; %s decodes in software", d.hardware.name, err, d.Say("Input.NoNVDEC without VAAPI", "-hwaccel none before -i"))
}

// history keeps the packets since the last keyframe that was shown, so that another decoder can take over
// with no frame lost or repeated. Packets are numbered from the start of the stream.
type history struct {
	packets []av.Packet
	first   int64
	bytes   int
	// sent counts the packets that the present decoder has had.
	sent int
	// broken says that the packets start nowhere that a decoder could.
	broken bool
	// cut says that they start at a keyframe, and not at the start. given counts the frames from that one on,
	// and is 0 while it is pending.
	cut, pending bool
	given        int

	// After a rewind, all frames before the keyframe are old, and then so many more.
	awaitsKey bool
	old       int
}

// add takes over a packet.
func (h *history) add(packet av.Packet) {
	if h.broken && packet.IsKey() {
		h.broken, h.cut, h.pending, h.given = false, true, true, 0
	}
	h.packets, h.bytes = append(h.packets, packet), h.bytes+packet.Size()
}

func (h *history) hasUnsent() bool { return h.sent < len(h.packets) }

// nextUnsent lends a packet.
func (h *history) nextUnsent() (packet av.Packet, number int64) {
	h.sent++
	return h.packets[h.sent-1], h.first + int64(h.sent-1)
}

// rewind is for a new decoder.
func (h *history) rewind() { h.sent, h.awaitsKey, h.old = 0, h.cut, h.given }

// isOld reports whether an earlier decoder has given the frame. It must be asked once of each.
func (h *history) isOld(f av.Frame) bool {
	if h.awaitsKey = h.awaitsKey && !f.IsKeyPicture(); h.awaitsKey {
		return true
	}
	if h.old == 0 {
		return false
	}
	h.old--
	return true
}

// reach is told of each new frame, and reports whether the packets now start with it. Every picture
// that needs what came before a keyframe is shown before it.
func (h *history) reach(f av.Frame) (starts bool) {
	index := int(f.PacketNumber() - h.first)
	switch {
	case h.broken || index < 0 || index >= h.sent || !h.packets[index].IsKey():
		return false
	case f.IsKeyPicture():
		for _, earlier := range slices.Backward(h.packets[:index]) {
			h.packets[index].InheritHeader(earlier)
		}
		h.drop(index)
		h.cut, h.pending, h.given = true, false, 0
		return true
	case index == 0 && h.pending:
		h.forget() // it only begins a gradual refresh
	}
	return false
}

// give counts a frame that is passed on.
func (h *history) give() {
	if !h.pending {
		h.given++
	}
}

// forget frees the packets, once all have been sent.
func (h *history) forget() {
	if !h.hasUnsent() {
		h.drop(len(h.packets))
		h.broken = true
	}
}

func (h *history) drop(count int) {
	for _, packet := range h.packets[:count] {
		h.bytes -= packet.Size()
		packet.Free()
	}
	h.packets = slices.Delete(h.packets, 0, count)
	h.first, h.sent = h.first+int64(count), h.sent-count
}

func (h *history) close() { h.drop(len(h.packets)) }
