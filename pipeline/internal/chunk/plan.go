// Package chunk cuts the video of a job into spans that can be made in any order, and stores and joins what is made.
//
// A survey first runs the whole job on tiny pictures, and so finds the time of every frame. A Plan made of that tells each chunk
// where its decoders, filters and retimers start, and in what state. Nothing rests on the survey alone: a chunk compares its
// frames' times with the survey's, and the join compares the picture that follows each chunk with the first of the next.
package chunk

import (
	"time"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/pipeline/internal/decode"
)

// Plan is all that the pieces of a job need to know of each other.
type Plan struct {
	// ID stands for the contents of the inputs, the settings, the Makers and the cuts.
	ID string
	// Reason says why the job runs as one chunk, in which case the rest is empty.
	Reason string
	// Settings is a digest of the job's, and Makers names the libraries and the encoder of each track.
	Settings string
	Makers   []string
	// Decodes says that the survey has decoded the pictures.
	Decodes bool
	// Rest says that there is a piece before the chunks, which has every track but the encoded video.
	Rest   bool
	Chunks []Chunk
}

// Pieces returns their number.
func (p *Plan) Pieces() int {
	if p.Rest {
		return len(p.Chunks) + 1
	}
	return len(p.Chunks)
}

// Chunk is one span of all the encoded video. Its maps are by the indices of tracks, graphs, decoders and inputs, and lack
// those that have no part in it.
type Chunk struct {
	// Start is about where it starts, on the job's timeline.
	Start    time.Duration
	Spans    map[int]Span
	Graphs   map[int]*graph.Entry
	Decoders map[int]*decode.Entry
	// Skips has how much of each input need not be read.
	Skips map[int]time.Duration
}

// Span is the part of one track that a chunk has. Frames are counted as the encoder gets them.
type Span struct {
	// Resume is nil for a track that starts at its beginning.
	Resume *Step
	// The encoder gets the frames from Lead on, and those from First up to End are kept. The last span's End is graph.Never.
	Lead             int64
	First, End       int64
	FirstPTS, EndPTS int64
	// Overruns says that the encoder goes on past the End.
	Overruns bool
	// Last is set in the last span of a track that another may end. Otherwise that goes on as long as the graph does.
	Last *LastFrame
	// Keyframes has the timestamps at which one is forced.
	Keyframes []int64
	// Digest is that of the timing of the frames from First up to Checked.
	Checked int64
	Digest  uint64
}

// LastFrame is the number of a track's last frame, and the longest that it may last.
type LastFrame struct{ Number, Duration int64 }

// Step is the state of a track as a frame comes from its graph.
type Step struct {
	// PTS is the frame's, Mark the retimer's, and Count that of the frames which the retimer has given.
	PTS, Mark, Count int64
}
