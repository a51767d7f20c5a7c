// Duet composes two RTP tracks of H.264 and a caption into one stream of H.264 and Opus.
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
	if len(os.Args) != 5 {
		log.Fatal("usage: duet HOST:PORT HOST:PORT CAPTION OUTPUT")
	}
	out := pipeline.Output{URL: os.Args[4], Audio: pipeline.Audio{Codec: "libopus"}}
	out.Video = pipeline.Video{Codec: "h264", LowLatency: true, BitRate: 3_000_000}
	out.Options = pipeline.Options{"b:a": "96k"}
	c, err := compose.Open(context.Background(), compose.Config{Outputs: []pipeline.Output{out}})
	check(err)
	left, right := c.AddInput(compose.InputConfig{}), c.AddInput(compose.InputConfig{})
	go receive(os.Args[1], left)
	go receive(os.Args[2], right)
	layers := []compose.Layer{{Content: left}, {Content: right}, {Content: compose.Text{String: os.Args[3]}}}
	check(c.SetScene(compose.Scene{Layers: compose.Grid(c.Bounds(), 8, layers...)}, compose.Cut()))
	check(c.Run(context.Background()))
}

func receive(address string, input *compose.Input) {
	socket, err := net.ListenPacket("udp", address)
	check(err)
	decoder, err := input.NewDecoder(pipeline.PacketConfig{Codec: "h264"})
	check(err)
	pictures := samplebuilder.New(256, &codecs.H264Packet{}, 90_000)
	for {
		datagram, packet := make([]byte, 1500), new(rtp.Packet)
		size, _, err := socket.ReadFrom(datagram)
		check(err)
		if packet.Unmarshal(datagram[:size]) == nil {
			pictures.Push(packet)
		}
		for picture := pictures.Pop(); picture != nil; picture = pictures.Pop() {
			if picture.PrevDroppedPackets > 0 {
				decoder.Lost()
			}
			check(decoder.PushRTP(context.Background(), picture.Data, picture.PacketTimestamp))
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
