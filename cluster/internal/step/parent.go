package step

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gofilter/gofilter/cluster/internal/store"
)

// Task is an Order with what its parent needs to serve it. Its functions are called on any goroutine.
type Task struct {
	Order
	Store *store.Store
	// Inputs is in the order of the job's. A generator has the zero File.
	Inputs   []store.File
	PieceKey func(index int) string
	Report   func(Progress)
	Log      func(level slog.Level, text string)
}

// parent answers a child's calls. When the store fails it ends the child, so the step's error is the store's own.
type parent struct {
	Task
	ctx     context.Context
	fail    context.CancelCauseFunc
	pieces  sync.Map // from an index to its store.File
	outcome atomic.Pointer[Outcome]
}

func (p *parent) Open(source Source, size *int64) error {
	file, err := p.find(source)
	*size = file.Size
	return p.check(source, err)
}

func (p *parent) Read(block Block, data *[]byte) error {
	file, err := p.find(block.Source)
	if err == nil {
		*data, err = p.Store.Read(p.ctx, file, block.Number*blockSize, blockSize)
	}
	return p.check(block.Source, err)
}

func (p *parent) Report(progress Progress, _ *Nothing) error {
	p.Task.Report(progress)
	return nil
}

func (p *parent) Log(note Note, _ *Nothing) error {
	p.Task.Log(note.Level, p.withKeys(note.Text))
	return nil
}

func (p *parent) Finish(outcome Outcome, _ *Nothing) error {
	if outcome.Failure != nil {
		outcome.Failure.Message = p.withKeys(outcome.Failure.Message)
	}
	p.outcome.Store(&outcome)
	return nil
}

func (p *parent) find(source Source) (store.File, error) {
	switch {
	case source.IsPiece && p.Kind == Join:
		if file, found := p.pieces.Load(source.Index); found {
			return file.(store.File), nil
		}
		file, err := p.Store.Pin(p.ctx, p.PieceKey(source.Index))
		p.pieces.Store(source.Index, file)
		return file, err
	case source.IsPiece || source.Index < 0 || source.Index >= len(p.Inputs):
		return store.File{}, errors.New("the step has asked for a file that is not its own")
	}
	return p.Inputs[source.Index], nil
}

func (p *parent) check(source Source, err error) error {
	switch {
	case err == nil:
		return nil
	case source.IsPiece && (errors.Is(err, store.ErrMissing) || errors.Is(err, store.ErrChanged)):
		p.fail(&Failure{Fault: OfPiece, Message: err.Error(), Piece: source.Index})
	default:
		p.fail(err)
	}
	return errors.New("the store has failed") // its own words may hold a credential
}

// withKeys names the inputs as the user has.
func (p *parent) withKeys(text string) string {
	for index := len(p.Inputs) - 1; index >= 0; index-- {
		text = strings.ReplaceAll(text, fmt.Sprint("the Reader of input ", index), p.Inputs[index].Key)
	}
	return text
}
