package main

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/pion/rtp"
	"github.com/pion/rtp/codecs"
)

const (
	// A missing packet is waited for so long. Video is sent again on request, and sound is not.
	videoPatience, audioPatience = 200 * time.Millisecond, 30 * time.Millisecond
	maxWaiting                   = 1024
	largestSample                = 8 << 20
)

var depacketizers = map[string]func() rtp.Depacketizer{
	"video/h264": func() rtp.Depacketizer { return &codecs.H264Packet{} },
	"video/vp8":  func() rtp.Depacketizer { return &codecs.VP8Packet{} },
	"video/vp9":  func() rtp.Depacketizer { return &codecs.VP9Packet{} },
	"video/av1":  func() rtp.Depacketizer { return &codecs.AV1Depacketizer{} },
	"audio/opus": func() rtp.Depacketizer { return &codecs.OpusPacket{} },
}

// sampleSink is the part of a pipeline.Decoder that an assembler feeds.
type sampleSink interface {
	PushRTP(ctx context.Context, data []byte, timestamp uint32) error
	Lost()
}

// assembler puts RTP packets in order and joins them into samples: whole pictures, or packets of sound. It passes each
// on with its last packet, where pion's samplebuilder would hold it until the next begins, a frame's time later. It is
// for one goroutine.
type assembler struct {
	codec    string
	sink     sampleSink
	patience time.Duration

	// waiting has the packets that have come before their turn, and is nil until the first.
	waiting map[uint16]arrival
	next    uint16

	// depacketizer is nil between samples.
	depacketizer rtp.Depacketizer
	sample       []byte
	timestamp    uint32
	// received counts the bytes of the sample, with those that the depacketizer still holds.
	received int
}

type arrival struct {
	*rtp.Packet
	at time.Time
}

// newAssembler takes a MIME type in lower case.
func newAssembler(codec string, sink sampleSink) *assembler {
	if codec == "audio/opus" {
		return &assembler{codec: codec, sink: sink, patience: audioPatience}
	}
	return &assembler{codec: codec, sink: sink, patience: videoPatience}
}

func (a *assembler) add(ctx context.Context, packet *rtp.Packet, now time.Time) error {
	if a.waiting == nil {
		a.waiting, a.next = map[uint16]arrival{}, packet.SequenceNumber
	}
	if int16(packet.SequenceNumber-a.next) < 0 {
		return nil // it has come twice, or too late
	}
	a.waiting[packet.SequenceNumber] = arrival{packet, now}
	for len(a.waiting) > 0 {
		first, isNext := a.waiting[a.next]
		if !isNext {
			first = slices.MinFunc(slices.Collect(maps.Values(a.waiting)), func(p, q arrival) int {
				return int(p.SequenceNumber-a.next) - int(q.SequenceNumber-a.next)
			})
			if now.Sub(first.at) < a.patience && len(a.waiting) < maxWaiting {
				return nil
			}
			a.lose()
		}
		delete(a.waiting, first.SequenceNumber)
		a.next = first.SequenceNumber + 1
		if err := a.join(ctx, first.Packet); err != nil {
			return err
		}
	}
	return nil
}

func (a *assembler) join(ctx context.Context, packet *rtp.Packet) error {
	if len(packet.Payload) == 0 {
		return nil // padding, with which a sender probes the network
	}
	if a.depacketizer != nil && packet.Timestamp != a.timestamp { // the sender did not mark the last packet
		if err := a.finish(ctx); err != nil {
			return err
		}
	}
	if a.depacketizer == nil {
		a.depacketizer, a.sample, a.timestamp, a.received = depacketizers[a.codec](), a.sample[:0], packet.Timestamp, 0
		if !a.depacketizer.IsPartitionHead(packet.Payload) {
			a.lose()
			return nil
		}
	}
	data, err := a.depacketizer.Unmarshal(packet.Payload)
	if a.received += len(packet.Payload); err != nil || a.received > largestSample {
		a.lose()
		return nil //nolint:nilerr // damage costs only the pictures until a keyframe
	}
	if a.sample = append(a.sample, data...); a.depacketizer.IsPartitionTail(packet.Marker, packet.Payload) {
		return a.finish(ctx)
	}
	return nil
}

func (a *assembler) finish(ctx context.Context) error {
	a.depacketizer = nil
	return a.sink.PushRTP(ctx, a.sample, a.timestamp)
}

func (a *assembler) lose() {
	a.depacketizer = nil
	a.sink.Lost()
}
