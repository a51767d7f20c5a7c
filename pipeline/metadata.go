package pipeline

import (
	"maps"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
)

// staleAfterEncoding lists the starts of the names of tags that describe a stream's old encoding.
var staleAfterEncoding = []string{"encoder", "alpha_mode", "rotate", "duration", "bps", "number_of_", "_statistics_", "vendor_id"}

// describeContents gives the file its metadata and chapters.
func (out *output) describeContents(inputs []*input) error {
	for _, d := range out.writer.destinations {
		if err := out.describeFile(d.muxer, inputs); err != nil {
			return err
		}
	}
	for _, t := range out.tracks {
		switch {
		case t.origin.stream == nil || out.NoInputMetadata && t.kind != av.AttachmentStream:
		case t.encoder != nil:
			t.stream.SetMetadata(without(t.origin.stream.Metadata, staleAfterEncoding...))
		default:
			t.stream.SetMetadata(t.origin.stream.Metadata)
		}
	}
	for _, specifier := range slices.Sorted(maps.Keys(out.StreamMetadata)) {
		tracks, err := out.matching(specifier)
		if err != nil {
			return err
		}
		for _, t := range tracks {
			t.stream.SetMetadata(out.StreamMetadata[specifier])
		}
	}
	return nil
}

func (out *output) describeFile(muxer *av.Muxer, inputs []*input) error {
	if len(inputs) > 0 && !out.NoInputMetadata {
		muxer.SetMetadata(without(inputs[0].demuxer.Metadata, "creation_time", "duration"))
	}
	muxer.SetMetadata(out.Metadata)
	withChapters := slices.IndexFunc(inputs, func(in *input) bool { return len(in.demuxer.Chapters) > 0 })
	if withChapters < 0 || out.NoChapters {
		return nil
	}
	return muxer.SetChapters(out.chaptersFrom(inputs[withChapters]))
}

func without(metadata av.Options, prefixes ...string) av.Options {
	kept := maps.Clone(metadata)
	maps.DeleteFunc(kept, func(name, _ string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(strings.ToLower(name), p) })
	})
	return kept
}

// chaptersFrom moves an input's chapters to the output's timeline, and cuts them to what is kept.
func (out *output) chaptersFrom(in *input) []av.Chapter {
	shift := (in.firstTime() + in.Start + out.Start).Microseconds()
	end := min(out.window.end, in.window().end-out.Start).Microseconds()
	var chapters []av.Chapter
	for _, chapter := range in.demuxer.Chapters {
		chapter.Start, chapter.End = chapter.Start-shift, min(chapter.End-shift, end)
		if chapter.Start < end && (chapter.End > 0 || chapter.Start >= 0) {
			chapter.Start = max(chapter.Start, 0)
			chapters = append(chapters, chapter)
		}
	}
	return chapters
}
