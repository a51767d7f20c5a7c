package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/gofilter/gofilter/internal/av"
)

// input is an open Input.
type input struct {
	Input
	index    int
	location location
	fifo     *os.File
	demuxer  *av.Demuxer
	buffer   *packetBuffer
	// decoderOptions are those that the format left over.
	decoderOptions av.Options
	// kept lists the streams in use, and decoded those that have a decoder.
	kept    []*av.Stream
	decoded []*decodedStream
	log     av.Log
	// wake is set if the input is live. It tells the scheduler, which does not wait for it, to look again.
	wake     signal
	captures bool
	opened   time.Time
	// began returns the moment at which it was first called.
	began func() time.Time
	// dropsLate is set for a capture device once the job runs, and dropped counts the pictures lost.
	dropsLate     atomic.Bool
	read, dropped atomic.Int64
}

func openInput(ctx context.Context, index int, settings Input, log av.Log) (*input, error) {
	in := &input{Input: settings, index: index, buffer: newPacketBuffer(), began: sync.OnceValue(time.Now), log: log}
	if err := in.open(ctx); err != nil {
		in.close()
		return nil, fmt.Errorf("cannot read %s: %w", in, err)
	}
	return in, nil
}

func (in *input) String() string {
	switch {
	case in.Source != nil:
		return fmt.Sprintf("the Source of input %d", in.index)
	case in.isStandardInput():
		return "standard input"
	}
	return in.URL
}

func (in *input) isStandardInput() bool {
	return slices.Contains([]string{"-", "pipe:", "pipe:0", "/dev/stdin"}, in.URL)
}

func (in *input) open(ctx context.Context) (err error) {
	if err := in.validate(); err != nil {
		return err
	}
	if in.Source != nil {
		in.demuxer, err = av.DescribeStream(in.Source.config.stream())
		return err
	}
	config := av.DemuxerConfig{URL: in.URL}
	if in.Format != "" {
		var found bool
		if config.Format, found = av.FindInputFormat(in.Format); !found {
			return invalid("there is no input format %q", in.Format)
		}
	}
	if err := in.locate(&config); err != nil {
		return err
	}
	offered := in.offeredOptions()
	config.Options = maps.Clone(offered)
	for key, value := range in.Options {
		name, _, _ := strings.Cut(key, ":")
		config.Options[name] = value
		delete(offered, name)
	}
	if in.demuxer, err = av.OpenDemuxer(ctx, config); err != nil {
		return in.explainOpenError(err)
	}
	in.captures, in.opened = in.demuxer.Format.Captures(), time.Now()
	in.decoderOptions = maps.Clone(in.demuxer.Unused)
	maps.DeleteFunc(in.decoderOptions, func(name, _ string) bool { return offered[name] != "" })
	if in.Loop && (!in.holdsPictures() || in.mayBeAnimated()) {
		return invalid("-loop is for still pictures; to repeat this input, use -stream_loop -1")
	}
	return nil
}

func (in *input) validate() error {
	switch {
	case in.Source != nil && !reflect.DeepEqual(in.Input, Input{Source: in.Source}):
		return invalid("an Input with a Source takes no other setting")
	case in.Source != nil:
		return in.Source.fault
	case in.URL == "" && in.Format == "":
		return invalid("input %d has neither a URL nor a Source", in.index)
	case in.Start < 0 || in.Duration < 0:
		return invalid("its start and its duration cannot be negative")
	case in.Repeat < Forever:
		return invalid("it cannot be repeated %d times", in.Repeat)
	case in.isRawVideo() && in.Options["video_size"] == "":
		return invalid("raw video does not describe itself; give -f rawvideo, -s WIDTHxHEIGHT and -pix_fmt before -i")
	}
	return nil
}

func (in *input) locate(config *av.DemuxerConfig) (err error) {
	switch {
	case in.isStandardInput():
		config.URL, config.Pipe = "pipe:", os.Stdin
		in.location.info, _ = os.Stdin.Stat()
		return nil
	case config.Format.IsDevice() && in.Format != "image2":
		return nil
	}
	in.location = locate(in.URL)
	config.URL = in.location.url
	switch info := in.location.info; {
	case info == nil:
	case info.IsDir():
		return syscall.EISDIR
	case info.Mode().IsRegular() && info.Size() == 0:
		return errors.New("the file is empty")
	case info.Mode()&fs.ModeNamedPipe != 0:
		in.fifo, err = os.OpenFile(in.location.path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		config.Pipe = in.fifo
	}
	return withoutPath(err)
}

// offeredOptions are for the formats that know them; others may leave them.
func (in *input) offeredOptions() av.Options {
	options := av.Options{}
	if in.FrameRate.Num != 0 {
		options["framerate"] = in.FrameRate.String()
	}
	if in.location.info != nil {
		options["pattern_type"] = "none" // a picture may have % or * in its name
	}
	if in.Loop && in.isSequence() {
		options["loop"] = "1"
	}
	return options
}

func (in *input) explainOpenError(err error) error {
	switch {
	case in.Format == "lavfi", errors.Is(err, av.ErrInvalid) && len(in.Options) > 0, errors.Is(err, syscall.ERANGE):
		return invalidJobError{err}
	case in.Format == "" && errors.Is(err, av.ErrInvalidData):
		return fmt.Errorf("it is damaged, unfinished or in no known format (%w)", err)
	}
	return err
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

func (in *input) close() {
	for _, decoded := range in.decoded {
		decoded.close()
	}
	for _, queue := range slices.Clone(in.buffer.queues) {
		queue.close()
	}
	if in.demuxer != nil {
		in.demuxer.Close()
	}
	if in.fifo != nil {
		_ = in.fifo.Close()
	}
}

func (in *input) overdraw() error {
	if err := in.buffer.overdraw(); err != nil {
		return fmt.Errorf("cannot read %s: %w", in, err)
	}
	return nil
}
