package mux

import (
	"bytes"
	"fmt"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// videoTimeBase is RTP's.
var videoTimeBase = av.Rational{Num: 1, Den: 90_000}

// Bare is a stream whose packets an application has made. It finds what a container needs to know, and
// the application need not. It is for one goroutine.
type Bare struct {
	// Parameters are nil until a packet has told enough.
	Parameters *av.Parameters

	env stage.Env
	// given also gets the Delay and the FrameSize, once they are known.
	given av.Contents
	// vague and keyframes are for video.
	vague     *av.Parameters
	keyframes *av.KeyframeFinder
	// units is nil unless the packets are in Annex B.
	units *annexB
	clock bareClock
}

// NewBare takes the Codec, the Header and the Sound of the contents. The caller closes the result.
func NewBare(env stage.Env, given av.Contents, frameRate av.Rational) (b *Bare, err error) {
	given.Kind, given.Header = given.Codec.Kind(), bytes.Clone(given.Header)
	b = &Bare{env: env, given: given}
	if given.Kind == av.AudioStream {
		return b, b.describeSound(nil)
	}
	b.units = newAnnexB(given)
	if b.vague, err = av.NewParameters(given, videoTimeBase, frameRate); err == nil {
		b.keyframes, err = av.NewKeyframeFinder(b.vague)
	}
	return b, err
}

// Take returns a packet, which the caller frees, or the zero Packet for data that waits for its picture.
func (b *Bare) Take(data []byte, key bool) (av.Packet, error) {
	if b.given.Kind == av.AudioStream {
		if err := b.describeSound(data); err != nil {
			return av.Packet{}, err
		}
		return av.NewPacket(data, true, nil)
	}
	if b.units != nil {
		var err error
		if data, err = b.units.gather(data); len(data) == 0 {
			return av.Packet{}, err
		}
	}
	packet, err := av.NewPacket(data, key, nil)
	if err != nil || !b.keyframes.IsKey(packet) && !key {
		return packet, err
	}
	if b.units != nil {
		packet.Free()
		if packet, err = av.NewPacket(b.units.withSets(data), true, nil); err != nil {
			return packet, err
		}
	}
	if packet.SetKey(); b.Parameters == nil {
		if err := b.describeVideo(packet); err != nil {
			packet.Free()
			return av.Packet{}, err
		}
	}
	return packet, nil
}

func (b *Bare) describeVideo(keyframe av.Packet) error {
	complete, err := b.vague.Complete(keyframe, b.env.Limits.FramePixels)
	if err != nil {
		return fmt.Errorf("its first keyframe cannot be decoded as %v (%w); it needs any parameter sets in front of it, or as the Stream's Header", b.given.Codec, err)
	}
	b.Parameters, b.given.Delay = complete, complete.Contents().Delay
	return nil
}

// Close frees the stream.
func (b *Bare) Close() { b.keyframes.Close() }
