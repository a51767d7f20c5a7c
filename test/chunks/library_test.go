package chunks

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/pipeline"
	"github.com/gofilter/gofilter/pipeline/resume"
)

func losslessJob(in pipeline.Input, graph, out string) pipeline.Job {
	return pipeline.Job{
		Inputs: []pipeline.Input{in}, DeviceConfig: hwctx.Config{Kind: hwctx.CPU}, Logger: slog.New(slog.DiscardHandler),
		Outputs: []pipeline.Output{{URL: out, Video: pipeline.Video{Codec: "ffv1", Filter: graph}, Audio: pipeline.Audio{Codec: "flac"}}},
	}
}

func runAndClose(t *testing.T, p *pipeline.Pipeline, err error) error {
	t.Helper()
	if err != nil {
		return err
	}
	defer p.Close()
	return p.Run(t.Context())
}

func TestPiecesAreMadeInAnyOrderFromAStoredPlanAndLeaveNothingBehind(t *testing.T) {
	p, source := newPlace(t), input(t, "open.mp4")
	require.NoError(t, pipeline.Run(t.Context(), losslessJob(pipeline.Input{URL: source}, "fps=24,hue=h=n", p.file("plain.mkv"))))
	data, err := os.ReadFile(source)
	require.NoError(t, err)
	held, frames := testenv.NoteHoldings(), av.LiveFrames()
	job := losslessJob(pipeline.Input{Reader: bytes.NewReader(data)}, "fps=24,hue=h=n", p.file("out.mkv"))
	cut, err := pipeline.Cut(t.Context(), job, pipeline.Cutting{Length: 3 * time.Second})
	require.NoError(t, err)
	stored, err := json.Marshal(cut)
	require.NoError(t, err)
	var chunks pipeline.Chunks
	require.NoError(t, json.Unmarshal(stored, &chunks))
	require.Equal(t, 5, chunks.Pieces())

	pieces := make([]bytes.Buffer, chunks.Pieces())
	for _, index := range rand.New(rand.NewPCG(1, 2)).Perm(len(pieces)) {
		piece, err := chunks.OpenPiece(t.Context(), job, index, &pieces[index])
		require.NoError(t, runAndClose(t, piece, err))
		assert.NoError(t, chunks.CheckPiece(index, bytes.NewReader(pieces[index].Bytes())))
		assert.Error(t, chunks.CheckPiece(index+1, bytes.NewReader(pieces[index].Bytes())))
	}
	join := func(change func(index int, piece []byte) ([]byte, error)) error {
		joining, err := chunks.OpenJoin(t.Context(), job, func(index int) (io.ReadCloser, error) {
			piece, err := change(index, bytes.Clone(pieces[index].Bytes()))
			return io.NopCloser(bytes.NewReader(piece)), err
		})
		return runAndClose(t, joining, err)
	}
	for bad := range pieces {
		for _, spoil := range []func([]byte) ([]byte, error){
			func([]byte) ([]byte, error) { return nil, fs.ErrNotExist },
			func(piece []byte) ([]byte, error) { return piece[:len(piece)-4], nil },
			func(piece []byte) ([]byte, error) { piece[len(piece)/2] ^= 1; return piece, nil },
		} {
			damage, found := errors.AsType[*pipeline.PieceError](join(func(index int, piece []byte) ([]byte, error) {
				if index == bad {
					return spoil(piece)
				}
				return piece, nil
			}))
			require.True(t, found, bad)
			assert.Equal(t, bad, damage.Index)
			require.NoFileExists(t, p.file("out.mkv"))
		}
	}
	require.NoError(t, join(func(_ int, piece []byte) ([]byte, error) { return piece, nil }))

	stopped, err := chunks.OpenPiece(t.Context(), job, 2, io.Discard)
	require.NoError(t, err)
	stopped.Stop()
	assert.ErrorIs(t, runAndClose(t, stopped, nil), pipeline.ErrInterrupted)
	_, err = chunks.OpenPiece(t.Context(), losslessJob(job.Inputs[0], "hflip", p.file("out.mkv")), 1, io.Discard)
	assert.ErrorIs(t, err, pipeline.ErrInvalidJob)

	held.AssertNoneAdded(t)
	assert.Equal(t, frames, av.LiveFrames())
	assert.Equal(t, p.contents("plain.mkv"), p.contents("out.mkv"))
}

func TestAMachineWithAnotherEncoderMakesNoPiece(t *testing.T) {
	testenv.RequireSimulator(t)
	job := losslessJob(pipeline.Input{URL: input(t, "open.mp4")}, "pad=160:64", newPlace(t).file("out.mkv"))
	job.Outputs[0].Video.Codec, job.DeviceConfig.Kind = "h264", hwctx.CUDA
	chunks, err := pipeline.Cut(t.Context(), job, pipeline.Cutting{Length: 3 * time.Second})
	require.NoError(t, err)

	job.DeviceConfig.Kind = hwctx.CPU
	_, err = chunks.OpenPiece(t.Context(), job, 1, io.Discard)
	assert.ErrorIs(t, err, pipeline.ErrOtherEncoder)
	assert.Regexp(t, "h264_nvenc.*libx264", err.Error())
}

// echo shows the picture of so many frames ago, and says what it likes of its memory.
type echo struct {
	delay  int
	traits filter.Traits
	held   []*frame.Frame
}

func (*echo) Options() []filter.Option { return nil }

func (e *echo) Traits() filter.Traits {
	traits := e.traits
	traits.Inputs = []filter.Pad{{Pixels: []frame.PixelFormat{frame.YUV420P}}}
	return traits
}

func (*echo) Output(inputs []filter.Stream) (frame.Format, error) { return inputs[0].Format, nil }

func (e *echo) Open(filter.Setup) (filter.Processor, error) { return &echo{delay: e.delay}, nil }

func (e *echo) Process(in filter.Input, emit filter.Emit) error {
	if e.held = append(e.held, in.Frames[0].Ref()); len(e.held) > e.delay+1 {
		e.held[0].Release()
		e.held = e.held[1:]
	}
	shown := e.held[0].Ref()
	shown.SetPTS(in.Frames[0].PTS())
	emit(shown)
	return nil
}

func (*echo) Flush(filter.Emit) error { return nil }

func (e *echo) Close() error {
	for _, f := range e.held {
		f.Release()
	}
	return nil
}

func TestAWriterGetsNothingOfChunksThatDoNotFit(t *testing.T) {
	t.Parallel()
	p := newPlace(t)
	job := losslessJob(pipeline.Input{URL: input(t, "screen.mp4")}, "echo", p.file("plain.nut"))
	job.Filters = append(filters.All(), filter.Definition{Name: "echo", New: func() filter.Filter { return &echo{delay: 12, traits: filter.Traits{Resumable: true}} }})
	require.NoError(t, pipeline.Run(t.Context(), job))

	var stream bytes.Buffer
	job.Outputs[0].URL, job.Outputs[0].Format, job.Outputs[0].Writer = "", "nut", &stream
	require.NoError(t, resume.Run(t.Context(), job, resume.Config{Folder: p.file("kept"), ChunkLength: 25 * time.Second}))
	assert.Len(t, stream.Bytes(), len(p.read("plain.nut")))
}

func TestAnApplicationsFilterGetsItsHistoryAndAFalseClaimIsCaught(t *testing.T) {
	for name, c := range map[string]struct {
		filter  echo
		retries int
		isWhole bool
	}{
		"with no claim":        {echo{delay: 12}, 0, true},
		"with its history":     {echo{delay: 12, traits: filter.Traits{Resumable: true, History: 2 * time.Second}}, 0, false},
		"with too little":      {echo{delay: 12, traits: filter.Traits{Resumable: true}}, 1, false},
		"with much too little": {echo{delay: 240, traits: filter.Traits{Resumable: true}}, 2, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newPlace(t)
			var log strings.Builder
			job := losslessJob(pipeline.Input{URL: input(t, "screen.mp4")}, "echo", p.file("plain.mkv"))
			job.Filters = append(filters.All(), filter.Definition{Name: "echo", New: func() filter.Filter { return &c.filter }})
			require.NoError(t, pipeline.Run(t.Context(), job))

			job.Outputs[0].URL, job.Logger = p.file("out.mkv"), slog.New(slog.NewTextHandler(&log, nil))
			require.NoError(t, resume.Run(t.Context(), job, resume.Config{Folder: p.file("kept"), ChunkLength: 25 * time.Second}))
			assert.Equal(t, p.contents("plain.mkv"), p.contents("out.mkv"))
			assert.Equal(t, c.retries, strings.Count(log.String(), "starts over"), log.String())
			assert.Equal(t, c.isWhole, strings.Contains(log.String(), "runs as one chunk"), log.String())
		})
	}
}
