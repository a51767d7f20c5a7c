package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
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
	live            bool
	logger          *slog.Logger
	scope, encoding av.Scope
	format          av.OutputFormat
	container       *container
	writer          *writer
	tracks          []*track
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
		Output: settings, live: live, logger: p.job.Logger, scope: p.scope, encoding: p.encoding,
		taken: map[string]bool{}, window: newWindow(0, settings.Duration),
	}
	if settings.Start == 0 {
		out.window.start = -never
	}
	if err := out.open(p.life, filing{p.files.gate, p.scope}, p.writesLive); err != nil {
		out.close()
		return nil, out.failure(err)
	}
	for _, d := range out.writer.destinations {
		d.failed = func(err error) { _ = d.fail(err) } // which reports it
		d.report = p.reportLoss
		firstAsked := sync.OnceValue(time.Now)
		d.mayReplace = func() bool { return p.mayReplace(firstAsked()) }
	}
	return out, nil
}

func (p *Pipeline) reportLoss(err error, goesOn bool) {
	if !goesOn {
		p.fail(err)
	} else if !errors.Is(err, errBlocked) {
		p.job.Logger.Warn(fmt.Sprintf("%v; the job goes on without it", err))
	}
}

func (out *output) String() string {
	names := out.urls()
	for i, url := range names {
		names[i] = outputName(url)
	}
	return cmp.Or(strings.Join(names, "|"), "the tee")
}

func (out *output) failure(err error) error {
	if _, named := errors.AsType[*writeError](err); named {
		return err
	}
	return &writeError{out.String(), err}
}

func (out *output) open(ctx context.Context, shared filing, writesLive func(Output) (bool, error)) (err error) {
	if err := out.validate(); err != nil {
		return err
	}
	config := MuxerConfig{URL: out.URL, Format: out.Format, Options: out.Options, Overwrite: out.Overwrite, Live: out.live}
	if out.givesOnlyToApplication() {
		config.Format = applicationFormat
	}
	if out.container, err = newContainer(ctx, config, shared); err != nil {
		return err
	}
	out.format, out.writer = out.container.format, &writer{container: out.container, live: out.live, overdue: make(chan struct{})}
	if out.Packets != nil {
		out.writer.tap = &packetTap{ctx: ctx, receive: out.Packets}
	}
	switch {
	case out.Format == teeFormat:
		return out.openBranches(ctx, shared, writesLive)
	case !out.givesOnlyToApplication():
		out.writer.destinations = []*destination{{container: out.container}}
	}
	return nil
}

func (out *output) isRecording() bool {
	return slices.ContainsFunc(out.writer.destinations, (*destination).isRecording)
}

func (out *output) wantsGlobalHeader() bool {
	return out.Packets != nil || out.format.WantsGlobalHeader() || slices.ContainsFunc(out.writer.destinations, (*destination).wantsGlobalHeader)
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
func (out *output) begin() error { return out.writer.each((*destination).begin) }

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
	for _, d := range out.writer.destinations {
		if risk := d.crashRisk(); risk != "" {
			out.warnOfLoss(risk)
		}
	}
}

func (out *output) isEmpty() bool { return out.writer.packets.Load() == 0 }

// finish writes the trailers, or has the spools do so.
func (out *output) finish() error {
	if out.isEmpty() && slices.ContainsFunc(out.writer.destinations, func(d *destination) bool { return d.target.staged }) {
		return out.failure(errors.New("no frames reached it; check -ss, -t and the filters"))
	}
	if err := out.writer.finish(); err != nil {
		return out.failure(err)
	}
	return nil
}

// losses returns the failures that the job has outlived and must still report.
func (out *output) losses() (losses []error) {
	for _, d := range out.writer.destinations {
		if err := d.loss(); err != nil && (d.onFailure != ignoreFailure || out.writer.isLost()) {
			losses = append(losses, err)
		}
	}
	return losses
}

// end is called when the run is over, however it went, and its encoders have returned.
func (out *output) end() {
	out.ended.Store(true)
	for _, d := range out.writer.destinations {
		d.end()
	}
}

func (out *output) close() {
	for _, t := range out.tracks {
		t.close()
	}
	if out.writer != nil {
		out.writer.close()
	}
}
