package pipeline

import (
	"slices"
	"time"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Stats says how far a run has come.
type Stats struct {
	// Frames counts those of the first video stream that is written.
	Frames int64
	// Time is how much of the outputs has been made, and Length how much is expected, or 0 if that
	// is unknown. Filters that change the length make Length wrong.
	Time, Length time.Duration
	// Bytes counts the encoded data of all outputs. FileBytes also counts their containers, except for segments,
	// sequences and tees.
	Bytes, FileBytes int64
	// Dropped counts the frames that all Inputs have dropped.
	Dropped int64
	// Inputs is in the order of the Job's.
	Inputs []InputStats
	// Outputs has those that the job has now, in the order of their indices.
	Outputs []OutputStats
	// Filters has the steps of all graphs, in the order of the Plan's. It is empty before Run.
	Filters []graph.FilterStats
}

// InputStats counts the frames that were pushed into a Source, or the packets of any other input.
type InputStats struct {
	// Frames counts all that came, and Dropped those that were discarded because the job was behind.
	Frames, Dropped int64
	// Queued is how many are waiting now.
	Queued int
}

// OutputStats says how far one output has come.
type OutputStats struct {
	// Index is its place in the Job, or what AddOutput has returned.
	Index int
	// Frames, Time, Bytes and FileBytes are as in Stats. The Time of an added output counts from its first frame.
	Frames           int64
	Time             time.Duration
	Bytes, FileBytes int64
	// Dropped counts the frames that an added output has lost because it was behind.
	Dropped int64
}

// Stats may be called at any time, also after Close.
func (p *Pipeline) Stats() Stats {
	var stats Stats
	counted := false
	for _, out := range p.outputs {
		stats.Bytes, stats.FileBytes = stats.Bytes+out.writer.Bytes(), stats.FileBytes+out.writer.FileBytes()
		stats.Length = max(stats.Length, p.length(out))
		start := p.startOf(out)
		for _, t := range out.tracks {
			stats.Time = max(stats.Time, t.Time()-start)
			if t.Kind == av.VideoStream && !counted {
				stats.Frames, counted = t.Count(), true
			}
		}
	}
	for _, in := range p.inputs {
		frames, dropped, queued := in.Stats()
		stats.Inputs = append(stats.Inputs, InputStats{Frames: frames, Dropped: dropped, Queued: queued})
		stats.Dropped += dropped
	}
	members, bytes, fileBytes := p.roster.totals()
	stats.Bytes, stats.FileBytes, stats.Filters = stats.Bytes+bytes, stats.FileBytes+fileBytes, p.filterStats()
	for _, m := range members {
		own := m.stats()
		if stats.Outputs = append(stats.Outputs, own); m.branch != nil {
			stats.Bytes, stats.FileBytes = stats.Bytes+own.Bytes, stats.FileBytes+own.FileBytes
			stats.Filters = append(stats.Filters, m.job.filterStats()...)
		}
	}
	return stats
}

func (p *Pipeline) filterStats() (stats []graph.FilterStats) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, g := range p.graphs {
		if g.Running != nil {
			stats = append(stats, g.Running.Stats()...)
		}
	}
	return stats
}

func (m *member) stats() OutputStats {
	stats := OutputStats{Index: m.index, Bytes: m.writer.Bytes(), FileBytes: m.writer.FileBytes()}
	start := m.job.startOf(m.output)
	for _, t := range slices.Backward(m.tracks) {
		if stats.Time = max(stats.Time, t.Time()-start); t.Kind == av.VideoStream {
			stats.Frames = t.Count()
		}
	}
	if m.branch != nil {
		for _, in := range m.job.inputs {
			_, dropped, _ := in.Stats()
			stats.Dropped += dropped
		}
	}
	return stats
}

// startOf returns the time that an output's progress counts from.
func (p *Pipeline) startOf(out *output) time.Duration {
	if p.job.Timestamps == ZeroAtStart {
		return 0
	}
	start := timeline.Never
	for _, t := range out.tracks {
		if t.Count() > 0 {
			start = min(start, max(t.First(), 0))
		}
	}
	return start
}

func (p *Pipeline) length(out *output) time.Duration {
	var longest time.Duration
	for _, in := range p.inputs {
		longest = max(longest, in.Length-out.Start)
	}
	if longest == 0 || out.Duration > 0 && out.Duration < longest {
		return out.Duration
	}
	return longest
}
