package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/rtcp"
	"github.com/pion/webrtc/v4"

	"github.com/gofilter/gofilter/graph"
)

// viewerTimeout is how long a viewer may be silent before it counts as gone.
const viewerTimeout = 10 * time.Second

// viewer is the connection to one browser.
type viewer struct {
	socket     ice.UDPMux
	connection *webrtc.PeerConnection
	// channel carries updates to the page, and a graph.Option for each control that is moved there.
	channel *webrtc.DataChannel
	gone    chan struct{}
}

// update is a message to the page.
type update struct {
	Controls []control `json:"controls"`
	Error    string    `json:"error"`
}

// newViewer takes a browser's offer. Its only ICE candidate is a UDP port on local, the address at
// which the browser has reached the page. The caller closes it.
func newViewer(local *net.TCPAddr, offer string) (*viewer, error) {
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: local.IP, Zone: local.Zone})
	if err != nil {
		return nil, err
	}
	v := &viewer{socket: webrtc.NewICEUDPMux(nil, socket), gone: make(chan struct{})}
	if v.connection, err = newConnection(v.socket); err != nil {
		v.socket.Close()
		return nil, err
	}
	v.channel, err = v.connection.CreateDataChannel("controls", &webrtc.DataChannelInit{Negotiated: new(true), ID: new(uint16(0))})
	if err == nil {
		err = v.connection.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: offer})
	}
	if err != nil {
		v.close()
		return nil, fmt.Errorf("cannot take the offer: %w", err)
	}
	return v, nil
}

func newConnection(socket ice.UDPMux) (*webrtc.PeerConnection, error) {
	var settings webrtc.SettingEngine
	settings.SetICEUDPMux(socket)
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	// A lite agent only answers, so an offer cannot make it send to other hosts.
	settings.SetLite(true)
	settings.SetICETimeouts(viewerTimeout/2, viewerTimeout/2, time.Second)

	var media webrtc.MediaEngine
	var interceptors interceptor.Registry
	err := errors.Join(
		media.RegisterCodec(webrtc.RTPCodecParameters{RTPCodecCapability: h264, PayloadType: 102}, webrtc.RTPCodecTypeVideo),
		webrtc.ConfigureNack(&media, &interceptors),
		webrtc.ConfigureRTCPReports(&interceptors),
	)
	if err != nil {
		return nil, err
	}
	api := webrtc.NewAPI(webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(&media), webrtc.WithInterceptorRegistry(&interceptors))
	return api.NewPeerConnection(webrtc.Configuration{})
}

// answer connects the viewer to an airing, and returns the description for the browser.
func (v *viewer) answer(ctx context.Context, b *broadcast, a *airing) (string, error) {
	sender, err := v.connection.AddTrack(a.track)
	if err != nil {
		return "", err
	}
	go answerKeyframeRequests(sender, a.pipeline.ForceKeyframe)

	markGone := sync.OnceFunc(func() { close(v.gone) })
	v.connection.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		if state == webrtc.PeerConnectionStateFailed || state == webrtc.PeerConnectionStateClosed {
			markGone()
		}
	})
	v.channel.OnOpen(func() {
		a.pipeline.ForceKeyframe()
		b.greet(v)
	})
	v.channel.OnMessage(func(message webrtc.DataChannelMessage) {
		var option graph.Option
		if json.Unmarshal(message.Data, &option) == nil {
			b.change(a, v, option)
		}
	})

	gathered := webrtc.GatheringCompletePromise(v.connection)
	answer, err := v.connection.CreateAnswer(nil)
	if err == nil {
		err = v.connection.SetLocalDescription(answer)
	}
	if err != nil {
		return "", fmt.Errorf("cannot answer the offer: %w", err)
	}
	if !strings.Contains(answer.SDP, "H264/") { // pion declines the video, and calls that no error
		return "", errors.New("cannot send H.264 to this browser, which does not offer to take it")
	}
	select {
	case <-gathered:
		return v.connection.LocalDescription().SDP, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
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

// send does not wait. A page that is not yet connected is greeted later.
func (v *viewer) send(message update) {
	text, _ := json.Marshal(message)
	_ = v.channel.SendText(string(text))
}

func (v *viewer) close() {
	v.connection.Close()
	v.socket.Close()
}
