package pipeline

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/secret"
)

// input is an open Input.
type input struct {
	Input
	job      *Job
	index    int
	location location
	pipe     *os.File
	demuxer  *av.Demuxer
	// idle closes when the goroutine that uses the demuxer has ended.
	idle   chan struct{}
	closed sync.Once
	buffer *packetBuffer
	// decoderOptions are those that the format left over.
	decoderOptions av.Options
	// kept lists the streams in use, and decoded those that have a decoder.
	kept    []*av.Stream
	decoded []*decodedStream
	scope   av.Scope
	// wake is set if the input is live. It tells the scheduler, which does not wait for it, to look again.
	wake              signal
	captures, follows bool
	opened            time.Time
	// began returns the moment at which it was first called.
	began func() time.Time
	// dropsLate is set for a capture device once the job runs, and dropped counts the pictures lost.
	dropsLate     atomic.Bool
	read, dropped atomic.Int64
	dropCauses    dropCauses
	// delay, which belongs to the scheduler, is how much silence has stood in for the input's sound.
	delay time.Duration
}

func (p *Pipeline) newInput(index int) *input {
	return &input{
		Input: p.job.Inputs[index], job: &p.job, index: index, scope: p.scope,
		buffer: newPacketBuffer(p.job.Limits.BufferedBytes), began: sync.OnceValue(time.Now),
	}
}

func (in *input) failure(err error) error { return fmt.Errorf("cannot read %s: %w", in, err) }

func (in *input) String() string {
	switch {
	case in.Source != nil:
		return fmt.Sprintf("the Source of input %d", in.index)
	case in.isStandardInput():
		return "standard input"
	case in.URL == "", in.Format == "lavfi" && len(in.URL) > 200:
		return fmt.Sprintf("input %d", in.index)
	}
	return in.shownURL()
}

func (in *input) shownURL() string {
	if in.Format == "lavfi" {
		return secret.Text(in.URL)
	}
	return secret.URL(in.URL)
}

func (in *input) isStandardInput() bool {
	return slices.Contains([]string{"-", "pipe:", "pipe:0", "/dev/stdin"}, in.URL)
}

func (in *input) isRawVideo() bool {
	return in.Format == "rawvideo" || in.Format == "" && slices.Contains([]string{".raw", ".yuv", ".rgb"}, filepath.Ext(in.URL))
}

func (in *input) isSequence() bool {
	return in.location.info == nil && (av.IsSequence(in.URL) || in.Options["pattern_type"] != "")
}

// holdsPictures reports whether the format is one for pictures, of which there may be only one.
func (in *input) holdsPictures() bool {
	name := in.demuxer.Format.Name()
	return strings.HasSuffix(name, "_pipe") || name == "image2" || name == "ico" || in.mayBeAnimated()
}

func (in *input) mayBeAnimated() bool {
	return slices.Contains([]string{"gif", "apng", "image2pipe"}, in.demuxer.Format.Name())
}

func (in *input) isOnePicture() bool {
	return in.holdsPictures() && !in.mayBeAnimated() && in.location.info != nil && in.location.info.Mode().IsRegular()
}

func (in *input) hasVideo() bool {
	return slices.ContainsFunc(in.demuxer.Streams, func(s *av.Stream) bool { return s.Kind == av.VideoStream && !s.Cover })
}

// loopsPicture reports whether the input is one picture, which is decoded once and shown many times.
func (in *input) loopsPicture() bool { return in.Loop && !in.isSequence() }

// renumbers reports whether FrameRate must replace timestamps, because the format did not take it.
func (in *input) renumbers() bool {
	return in.FrameRate.Num != 0 && in.demuxer.Unused["framerate"] != ""
}

func (in *input) newQueue(stream *av.Stream) *packetQueue {
	in.demuxer.Keep(stream)
	in.kept = append(in.kept, stream)
	return in.buffer.newQueue(stream)
}

// window returns the span to keep, on the timeline where Start has become zero.
func (in *input) window() window {
	kept := newWindow(0, in.Duration)
	if in.Start == 0 {
		kept.start = -never
	}
	return kept
}

// length returns how long the input will play, or 0 if that is unknown.
func (in *input) length() time.Duration {
	if in.Loop || in.Repeat == Forever || in.demuxer.Duration <= 0 {
		return in.Duration
	}
	whole := toTime(in.demuxer.Duration, av.Microsecond) * time.Duration(in.Repeat+1)
	return max(min(whole-in.Start, in.window().end), 0)
}

// checkOptions refuses the options that neither the format nor a decoder takes.
func (in *input) checkOptions() error {
	if in.Source != nil && len(in.kept) == 0 {
		return invalid("nothing uses %s, so what is pushed would be lost", in)
	}
	for _, name := range in.decoderOptions.Names() {
		taken := name == "threads" || slices.ContainsFunc(in.decoded, func(s *decodedStream) bool { return s.decoder.takes(name) })
		if !taken {
			return invalid("neither the format of %s (%s) nor its decoders take -%s; options for an output go after the last -i",
				in, in.demuxer.Format.Name(), name)
		}
	}
	return nil
}

func (in *input) overdraw() error {
	if err := in.buffer.overdraw(); err != nil {
		return in.failure(err)
	}
	return nil
}
