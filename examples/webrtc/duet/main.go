// Duet composes two RTP tracks of H.264, one of Opus and a caption into one stream of H.264 and Opus.
package main

import (
	"context"
	"log"
	"net"
	"os"

	"github.com/pion/rtp"
	"github.com/pion/rtp/codecs"
	"github.com/pion/webrtc/v4/pkg/media/samplebuilder"
	"github.com/gofilter/gofilter/compose"
	"github.com/gofilter/gofilter/pipeline"
)

func main() {
	if len(os.Args) != 6 {
		log.Fatal("usage: duet LEFT RIGHT SOUND CAPTION OUTPUT, where the first three are HOST:PORT")
	}
	out := pipeline.Output{URL: os.Args[5], Options: pipeline.Options{"b:v": "3M", "b:a": "96k"}}
	out.Video, out.Audio = pipeline.Video{Codec: "h264", LowLatency: true}, pipeline.Audio{Codec: "libopus"}
	c, err := compose.Open(context.Background(), compose.Config{Outputs: []pipeline.Output{out}})
	check(err)
	left, right := c.AddInput(compose.InputConfig{}), c.AddInput(compose.InputConfig{})
	go receive(os.Args[1], left, "h264", &codecs.H264Packet{})
	go receive(os.Args[2], right, "h264", &codecs.H264Packet{})
	go receive(os.Args[3], left, "opus", &codecs.OpusPacket{})
	layers := []compose.Layer{{Content: left}, {Content: right}, {Content: compose.Text{String: os.Args[4]}}}
	check(c.SetScene(compose.Scene{Layers: compose.Grid(c.Bounds(), 8, layers...)}, compose.Cut()))
	check(c.Run(context.Background()))
}

func receive(address string, input *compose.Input, codec string, depacketizer rtp.Depacketizer) {
	socket, err := net.ListenPacket("udp", address)
	check(err)
	decoder, err := input.NewDecoder(pipeline.PacketConfig{Codec: codec})
	check(err)
	samples := samplebuilder.New(256, depacketizer, 90_000)
	for {
		datagram, packet := make([]byte, 1500), new(rtp.Packet)
		size, _, err := socket.ReadFrom(datagram)
		check(err)
		if packet.Unmarshal(datagram[:size]) == nil {
			samples.Push(packet)
		}
		for sample := samples.Pop(); sample != nil; sample = samples.Pop() {
			if sample.PrevDroppedPackets > 0 {
				decoder.Lost()
			}
			check(decoder.PushRTP(context.Background(), sample.Data, sample.PacketTimestamp))
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
