package main

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/pipeline"
)

// broadcast runs one pipeline for all viewers, and none while there is no viewer.
type broadcast struct {
	show show

	mutex   sync.Mutex
	current *airing
	// settings outlive the pipeline, so that the key is as it was left.
	settings []graph.Option
}

// airing is one run of the pipeline, from its first viewer to its last.
type airing struct {
	pipeline *pipeline.Pipeline
	track    *track
	viewers  []*viewer
	stop     context.CancelFunc
	// ended is closed once the pipeline is, which may be because its source has failed.
	ended chan struct{}
}

// join adds a viewer, who must later leave.
func (b *broadcast) join(ctx context.Context, v *viewer) (*airing, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.current == nil || b.current.hasEnded() {
		started, err := b.start(ctx)
		if err != nil {
			return nil, err
		}
		b.current = started
	}
	b.current.viewers = append(b.current.viewers, v)
	slog.Info("a viewer has come", "viewers", len(b.current.viewers))
	return b.current, nil
}

func (b *broadcast) leave(a *airing, v *viewer) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	a.viewers = slices.DeleteFunc(a.viewers, func(other *viewer) bool { return other == v })
	if len(a.viewers) == 0 {
		a.stop()
		<-a.ended // a camera cannot be opened again until it is closed
	}
	slog.Info("a viewer has left", "viewers", len(a.viewers))
}

func (b *broadcast) start(ctx context.Context) (*airing, error) {
	track, err := newTrack()
	if err != nil {
		return nil, err
	}
	p, err := b.show.open(ctx, b.settings, track.write)
	if err != nil {
		return nil, err
	}
	// The pipeline outlasts the request that starts it.
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	a := &airing{pipeline: p, track: track, stop: stop, ended: make(chan struct{})}
	go func() {
		defer close(a.ended)
		defer p.Close()
		if err := p.Run(ctx); ctx.Err() == nil {
			slog.Error("the source has ended", "error", err)
		}
	}()
	return a, nil
}

func (a *airing) hasEnded() bool {
	select {
	case <-a.ended:
		return true
	default:
		return false
	}
}

// greet shows the controls to a new viewer.
func (b *broadcast) greet(v *viewer) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	v.send(update{Controls: b.show.controls(b.settings)})
}

// change sets an option of the key, and moves that control for the other viewers.
func (b *broadcast) change(a *airing, from *viewer, option graph.Option) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if err := a.pipeline.SetOptions(keyer, option); err != nil {
		from.send(update{Controls: b.show.controls(b.settings), Error: err.Error()})
		return
	}
	b.settings = slices.DeleteFunc(b.settings, func(old graph.Option) bool { return old.Name == option.Name })
	b.settings = append(b.settings, option)
	for _, v := range a.viewers {
		if v != from {
			v.send(update{Controls: b.show.controls(b.settings)})
		}
	}
}
