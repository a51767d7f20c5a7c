package pipeline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// output is an Output that has been checked and given its streams.
type output struct {
	Output
	format av.OutputFormat
	target target
	writer *writer
	tracks []*track
	// taken marks the keys of Options that something takes.
	taken map[string]bool
	// window, which belongs to the scheduler, is the span to keep, on the timeline where Start is zero.
	window window
}

func newOutput(ctx context.Context, settings Output, inputs []*input) (*output, error) {
	out := &output{Output: settings, taken: map[string]bool{}, window: newWindow(0, settings.Duration)}
	if settings.Start == 0 {
		out.window.start = -never
	}
	if err := out.open(ctx, inputs); err != nil {
		return nil, out.failure(err)
	}
	return out, nil
}

func (out *output) String() string {
	if out.URL == "-" {
		return "standard output"
	}
	return out.URL
}

func (out *output) failure(err error) error { return fmt.Errorf("cannot write %s: %w", out, err) }

func (out *output) open(ctx context.Context, inputs []*input) error {
	if err := out.validate(); err != nil {
		return err
	}
	var found bool
	switch out.format, found = av.FindOutputFormat(out.Format, out.URL); {
	case !found && out.Format != "":
		return invalid("there is no output format %q", out.Format)
	case !found:
		return invalid("its name does not tell a format; end it in an extension such as .mp4, or give -f before it")
	}
	out.target = newTarget(out.URL, !out.format.OpensFiles() || out.isOnePicture())
	for _, in := range inputs {
		if out.target.staged && os.SameFile(in.location.info, out.target.info) {
			return invalid("it is also an input; choose another name")
		}
	}
	formatOptions, protocolOptions := out.containerOptions()
	muxer, err := av.NewMuxer(ctx, out.format, formatOptions)
	if err != nil {
		return invalidJobError{err}
	}
	out.writer = &writer{muxer: muxer, protocolOptions: protocolOptions}
	return nil
}

func (out *output) validate() error {
	video, audio := out.Video, out.Audio
	switch {
	case out.Start < 0 || out.Duration < 0 || video.Frames < 0:
		return invalid("its start, its duration and its number of frames cannot be negative")
	case video.FrameRate != frame.Rational{} && video.FrameRate.Float() <= 0:
		return invalid("%v is not a frame rate", video.FrameRate)
	case video.Width < 0 || video.Height < 0 || (video.Width == 0) != (video.Height == 0):
		return invalid("%dx%d is not a size", video.Width, video.Height)
	case audio.SampleRate < 0:
		return invalid("%d is not a sample rate", audio.SampleRate)
	case audio.Channels < 0 || audio.Channels > 0 && strings.Contains(av.DefaultChannels(audio.Channels), "channels"):
		return invalid("there is no usual layout of %d channels; use the pan or the aformat filter", audio.Channels)
	}
	return nil
}

// isOnePicture tells out.png from out%04d.png, and from a picture that is written again and again.
func (out *output) isOnePicture() bool {
	given := func(option string) bool { return out.Options[option] != "" }
	return out.format.Name() == "image2" && out.URL != "-" && !av.IsSequence(out.URL) &&
		!slices.ContainsFunc([]string{"update", "strftime", "frame_pts"}, given)
}

// countsFrames reports whether the format has no timestamps but the numbers of its frames.
func (out *output) countsFrames() bool {
	name := out.format.Name()
	return slices.Contains([]string{"avi", "yuv4mpegpipe", "dv", "gxf", "swf"}, name) || strings.HasPrefix(name, "mxf")
}

func (out *output) containerOptions() (format, protocol av.Options) {
	format, protocol = av.Options{}, av.Options{}
	for name, value := range out.Options {
		switch {
		case out.format.Takes(name):
			format[name], out.taken[name] = value, true
		case !out.format.OpensFiles() && av.ProtocolTakes(out.target.url, name):
			protocol[name], out.taken[name] = value, true
		}
	}
	if out.isOnePicture() {
		format["update"] = "1" // so that the name is not read as a pattern
	}
	return format, protocol
}

// matching returns the tracks that a stream specifier selects.
func (out *output) matching(specifier string) ([]*track, error) {
	indices, err := out.writer.muxer.Match(specifier)
	if err != nil {
		return nil, invalidJobError{err}
	}
	var tracks []*track
	for _, index := range indices {
		tracks = append(tracks, out.tracks[index])
	}
	return tracks, nil
}

// offerOptions gives each track the options that may be meant for it. Of two with one name, that
// with the longer specifier wins.
func (out *output) offerOptions() error {
	keys := av.Options(out.Options).Names()
	slices.SortStableFunc(keys, func(a, b string) int { return len(a) - len(b) })
	for _, key := range keys {
		name, specifier, _ := strings.Cut(key, ":")
		if key == "b" {
			specifier = "v" // as in FFmpeg
		}
		tracks, err := out.matching(specifier)
		if err != nil {
			return fmt.Errorf("-%s: %w", key, err)
		}
		// A script may set the bit rate of audio that one of its files happens not to have.
		out.taken[key] = out.taken[key] || name == "threads" || specifier != "" && len(tracks) == 0
		for _, t := range tracks {
			t.offered[name] = offeredOption{key, out.Options[key]}
		}
	}
	return nil
}

func (out *output) checkOptionsTaken() error {
	takers := []string{"the format " + out.format.Name()}
	for _, t := range out.tracks {
		if t.encoder == nil {
			continue
		}
		takers = append(takers, t.encoder.codec().Name())
		for name, option := range t.offered {
			out.taken[option.key] = out.taken[option.key] || t.encoder.takes(name)
		}
	}
	for _, key := range av.Options(out.Options).Names() {
		if !out.taken[key] {
			return invalid("nothing takes -%s: not %s", key, strings.Join(takers, ", nor "))
		}
	}
	return nil
}

// shorten ends all tracks at a time, unless they end before it anyway.
func (out *output) shorten(end time.Duration) { out.window.end = min(out.window.end, end) }

// begin makes sure that the output can be written, before any work is done for it.
func (out *output) begin() error {
	url, err := out.target.begin(out.Overwrite)
	if err != nil {
		return out.failure(err)
	}
	out.writer.url = url
	return nil
}

func (out *output) finish() error {
	if out.writer.packets.Load() == 0 && out.target.staged {
		return out.failure(errors.New("no frames reached it; check -ss, -t and the filters"))
	}
	if err := out.writer.finish(); err != nil {
		return out.failure(err)
	}
	return nil
}

func (out *output) close() {
	for _, t := range out.tracks {
		t.close()
	}
	out.writer.close()
	out.target.abandon()
}
