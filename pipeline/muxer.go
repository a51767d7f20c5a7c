package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/secret"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/mux"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// MuxerConfig says where a Muxer writes. URL, Writer, Create, Remove, Format and Overwrite are as in an Output.
type MuxerConfig struct {
	URL    string
	Writer io.Writer
	Create func(name string) (io.WriteCloser, error)
	Remove func(name string) error
	Format string
	// Streams lists those of all packets that will come, in the order that they get in the output. The default is
	// the first packet's, with the others of its Output if it has one.
	Streams []*Stream
	// Options are those of the format and the protocol.
	Options   Options
	Overwrite bool
	// Live passes packets on at once, and writes a file in place so that it plays after a crash. Without
	// it, a file appears when it is whole.
	Live bool
	// Logger gets libav's messages. Nil means slog.Default().
	Logger *slog.Logger
}

// Muxer writes packets to a file, a URL or a Writer: those of an Output, or the application's own. It can start at any
// point of a running job, as a replay buffer or a reconnection needs, and can outlive it. It is safe for concurrent use.
type Muxer struct {
	ctx     context.Context
	env     stage.Env
	url     string
	secrets secret.Known

	mu      sync.Mutex
	out     mux.Standalone
	streams []*muxedStream
	// origin is the time that has become zero, once a keyframe has begun the output.
	origin time.Duration
	// early has sound from before then, and waiting the packets from then until the header is written, which started marks.
	early, waiting         []muxedPacket
	waitingBytes           int
	begun, started, closed bool
}

// OpenMuxer connects to a URL, or checks that a file can be written. The end of ctx ends any call that
// is blocked, and makes all later ones fail. The caller closes the Muxer.
func OpenMuxer(ctx context.Context, config MuxerConfig) (*Muxer, error) {
	if config.URL == "" && config.Writer == nil {
		return nil, stage.Invalid("the Muxer has no URL and no Writer")
	}
	err := Output{URL: config.URL, Writer: config.Writer, Create: config.Create, Remove: config.Remove, Format: config.Format}.validateIO()
	if err = cmp.Or(err, av.GateFiles()); err != nil {
		return nil, err
	}
	m := &Muxer{ctx: ctx, url: cmp.Or(config.URL, "the Muxer's Writer")}
	settings := mux.Config{
		URL: m.url, Writer: config.Writer, Create: config.Create, Remove: config.Remove,
		Format: config.Format, Options: av.Options(config.Options), Overwrite: config.Overwrite, Live: config.Live,
	}
	mux.AddSecrets(&m.secrets, settings)
	logger := cmp.Or(config.Logger, slog.Default())
	m.env = stage.Env{
		Logger: slog.New(discreetHandler{logger.Handler(), m.secrets}), Scope: av.NewScope(logger, m.secrets, nil), Limits: graph.Limits{}.WithDefaults(),
	}
	if err := m.adopt(config.Streams); err != nil {
		m.env.Scope.Close()
		return nil, m.failure(err)
	}
	if m.out, err = mux.OpenStandalone(ctx, m.env, settings); err != nil {
		m.free()
		return nil, m.failure(err)
	}
	return m, nil
}

func (m *Muxer) failure(err error) error {
	return secret.Error(endpoint.WriteFailure(m.url, err), m.secrets.HideURLs)
}

// Write adds a packet, and does not keep its Data. The packets of each Stream come in the order of decoding, and the
// times of all are of one clock. Those from before the first keyframe of video are left out, and that keyframe's time
// becomes zero. Once the writing itself has failed, every later call gives the same error.
//
// A packet that the application has made needs only its Stream, its PTS and its Data, which is one whole picture or
// one packet of audio. The Muxer finds the rest.
func (m *Muxer) Write(p Packet) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case m.closed:
		return m.failure(ErrClosed)
	case m.ctx.Err() != nil:
		return m.failure(context.Cause(m.ctx))
	}
	return m.failure(m.env.Scope.Claim(func() error { return m.write(p) }))
}

func (m *Muxer) write(p Packet) error {
	stream, err := m.streamOf(p)
	if err != nil {
		return err
	}
	packet, err := stream.take(p)
	if err != nil || packet == (av.Packet{}) {
		return cmp.Or(err, m.out.Err())
	}
	next := muxedPacket{stream, packet, mux.Times{PTS: p.PTS, DTS: p.DTS, Duration: p.Duration}}
	hasVideo := slices.ContainsFunc(m.streams, func(s *muxedStream) bool { return s.isVideo })
	switch {
	case m.begun:
		m.admit(next)
	case packet.IsKey() && stream.isVideo == hasVideo:
		m.begin(next)
	case stream.isVideo:
		packet.Free()
	default:
		m.keepEarly(next)
	}
	if len(m.waiting) == 0 || !m.started && !m.isReady(p.PTS-m.origin) {
		return m.out.Err()
	}
	return m.release()
}

// keepEarly takes over sound that has come before the first keyframe, and may belong after it.
func (m *Muxer) keepEarly(p muxedPacket) {
	const most = 1 << 15 // over ten minutes of Opus or AAC
	if len(m.early) == most {
		m.early[0].packet.Free()
		m.early = m.early[1:]
	}
	m.early = append(m.early, p)
}

// begin takes over the first keyframe.
func (m *Muxer) begin(keyframe muxedPacket) {
	m.begun, m.origin = true, keyframe.times.PTS
	m.admit(keyframe)
	for _, p := range m.early {
		m.admit(p)
	}
	m.early = nil
}

// admit takes over a packet. What is shown before the keyframe is sound from before the picture, or a picture that
// needs earlier ones.
func (m *Muxer) admit(p muxedPacket) {
	if p.times.PTS < m.origin || !p.stream.joined && !p.packet.IsKey() {
		p.packet.Free()
		return
	}
	p.stream.joined = true
	p.stream.foresee(p.times)
	m.waiting, m.waitingBytes = append(m.waiting, p), m.waitingBytes+p.packet.Size()
}

// The header waits so long for the packets that time the first picture, and so long and for so many bytes for a stream
// that only a packet can describe.
const (
	timingPatience     = time.Second
	describingPatience = 10 * time.Second
	maxWaitingBytes    = 256 << 20
)

func (m *Muxer) isReady(waited time.Duration) bool {
	isAwaited := func(s *muxedStream) bool {
		return s.described() == nil && waited < describingPatience || !s.isTimed && waited < timingPatience
	}
	return m.waitingBytes > maxWaitingBytes || !slices.ContainsFunc(m.streams, isAwaited)
}

// release writes the packets that wait, after the header.
func (m *Muxer) release() error {
	defer m.dropWaiting()
	if !m.started {
		if err := m.start(); err != nil {
			return err
		}
	}
	for _, p := range m.waiting {
		times := p.stream.time(p.times, p.packet)
		p.packet.SetTimes(av.Times{PTS: int64(times.PTS - m.origin), DTS: int64(times.DTS - m.origin), Duration: int64(times.Duration)})
		if err := m.out.Write(p.stream.index, p.packet); err != nil {
			return err
		}
	}
	return nil
}

func (m *Muxer) start() error {
	m.started = true
	var described []*av.Parameters
	for place, s := range m.streams {
		if s.isLeftOut = s.described() == nil; s.isLeftOut {
			m.env.Warnf("%s is written without its stream %d (%s), which has sent nothing that describes it", endpoint.OutputName(m.url), place, s.Codec)
			continue
		}
		s.index, described = len(described), append(described, s.described())
	}
	return m.out.Start(described)
}

func (m *Muxer) dropWaiting() {
	for _, p := range m.waiting {
		p.packet.Free()
	}
	m.waiting, m.waitingBytes = m.waiting[:0], 0
}

// Close finishes the file or the stream, and frees the Muxer. If that fails, or no keyframe was written, it
// says so, and a file that is not Live leaves an earlier one as it was. A second call does nothing.
func (m *Muxer) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil
	}
	m.closed = true
	defer m.out.Close()
	defer m.free()
	if !m.begun {
		return m.failure(errors.New("no keyframe reached it"))
	}
	if err := m.release(); err != nil {
		return m.failure(err)
	}
	return m.failure(m.out.Finish())
}
