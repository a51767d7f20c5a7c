package step

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/rpc"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/gofilter/gofilter/cluster/internal/sandbox"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/cli"
	"github.com/gofilter/gofilter/internal/fault"
	"github.com/gofilter/gofilter/pipeline"
)

// ServeIfChild does a step and exits, if that is what this process was started for. A worker's main calls it first.
func ServeIfChild() {
	if len(os.Args) != 2 {
		return
	}
	var err error
	switch os.Args[1] {
	case confinedChild, confinedGPUChild:
		err = sandbox.Exec("..", os.Args[1] == confinedGPUChild, []string{plainChild})
	case plainChild:
		err = serve()
	default:
		return
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "gofilter-cluster:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// child is the process's own side of a step.
type child struct {
	Order
	parent *rpc.Client
}

func serve() error {
	const firstExtraFile = 3
	c := child{parent: rpc.NewClient(os.NewFile(firstExtraFile, "parent"))}
	if err := json.NewDecoder(os.Stdin).Decode(&c.Order); err != nil {
		return err
	}
	chunks, err := c.do(fault.WithWording(context.Background(), fault.Flags))
	return c.parent.Call("Parent.Finish", Outcome{chunks, c.failure(err)}, &Nothing{})
}

func (c *child) do(ctx context.Context) (chunks []byte, err error) {
	c.Job.Logger = slog.New(noteHandler{c.parent})
	for i, in := range c.Job.Inputs {
		if ReadsStore(in) {
			c.Job.Inputs[i].URL = ""
			if c.Job.Inputs[i].Reader, err = openRemote(c.parent, Source{Index: i}); err != nil {
				return nil, err
			}
		}
	}
	switch c.Kind {
	case Cut:
		cut, err := pipeline.Cut(ctx, c.Job, c.Cutting)
		if err != nil {
			return nil, err
		}
		return json.Marshal(cut)
	case Piece:
		return nil, c.makePiece(ctx)
	default:
		return nil, c.join(ctx)
	}
}

// ReadsStore reports whether the URL of an input is a key.
func ReadsStore(in pipeline.Input) bool { return in.Format != generator }

// generator is the format of an input that is a graph.
const generator = "lavfi"

func (c *child) makePiece(ctx context.Context) error {
	file, err := os.Create(filepath.Join("..", pieceFile))
	if err != nil {
		return err
	}
	p, err := c.Chunks.OpenPiece(ctx, c.Job, c.Index, file)
	if err == nil {
		err = c.run(ctx, p)
	}
	return cmp.Or(err, file.Close())
}

func (c *child) join(ctx context.Context) error {
	p, err := c.Chunks.OpenJoin(ctx, c.Job, func(index int) (io.ReadCloser, error) {
		piece, err := openRemote(c.parent, Source{IsPiece: true, Index: index})
		return io.NopCloser(piece), err
	})
	if err != nil {
		return err
	}
	return c.run(ctx, p)
}

func (c *child) run(ctx context.Context, p *pipeline.Pipeline) error {
	defer p.Close()
	done := make(chan error)
	go func() { done <- p.Run(ctx) }()
	for {
		select {
		case err := <-done:
			return err
		case <-time.After(time.Second):
			stats := p.Stats()
			c.parent.Go("Parent.Report", Progress{stats.Time, stats.Length}, &Nothing{}, nil)
		}
	}
}

func (c *child) failure(err error) *Failure {
	if err == nil {
		return nil
	}
	isAny := func(kinds ...error) bool {
		return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
	}
	f := &Failure{Message: err.Error()}
	if isAny(fs.ErrPermission) && c.Job.Confinement != nil {
		f.Message += "; a confined job can reach only its own inputs and outputs"
	}
	piece, isOfPiece := errors.AsType[*pipeline.PieceError](err)
	switch {
	case isAny(pipeline.ErrOtherEncoder, syscall.ENOSPC, syscall.EDQUOT, syscall.ENOMEM):
		f.Fault = OfMachine
	case isAny(pipeline.ErrSeam):
		f.Fault = OfSeam
	case isOfPiece:
		f.Fault, f.Piece = OfPiece, piece.Index
	// The cut does little but open the job, and the parent answers for the store.
	case c.Kind == Cut, isAny(pipeline.ErrInvalidJob, pipeline.ErrDamaged, fs.ErrPermission, fs.ErrNotExist, fs.ErrExist),
		errors.As(err, new(*graph.Error)), errors.As(err, new(*graph.LimitError)):
		f.Fault = OfJob
	}
	return f
}

// noteHandler passes the job's log to the parent.
type noteHandler struct{ parent *rpc.Client }

func (h noteHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo
}

func (h noteHandler) Handle(_ context.Context, record slog.Record) error {
	text := record.Message
	for attribute := range record.Attrs {
		switch value := attribute.Value.String(); {
		case attribute.Key != "source":
			text += " " + attribute.String()
		case cli.IsChatter(value, record.Level):
			return nil
		default:
			text = "[" + value + "] " + text
		}
	}
	return h.parent.Call("Parent.Log", Note{record.Level, text}, &Nothing{})
}

func (h noteHandler) WithAttrs([]slog.Attr) slog.Handler { return h }

func (h noteHandler) WithGroup(string) slog.Handler { return h }
