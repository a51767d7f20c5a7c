package pipeline

import (
	"fmt"
	"time"

	"github.com/gofilter/gofilter/internal/av"
)

// Stats says how far a run has come.
type Stats struct {
	// Frames counts those of the first video stream that is written.
	Frames int64
	// Time is how much of the outputs has been made, and Length how much is expected, or 0 if that
	// is unknown. Filters that change the length make Length wrong.
	Time, Length time.Duration
	// Bytes counts the encoded data of all outputs, without that of their containers.
	Bytes int64
	// Dropped counts the pictures of capture devices that came while the job was behind.
	Dropped int64
}

// Stats may be called from any goroutine.
func (p *Pipeline) Stats() Stats {
	var stats Stats
	counted := false
	for _, out := range p.outputs {
		stats.Bytes += out.writer.bytes.Load()
		stats.Length = max(stats.Length, p.length(out))
		for _, t := range out.tracks {
			stats.Time = max(stats.Time, t.time())
			if t.kind == av.VideoStream && !counted {
				stats.Frames, counted = t.count.Load(), true
			}
		}
	}
	for _, in := range p.inputs {
		stats.Dropped += in.dropped.Load()
	}
	return stats
}

func (p *Pipeline) warnOfDrops() {
	for _, in := range p.inputs {
		if count := in.dropped.Load(); count > 0 {
			p.job.Logger.Warn(fmt.Sprintf("%s gave pictures faster than they were encoded; dropped: %d. "+
				"A faster -preset or a lower -framerate would keep up", in, count))
		}
	}
}

func (p *Pipeline) length(out *output) time.Duration {
	var longest time.Duration
	for _, in := range p.inputs {
		longest = max(longest, in.length()-out.Start)
	}
	if longest == 0 || out.Duration > 0 && out.Duration < longest {
		return out.Duration
	}
	return longest
}
