package pipeline

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/chunk"
	"github.com/gofilter/gofilter/pipeline/internal/decode"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// wholeJob is the reason for which a job runs as one chunk.
type wholeJob struct{ error }

func whole(format string, arguments ...any) error { return wholeJob{fmt.Errorf(format, arguments...)} }

// cut surveys a job, by its packets or by decoding them.
func cut(ctx context.Context, job Job, how Cutting, decodes bool) (plan chunk.Plan, err error) {
	if how.Care == Uncut {
		return plan, whole("its chunks did not fit together")
	}
	if err := job.checkRepeatable(); err != nil {
		return plan, err
	}
	job, speak := job.hushed()
	p, survey, err := openSurvey(ctx, job, decodes)
	if err != nil {
		return plan, err
	}
	defer p.Close()
	if err := p.Run(ctx); err != nil {
		return plan, err
	}
	var spare time.Duration
	if how.Care == Careful {
		spare = 30 * time.Second
	}
	if plan.Chunks, err = p.completed(survey).Cut(how.Length, spare); err != nil {
		return plan, wholeJob{err}
	}
	plan.Settings, plan.Makers, plan.Decodes = settingsDigest(job), p.makers(), decodes
	plan.Rest = slices.ContainsFunc(p.tracks, func(t *track) bool { return !t.isChunked() })
	speak(p.announce)
	graphs := p.graphs
	p.Close() // so that a Reader stands where it stood
	if err := tryOutputs(ctx, job); err != nil {
		return plan, err
	}
	plan.ID, err = identify(ctx, job, graphs, plan)
	return plan, err
}

// checkRepeatable comes before anything is read, since that may not be possible twice.
func (j Job) checkRepeatable() error {
	if j.MaxErrorRate > 0 {
		return whole("its limit on errors is for the whole stream")
	}
	for index, in := range j.Inputs {
		if in.Source != nil || in.looksLikePipe() || in.looksRealTime() {
			return whole("input %d cannot be read again", index)
		} else if in.ReadRate > 0 {
			return whole("input %d is read by the clock", index)
		}
	}
	for index, out := range j.Outputs {
		if out.Frames != nil {
			return whole("output %d takes pictures that are not encoded", index)
		} else if out.MaxBytes > 0 {
			return whole("output %d ends at a size", index)
		}
	}
	return nil
}

// isChunked reports whether a track is encoded video, also before it has its encoder.
func (t *track) isChunked() bool { return t.Kind == av.VideoStream && t.pick.graph != nil }

// endsTogether reports whether one track of the output may end the others.
func (out *output) endsTogether() bool {
	return out.Shortest || slices.ContainsFunc(out.tracks, func(t *track) bool { return t.MaxFrames > 0 })
}

// checkCuttable is for a job whose streams have been connected.
func (p *Pipeline) checkCuttable() error {
	if !slices.ContainsFunc(p.tracks, (*track).isChunked) {
		return whole("it encodes no video")
	}
	for _, in := range p.inputs {
		generates := in.Format.Name() == "lavfi" && (slices.ContainsFunc(in.Used, func(s *av.Stream) bool { return s.Kind == av.VideoStream }) ||
			namesFileInLavfi(in.settings.URL))
		switch {
		case in.Kind != endpoint.File:
			return whole("%s cannot be read again", in)
		case len(in.painters) > 0:
			return whole("the subtitles of %s are drawn from their beginning", in)
		case generates:
			return whole("%s makes its frames from the beginning, unlike a file, or a source such as color in %s", in, p.graphsSetting())
		}
	}
	if !p.hasEnd() {
		return whole("it has no end")
	}
	return nil
}

// choosesByPicture reports whether the packets may not tell which frames the job keeps.
func (p *Pipeline) choosesByPicture() bool {
	skips := func(option string) bool { return strings.HasPrefix(option, "skip_frame") }
	return slices.ContainsFunc(p.job.Inputs, func(in Input) bool { return slices.ContainsFunc(av.Options(in.Options).Names(), skips) }) ||
		slices.ContainsFunc(p.graphs, func(g *filterGraph) bool { return pictureType.MatchString(g.description.String()) })
}

var pictureType = regexp.MustCompile(`(?i)\b(pict_type|interlace_type|interlaced)\b`)

// tryOutputs runs the job until its formats have accepted their streams. The join would find a refusal only after all the work.
func tryOutputs(ctx context.Context, job Job) error {
	job.Logger = slog.New(slog.DiscardHandler)
	p := newPart(ctx, job)
	p.muxers.Trial, p.roster.sealed = true, true
	err := p.prepare(ctx, func() error {
		return p.inTurn(p.openUntilConnected, p.settleDevice, p.startReading, p.settle, func() error { _, err := p.openGraphs(); return err })
	})
	if err != nil {
		return err
	}
	defer p.Close()
	return p.Run(ctx)
}

// openSurvey opens a job that runs on tiny pictures, and fills in the survey. It also finds out whether the outputs can be written.
func openSurvey(ctx context.Context, job Job, decodes bool) (*Pipeline, chunk.Survey, error) {
	survey := chunk.Survey{Tracks: map[int]*chunk.Notes{}, Graphs: map[int]chunk.Graph{}, Decoders: map[int]chunk.Decoder{}}
	p, err := openPart(ctx, job, part{
		rehearses: true, decodes: decodes,
		check: func(p *Pipeline) error {
			if err := p.checkCuttable(); err != nil || decodes || !p.choosesByPicture() {
				return err
			}
			return decode.ErrMustDecode
		},
		makes: func(t *track) bool { return t.isChunked() || t.output.endsTogether() },
		ready: func(p *Pipeline) error {
			for index, t := range p.tracks {
				if t.discardFrames(); !t.isChunked() {
					continue
				}
				if err := t.encoder.CheckJoinable(); err != nil {
					return wholeJob{err}
				}
				survey.Tracks[index] = t.takeNotes()
			}
			return p.inTurn(p.muxers.Check, p.muxers.Begin)
		},
	})
	return p, survey, err
}

func (t *track) takeNotes() *chunk.Notes {
	notes := &chunk.Notes{Rhythm: t.encoder.Rhythm(), Foresee: t.encoder.Foresee, Offset: t.output.Start, MayBeEnded: t.output.endsTogether()}
	t.Watcher = notes
	return notes
}

// completed adds the graphs and the decoders to a survey that has run.
func (p *Pipeline) completed(survey chunk.Survey) chunk.Survey {
	decoders := p.decoders()
	for index, d := range decoders {
		if d.Survey == nil {
			continue
		}
		if name := d.Input.Format.Name(); name == "gif" || name == "apng" { // whose pictures are drawn on each other
			d.Survey.Keys = nil
		}
		in := p.inputs[slices.IndexFunc(p.inputs, func(in *input) bool { return in.Input.Input == d.Input })]
		survey.Decoders[index] = chunk.Decoder{
			Survey: d.Survey, Input: in.index, TimeBase: d.Stream.TimeBase, Rate: timeline.KnownRate(d.Rate).Float(),
			CanSkip: in.demuxer.CanSkip() && !d.Survey.HasUntimed && in.Scales[d.Stream] == 0, IsRepeated: in.LoopsPicture,
		}
	}
	for index, g := range p.graphs {
		if g.rehearsal == nil {
			continue
		}
		surveyed := chunk.Graph{Rehearsal: g.rehearsal}
		for _, s := range g.streams {
			surveyed.Decoders = append(surveyed.Decoders, s.placeAmong(decoders))
		}
		for _, t := range g.tracks {
			surveyed.Tracks = append(surveyed.Tracks, t.index)
		}
		survey.Graphs[index] = surveyed
	}
	return survey
}

// rehearse opens a graph's rehearsal in its place.
func (g *filterGraph) rehearse() (err error) {
	g.rehearsal, err = graph.Rehearse(g.description, g.config)
	if reason, needsAll := errors.AsType[*graph.WholeStreamError](err); needsAll {
		return wholeJob{reason}
	} else if err == nil {
		g.Running = g.rehearsal.Graph
	}
	return err
}
