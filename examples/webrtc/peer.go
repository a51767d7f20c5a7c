package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	"github.com/pion/interceptor/pkg/nack"
	"github.com/pion/interceptor/pkg/twcc"
	"github.com/pion/logging"
	"github.com/pion/webrtc/v4"
)

// peerTimeout is how long a guest or a viewer may be silent before it counts as gone.
const peerTimeout = 10 * time.Second

// quiet is for pion, which logs errors whenever a peer hangs up.
var quiet = &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled}

var opus = webrtc.RTPCodecCapability{MimeType: webrtc.MimeTypeOpus, ClockRate: 48_000, Channels: 2, SDPFmtpLine: "minptime=10;useinbandfec=1"}

func h264(profile string) webrtc.RTPCodecCapability {
	parameters := "level-asymmetry-allowed=1;packetization-mode=1;profile-level-id=" + profile
	return webrtc.RTPCodecCapability{MimeType: webrtc.MimeTypeH264, ClockRate: 90_000, SDPFmtpLine: parameters}
}

// peer is the connection to one guest or viewer. It is safe for concurrent use.
type peer struct {
	*webrtc.PeerConnection
	socket    ice.UDPMux
	connected chan struct{}
	// life ends when the peer has gone, or is to be sent away.
	life context.Context
	end  context.CancelFunc

	mutex   sync.Mutex
	closed  bool
	workers sync.WaitGroup
}

// newPeer takes an offer. Its only ICE candidate is a UDP port on local, the address at which the offer has come. The
// caller closes it.
func newPeer(ctx context.Context, local *net.TCPAddr, offer string, video []webrtc.RTPCodecCapability) (*peer, error) {
	socket, err := net.ListenUDP("udp", &net.UDPAddr{IP: local.IP, Zone: local.Zone})
	if err != nil {
		return nil, err
	}
	p := &peer{socket: webrtc.NewICEUDPMux(quiet.NewLogger("ice"), socket), connected: make(chan struct{})}
	if p.PeerConnection, err = newConnection(p.socket, video); err != nil {
		p.socket.Close()
		return nil, err
	}
	p.life, p.end = context.WithCancel(ctx)
	markConnected := sync.OnceFunc(func() { close(p.connected) })
	p.OnConnectionStateChange(func(state webrtc.PeerConnectionState) {
		switch state {
		case webrtc.PeerConnectionStateConnected:
			markConnected()
		case webrtc.PeerConnectionStateFailed, webrtc.PeerConnectionStateClosed:
			p.end()
		}
	})
	if err := p.SetRemoteDescription(webrtc.SessionDescription{Type: webrtc.SDPTypeOffer, SDP: offer}); err != nil {
		p.close()
		return nil, fmt.Errorf("cannot take the offer: %w", err)
	}
	return p, nil
}

func newConnection(socket ice.UDPMux, video []webrtc.RTPCodecCapability) (*webrtc.PeerConnection, error) {
	settings := webrtc.SettingEngine{LoggerFactory: quiet}
	settings.SetICEUDPMux(socket)
	settings.SetIncludeLoopbackCandidate(true)
	settings.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	// A lite agent only answers, so an offer cannot make it send to other hosts.
	settings.SetLite(true)
	settings.SetICETimeouts(peerTimeout/2, peerTimeout/2, time.Second)
	settings.SetSRTPReplayProtectionWindow(maxWaiting) // or a packet that is sent again would be too old

	var media webrtc.MediaEngine
	var interceptors interceptor.Registry
	err := media.RegisterCodec(webrtc.RTPCodecParameters{RTPCodecCapability: opus, PayloadType: 111}, webrtc.RTPCodecTypeAudio)
	for i, codec := range video {
		parameters := webrtc.RTPCodecParameters{RTPCodecCapability: codec, PayloadType: webrtc.PayloadType(96 + i)}
		err = errors.Join(err, media.RegisterCodec(parameters, webrtc.RTPCodecTypeVideo))
	}
	const asks = 4
	asking := []nack.GeneratorOption{nack.GeneratorInterval(videoPatience / (asks + 1)), nack.GeneratorMaxNacksPerPacket(asks)}
	err = errors.Join(err,
		webrtc.ConfigureNackWithOptions(&media, &interceptors, asking),
		webrtc.ConfigureRTCPReports(&interceptors),
		webrtc.ConfigureTWCCSenderWithOptions(&media, &interceptors, twcc.WithLoggerFactory(quiet)), // by which a guest finds its bit rate
	)
	if err != nil {
		return nil, err
	}
	api := webrtc.NewAPI(webrtc.WithSettingEngine(settings), webrtc.WithMediaEngine(&media), webrtc.WithInterceptorRegistry(&interceptors))
	return api.NewPeerConnection(webrtc.Configuration{})
}

// offers reports whether the offer has a codec, such as "H264".
func (p *peer) offers(codec string) bool {
	return strings.Contains(strings.ToLower(p.RemoteDescription().SDP), " "+strings.ToLower(codec)+"/")
}

// answer returns the description for the other side, complete with its candidate.
func (p *peer) answer() (string, error) {
	gathered := webrtc.GatheringCompletePromise(p.PeerConnection)
	answer, err := p.CreateAnswer(nil)
	if err == nil {
		err = p.SetLocalDescription(answer)
	}
	if err != nil {
		return "", fmt.Errorf("cannot answer the offer: %w", err)
	}
	select {
	case <-gathered:
		return p.LocalDescription().SDP, nil
	case <-p.life.Done():
		return "", context.Cause(p.life)
	}
}

// awaitConnection returns false if the peer has gone first.
func (p *peer) awaitConnection() bool {
	select {
	case <-p.connected:
		return true
	case <-p.life.Done():
		return false
	}
}

// work starts a goroutine that close waits for, unless it is too late for one.
func (p *peer) work(task func()) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if !p.closed {
		p.workers.Go(task)
	}
}

func (p *peer) close() {
	p.mutex.Lock()
	p.closed = true
	p.mutex.Unlock()
	p.end()
	p.Close()
	p.socket.Close()
	p.workers.Wait()
}
