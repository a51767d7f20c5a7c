package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline"
)

// tagTable returns the options with which an output describes its contents.
func (out *outputOptions) tagTable() optionTable {
	return optionTable{
		{usage: "metadata KEY=VALUE", perStream: true, value: calls(out.setTag),
			help: "Set a tag, or with an empty value remove it. `-metadata:s:a:0` is for streams, `:c:0` for a chapter and `:p:0` for a program. " +
				"A copied stream's `rotate=N` sets its display matrix, as in FFmpeg 5.1"},
		{usage: "map_metadata INPUT", perStream: true, value: calls(out.mapTags, "-1", "0"),
			help: "Take the file's tags from this input, or with -1 drop all. Both the option and the input may name a place, as in " +
				"`-map_metadata:s:a 0:g`. By default the file has those of the first input but its date, and each stream its own"},
		{usage: "map_chapters INPUT", value: calls(out.mapChapters, "-1", "0"),
			help: "Take the chapters from this input, or with -1 drop them. The default is the first that has any"},
		{usage: "timecode HH:MM:SS:FF", value: calls(out.setTimecode),
			help: "Start the [timecode](time-and-tags.md#timecode) here. A `;` before the frames means drop-frame"},
		{usage: "timestamp DATE", value: calls(out.setDate),
			help: "Set the time of recording, which may be `now`"},
		{usage: "attach FILE", value: calls(out.attach),
			help: "Store a file, such as a font, in Matroska. Give it a type with `-metadata:s:t mimetype=TYPE`"},
		{usage: "program FIELDS", value: calls(out.addProgram),
			help: "Group streams in MPEG-TS, as in `title=News:program_num=1:st=0:st=1`"},
	}
}

func (out *outputOptions) setTag(tag string) error {
	key, text, found := strings.Cut(tag, "=")
	owner, which, _ := strings.Cut(out.specifier, ":")
	index, indexErr := strconv.Atoi("0" + which)
	switch {
	case !found:
		return errors.New("it must have the form KEY=VALUE")
	case owner == "" || owner == "g":
		out.Metadata[key] = text
	case owner == "s" && key == "rotate" && text != "":
		var d display
		out.stream.Specifier, out.specifier = which, which
		defer func() { out.stream.Orientation = d.orientation() }()
		return d.rotate(text)
	case owner == "s":
		addTag(out.StreamMetadata, which, key, text)
	case owner == "c" && indexErr == nil:
		addTag(out.ChapterMetadata, index, key, text)
	case owner == "p" && indexErr == nil:
		addTag(out.programTags, index, key, text)
	default:
		return errors.New("its specifier must be g, s, c:N or p:N, as in -metadata:s:a:0")
	}
	return nil
}

func addTag[K string | int](owners map[K]map[string]string, owner K, key, text string) {
	if owners[owner] == nil {
		owners[owner] = map[string]string{}
	}
	owners[owner][key] = text
}

func (out *outputOptions) mapTags(source string) error {
	number, place, _ := strings.Cut(source, ":")
	index, err := atLeast(-1)(number)
	out.MetadataFrom = append(out.MetadataFrom, pipeline.MetadataMap{Input: index, From: pipeline.TagPlace(place), To: pipeline.TagPlace(out.specifier)})
	return err
}

func (out *outputOptions) mapChapters(number string) error {
	index, err := atLeast(-1)(number)
	if out.NoChapters, out.ChaptersFrom = index < 0, nil; index >= 0 {
		out.ChaptersFrom = &index
	}
	return err
}

func (out *outputOptions) setTimecode(code string) error {
	const fastest = 60 // of the rates that have drop-frame timecode
	if _, err := av.AddToTimecode(code, av.Rational{Num: fastest * 1000, Den: 1001}, 0); err != nil {
		return errors.New("it is not a timecode, such as 10:00:00:00")
	}
	out.Metadata["timecode"] = code
	return nil
}

func (out *outputOptions) setDate(text string) error {
	date, ok := av.ParseDate(text)
	if !ok {
		return errors.New("it is not a date, such as 2024-05-01T12:00:00Z or now")
	}
	out.Metadata["creation_time"] = date.UTC().Format("2006-01-02T15:04:05.000000Z")
	return nil
}

func (out *outputOptions) attach(name string) error {
	path := strings.TrimPrefix(name, "file:")
	data, err := os.ReadFile(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	out.read, out.Attachments = append(out.read, path), append(out.Attachments, pipeline.Attachment{Name: filepath.Base(path), Data: data})
	return nil
}

func (out *outputOptions) addProgram(fields string) error {
	program := pipeline.Program{Metadata: map[string]string{}}
	for rest := fields; rest != ""; rest = strings.TrimPrefix(rest, ":") {
		var field string
		field, rest = av.Token(rest, ":")
		key, text, _ := strings.Cut(field, "=")
		switch number, err := strconv.ParseUint(text, 0, 16); {
		case key == "title":
			program.Metadata[key] = text
		case key == "program_num" && err == nil:
			program.Number = int(number)
		case key == "st" && err == nil:
			program.Streams = append(program.Streams, int(number))
		default:
			return fmt.Errorf("%q is none of title=TEXT, program_num=N and st=N", field)
		}
	}
	out.Programs = append(out.Programs, program)
	return nil
}

func (out *outputOptions) tagPrograms() error {
	for index, tags := range out.programTags {
		if index >= len(out.Programs) {
			return usage("-metadata:p:%d is for a program that %s does not have; -program adds one", index, out.URL)
		}
		maps.Copy(out.Programs[index].Metadata, tags)
	}
	return nil
}
