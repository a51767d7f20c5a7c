package mux

import (
	"cmp"
	"context"
	"slices"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Standalone is one container outside any job, with a gate and a scope of its own.
type Standalone struct{ c *container }

// OpenStandalone connects to a URL, or checks that a file can be written. It takes over the Scope. The end of
// ctx ends any call that is blocked.
func OpenStandalone(ctx context.Context, env stage.Env, config Config) (s Standalone, err error) {
	g := &Group{Env: env, Gate: gate.New(), Life: ctx}
	err = g.Scope.Claim(func() (err error) {
		if s.c, err = g.newContainer(config); err != nil {
			return err
		}
		if config.Live {
			s.c.access.GoLive()
		}
		if err := cmp.Or(s.c.checkTakes(config.Options.Names()), g.Gate.Begin(), s.c.checkSurvivesKill()); err != nil {
			return err
		}
		if err := s.c.begin(); err != nil {
			return err
		}
		return s.c.locked(s.c.connect)
	})
	if err != nil {
		s.free(g)
	}
	return s, err
}

// Start writes the header.
func (s Standalone) Start(streams []*av.Parameters) error {
	for _, parameters := range streams {
		_ = s.c.locked(func() error { // start reports it
			contents := parameters.Contents()
			// It would write them as data that nothing can read.
			if s.c.format.Name() == "mpegts" && slices.Contains([]string{"vp8", "vp9", "av1"}, contents.Codec.String()) {
				return stage.Invalid("MPEG-TS cannot hold %v; use WebM or Matroska", contents.Codec)
			}
			stream, err := s.c.addStream(contents.Kind)
			if err != nil {
				return err
			}
			return stream.SetParameters(parameters)
		})
	}
	return s.c.start()
}

// Write empties a borrowed packet, whose times count in nanoseconds, into the stream of that index.
func (s Standalone) Write(index int, packet av.Packet) error {
	return s.c.write(Packet{s.c.streams[index].MuxStream, packet, timeline.Nanosecond})
}

// Err returns the failure of the writing, if it has failed.
func (s Standalone) Err() error { return s.c.locked(func() error { return nil }) }

// Finish writes the trailer and puts the file in its place. Only a recording is finished after the end of ctx.
func (s Standalone) Finish() error {
	if err := context.Cause(s.c.group.Life); err != nil && !s.c.isRecording() {
		return err
	}
	if err := s.c.finish(); err != nil {
		return err
	}
	return s.c.group.Commit(s.c.access)
}

// Close frees everything, and removes an unfinished file.
func (s Standalone) Close() { s.free(s.c.group) }

func (s Standalone) free(g *Group) {
	if s.c != nil {
		s.c.close()
	}
	g.Gate.Close()
	g.Scope.Close()
}
