// Package resume runs a job in chunks, and keeps those in a folder, so that the same job carries on after a crash.
package resume

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/pipeline"
)

// Config says where the chunks are kept, and about how long each is.
type Config struct {
	// Folder is made if it is missing. One job uses it at a time, and it may hold other files too.
	Folder string
	// ChunkLength defaults to pipeline.DefaultChunkLength.
	ChunkLength time.Duration
}

// Run does a job, or what is left of it. After success, nothing of its own is left in the folder.
func Run(ctx context.Context, job pipeline.Job, config Config) error {
	j, err := Open(ctx, job, config)
	if err != nil {
		return err
	}
	defer j.Close()
	return j.Run(ctx)
}

// Job is one that has been cut. Run and Close are for one goroutine, and the other methods for any.
type Job struct {
	job     pipeline.Job
	cutting pipeline.Cutting
	chunks  *pipeline.Chunks
	folder  *folder
	journal *journal
	inputs  *gate.Watch
	wording fault.Wording
	loan    gate.Loan
	// closers free what the Job has opened for itself.
	closers []func()

	mu       sync.Mutex
	progress progress
	// stop is set while work on chunks is under way, and request once the job has been told to stop.
	stop    context.CancelCauseFunc
	request func(*pipeline.Pipeline)
}

// Open claims the folder and cuts the job, for which it reads the inputs. ctx bounds only this call. The caller closes the Job.
func Open(ctx context.Context, job pipeline.Job, config Config) (_ *Job, err error) {
	job.Logger = slog.New(onceHandler{cmp.Or(job.Logger, slog.Default()).Handler(), new(sync.Map)})
	j := &Job{job: job, cutting: pipeline.Cutting{Length: config.ChunkLength}, wording: fault.WordingIn(ctx)}
	if j.folder, err = openFolder(config.Folder); err != nil {
		return nil, err
	}
	var lent bool
	if j.loan, lent = gate.LoanIn(ctx); !lent {
		j.loan = gate.Loan{Gate: gate.New(), Overwrite: !slices.ContainsFunc(job.Outputs, func(out pipeline.Output) bool { return !out.Overwrite })}
		j.closers = append(j.closers, j.loan.Gate.Close)
	}
	j.inputs = j.loan.Gate.Watch()
	if j.journal, err = j.folder.openJournal(); err == nil {
		j.loan.Gate.KeepJournal(j.journal)
		err = j.cut(ctx)
	}
	if err != nil {
		j.Close()
		return nil, err
	}
	if j.chunks.Pieces() == 0 && j.cutting.Care == pipeline.Quick {
		j.loan.Gate.KeepJournal(nil) // it may be a recording, which cannot be made again
	}
	return j, nil
}

// cut passes over the cuts that have been found not to hold.
func (j *Job) cut(ctx context.Context) (err error) {
	for {
		j.chunks, err = pipeline.Cut(gate.WithLoan(ctx, j.loan), j.job, j.cutting)
		if err != nil || j.chunks.Pieces() == 0 || !j.folder.isUnfit(j.chunks.ID()) {
			return err
		}
		j.cutting.Care++
	}
}

// Run makes the pieces that are missing, stale or damaged, and joins them. It may be called once.
func (j *Job) Run(ctx context.Context) error {
	ctx = fault.WithWording(ctx, j.wording)
	for j.chunks.Pieces() > 0 {
		err := j.stoppably(ctx, j.runPieces)
		if !errors.Is(err, pipeline.ErrSeam) {
			return j.end(err)
		}
		j.job.Logger.Warn(fmt.Sprintf("%v, so the job starts over with more care, in attempt %d", pipeline.ErrSeam, j.cutting.Care+2))
		j.job.Logger.Debug(err.Error())
		j.cutting.Care++
		if err := cmp.Or(j.folder.markUnfit(j.chunks.ID()), j.stoppably(ctx, j.cut)); err != nil {
			return err
		}
	}
	j.job.Logger.Warn(fmt.Sprintf("the job runs as %v, so it would start over after a crash", j.chunks))
	p, err := pipeline.Open(gate.WithLoan(ctx, j.loan), j.job)
	if err == nil {
		err = j.follow(ctx, p)
	}
	return j.end(err)
}

func (j *Job) end(err error) error {
	if j.loan.Gate.KeepJournal(nil); err != nil {
		return err
	}
	if others, err := j.folder.empty(j.owner()); err != nil {
		j.job.Logger.Warn(fmt.Sprintf("the job is done, but some of its chunks are left: %v", err))
	} else if others {
		j.job.Logger.Info(j.folder.path + " still has the pieces of another job, which is not finished")
	}
	return nil
}

// owner stands for the names of the inputs and the first output. Pieces of any ID that were made for the same are earlier tries at this job.
func (j *Job) owner() string {
	hash := sha256.New()
	for _, in := range j.job.Inputs {
		fmt.Fprintln(hash, gate.Place(in.URL))
	}
	if len(j.job.Outputs) > 0 { // a job with an optional input may have none
		fmt.Fprintln(hash, gate.Place(j.job.Outputs[0].URL))
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func (j *Job) runPieces(ctx context.Context) error {
	missing := j.missingPieces(ctx)
	err := cmp.Or(context.Cause(ctx), j.folder.markOwner(j.chunks.ID(), j.owner()))
	for len(missing) > 0 && err == nil {
		if err = j.makePiece(ctx, missing[0]); err == nil {
			missing = missing[1:]
		}
	}
	if err == nil {
		err = j.join(ctx)
	}
	if errors.Is(err, pipeline.ErrInterrupted) || err != nil && len(missing) < j.chunks.Pieces() && !errors.Is(err, errChanged) {
		return fmt.Errorf("%w; %s has %d of the job's %d pieces, and the same job carries on from there",
			err, j.folder.path, j.chunks.Pieces()-len(missing), j.chunks.Pieces())
	}
	return err
}

// missingPieces also tells the user what it has found.
func (j *Job) missingPieces(ctx context.Context) (missing []int) {
	starts := j.chunks.Starts()
	var kept time.Duration
	for index := 0; index < j.chunks.Pieces() && ctx.Err() == nil; index++ {
		path := j.folder.piece(j.chunks.ID(), index)
		file, err := os.Open(path)
		if err == nil {
			if err = cmp.Or(j.chunks.CheckPiece(index, file), file.Close()); err != nil {
				j.job.Logger.Warn(fmt.Sprintf("%s is damaged, and is made again: %v", path, err))
			}
		}
		if chunk := j.chunkOf(index); err != nil {
			missing = append(missing, index)
		} else if chunk >= 0 && chunk+1 < len(starts) {
			kept += starts[chunk+1] - starts[chunk]
		}
	}
	j.change(func() { j.progress.kept = kept })
	paths, _ := j.folder.own() // it only serves the message
	isStale := func(path string) bool {
		return strings.HasSuffix(path, ".piece") && !strings.HasPrefix(path, j.folder.name(j.chunks.ID(), ""))
	}
	switch found := j.chunks.Pieces() - len(missing); {
	case found > 0:
		j.job.Logger.Info(fmt.Sprintf("resuming %v: %s has %d of the job's %d pieces", j.chunks, j.folder.path, found, j.chunks.Pieces()))
	case slices.ContainsFunc(paths, isStale) && j.cutting.Care == pipeline.Quick:
		j.job.Logger.Info(fmt.Sprintf("making %v; those in %s are of other inputs, settings or encoders", j.chunks, j.folder.path))
	default:
		j.job.Logger.Info(fmt.Sprintf("making %v in %s", j.chunks, j.folder.path))
	}
	return missing
}

// chunkOf is negative for the piece that has the sound.
func (j *Job) chunkOf(piece int) int { return piece - (j.chunks.Pieces() - len(j.chunks.Starts())) }

func (j *Job) makePiece(ctx context.Context, index int) error {
	if err := j.openDevice(); err != nil {
		return err
	}
	return j.folder.save(j.chunks.ID(), index, func(w io.Writer) error {
		err := j.writePiece(ctx, index, w)
		if path := j.inputs.Changed(); path != "" {
			return fmt.Errorf("%s %w", path, errChanged)
		}
		return err
	})
}

var errChanged = errors.New("has changed while the job was reading it; run the job again")

func (j *Job) writePiece(ctx context.Context, index int, w io.Writer) error {
	p, err := j.chunks.OpenPiece(gate.WithLoan(ctx, j.loan), j.job, index, w)
	if err != nil {
		return err
	}
	if j.chunkOf(index) < 0 {
		defer p.Close()
		return p.Run(ctx)
	}
	return j.follow(ctx, p)
}

// openDevice spares each piece a context of its own on the GPU.
func (j *Job) openDevice() error {
	if j.job.Device != nil {
		return nil
	}
	device, err := hwctx.Open(j.job.DeviceConfig)
	if err == nil {
		j.job.Device, j.closers = device, append(j.closers, func() { _ = device.Close() })
	}
	return err
}

// join has a gate of its own, which forgets its files if it fails.
func (j *Job) join(ctx context.Context) error {
	if err := j.journal.begin(); err != nil {
		return err
	}
	loan := gate.Loan{Gate: j.loan.Gate.Fork(), Overwrite: j.loan.Overwrite}
	defer loan.Gate.Close()
	p, err := j.chunks.OpenJoin(gate.WithLoan(ctx, loan), j.job, func(index int) (io.ReadCloser, error) {
		return os.Open(j.folder.piece(j.chunks.ID(), index))
	})
	if err != nil {
		return err
	}
	defer p.Close()
	defer j.change(func() { j.progress.stats = p.Stats() })
	return p.Run(ctx)
}

// Close lets go of the folder. It leaves no file in one that has no pieces.
func (j *Job) Close() {
	j.loan.Gate.KeepJournal(nil)
	if paths, err := j.folder.own(); err == nil && len(paths) == 0 {
		_ = os.Remove(j.folder.manifest.Name()) // success has removed it already
	}
	j.folder.close()
	for _, release := range slices.Backward(j.closers) {
		release()
	}
	j.closers = nil
}
