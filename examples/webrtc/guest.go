package main

import (
	"cmp"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pion/rtcp"
	"github.com/pion/webrtc/v4"

	"github.com/gofilter/gofilter/compose"
	"github.com/gofilter/gofilter/pipeline"
)

// guestCodecs are those of a guest's video. H.264 is there in its baseline, main and high profiles.
var guestCodecs = []webrtc.RTPCodecCapability{
	h264("42e01f"), h264("42001f"), h264("4d001f"), h264("64001f"),
	{MimeType: webrtc.MimeTypeVP8, ClockRate: 90_000},
	{MimeType: webrtc.MimeTypeVP9, ClockRate: 90_000, SDPFmtpLine: "profile-id=0"},
	{MimeType: webrtc.MimeTypeAV1, ClockRate: 90_000},
}

// admitGuest decodes a peer's tracks into an input, which is on the stage for as long as the peer is connected.
func (s *studio) admitGuest(p *peer, name string) error {
	name, err := oneLine("a name", name, longestName)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc([]string{"H264", "VP8", "VP9", "AV1", "opus"}, p.offers) {
		return errors.New("the offer has none of H.264, VP8, VP9, AV1 and Opus")
	}
	name = cmp.Or(name, "Guest")
	input := s.compositor.AddInput(compose.InputConfig{Name: name, Fallback: noPicture})
	taken := map[webrtc.RTPCodecType]*atomic.Bool{webrtc.RTPCodecTypeVideo: {}, webrtc.RTPCodecTypeAudio: {}}
	p.OnTrack(func(track *webrtc.TrackRemote, receiver *webrtc.RTPReceiver) {
		if taken[track.Kind()].Swap(true) {
			return // an input has one picture and one sound
		}
		p.work(func() {
			if err := receive(p, track, receiver, input); err != nil && p.life.Err() == nil {
				slog.Warn("a guest's track has failed", "name", name, "error", err)
				p.end()
			}
		})
	})
	p.work(func() {
		defer input.Close()
		if !p.awaitConnection() {
			return
		}
		id, err := s.add(source{Name: name, input: input, dismiss: p.end})
		if err != nil {
			slog.Error("cannot put a guest on the stage", "name", name, "error", err)
			p.end()
			return
		}
		slog.Info("a guest has joined", "name", name)
		<-p.life.Done()
		s.remove(id)
		slog.Info("a guest has left", "name", name)
	})
	return nil
}

// receive decodes a track until it ends. The input closes the decoder.
func receive(p *peer, track *webrtc.TrackRemote, receiver *webrtc.RTPReceiver, input *compose.Input) error {
	codec := strings.ToLower(track.Codec().MimeType)
	decoder, err := input.NewDecoder(pipeline.PacketConfig{Codec: codec, NeedKeyframe: func() {
		_ = p.WriteRTCP([]rtcp.Packet{&rtcp.PictureLossIndication{MediaSSRC: uint32(track.SSRC())}}) // the decoder will ask again
	}})
	if err != nil {
		return err
	}
	p.work(func() { followReports(receiver, track.SSRC(), decoder) })
	samples := newAssembler(codec, decoder)
	for {
		packet, _, err := track.ReadRTP()
		if err != nil {
			return nil //nolint:nilerr // the connection's state says whether the guest has gone
		}
		if err := samples.add(p.life, packet, time.Now()); err != nil {
			return err
		}
	}
}

// followReports puts a track on its sender's clock, which keeps the lips with the voice.
func followReports(receiver *webrtc.RTPReceiver, source webrtc.SSRC, decoder *pipeline.Decoder) {
	for buffer := make([]byte, 1500); ; {
		size, _, err := receiver.Read(buffer)
		if err != nil {
			return
		}
		packets, _ := rtcp.Unmarshal(buffer[:size]) // another report will come
		for _, packet := range packets {
			if report, is := packet.(*rtcp.SenderReport); is && report.SSRC == uint32(source) {
				decoder.SyncRTP(report.RTPTime, report.NTPTime)
			}
		}
	}
}
