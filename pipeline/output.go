package pipeline

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gofilter/gofilter/internal/av"
)

// applicationFormat lends its default codecs and its global headers to an output with no URL.
const applicationFormat = "mp4"

// output is an Output that has been checked and given its streams.
type output struct {
	Output
	// live says that the job has a live input, and that the output is written as it is made.
	live      bool
	logger    *slog.Logger
	format    av.OutputFormat
	container *container
	writer    *writer
	tracks    []*track
	// taken marks the keys of Options that a codec takes.
	taken map[string]bool
	// window, which belongs to the scheduler, is the span to keep, on the timeline where Start is zero.
	window window
	ended  atomic.Bool
}

func (p *Pipeline) newOutput(settings Output) (*output, error) {
	live, err := p.writesLive(settings)
	if err != nil {
		return nil, err
	}
	out := &output{
		Output: settings, live: live, logger: p.job.Logger, taken: map[string]bool{}, window: newWindow(0, settings.Duration),
	}
	if settings.Start == 0 {
		out.window.start = -never
	}
	if err := out.open(p.life); err != nil {
		return nil, out.failure(err)
	}
	out.container.failed = func(err error) { p.fail(out.failure(err)) }
	target := &out.container.target
	switch {
	case slices.ContainsFunc(p.readLocations(), target.overwrites):
		err = out.failure(invalid("it is also an input; choose another name"))
	case slices.ContainsFunc(p.outputs, func(other *output) bool { return other.container.target.isNamed(settings.URL) }):
		err = invalid("%s is named as an output twice", out)
	default:
		return out, nil
	}
	out.close()
	return nil, err
}

func (out *output) String() string { return outputName(out.URL) }

func (out *output) failure(err error) error { return writeFailure(out.URL, err) }

func (out *output) open(ctx context.Context) (err error) {
	if err := out.validate(); err != nil {
		return err
	}
	config := MuxerConfig{URL: out.URL, Format: out.Format, Options: out.Options, Overwrite: out.Overwrite, Live: out.live}
	if out.givesOnlyToApplication() {
		config.Format = applicationFormat
	}
	if out.container, err = newContainer(ctx, config); err != nil {
		return err
	}
	out.format, out.writer = out.container.format, &writer{live: out.live, overdue: make(chan struct{})}
	if !out.givesOnlyToApplication() {
		out.writer.container = out.container
	}
	if out.Packets != nil {
		out.writer.tap = &packetTap{ctx: ctx, receive: out.Packets}
	}
	return nil
}

func (out *output) givesOnlyToApplication() bool {
	return out.URL == "" && (out.Packets != nil || out.Frames != nil)
}

// isPrompt reports whether the encoders must hold no picture back. A live input can fall silent at any time.
func (out *output) isPrompt() bool { return out.Video.LowLatency || out.live && out.URL != "" }

// countsFrames reports whether the format has no timestamps but the numbers of its frames.
func (out *output) countsFrames() bool {
	name := out.format.Name()
	return slices.Contains([]string{"avi", "yuv4mpegpipe", "dv", "gxf", "swf"}, name) || strings.HasPrefix(name, "mxf")
}

// matching returns the tracks that a stream specifier selects.
func (out *output) matching(specifier string) ([]*track, error) {
	indices, err := out.container.muxer.Match(specifier)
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
	var takers []string
	if !out.givesOnlyToApplication() {
		takers = append(takers, "the format "+out.format.Name())
	}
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
		switch {
		case out.taken[key] || out.container.takes(key):
		case len(takers) == 0:
			return invalid("nothing takes -%s: there is neither a file nor an encoder", key)
		default:
			return invalid("nothing takes -%s: not %s", key, strings.Join(takers, ", nor "))
		}
	}
	return nil
}

// shorten ends all tracks at a time, unless they end before it anyway.
func (out *output) shorten(end time.Duration) { out.window.end = min(out.window.end, end) }

// begin makes sure that the output can be written, before any work is done for it.
func (out *output) begin() error {
	if err := out.container.begin(); err != nil {
		return out.failure(err)
	}
	return nil
}

// announce logs the choices that a user would want to know of.
func (out *output) announce(graphs []string) {
	for _, e := range out.videoEncoders() {
		c := e.track.coder()
		if errors.Is(e.fallback, errNoCard) {
			c.Reason = "" // that is no news to the machine's owner
		}
		out.logger.Info(fmt.Sprintf("encoding %s with %s%s", c.File, c.Name, c.because()))
		if e.ignoresPixel() {
			out.logger.Warn(fmt.Sprintf("%s does not take %s, so %s is %s", c.Name, out.Video.Pixel, c.File, e.format.Pixel))
		}
		if out.Video.Refresh && !e.refreshes() {
			out.logger.Info(fmt.Sprintf("%s cannot raise the quality of one picture, so a still one is only sent again", c.Name))
		}
	}
	settles := func(graph string) bool { return strings.Contains(graph, "settle") }
	if out.Video.Refresh && !settles(out.Video.Filter) && !slices.ContainsFunc(graphs, settles) {
		out.logger.Warn(fmt.Sprintf("%s is refreshed only behind band_hash with its option settle, such as band_hash=drop=1:settle=0.5", out))
	}
	if risk := out.container.crashRisk(); risk != "" {
		out.warnOfLoss(risk)
	}
}

func (out *output) finish() error {
	if out.writer.packets.Load() == 0 && out.container.target.staged {
		return out.failure(errors.New("no frames reached it; check -ss, -t and the filters"))
	}
	if err := out.writer.finish(); err != nil {
		return out.failure(err)
	}
	return nil
}

func (out *output) commit() error {
	if err := out.container.target.commit(); err != nil {
		return out.failure(err)
	}
	return nil
}

// end is called when the run is over, however it went, and its encoders have returned.
func (out *output) end() {
	out.ended.Store(true)
	out.container.salvage()
	out.container.stop()
}

func (out *output) close() {
	for _, t := range out.tracks {
		t.close()
	}
	out.writer.close()
	out.container.close()
}
