package pipeline

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gofilter/gofilter/internal/av"
)

// writer lets the tracks of an output share its muxer. The header describes every stream, and an
// encoder is final only at its first frame, so packets are held until all streams are described.
type writer struct {
	packets, bytes atomic.Int64

	mu              sync.Mutex
	muxer           *av.Muxer
	url             string
	protocolOptions av.Options
	streams         []writerStream
	held            []heldPacket
	started         bool
	// failure is final: a muxer that has failed must not be called again.
	failure error
	// headerHint is a remedy for a header that the format refuses.
	headerHint string
}

type writerStream struct {
	described bool
	lastDTS   int64
}

type heldPacket struct {
	stream   av.MuxStream
	packet   av.Packet
	timeBase av.Rational
}

func (w *writer) addStream(kind av.StreamKind) (av.MuxStream, error) {
	w.streams = append(w.streams, writerStream{lastDTS: av.NoTimestamp})
	return w.muxer.AddStream(kind)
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
		w.streams[stream.Index()].described = true
		return fill()
	})
}

// write takes over a packet whose times count in timeBase.
func (w *writer) write(stream av.MuxStream, packet av.Packet, timeBase av.Rational) error {
	w.packets.Add(1)
	w.bytes.Add(int64(packet.Size()))
	w.mu.Lock()
	w.held = append(w.held, heldPacket{stream, packet, timeBase})
	w.mu.Unlock()
	return w.locked(w.flush)
}

func (w *writer) flush() error {
	if !w.started {
		if slices.ContainsFunc(w.streams, func(s writerStream) bool { return !s.described }) {
			return nil
		}
		if err := w.start(); err != nil {
			return err
		}
	}
	for len(w.held) > 0 {
		next := w.held[0]
		w.held = w.held[1:]
		next.packet.SetTimes(w.orderedTimes(next))
		err := w.muxer.Write(next.stream, next.packet)
		if next.packet.Free(); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) start() error {
	err := w.muxer.Start(w.url, w.protocolOptions)
	w.started = err == nil
	if errors.Is(err, av.ErrInvalid) {
		return invalidJobError{fmt.Errorf("%w%s", err, w.headerHint)}
	}
	return err
}

// orderedTimes returns a packet's times in its stream's time base. Rounding to a coarser one can
// make two equal, which muxers refuse.
func (w *writer) orderedTimes(held heldPacket) av.Times {
	stream := &w.streams[held.stream.Index()]
	times := held.packet.Times().Rescale(held.timeBase, held.stream.TimeBase())
	if times.DTS == av.NoTimestamp {
		return times
	}
	times.DTS = max(times.DTS, stream.lastDTS+1)
	if times.PTS != av.NoTimestamp {
		times.PTS = max(times.PTS, times.DTS)
	}
	stream.lastDTS = times.DTS
	return times
}

func (w *writer) finish() error {
	return w.locked(func() error {
		if err := w.flush(); err != nil {
			return err
		}
		return w.muxer.Finish()
	})
}

func (w *writer) close() {
	for _, held := range w.held {
		held.packet.Free()
	}
	w.muxer.Close()
}
