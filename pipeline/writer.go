package pipeline

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofilter/gofilter/internal/av"
)

// longestHold is how long the packets of a live job wait for another stream's first frame.
const longestHold = time.Second

// writer lets the tracks of an output share its destinations and its application. A header describes every
// stream, and an encoder is final only at its first frame, so packets are held until all are described.
type writer struct {
	packets, bytes atomic.Int64
	// overdue is closed when the streams must be described without their first frames.
	overdue chan struct{}

	// container holds the descriptions of the streams. Outside a tee it is also the one destination, unless
	// the output has no URL. tap is nil if the output gives out no Packets.
	container    *container
	destinations []*destination
	tap          *packetTap
	live         bool

	mu        sync.Mutex
	streams   []av.MuxStream
	described []bool
	held      []streamPacket
	patience  *time.Timer
	started   bool
	// failure is final: nothing is passed on after it.
	failure error
}

// streamPacket is a packet with its stream, and the time base that it counts in.
type streamPacket struct {
	stream   av.MuxStream
	packet   av.Packet
	timeBase av.Rational
}

func (w *writer) addStream(stream av.MuxStream) {
	w.streams, w.described = append(w.streams, stream), append(w.described, false)
}

func (w *writer) locked(action func() error) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure == nil {
		w.failure = action()
	}
	return w.failure
}

// describe calls a function that fills in the stream's parameters.
func (w *writer) describe(stream av.MuxStream, fill func() error) error {
	return w.locked(func() error {
		w.described[stream.Index()] = true
		if err := fill(); err != nil || len(w.held) == 0 {
			return err
		}
		return w.release()
	})
}

// write takes over a packet whose times count in timeBase.
func (w *writer) write(stream av.MuxStream, packet av.Packet, timeBase av.Rational) error {
	w.packets.Add(1)
	w.bytes.Add(int64(packet.Size()))
	w.mu.Lock()
	w.held = append(w.held, streamPacket{stream, packet, timeBase})
	w.mu.Unlock()
	return w.locked(w.release)
}

// release passes on the packets that are held, if it can.
func (w *writer) release() error {
	if slices.Contains(w.described, false) {
		if w.live && w.patience == nil {
			w.patience = time.AfterFunc(longestHold, func() { close(w.overdue) })
		}
		return nil
	}
	if !w.started {
		if err := w.start(); err != nil {
			return err
		}
	}
	for len(w.held) > 0 {
		next := w.held[0]
		w.held = w.held[1:]
		err := w.pass(next)
		if next.packet.Free(); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) start() error {
	w.started = true
	for i := 0; w.tap != nil && i < len(w.streams); i++ {
		if err := w.tap.add(w.streams[i]); err != nil {
			return err
		}
	}
	return w.each(func(d *destination) error { return d.start(w.container) })
}

func (w *writer) each(action func(*destination) error) error {
	for _, d := range w.destinations {
		if err := action(d); err != nil {
			return err
		}
	}
	return nil
}

// isLost reports whether nothing is left to take the packets.
func (w *writer) isLost() bool {
	return w.tap == nil && len(w.destinations) > 0 && !slices.ContainsFunc(w.destinations, func(d *destination) bool { return !d.isLost() })
}

func (w *writer) pass(p streamPacket) error {
	if w.tap != nil {
		if err := w.tap.pass(p); err != nil {
			return err
		}
	}
	return w.each(func(d *destination) error { return d.write(p) })
}

func (w *writer) finish() error {
	return w.locked(func() error {
		if err := w.release(); err != nil {
			return err
		}
		return w.each((*destination).finish)
	})
}

func (w *writer) close() {
	if w.patience != nil {
		w.patience.Stop()
	}
	for _, held := range w.held {
		held.packet.Free()
	}
	if w.tap != nil {
		w.tap.close()
	}
	for _, d := range w.destinations {
		d.close()
	}
	if !slices.ContainsFunc(w.destinations, func(d *destination) bool { return d.container == w.container }) {
		w.container.close()
	}
}
