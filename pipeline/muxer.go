package pipeline

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/internal/secret"
)

// MuxerConfig says where a Muxer writes. URL, Format and Overwrite are as in an Output.
type MuxerConfig struct {
	URL    string
	Format string
	// Options are those of the format and the protocol.
	Options   Options
	Overwrite bool
	// Live passes packets on at once, and writes a file in place so that it plays after a crash. Without
	// it, a file appears when it is whole.
	Live bool
	// Logger gets libav's messages. Nil means slog.Default().
	Logger *slog.Logger
}

// Muxer writes the Packets of an Output to a file or a URL. It can start at any point of a running job,
// as a replay buffer or a reconnection needs, and can outlive it. It is safe for concurrent use.
type Muxer struct {
	filing  filing
	secrets secret.Known

	mu        sync.Mutex
	container *container
	// streams are those of the first packet's Output, and joined marks those that have had a keyframe.
	streams []*Stream
	joined  []bool
	// origin is the time that has become zero.
	origin time.Duration
	closed bool
}

// OpenMuxer connects to a URL, or checks that a file can be written. The end of ctx ends any call that
// is blocked, and makes all later ones fail. The caller closes the Muxer.
func OpenMuxer(ctx context.Context, config MuxerConfig) (*Muxer, error) {
	if config.URL == "" {
		return nil, invalid("the Muxer has no URL")
	}
	if err := av.GateFiles(); err != nil {
		return nil, err
	}
	m := &Muxer{}
	addDestination(&m.secrets, config)
	m.filing = filing{gate.New(), av.NewScope(cmp.Or(config.Logger, slog.Default()), m.secrets, nil)}
	if err := m.filing.scope.Claim(func() error { return m.open(ctx, config) }); err != nil {
		m.free()
		return nil, m.failure(config, err)
	}
	return m, nil
}

func (m *Muxer) open(ctx context.Context, config MuxerConfig) (err error) {
	if m.container, err = newContainer(ctx, config, m.filing); err != nil {
		return err
	}
	c := m.container
	if config.Live {
		c.access.GoLive()
	}
	if err := cmp.Or(c.checkTakes(av.Options(config.Options).Names()), m.filing.gate.Begin()); err != nil {
		return err
	}
	if err := c.checkSurvivesKill(); err != nil {
		return err
	}
	if err := c.begin(); err != nil {
		return err
	}
	return c.locked(c.connect)
}

func (m *Muxer) failure(config MuxerConfig, err error) error {
	return secret.Error(writeFailure(config.URL, err), m.secrets.HideURLs)
}

// Write adds a packet, and does not keep its Data. All packets come from one Output, in the order in
// which it gave them. Those before the first keyframe of video are left out, and that keyframe's time
// becomes zero. Once the writing itself has failed, every later call gives the same error.
func (m *Muxer) Write(p Packet) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.write(p); err != nil {
		return m.failure(m.container.config, err)
	}
	return nil
}

func (m *Muxer) write(p Packet) error {
	switch {
	case m.closed:
		return ErrClosed
	case m.container.ctx.Err() != nil:
		return context.Cause(m.container.ctx)
	case p.Stream == nil || p.Stream.parameters == nil || m.streams != nil && !slices.Contains(m.streams, p.Stream):
		return invalid("a Muxer takes the packets that one Output of one job has given, and no others")
	case m.streams != nil:
	case !p.Key || !p.Stream.isVideo() && slices.ContainsFunc(p.Stream.all, (*Stream).isVideo):
		return nil
	default:
		if err := m.start(p); err != nil {
			return err
		}
	}
	index := slices.Index(m.streams, p.Stream)
	// What is shown before the keyframe is sound from before the picture, or a picture that needs earlier ones.
	if m.joined[index] = m.joined[index] || p.Key && p.PTS >= m.origin; !m.joined[index] || p.PTS < m.origin {
		return m.container.locked(func() error { return nil })
	}
	packet, err := av.NewPacket(p.Data, p.Key, p.side)
	if err != nil {
		return err
	}
	defer packet.Free()
	packet.SetTimes(av.Times{PTS: int64(p.PTS - m.origin), DTS: int64(p.DTS - m.origin), Duration: int64(p.Duration)})
	return m.container.write(streamPacket{m.container.streams[index].MuxStream, packet, nanosecond})
}

func (m *Muxer) start(first Packet) error {
	c := m.container
	m.streams, m.joined, m.origin = first.Stream.all, make([]bool, len(first.Stream.all)), first.PTS
	_ = c.locked(func() error { // start reports it
		for _, s := range m.streams {
			stream, err := c.addStream(kindOf(s.Format.Media))
			if err == nil {
				err = stream.SetParameters(s.parameters)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return c.start()
}

// Close finishes the file or the stream, and frees the Muxer. If that fails, or no keyframe was written, it
// says so, and a file that is not Live leaves an earlier one as it was. A second call does nothing.
func (m *Muxer) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.closed {
		return nil
	}
	defer m.free()
	if err := m.finish(); err != nil {
		return m.failure(m.container.config, err)
	}
	return nil
}

func (m *Muxer) finish() error {
	c := m.container
	switch {
	case m.streams == nil:
		return errors.New("no keyframe reached it")
	case c.ctx.Err() != nil && !c.isRecording():
		return context.Cause(c.ctx)
	}
	if err := c.finish(); err != nil {
		return err
	}
	return gateFailure(m.filing.gate.Commit(c.access))
}

func (m *Muxer) free() {
	m.closed = true
	if m.container != nil {
		m.container.close()
	}
	m.filing.gate.Close()
	m.filing.scope.Close()
}
