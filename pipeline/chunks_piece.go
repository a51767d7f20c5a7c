package pipeline

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/pipeline/internal/chunk"
)

// openRest opens the piece that has all but the encoded video. That is rehearsed where it may end the others.
func openRest(ctx context.Context, job Job, plan *chunk.Plan, piece *chunk.Writer) (*Pipeline, error) {
	return openPart(ctx, job, part{
		rehearses: true, decodes: plan.Decodes,
		makes: func(t *track) bool { return !t.isChunked() || t.output.endsTogether() },
		ready: func(p *Pipeline) error {
			spans := map[int]*chunk.Span{}
			for index, t := range p.tracks {
				if t.isChunked() {
					t.discardFrames()
				} else {
					spans[index] = nil
				}
			}
			return p.record(plan, piece, spans)
		},
	})
}

func openChunk(ctx context.Context, job Job, plan *chunk.Plan, c chunk.Chunk, piece *chunk.Writer) (*Pipeline, error) {
	job, _ = job.hushed()
	return openPart(ctx, job, part{
		chunk: c,
		makes: func(t *track) bool {
			span, has := c.Spans[t.index]
			t.keepsFormat = span.First > 0
			return has
		},
		ready: func(p *Pipeline) error {
			spans := map[int]*chunk.Span{}
			for index, span := range c.Spans {
				if index >= len(p.tracks) || !p.tracks[index].isChunked() {
					return errors.New("an input has changed since the job was cut")
				}
				spans[index] = &span
				p.tracks[index].encoder.Follow(span.Keyframes)
			}
			return p.record(plan, piece, spans)
		},
	})
}

// record has some tracks written to a piece, each whole or with a span.
func (p *Pipeline) record(plan *chunk.Plan, piece *chunk.Writer, spans map[int]*chunk.Span) error {
	var recordings []*chunk.Recording
	for _, out := range p.outputs {
		recorder := chunk.NewRecorder(piece)
		out.scheduled.Muxer = recorder
		for _, t := range out.tracks {
			if span, isRecorded := spans[t.index]; isRecorded {
				recordings = append(recordings, recorder.Record(t.Track, t.index, span, p.job.Device))
			}
		}
	}
	p.phases.finish = func() error {
		if err := p.finishPart(); err != nil {
			return err
		}
		for _, recording := range recordings {
			if err := recording.Finish(); err != nil {
				return err
			}
		}
		return piece.Finish()
	}
	return p.checkMakers(plan)
}

// openJoin opens the outputs as for the plain job, but reads no packet and opens no encoder.
func openJoin(ctx context.Context, job Job, plan *chunk.Plan, open func(int) (io.ReadCloser, error)) (*Pipeline, error) {
	job.DeviceConfig = hwctx.Config{}
	p := newPipeline(ctx, job)
	if err := p.prepare(ctx, p.openUntilConnected); err != nil {
		return nil, err
	}
	var tracks []*chunk.Track
	for _, t := range p.tracks {
		tracks = append(tracks, &chunk.Track{Track: t.Track, Output: slices.Index(p.outputs, t.output)})
	}
	p.graphs, p.roster.sealed = nil, true
	p.phases.begin = func() error { return p.inTurn(p.muxers.Begin, p.beginWriting) }
	p.phases.work = func() error {
		var err error
		if slices.ContainsFunc(p.outputs, func(out *output) bool { return !out.writer.IsOnDisk() }) {
			err = plan.CheckSeams(p.scheduler.Reading, open)
		}
		if err == nil {
			err = plan.Join(p.scheduler.Reading, tracks, open)
		}
		if damage, isOfPiece := errors.AsType[*chunk.PieceError](err); isOfPiece {
			return (*PieceError)(damage)
		} else if err != nil && p.scheduler.Reading.Err() != nil && p.life.Err() == nil {
			return ErrInterrupted
		}
		return err
	}
	return p, nil
}
