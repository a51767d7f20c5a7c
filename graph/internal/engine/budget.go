package engine

import (
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/internal/plan"
	"github.com/gofilter/gofilter/internal/limits"
)

// budget turns runaway buffering into an error.
type budget struct {
	limit, queued int64
	edges         []*edge
	// inside holds the part of queued that is in each run of libavfilter's.
	inside map[*plan.Step]int64
}

func newBudget(limit int64) *budget { return &budget{limit: limit, inside: map[*plan.Step]int64{}} }

func (b *budget) newEdge(planned *plan.Edge, producer *node, pad int) *edge {
	e := &edge{planned: planned, producer: producer, pad: pad, endTime: frame.NoTimestamp, budget: b}
	b.edges = append(b.edges, e)
	return e
}

func (b *budget) setInside(run *plan.Step, bytes int64) {
	b.queued += bytes - b.inside[run]
	b.inside[run] = bytes
}

func (b *budget) check() error {
	if b.queued <= b.limit {
		return nil
	}
	return limits.Passed(limits.BufferedBytes, b.limit, "more than %.4g MiB of frames are waiting %s "+
		"(read the input once for each branch that runs far ahead of another, or shorten or shrink the stream)",
		float64(b.limit)/(1<<20), b.fullest())
}

// fullest names the place where most is waiting, by the filters that the user wrote.
func (b *budget) fullest() (place string) {
	var most int64
	for run, bytes := range b.inside {
		if bytes > most {
			most, place = bytes, "inside "+run.Name
		}
	}
	for _, e := range b.edges {
		if e.bytes <= most {
			continue
		}
		from, to := e.planned.From, e.planned.To
		for from.Inserted && len(from.In) > 0 {
			from = from.In[0].From
		}
		for to.Inserted && len(to.Out) > 0 {
			to = to.Out[0].To
		}
		most, place = e.bytes, fmt.Sprintf("between %s and %s", from.Name, to.Name)
	}
	return place
}
