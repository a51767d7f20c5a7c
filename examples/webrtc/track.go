package main

import (
	"context"
	"log/slog"
	"time"

	"github.com/pion/rtp"
	"github.com/pion/rtp/codecs"
	"github.com/pion/webrtc/v4"

	"github.com/gofilter/gofilter/pipeline"
)

// packetSize leaves room for encryption and tunnels within any usual MTU.
const packetSize = 1200

// h264 is the constrained baseline profile, which WebRTC requires of every browser.
var h264 = webrtc.RTPCodecCapability{
	MimeType:    webrtc.MimeTypeH264,
	ClockRate:   90000,
	SDPFmtpLine: "level-asymmetry-allowed=1;packetization-mode=1;profile-level-id=42e01f",
}

// track sends encoded pictures to every connection that it has been added to.
type track struct {
	*webrtc.TrackLocalStaticRTP
	packetizer rtp.Packetizer
	began      time.Time
}

func newTrack() (*track, error) {
	local, err := webrtc.NewTrackLocalStaticRTP(h264, "video", "gofilter")
	packetizer := rtp.NewPacketizerWithOptions(packetSize, &codecs.H264Payloader{}, rtp.NewRandomSequencer(), h264.ClockRate)
	return &track{local, packetizer, time.Now()}, err
}

// write stamps a picture with the present time, so that an idle screen which is coded again for a new
// viewer does not seem late. pion's WriteSample adds up durations, which would lose the idle time.
func (t *track) write(_ context.Context, picture pipeline.Packet) error {
	timestamp := uint32(time.Since(t.began).Microseconds() * int64(h264.ClockRate) / 1e6)
	for _, packet := range t.packetizer.Packetize(picture.Data, 0) {
		packet.Timestamp = timestamp
		if err := t.WriteRTP(packet); err != nil {
			slog.Debug("a viewer has missed a packet", "error", err) // the others still got it
		}
	}
	return nil
}
