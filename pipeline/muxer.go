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
	"github.com/gofilter/gofilter/internal/secret"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/mux"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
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
	ctx     context.Context
	url     string
	secrets secret.Known

	mu  sync.Mutex
	out mux.Standalone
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
		return nil, stage.Invalid("the Muxer has no URL")
	}
	err := av.GateFiles()
	if err != nil {
		return nil, err
	}
	m := &Muxer{ctx: ctx, url: config.URL}
	settings := mux.Config{URL: config.URL, Format: config.Format, Options: av.Options(config.Options), Overwrite: config.Overwrite, Live: config.Live}
	mux.AddSecrets(&m.secrets, settings)
	env := stage.Env{Scope: av.NewScope(cmp.Or(config.Logger, slog.Default()), m.secrets, nil)}
	if m.out, err = mux.OpenStandalone(ctx, env, settings); err != nil {
		return nil, m.failure(err)
	}
	return m, nil
}

func (m *Muxer) failure(err error) error {
	return secret.Error(endpoint.WriteFailure(m.url, err), m.secrets.HideURLs)
}

// Write adds a packet, and does not keep its Data. All packets come from one Output, in the order in
// which it gave them. Those before the first keyframe of video are left out, and that keyframe's time
// becomes zero. Once the writing itself has failed, every later call gives the same error.
func (m *Muxer) Write(p Packet) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.failure(m.write(p))
}

func (m *Muxer) write(p Packet) error {
	switch {
	case m.closed:
		return ErrClosed
	case m.ctx.Err() != nil:
		return context.Cause(m.ctx)
	case p.Stream == nil || p.Stream.parameters == nil || m.streams != nil && !slices.Contains(m.streams, p.Stream):
		return stage.Invalid("a Muxer takes the packets that one Output of one job has given, and no others")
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
		return m.out.Err()
	}
	packet, err := av.NewPacket(p.Data, p.Key, p.side)
	if err != nil {
		return err
	}
	defer packet.Free()
	packet.SetTimes(av.Times{PTS: int64(p.PTS - m.origin), DTS: int64(p.DTS - m.origin), Duration: int64(p.Duration)})
	return m.out.Write(index, packet)
}

func (m *Muxer) start(first Packet) error {
	m.streams, m.joined, m.origin = first.Stream.all, make([]bool, len(first.Stream.all)), first.PTS
	var described []*av.Parameters
	for _, s := range m.streams {
		described = append(described, s.parameters)
	}
	return m.out.Start(described)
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
	if m.streams == nil {
		return m.failure(errors.New("no keyframe reached it"))
	}
	return m.failure(m.out.Finish())
}
