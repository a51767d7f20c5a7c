// Package step runs one step of a job in a child process: the cut, one piece, or the join. The child has no
// credentials. It asks its parent for the blocks of its inputs, and writes into a scratch folder. So it can be
// confined, and a crash in libav costs only that step.
package step

import (
	"log/slog"
	"time"

	"github.com/gofilter/gofilter/pipeline"
)

// Kind says what a step does.
type Kind int

// The kinds of step.
const (
	Cut Kind = iota
	Piece
	Join
)

// Order is what the child is told. The URLs of the job's inputs and outputs are keys.
type Order struct {
	Kind Kind
	Job  pipeline.Job
	// Cutting is for the cut, Chunks for the other steps, and Index for a piece.
	Cutting pipeline.Cutting
	Chunks  *pipeline.Chunks
	Index   int
}

// Fault says what can be done about a Failure.
type Fault int

const (
	// Unexplained may or may not happen again.
	Unexplained Fault = iota
	// OfJob would happen on any worker.
	OfJob
	// OfMachine need not happen on another worker.
	OfMachine
	// OfSeam calls for a more careful cut.
	OfSeam
	// OfPiece calls for that piece to be made again.
	OfPiece
)

// Failure is an error that the child has reported, or its crash.
type Failure struct {
	Fault   Fault
	Message string
	Piece   int
}

func (f *Failure) Error() string { return f.Message }

// Progress says how much of the output has been made. Length is zero if it is unknown.
type Progress struct{ Time, Length time.Duration }

// The rest are the messages from the child to its parent. Package rpc needs them to be exported.

// Source is an input of the job, or a piece.
type Source struct {
	IsPiece bool
	Index   int
}

// Block is the blockSize bytes of a Source from Number times blockSize on.
type Block struct {
	Source Source
	Number int64
}

const blockSize = 2 << 20

// Note is a line of the job's log.
type Note struct {
	Level slog.Level
	Text  string
}

// Outcome is the last message. Chunks has the JSON of a cut.
type Outcome struct {
	Chunks  []byte
	Failure *Failure
}

// Nothing is an empty answer.
type Nothing struct{}

// The child's first argument is one of these.
const (
	confinedChild    = "step:confined"
	confinedGPUChild = "step:confined-with-gpu"
	plainChild       = "step:run"
)

// The child starts in the folder outputs, inside its scratch folder.
const (
	outputs   = "outputs"
	pieceFile = "piece"
)
