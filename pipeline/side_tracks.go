package pipeline

import (
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/schedule"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/subtitle"
)

// This file gives an output its subtitles, its data and its attachments.

// addSideTrack converts subtitles where FFmpeg would. It copies all else, if the format has a place for it.
func (p *Pipeline) addSideTrack(out *output, k pick, settings StreamSettings) error {
	stream, format := k.stream, out.writer.Format
	encoder, converts, err := p.subtitleEncoder(out, k.inputStream, settings.Codec)
	switch {
	case err != nil:
		return out.failure(err)
	case converts && out.Frames == nil && out.Packets == nil:
		return p.addConvertedTrack(out, k, settings, encoder)
	}
	fits := stream.Codec != av.NoCodec && !format.Refuses(stream.Codec) && (len(out.Streams) > 0 || format.Holds(stream.Codec))
	switch {
	case stream.Kind == av.AttachmentStream:
		fits = out.holdsAttachments()
	case stream.Codec == av.NoCodec:
		fits = out.CopyUnknown
	}
	if fits {
		return p.addCopiedTrack(out, k, settings)
	}
	reason := fmt.Sprintf("the format of %s (%s) cannot hold it as it is", out, format.Name())
	if stream.Codec.IsText() && format.Holds(av.FindCodecID("mov_text")) {
		reason += fmt.Sprintf(" (%s mov_text converts it)", p.env.Say("the Codec", "-c:s"))
	}
	return p.leaveOut(k, reason)
}

func (out *output) holdsAttachments() bool { return out.writer.Format.Name() == "matroska" }

// subtitleEncoder returns the one that is named, or else the format's own if that can take the stream. Subtitles that
// have that codec already lose nothing as a copy, but only converting can cut them.
func (p *Pipeline) subtitleEncoder(out *output, s inputStream, name string) (encoder av.Codec, converts bool, err error) {
	stream, in := s.stream, s.input
	switch {
	case name == Copy:
		return encoder, false, nil
	case name == "":
		usual := out.writer.Format.DefaultCodec(av.SubtitleStream, out.URL)
		encoder, found := usual.Encoder()
		_, isDecodable := stream.Codec.Decoder()
		isCut := in.Start+in.Duration+out.Start+out.Duration > 0 || in.settings.Offset < 0 || s.settings().FixDuration
		needsWork := usual != stream.Codec || isCut || len(in.DecoderOptions) > 0
		return encoder, found && isDecodable && needsWork && subtitle.AreAlike(stream.Codec, usual), nil
	case stream.Kind != av.SubtitleStream:
		return encoder, false, stage.Invalid("%v can only be copied, and not encoded with %s", stream.Kind, name)
	}
	encoder, found := av.FindEncoder(name)
	if !found {
		encoder, found = av.FindCodecID(name).Encoder()
	}
	switch {
	case !found || encoder.Kind() != av.SubtitleStream:
		err = stage.Invalid("this build of FFmpeg has no encoder of subtitles %q", name)
	case !subtitle.AreAlike(stream.Codec, encoder.ID()):
		err = stage.Invalid("%v cannot become %s: text is converted only to text, and bitmaps only to bitmaps", stream.Codec, name)
	case out.writer.Format.Refuses(encoder.ID()):
		err = stage.Invalid("its format (%s) cannot hold subtitles in %s", out.writer.Format.Name(), name)
	}
	return encoder, err == nil, err
}

func (p *Pipeline) addConvertedTrack(out *output, k pick, settings StreamSettings, encoder av.Codec) error {
	stream, err := out.writer.AddStream(av.SubtitleStream)
	if err != nil {
		return err
	}
	how := &schedule.Copy{}
	t := p.keepTrack(out, k, settings, out.scheduled.AddCopy(stream, k.scheduled(), how))
	out.unopened = append(out.unopened, func() error {
		config, err := p.subtitleConfig(k.inputStream)
		if err == nil {
			t.converter, err = subtitle.NewConverter(config, encoder, t.options, k.settings().FixDuration)
		}
		if err != nil {
			return err
		}
		how.Convert, t.Encoder, k.input.takers = t.converter.Convert, encoder.Name(), append(k.input.takers, t.converter.Takes)
		return t.Describe(func() error { return t.converter.Describe(stream) })
	})
	return stream.Inherit(k.stream, true)
}

// bestSubtitles returns the first that the output can take and no graph has, as FFmpeg does, or else the first.
func (p *Pipeline) bestSubtitles(out *output) []pick {
	codec := out.usualSettings(av.SubtitleStream).Codec
	isNamed := out.hasSettings(func(s StreamSettings) bool { return s.Codec != "" && s.Specifier == "s" })
	candidates := slices.DeleteFunc(p.streamsOfKind(av.SubtitleStream), func(s inputStream) bool {
		return slices.ContainsFunc(p.graphs, func(g *filterGraph) bool { return slices.Contains(g.streams, s) })
	})
	if len(candidates) == 0 || out.NoSubtitles || !isNamed && !out.hasPlaceFor(av.SubtitleStream) {
		return nil
	}
	best := slices.IndexFunc(candidates, func(s inputStream) bool {
		_, _, err := p.subtitleEncoder(out, s, codec)
		return err == nil && (isNamed || subtitle.AreAlike(s.stream.Codec, out.writer.Format.DefaultCodec(av.SubtitleStream, out.URL)))
	})
	return []pick{{inputStream: candidates[max(best, 0)]}}
}

func (out *output) addAttachments() error {
	for _, attachment := range out.Attachments {
		if !out.holdsAttachments() {
			return stage.Invalid("only Matroska can hold the attachment %s", attachment.Name)
		}
		stream, err := out.writer.AddStream(av.AttachmentStream)
		if err != nil {
			return err
		}
		stream.SetMetadata(av.Options{"filename": attachment.Name})
		if err := out.writer.Describe(func() error { return stream.Attach(attachment.Data) }); err != nil {
			return err
		}
	}
	return nil
}
