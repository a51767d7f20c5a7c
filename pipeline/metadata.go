package pipeline

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// staleAfterEncoding lists the starts of the names of tags that describe a stream's old encoding.
var staleAfterEncoding = []string{"encoder", "alpha_mode", "rotate", "duration", "bps", "number_of_", "_statistics_", "vendor_id"}

// tagOwner is a kind of thing that has tags, by the letter of a TagPlace.
type tagOwner string

const (
	ofFile    tagOwner = "g"
	ofStream  tagOwner = "s"
	ofChapter tagOwner = "c"
	ofProgram tagOwner = "p"
)

var ownerNames = map[tagOwner]string{ofFile: "file", ofChapter: "chapter", ofProgram: "program"}

// tags has those of each thing in a file.
type tags map[tagOwner][]av.Options

func (place TagPlace) split() (owner tagOwner, which string) {
	letter, which, _ := strings.Cut(string(place), ":")
	return tagOwner(cmp.Or(letter, string(ofFile))), which
}

// find is given the function that matches a stream specifier.
func (t tags) find(place TagPlace, match func(string) ([]int, error)) (found []av.Options, err error) {
	owner, which := place.split()
	index, err := strconv.Atoi(cmp.Or(which, "0"))
	indices := []int{index}
	switch {
	case owner == ofStream:
		indices, err = match(which)
	case err != nil || !slices.Contains([]tagOwner{ofFile, ofChapter, ofProgram}, owner):
		return nil, stage.Invalid("%q is not a place for tags, such as g, s:a:0, c:0 or p:0", place)
	case index < 0 || index >= len(t[owner]):
		return nil, stage.Invalid("there is no %s %d to have tags: they number %d, counted from 0", ownerNames[owner], index, len(t[owner]))
	}
	for _, index := range indices {
		found = append(found, t[owner][index])
	}
	return found, err
}

func (in *input) tagsAt(place TagPlace) ([]av.Options, error) {
	all := tags{ofFile: {in.Metadata}, ofProgram: in.Programs}
	for _, stream := range in.Streams {
		all[ofStream] = append(all[ofStream], stream.Metadata)
	}
	for _, chapter := range in.Chapters {
		all[ofChapter] = append(all[ofChapter], chapter.Metadata)
	}
	return all.find(place, func(specifier string) (indices []int, err error) {
		streams, err := in.match(specifier)
		for _, stream := range streams {
			indices = append(indices, slices.Index(in.Streams, stream))
		}
		return indices, err
	})
}

// inherits reports whether things of a kind get their tags by default, and not by MetadataFrom.
func (out *output) inherits(owner tagOwner) bool {
	return !out.NoInputMetadata && !slices.ContainsFunc(out.MetadataFrom, func(m MetadataMap) bool {
		from, _ := m.From.split()
		to, _ := m.To.split()
		return to == owner || m.Input >= 0 && from == owner || m.Input < 0 && m.To == ""
	})
}

// describeContents gives the file its chapters, its programs, the tags of all, and the roles of its streams.
func (p *Pipeline) describeContents(out *output) (err error) {
	if out.chapters, err = p.chaptersFor(out); err != nil {
		return err
	}
	inherited, err := p.inheritedTags(out)
	if err != nil {
		return err
	}
	for index, stream := range out.writer.Streams() {
		stream.SetMetadata(inherited[ofStream][index])
	}
	for index := range out.chapters {
		out.chapters[index].Metadata = inherited[ofChapter][index]
	}
	for index, given := range out.ChapterMetadata {
		if index < 0 || index >= len(out.chapters) {
			return stage.Invalid("there is no chapter %d to have tags: it has %d, counted from 0", index, len(out.chapters))
		}
		maps.Copy(out.chapters[index].Metadata, given)
	}
	return cmp.Or(out.setDispositions(), out.tagStreams(), out.writer.DescribeFiles(func(muxer *av.Muxer) error { return out.describeFile(muxer, inherited) }))
}

// inheritedTags returns those that come from the inputs. Of two that have one name, that which is mapped first wins.
func (p *Pipeline) inheritedTags(out *output) (tags, error) {
	inherited := tags{}
	for owner, count := range map[tagOwner]int{ofFile: 1, ofStream: len(out.writer.Streams()), ofChapter: len(out.chapters), ofProgram: len(out.Programs)} {
		for range count {
			inherited[owner] = append(inherited[owner], av.Options{})
		}
	}
	if len(p.inputs) > 0 && out.inherits(ofFile) {
		maps.Copy(inherited[ofFile][0], without(p.inputs[0].Metadata, "creation_time", "duration"))
	}
	for index, t := range out.tracks {
		if t.pick.stream != nil && (out.inherits(ofStream) || t.Kind == av.AttachmentStream) {
			maps.Copy(inherited[ofStream][index], t.pick.stream.Metadata)
		}
	}
	for index, chapter := range out.chapters {
		if out.inherits(ofChapter) {
			maps.Copy(inherited[ofChapter][index], chapter.Metadata)
		}
	}
	for _, m := range slices.Backward(out.MetadataFrom) {
		if err := p.mapTags(out, m, inherited); err != nil {
			return nil, err
		}
	}
	for index, t := range out.tracks {
		if t.pick.graph != nil || t.converter != nil {
			inherited[ofStream][index] = without(inherited[ofStream][index], staleAfterEncoding...)
		}
	}
	return inherited, nil
}

func (p *Pipeline) mapTags(out *output, m MetadataMap, inherited tags) error {
	if owner, _ := m.To.split(); m.Input < 0 && (owner == ofChapter || owner == ofProgram) {
		return nil // there need not be any
	}
	targets, err := inherited.find(m.To, out.writer.Match)
	if err != nil || m.Input < 0 {
		return err
	}
	in, err := p.inputAt(m.Input)
	if err != nil {
		return stage.Invalid("it cannot take tags: %w", err)
	}
	in.isDescribing = true
	sources, err := in.tagsAt(m.From)
	if err == nil && len(sources) == 0 {
		return stage.Invalid("%s has no stream %s to take tags from", in, m.From)
	}
	for _, target := range targets {
		if err == nil {
			maps.Copy(target, sources[0])
		}
	}
	return err
}

func (out *output) tagStreams() error {
	for _, specifier := range slices.Sorted(maps.Keys(out.StreamMetadata)) {
		indices, err := out.writer.Match(specifier)
		if err != nil {
			return err
		}
		for _, index := range indices {
			given := out.StreamMetadata[specifier]
			out.writer.Streams()[index].SetMetadata(given)
			if _, isSet := timecodeIn(given); isSet && index < len(out.tracks) {
				out.tracks[index].hasUsersTimecode = true
			}
		}
	}
	return nil
}

// setDispositions makes the first of several streams of a kind the default, unless the user or the inputs have a say.
func (out *output) setDispositions() error {
	isChosen := slices.ContainsFunc(out.tracks, func(t *track) bool { return t.settings.Disposition != "" })
	for _, t := range out.tracks {
		alike := slices.DeleteFunc(slices.Clone(out.tracks), func(other *track) bool { return other.Kind != t.Kind })
		flags := t.settings.Disposition
		if !isChosen && len(alike) > 1 && !t.Stream.IsCover() && !slices.ContainsFunc(alike, func(t *track) bool { return t.Stream.IsDefault() }) {
			flags = "+default"
		}
		if flags != "" && t.Stream.SetDisposition(flags) != nil {
			return stage.Invalid("%q is not a disposition, such as default, default+forced, -default or 0", flags)
		}
	}
	return nil
}

func (out *output) describeFile(muxer *av.Muxer, inherited tags) error {
	muxer.SetMetadata(inherited[ofFile][0])
	muxer.SetMetadata(out.Metadata)
	for index, program := range out.Programs {
		if slices.ContainsFunc(program.Streams, func(stream int) bool { return stream < 0 || stream >= len(out.tracks) }) {
			return stage.Invalid("a program names the streams %v, and it has %d, counted from 0", program.Streams, len(out.tracks))
		}
		maps.Copy(inherited[ofProgram][index], program.Metadata)
		if err := muxer.AddProgram(cmp.Or(program.Number, index+1), program.Streams, inherited[ofProgram][index]); err != nil {
			return err
		}
	}
	if len(out.chapters) == 0 {
		return nil
	}
	return muxer.SetChapters(out.chapters)
}

func without(metadata av.Options, prefixes ...string) av.Options {
	kept := maps.Clone(metadata)
	maps.DeleteFunc(kept, func(name, _ string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(strings.ToLower(name), p) })
	})
	return kept
}

// chaptersFor moves an input's chapters to the output's timeline, and cuts them to what is kept.
func (p *Pipeline) chaptersFor(out *output) (chapters []av.Chapter, err error) {
	index := slices.IndexFunc(p.inputs, func(in *input) bool { return len(in.Chapters) > 0 })
	if out.NoChapters || index < 0 && out.ChaptersFrom == nil {
		return nil, nil
	}
	in, err := p.inputAt(*cmp.Or(out.ChaptersFrom, &index))
	if err != nil {
		return nil, stage.Invalid("it cannot take chapters: %w", err)
	}
	if len(in.Chapters) == 0 {
		return nil, nil
	}
	in.isDescribing = in.isDescribing || len(in.Streams) == 0 || out.ChaptersFrom != nil
	delay := p.shiftOf(in) - out.Start
	shift := (in.startTime() - delay).Microseconds()
	end := min(cmp.Or(out.Duration, timeline.Never), in.Window().Shift(delay).End).Microseconds()
	for _, chapter := range in.Chapters {
		chapter.Start, chapter.End = chapter.Start-shift, min(chapter.End-shift, end)
		if chapter.Start < end && (chapter.End > 0 || chapter.Start >= 0) {
			chapter.Start = max(chapter.Start, 0)
			chapters = append(chapters, chapter)
		}
	}
	return chapters, nil
}
