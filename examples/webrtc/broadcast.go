package main

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/pion/rtcp"
	"github.com/pion/rtp"
	"github.com/pion/rtp/codecs"
	"github.com/pion/webrtc/v4"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline"
)

// packetSize leaves room for encryption and tunnels within any usual MTU.
const packetSize = 1200

// broadcast sends one encoding of the programme to all viewers. It is safe for concurrent use.
type broadcast struct {
	video, audio *track
	meter        meter
	// now is the programme's time.
	now func() time.Duration
}

func newBroadcast(now func() time.Duration) (*broadcast, error) {
	video, videoErr := newTrack(h264("42e01f"), "video", &codecs.H264Payloader{})
	audio, audioErr := newTrack(opus, "audio", &codecs.OpusPayloader{})
	return &broadcast{video: video, audio: audio, now: now}, errors.Join(videoErr, audioErr)
}

// output is in the constrained baseline profile, which WebRTC requires of every browser.
func (b *broadcast) output(kilobits int) pipeline.Output {
	return pipeline.Output{
		Packets: b.send,
		Options: pipeline.Options{"profile:v": "baseline", "b:a": "96k"},
		Video:   pipeline.Video{Codec: "h264", LowLatency: true, BitRate: int64(kilobits) * 1000, KeyframeInterval: pipeline.OnRequest},
		Audio:   pipeline.Audio{Codec: "libopus"},
	}
}

func (b *broadcast) send(_ context.Context, packet pipeline.Packet) error {
	b.meter.note(packet, b.now())
	if packet.Stream.Format.Media == frame.Video {
		b.video.write(packet)
	} else {
		b.audio.write(packet)
	}
	return nil
}

// track sends packets to every connection that it has been added to.
type track struct {
	*webrtc.TrackLocalStaticRTP
	packetizer rtp.Packetizer
}

func newTrack(codec webrtc.RTPCodecCapability, id string, payloader rtp.Payloader) (*track, error) {
	local, err := webrtc.NewTrackLocalStaticRTP(codec, id, "programme")
	return &track{local, rtp.NewPacketizerWithOptions(packetSize, payloader, rtp.NewRandomSequencer(), codec.ClockRate)}, err
}

// write keeps the programme's timestamps. pion's WriteSample adds up durations, which would lose a skipped frame's time.
func (t *track) write(whole pipeline.Packet) {
	timestamp := uint32((whole.PTS.Microseconds()*int64(t.Codec().ClockRate) + 5e5) / 1e6)
	for _, packet := range t.packetizer.Packetize(whole.Data, 0) {
		packet.Timestamp = timestamp
		packet.Marker = packet.Marker && t.Kind() == webrtc.RTPCodecTypeVideo // in sound it would announce the end of a pause
		if err := t.WriteRTP(packet); err != nil {
			slog.Debug("a viewer has missed a packet", "error", err) // the others still got it
		}
	}
}

// admitViewer sends the programme to a peer.
func (s *studio) admitViewer(p *peer) error {
	forceKeyframe := func() { _ = s.compositor.Pipeline().ForceKeyframeOn(0) } // which fails only once the programme is over
	if !p.offers("H264") {                                                     // pion declines the video, and calls that no error
		return errors.New("cannot send H.264 to this browser, which does not offer to take it")
	}
	tracks := []*track{s.broadcast.video}
	if p.offers("opus") {
		tracks = append(tracks, s.broadcast.audio)
	}
	for _, t := range tracks {
		sender, err := p.AddTrack(t)
		if err != nil {
			return err
		}
		p.work(func() { answerKeyframeRequests(sender, forceKeyframe) })
	}
	p.work(func() {
		if p.awaitConnection() {
			forceKeyframe()
		}
	})
	return nil
}

// answerKeyframeRequests returns when the connection is closed.
func answerKeyframeRequests(sender *webrtc.RTPSender, forceKeyframe func()) {
	buffer := make([]byte, 1500)
	for {
		size, _, err := sender.Read(buffer)
		if err != nil {
			return
		}
		packets, _ := rtcp.Unmarshal(buffer[:size])
		for _, packet := range packets {
			switch packet.(type) {
			case *rtcp.PictureLossIndication, *rtcp.FullIntraRequest:
				forceKeyframe()
			}
		}
	}
}
