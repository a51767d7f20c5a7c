package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/gofilter/gofilter/pipeline/internal/chunk"
	"github.com/gofilter/gofilter/pipeline/internal/decode"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// DefaultChunkLength stands for a Cutting's Length of zero. At each cut some frames are decoded and encoded twice, so
// shorter chunks cost more CPU.
const DefaultChunkLength = 2 * time.Minute

// Cutting says how to cut a job into chunks.
type Cutting struct {
	// Length is about how long each chunk is. Cuts fall on keyframes that the encoders would make anyway.
	Length time.Duration
	Care   Care
}

// Care says how much a cut takes on trust. After ErrSeam, start over with the next.
type Care int

const (
	// Quick takes each packet of an input for one frame.
	Quick Care = iota
	// Careful decodes the inputs to find their frames, and starts each chunk's filters 30 s early.
	Careful
	// Uncut makes one chunk, and never gives ErrSeam.
	Uncut
)

// ErrSeam is matched, with errors.Is, by the error of a piece or a join that has found that the result would not be the plain job's.
var ErrSeam = stage.ErrSeam

// ErrOtherEncoder is matched, with errors.Is, by the error of a piece that would not be encoded as Cut has planned.
var ErrOtherEncoder = errors.New("the job was cut for another encoder")

// PieceError is that of a join which finds a piece missing or damaged.
type PieceError struct {
	Index int
	Err   error
}

func (e *PieceError) Error() string { return fmt.Sprintf("cannot read piece %d: %v", e.Index, e.Err) }

func (e *PieceError) Unwrap() error { return e.Err }

// Chunks is a job that has been cut into pieces, which can be made in any order and on any machine, and then joined without encoding
// again. Each chunk of the encoded video is one piece, and all other streams together are another.
//
// Its methods take the Job that was cut. Only its URLs, Readers and Writers, its device and its logging may differ. It can be
// stored as JSON, and is safe for concurrent use.
type Chunks struct{ plan chunk.Plan }

// Cut reads a job's inputs, and writes nothing. A job that cannot be cut without changing its result is one chunk, and no error.
func Cut(ctx context.Context, job Job, how Cutting) (*Chunks, error) {
	if how.Length < 0 || how.Care < Quick || how.Care > Uncut {
		return nil, stage.Invalid("a job cannot be cut into chunks of %v with the care %d", how.Length, how.Care)
	}
	how.Length = cmp.Or(how.Length, DefaultChunkLength)
	plan, err := cut(ctx, job, how, how.Care == Careful)
	if errors.Is(err, decode.ErrMustDecode) {
		plan, err = cut(ctx, job, how, true)
	}
	if reason, isWhole := errors.AsType[wholeJob](err); isWhole {
		return &Chunks{chunk.Plan{Reason: secretsOf(job).HideURLs(reason.Error())}}, nil
	} else if err != nil {
		return nil, err
	}
	return &Chunks{plan}, nil
}

// ID is a digest of the inputs' contents, the files that filters read, the settings, the encoders and the cuts. It is empty for one chunk.
func (c *Chunks) ID() string { return c.plan.ID }

// Pieces returns their number. It is 0 for a job of one chunk, which OpenJoin does whole.
func (c *Chunks) Pieces() int { return c.plan.Pieces() }

// Starts returns about where each chunk starts.
func (c *Chunks) Starts() (starts []time.Duration) {
	for _, each := range c.plan.Chunks {
		starts = append(starts, each.Start)
	}
	return starts
}

// Reason says why the job is one chunk, or is empty.
func (c *Chunks) Reason() string { return c.plan.Reason }

// String describes the cuts for people.
func (c *Chunks) String() string {
	if c.Pieces() == 0 {
		return "one chunk, because " + c.plan.Reason
	}
	starts := c.Starts()
	length := (starts[len(starts)-1] - starts[0]) / time.Duration(len(starts)-1)
	return fmt.Sprintf("%d chunks of about %.3g s", len(starts), length.Seconds())
}

// MarshalJSON implements json.Marshaler.
func (c *Chunks) MarshalJSON() ([]byte, error) { return json.Marshal(c.plan) }

// UnmarshalJSON implements json.Unmarshaler.
func (c *Chunks) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &c.plan) }

// OpenPiece is Open for one piece, which Run then writes to w. The job's outputs are not touched. If Run is stopped, it gives
// ErrInterrupted and the piece is not whole.
func (c *Chunks) OpenPiece(ctx context.Context, job Job, index int, w io.Writer) (*Pipeline, error) {
	if index < 0 || index >= c.Pieces() {
		return nil, stage.Invalid("there is no piece %d: the job has %d, counted from 0", index, c.Pieces())
	}
	if err := c.checkSettings(job); err != nil {
		return nil, err
	}
	piece := chunk.NewWriter(w, c.plan.ID, index)
	if c.plan.Rest && index == 0 {
		return openRest(ctx, job, &c.plan, piece)
	}
	return openChunk(ctx, job, &c.plan, c.plan.Chunks[index-(c.Pieces()-len(c.plan.Chunks))], piece)
}

// CheckPiece reads one, and fails unless it is whole and is this job's piece of that index.
func (c *Chunks) CheckPiece(index int, r io.Reader) error { return chunk.Check(r, c.plan.ID, index) }

// OpenJoin is Open for writing the job's outputs from its pieces. It needs the inputs for their tags, but no encoder and no GPU. Run
// may call open several times for a piece. If it gives ErrSeam, it has written to nothing but files. If it is stopped, it gives
// ErrInterrupted and replaces no file.
func (c *Chunks) OpenJoin(ctx context.Context, job Job, open func(index int) (io.ReadCloser, error)) (*Pipeline, error) {
	if c.Pieces() == 0 {
		return Open(ctx, job)
	}
	if err := c.checkSettings(job); err != nil {
		return nil, err
	}
	return openJoin(ctx, job, &c.plan, open)
}

func (c *Chunks) checkSettings(job Job) error {
	if settingsDigest(job) != c.plan.Settings {
		return stage.Invalid("the job is not the one that was cut")
	}
	return nil
}
