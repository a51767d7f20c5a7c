package chunk

import (
	"bufio"
	"compress/gzip"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// A piece is a gzip file, for the sake of its checksum, and compresses nothing. Its comment has the Format, the plan's ID and the
// piece's index, and its contents are records in gob's encoding.

// Format is the version of that, and of all else that a job keeps between runs.
const Format = 1

func label(id string, index int) string {
	return fmt.Sprintf("gofilter piece, format %d, %s, %d", Format, id, index)
}

// record says one thing of a track. Its packets come after its Stream.
type record struct {
	Track  int
	Stream *av.StoredStream
	Start  *Start
	Seam   *Seam
	Packet *av.StoredPacket
	// TimeBase is that of the Packet.
	TimeBase av.Rational
}

// Start has the arguments of a schedule.StartFunc.
type Start struct {
	At, Origin time.Duration
	Rate       frame.Rational
}

// Writer writes one piece. It is safe for concurrent use.
type Writer struct {
	mu      sync.Mutex
	buffer  *bufio.Writer
	zip     *gzip.Writer
	records *gob.Encoder
}

// NewWriter writes nothing yet.
func NewWriter(w io.Writer, id string, index int) *Writer {
	buffer := bufio.NewWriterSize(w, 1<<18)
	zip, _ := gzip.NewWriterLevel(buffer, gzip.NoCompression) // which is a level
	zip.Comment = label(id, index)
	return &Writer{buffer: buffer, zip: zip, records: gob.NewEncoder(zip)}
}

func (w *Writer) write(r record) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.records.Encode(r)
}

// Finish makes the piece whole.
func (w *Writer) Finish() error { return errors.Join(w.zip.Close(), w.buffer.Flush()) }

func openPiece(r io.Reader, id string, index int) (*gzip.Reader, error) {
	zip, err := gzip.NewReader(bufio.NewReaderSize(r, 1<<18))
	switch {
	case errors.Is(err, io.EOF):
		return nil, io.ErrUnexpectedEOF
	case err == nil && zip.Comment != label(id, index):
		return nil, errors.New("it belongs to another job, or another place in it")
	}
	return zip, err
}

// Check reads a piece to its end.
func Check(r io.Reader, id string, index int) error {
	zip, err := openPiece(r, id, index)
	if err == nil {
		_, err = io.Copy(io.Discard, zip)
	}
	return err
}

// PieceError says that a piece is missing or damaged.
type PieceError struct {
	Index int
	Err   error
}

func (e *PieceError) Error() string { return e.Err.Error() }

// reader reads the records of one piece.
type reader struct {
	io.Closer
	index   int
	zip     *gzip.Reader
	records *gob.Decoder
}

func newReader(open func(int) (io.ReadCloser, error), id string, index int) (*reader, error) {
	file, err := open(index)
	if err != nil {
		return nil, &PieceError{index, err}
	}
	zip, err := openPiece(file, id, index)
	if err != nil {
		_ = file.Close() // it was only read
		return nil, &PieceError{index, err}
	}
	return &reader{file, index, zip, gob.NewDecoder(zip)}, nil
}

// next returns nil at the end of a piece that is whole.
func (r *reader) next() (*record, error) {
	var next record
	switch err := r.records.Decode(&next); {
	case err == io.EOF: //nolint:errorlint // an error that wraps it is a failure
		return nil, nil
	case err != nil:
		return nil, &PieceError{r.index, err}
	}
	return &next, nil
}

// blame returns a failure that a record has led to, unless the piece turns out to be damaged.
func (r *reader) blame(failure error) error {
	if _, isOfPiece := errors.AsType[*PieceError](failure); failure == nil || isOfPiece {
		return failure
	}
	if _, err := io.Copy(io.Discard, r.zip); err != nil {
		return &PieceError{r.index, err}
	}
	return failure
}
