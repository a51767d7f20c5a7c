package endpoint

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// Kind says at what pace an input comes, and so who waits for whom.
type Kind int

const (
	// File can be read again, and at any pace: a file, a download or a lavfi graph.
	File Kind = iota
	// Pipe comes from another program, which may be sending a file or a live stream, and may stall.
	Pipe
	// PlayedFile is a regular file or a lavfi graph that is read no faster than it would play. It never stalls.
	PlayedFile
	// PlayedPipe is a Pipe that is read that way.
	PlayedPipe
	// PlayedStream is anything else that is read that way.
	PlayedStream
	// Broadcast comes over a network, and has no known end.
	Broadcast
	// Capture is a device such as a camera, which goes on whether or not it is read.
	Capture
	// WaitingSource is pushed by an application, which waits when the job is behind.
	WaitingSource
	// DroppingSource is pushed by one that cannot wait, or has packets from a network.
	DroppingSource
	// StillSource is one picture, which the application may replace at any time.
	StillSource
)

// IsLive reports whether the input comes at a pace of its own, and cannot be read again.
func (k Kind) IsLive() bool { return k != File && k != StillSource }

// IsRealTime reports whether that pace is the clock's, so that others should not wait for it.
func (k Kind) IsRealTime() bool { return k.IsLive() && k != Pipe && k != WaitingSource }

// IsPipe reports whether another program can stall the input.
func (k Kind) IsPipe() bool { return k == Pipe || k == PlayedPipe }

// IsPlayed reports whether the job itself holds the input back to the clock.
func (k Kind) IsPlayed() bool { return k == PlayedFile || k == PlayedPipe || k == PlayedStream }

// Input is what the stages know of an open input. It does not change once reading has begun.
type Input struct {
	// Name is what messages call it.
	Name   string
	Kind   Kind
	Opened time.Time
	// Format is zero for frames that an application pushes.
	Format   av.InputFormat
	Streams  []*av.Stream
	Metadata av.Options
	Chapters []av.Chapter
	Programs []av.Options
	// DecoderOptions are those that the format left over. Their names may end in stream specifiers.
	DecoderOptions av.Options

	// Start and Duration are the span that is wanted. Length is how long that will play, or 0 if that is unknown.
	Start, Duration, Length time.Duration
	// KeepsEarly keeps what a seek finds before Start.
	KeepsEarly bool
	// Shift is where Start lies on the job's timeline. Packets and decoders count from Start; graphs and outputs get
	// shifted times. Scales has the factors of the streams whose timestamps are multiplied.
	Shift  time.Duration
	Scales map[*av.Stream]float64
	// ReadRate, unless it is zero, is how many times as fast as the clock it may be read, after the first ReadBurst.
	ReadRate  float64
	ReadBurst time.Duration
	// Repeat is how many more times it plays, or negative for ever. Loop is set for pictures that are shown over and over.
	Repeat int
	Loop   bool
	// Pictures says that the format is one for pictures, of which there may be only one. OnePicture says that there is.
	Pictures, OnePicture bool
	// LoopsPicture says that one picture is decoded once and shown many times.
	LoopsPicture bool
	// Renumbers says that a given frame rate must replace the timestamps, because the format did not take it.
	Renumbers        bool
	Remote, RawVideo bool
}

func (in *Input) String() string { return in.Name }

// Failure names the input in an error.
func (in *Input) Failure(err error) error { return fmt.Errorf("cannot read %s: %w", in, err) }

// Window returns the span to keep, on the timeline where Start has become zero.
func (in *Input) Window() timeline.Window {
	if in.KeepsEarly {
		return timeline.NewWindow(0, in.Duration)
	}
	return timeline.NewWindow(in.Start, in.Duration)
}

// ShiftOf returns the Shift in whole ticks of a stream, so that its timestamps can come out exactly as they are stored.
func (in *Input) ShiftOf(stream *av.Stream) time.Duration {
	shift := time.Duration(float64(in.Shift) * cmp.Or(in.Scales[stream], 1))
	if shift == 0 {
		return 0
	}
	return timeline.ToTime(timeline.ToTicks(shift, stream.TimeBase), stream.TimeBase)
}

// Relate settles the kinds that depend on the other inputs of a job. A download that follows a real-time input can
// stall as a pipe does, and counts as one. A looped picture beside live video takes its pace from that.
func Relate(inputs []*Input) {
	hasLeader := slices.ContainsFunc(inputs, func(in *Input) bool { return in.Kind.IsRealTime() })
	for _, in := range inputs {
		if hasLeader && in.Kind == File && in.Remote && !in.Pictures {
			in.Kind = Pipe
		}
	}
	isFilm := func(s *av.Stream) bool { return s.Kind == av.VideoStream && !s.Cover }
	hasLiveVideo := slices.ContainsFunc(inputs, func(in *Input) bool {
		return in.Kind.IsLive() && !in.LoopsPicture && slices.ContainsFunc(in.Streams, isFilm)
	})
	for _, in := range inputs {
		switch {
		case !hasLiveVideo || !in.LoopsPicture:
		case in.Kind.IsPipe():
			in.Kind = Pipe
		case in.Kind.IsPlayed():
			in.Kind = File
		}
	}
}
