package flow

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/gofilter/gofilter/cluster/internal/step"
	"github.com/gofilter/gofilter/cluster/internal/store"
	"github.com/gofilter/gofilter/pipeline"
)

// plan is what the cut leaves in the store for the other activities.
type plan struct {
	Request Request
	// Inputs is in the order of the job's.
	Inputs []store.File
	Chunks *pipeline.Chunks
}

// cut reads the inputs, and refuses a job that could not put its outputs in place.
func (w *Worker) cut(ctx context.Context, request Request, care pipeline.Care) (result cutResult, err error) {
	result.Result, err = w.attempt(ctx, func(a *attempt) error {
		if err := request.Check(); err != nil {
			return refusal{err}
		}
		p := plan{Request: request, Inputs: make([]store.File, len(request.Job.Inputs))}
		for i, in := range request.Job.Inputs {
			if step.ReadsStore(in) {
				if p.Inputs[i], err = w.Store.Pin(ctx, inputKey(in)); err != nil {
					return err
				}
			}
		}
		if err := a.checkTargets(p, request.Destinations()); err != nil {
			return err
		}
		if p.Chunks, err = a.run(p, step.Order{Kind: step.Cut, Cutting: pipeline.Cutting{Length: request.ChunkLength, Care: care}}); err != nil {
			return err
		}
		result.Plan, result.Pieces, result.Summary = planID(p.Chunks.ID()), p.Chunks.Pieces(), a.forHistory(p.Chunks.String())
		return a.save(a.planKey(result.Plan), p)
	})
	return result, err
}

// makePieces passes over those that an earlier attempt has finished.
func (w *Worker) makePieces(ctx context.Context, b batch) (Result, error) {
	return w.attempt(ctx, func(a *attempt) error {
		p, err := a.loadPlan(b.Plan)
		for index := b.First; err == nil && index < b.End; index++ {
			err = a.makePiece(p, index)
		}
		return err
	})
}

func (a *attempt) makePiece(p plan, index int) error {
	key := a.pieceKey(p, index)
	if made, err := a.Store.Has(a.ctx, key); made || err != nil {
		return err
	}
	if _, err := a.run(p, step.Order{Kind: step.Piece, Index: index}); err != nil {
		return err
	}
	return a.upload(key, a.scratch.Piece())
}

// join writes the outputs. It removes a piece that it finds damaged, so that the piece is made again.
func (w *Worker) join(ctx context.Context, id planID) (Result, error) {
	return w.attempt(ctx, func(a *attempt) error {
		p, err := a.loadPlan(id)
		if err != nil {
			return err
		}
		err = a.deliver(p)
		if failure, found := errors.AsType[*step.Failure](err); found && failure.Fault == step.OfPiece {
			if err := w.Store.Remove(ctx, a.pieceKey(p, failure.Piece)); err != nil {
				return err
			}
		}
		return err
	})
}

// clean removes all that the job has kept in the store.
func (w *Worker) clean(ctx context.Context) (Result, error) {
	return w.attempt(ctx, func(a *attempt) error { return w.Store.RemoveReserved(ctx, a.runID()) })
}

func (a *attempt) planKey(id planID) string { return a.key(string(id), "plan.json") }

func (a *attempt) pieceKey(p plan, index int) string {
	return a.key(p.Chunks.ID(), fmt.Sprint("piece-", index))
}

func (a *attempt) loadPlan(id planID) (p plan, err error) {
	if strings.ContainsAny(string(id), "./") {
		return p, refusal{errors.New("that is not the name of a plan")}
	}
	if err = a.load(a.planKey(id), &p); errors.Is(err, store.ErrMissing) {
		return p, errors.New("the job's plan is not in this worker's store; all workers of a pool need the same --store")
	}
	return p, err
}

func (a *attempt) upload(key, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return a.Store.Put(a.ctx, key, file, info.Size())
}
