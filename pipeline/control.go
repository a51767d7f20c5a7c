package pipeline

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gofilter/gofilter/graph"
)

// SetOptions changes options of the filters that target names, as graph.Graph.SetOptions does, in each
// of the job's graphs that has one. The change takes effect between frames, and one made before Run
// holds from the first. Once the job has ended it gives ErrClosed.
func (p *Pipeline) SetOptions(target string, options ...graph.Option) error {
	return p.discreet(p.setOptions(target, options))
}

func (p *Pipeline) setOptions(target string, options []graph.Option) error {
	graphs, err := p.openGraphs()
	if err != nil {
		return err
	}
	var missing error
	found := false
	for _, g := range graphs {
		switch err := g.SetOptions(target, options...); {
		case errors.Is(err, graph.ErrNoSuchFilter):
			missing = cmp.Or(missing, err)
		case errors.Is(err, graph.ErrClosed):
			return ErrClosed
		case err != nil:
			return err
		default:
			found = true
		}
	}
	if found {
		return nil
	}
	return cmp.Or(missing, fmt.Errorf("the job filters nothing: %w", graph.ErrNoSuchFilter))
}

// openGraphs opens them when they are first needed, and not in Open, since filters may write files.
func (p *Pipeline) openGraphs() ([]*graph.Graph, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.life.Err() != nil {
		return nil, ErrClosed
	}
	var graphs []*graph.Graph
	for _, g := range p.graphs {
		g.config.Create = p.files.create
		if err := p.scope.Claim(g.open); err != nil {
			return nil, err
		}
		graphs = append(graphs, g.running)
	}
	return graphs, nil
}
