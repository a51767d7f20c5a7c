// Package demux opens the inputs of a job, decides what kind each is, and reads their packets for the scheduler.
package demux

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/internal/secret"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Config is an input as the user has given it. Package pipeline documents the fields.
type Config struct {
	stage.Env
	Confinement *graph.Confinement
	// Index is the input's place in its job.
	Index                    int
	URL, Format              string
	Reader                   io.Reader
	Options                  av.Options
	Start, Duration, Timeout time.Duration
	// Start counts back from the end with FromEnd, and is a timestamp with FromZero.
	FromEnd, FromZero bool
	// CountsFromUsed has Start count from the first timestamp of the streams in use, even where others start sooner.
	CountsFromUsed bool
	// MaxJump, unless it is zero, replaces maxStepForward.
	MaxJump          time.Duration
	FrameRate        frame.Rational
	Repeat, Channels int
	Loop, Realtime   bool
	// Video and Audio are the codecs of the decoders that the user has named, if any.
	Video, Audio av.CodecID
}

// Demuxer reads one input, on a goroutine of its own.
type Demuxer struct {
	Config
	// Skip, which is set before Read, says that nothing is wanted for so long after Start. The timeline stays as it is.
	Skip time.Duration
	// IsExcerpt says that another Demuxer reads the whole input, and tells how far that has come.
	IsExcerpt bool
	// jumped is set once a break in the clock has been bridged.
	jumped atomic.Bool

	location   endpoint.Location
	pipe       *os.File
	reader     *endpoint.Reader
	demuxer    *av.Demuxer
	treatments map[*av.Stream]*Treatment
	// idle closes when the goroutine that uses the demuxer has ended.
	idle   chan struct{}
	closed sync.Once
}

func (in *Demuxer) String() string {
	switch {
	case in.Reader != nil:
		return fmt.Sprintf("the Reader of input %d", in.Index)
	case endpoint.IsStandardInput(in.URL):
		return "standard input"
	case in.URL == "", in.Format == "lavfi" && len(in.URL) > 200:
		return fmt.Sprintf("input %d", in.Index)
	case in.Format == "lavfi":
		return secret.Text(in.URL)
	}
	return secret.URL(in.URL)
}

// Open describes the input. The caller closes the Demuxer even if that fails. ctx also ends all later reads.
func (in *Demuxer) Open(ctx context.Context, files *gate.Gate) (*endpoint.Input, error) {
	offered, err := in.open(ctx)
	if err != nil {
		return nil, err
	}
	if err := in.findStart(); err != nil {
		return nil, err
	}
	format := in.demuxer.Format.Name()
	mayBeAnimated := slices.Contains([]string{"gif", "apng", "image2pipe"}, format)
	still := strings.HasSuffix(format, "_pipe") || format == "image2" || format == "ico"
	if in.Loop && !still {
		return nil, stage.Invalid("%s", in.Say("Loop is for still pictures; to repeat this input, set Repeat to Forever",
			"-loop is for still pictures; to repeat this input, use -stream_loop -1"))
	}
	d := &endpoint.Input{
		Name: in.String(), Opened: time.Now(), Remote: in.location.IsRemote(), RawVideo: in.isRawVideo(),
		Format: in.demuxer.Format, Streams: in.demuxer.Streams, Metadata: in.demuxer.Metadata, Chapters: in.demuxer.Chapters,
		Programs: in.demuxer.Programs, Scales: map[*av.Stream]float64{},
		DecoderOptions: maps.Clone(in.demuxer.Unused), Renumbers: in.FrameRate.Num != 0 && in.demuxer.Unused["framerate"] != "",
		Start: in.Start, Duration: in.Duration, Length: in.Duration, Repeat: in.Repeat, Loop: in.Loop,
		Pictures: still || mayBeAnimated, OnePicture: still && in.isRegularFile(),
	}
	maps.DeleteFunc(d.DecoderOptions, func(name, _ string) bool { return offered[name] != "" })
	for key, value := range in.Options {
		if strings.Contains(key, ":") {
			d.DecoderOptions[key] = value
		}
	}
	in.protect(files)
	return d, in.classify(d)
}

// findStart makes Start count from the beginning.
func (in *Demuxer) findStart() error {
	switch {
	case in.FromEnd && in.demuxer.Duration <= 0:
		return fmt.Errorf("it does not tell its length, which %s needs", in.Say("FromEnd", "-sseof"))
	case in.FromEnd:
		in.Start = max(timeline.ToTime(in.demuxer.Duration, av.Microsecond)-in.Start, 0)
	case in.FromZero:
		in.Start = max(in.Start-in.FirstTime(nil), 0)
	}
	return nil
}

// WholeLength returns how long the input says that it is, or 0.
func (in *Demuxer) WholeLength() time.Duration {
	return timeline.ToTime(max(in.demuxer.Duration, 0), av.Microsecond)
}

// CanSkip reports whether the times that have been read so far lead back to their packets.
func (in *Demuxer) CanSkip() bool { return !in.jumped.Load() && in.Repeat == 0 && !in.Loop }

// Describe returns FFmpeg's description of the input. It comes before Read.
func (in *Demuxer) Describe() string { return in.demuxer.Describe(in.Index, in.String()) }

// classify decides the input's Kind, and lets one setting of Repeat and Realtime serve for a clip, a picture, a
// camera and a broadcast.
func (in *Demuxer) classify(d *endpoint.Input) error {
	isPipe := (isStreamed(in.location.Info) || in.isStreamedReader()) && !in.demuxer.IsWholeList()
	isBroadcast := d.Remote && !in.demuxer.HasEnd && !d.Pictures
	switch {
	case d.Format.Captures():
		d.Kind = endpoint.Capture
	case in.Realtime && isPipe:
		d.Kind = endpoint.PlayedPipe
	case in.Realtime && (in.Format == "lavfi" || in.isRegularFile()):
		d.Kind = endpoint.PlayedFile
	case in.Realtime:
		d.Kind = endpoint.PlayedStream
	case isPipe:
		d.Kind = endpoint.Pipe
	case isBroadcast:
		d.Kind = endpoint.Broadcast
	}
	switch once := in.pipe != nil || in.isStreamedReader(); {
	case d.Kind == endpoint.Capture, isBroadcast, d.Repeat < 0 && once && d.Kind.IsLive() && d.Kind != endpoint.PlayedFile:
		d.Repeat = 0
	case d.Repeat < 0 && d.OnePicture:
		d.Repeat, d.Loop = 0, true
	case d.Repeat != 0 && in.isStreamedReader():
		return endpoint.NeedsSeeking("it cannot seek, so it cannot be repeated")
	case d.Repeat != 0 && once:
		return stage.Invalid("a pipe cannot be read again, so it cannot be repeated; name the file itself")
	}
	if d.LoopsPicture = d.Loop && !in.isSequence(); !d.Loop && d.Repeat >= 0 && in.demuxer.Duration > 0 {
		whole := timeline.ToTime(in.demuxer.Duration, av.Microsecond) * time.Duration(d.Repeat+1)
		d.Length = max(min(whole-d.Start, d.Window().End), 0)
	}
	return nil
}

func (in *Demuxer) isRawVideo() bool {
	return in.Format == "rawvideo" || in.Format == "" && slices.Contains([]string{".raw", ".yuv", ".rgb"}, filepath.Ext(in.URL))
}

func (in *Demuxer) isSequence() bool {
	return in.location.Info == nil && (av.IsSequence(in.URL) || in.Options["pattern_type"] != "")
}

// isRegularFile is also true of a Reader that can seek.
func (in *Demuxer) isRegularFile() bool {
	return in.location.Info != nil && in.location.Info.Mode().IsRegular() || in.reader != nil && in.reader.Whole != nil
}

func isStreamed(info fs.FileInfo) bool {
	return info != nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket|fs.ModeCharDevice) != 0
}

// Match returns the streams that a specifier such as "a:0" selects. It comes before Read.
func (in *Demuxer) Match(specifier string) ([]*av.Stream, error) { return in.demuxer.Match(specifier) }

// CloseTimeout is how long closing waits for a call that libav cannot interrupt: the lookup of a
// name, a frozen X server, or a lavfi graph that gives nothing.
const CloseTimeout = 700 * time.Millisecond

// occupy does work that uses the demuxer on a goroutine of its own. No other may be under way.
func (in *Demuxer) occupy(work func()) {
	idle := make(chan struct{})
	in.idle = idle
	go func() {
		defer close(idle)
		work()
	}()
}

// Close frees everything. Reading must have been called off, and the decoders have ended. If a call is
// still stuck at the deadline, the demuxer is closed when that returns.
func (in *Demuxer) Close(deadline time.Time) {
	if in.isIdleBy(deadline) {
		in.closeDemuxer()
		return
	}
	in.Warnf("reading %s cannot be interrupted, so it stays open until that read returns", in)
	go func() {
		<-in.idle
		in.closeDemuxer()
	}()
}

func (in *Demuxer) isIdleBy(deadline time.Time) bool {
	if in.idle == nil {
		return true
	}
	select {
	case <-in.idle:
	case <-time.After(time.Until(deadline)):
	}
	select {
	case <-in.idle:
		return true
	default:
		return false
	}
}

// Finish closes a graph that libav runs, whose filters may have files to write.
func (in *Demuxer) Finish() {
	if in.Format == "lavfi" && in.isIdleBy(time.Now().Add(CloseTimeout)) {
		in.closeDemuxer()
	}
}

func (in *Demuxer) closeDemuxer() {
	in.closed.Do(func() {
		if in.demuxer != nil {
			in.demuxer.Close()
		}
		for _, treatment := range in.treatments {
			treatment.Filter.Close()
		}
		if in.pipe != nil {
			_ = in.pipe.Close()
		}
		if in.reader != nil {
			in.reader.Close()
		}
	})
}
