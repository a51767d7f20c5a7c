package pipeline

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// Output is something to write, or to give to the application.
//
// A file takes the place of an earlier one only when it is whole. If the job has a live input (a Source,
// a capture device, a network stream, a pipe, or one that is Realtime), the file takes that place with
// its first frame, and is written so that a crash loses at most 2 s of it.
type Output struct {
	// URL is a path, a URL, or "-" for standard output.
	URL string
	// Writer gets the output in place of a URL, in the Format, and is not closed. If it can seek, the output starts
	// where it stands and is like a file's. Otherwise it is like a pipe's.
	//
	// Writer, Create, its files and Remove are called one call at a time for each Output, on goroutines of the
	// pipeline, until Run returns. A call that blocks does not keep the job from ending. An error or a panic fails it.
	Writer io.Writer `json:"-"`
	// Create makes each file that URL stands for, such as the playlists and segments of HLS, and nothing is written to
	// the disk. A playlist is created again whenever it changes. Each file is closed once: if the job fails first, by
	// its method CloseWithError if it has one.
	Create func(name string) (io.WriteCloser, error) `json:"-"`
	// Remove, which may be nil, is told of each file from Create that the format deletes, such as an old segment.
	Remove func(name string) error `json:"-"`
	// Packets gets each packet as soon as it is encoded, beside the URL or without one. With no URL the
	// default codecs are H.264 and AAC.
	//
	// Packets and Frames are called one at a time, on goroutines of the pipeline, which waits for them.
	// They must return when their context ends. An error from either ends the job, and Run returns it wrapped.
	Packets func(context.Context, Packet) error `json:"-"`
	// Frames gets the filtered frames, which are borrowed, in place of an encoder. It rules out the fields above.
	Frames func(context.Context, *frame.Frame) error `json:"-"`
	// Concurrent lets Frames be called for several streams at once, so that a player can wait for the time of a picture
	// without holding up the sound. The frames of each stream still come in order.
	Concurrent bool
	// Format is a muxer, such as "mp4". If it is empty, the extension of URL decides.
	Format  string
	Options Options
	// Overwrite lets the output replace a file. Without it, Run fails with fs.ErrExist.
	Overwrite bool

	// Streams chooses what goes in, as FFmpeg's -map does: "0:a", "1:v:0", "[label]", "0:s?" for what
	// may be missing, or "-0:a:1" to take back. If it is empty, the best stream of each kind is chosen.
	// A stream that the output cannot hold is an error, unless it comes by "?" or by a whole input, as "0".
	Streams []string
	Video   Video
	Audio   Audio
	// PerStream overrules Video and Audio for some streams, and has the settings of other kinds of stream. Where
	// several select a stream, the later wins.
	PerStream []StreamSettings
	// NoSubtitles and NoData leave out streams of those kinds. Otherwise subtitles are converted to the format's
	// default codec if there is one of their kind, and else they are copied, as data is.
	NoSubtitles, NoData bool
	// CopyUnknown also copies the streams whose codec libav does not know.
	CopyUnknown bool
	// Attachments are stored in Matroska, as streams after all others.
	Attachments []Attachment
	Programs    []Program

	// Start discards what comes before it, and Duration, unless it is zero, stops that long after.
	Start, Duration time.Duration
	// Shortest ends the output when one of its streams ends.
	Shortest bool
	// MaxBytes, unless it is zero, ends the output with the packet that takes it to that size.
	MaxBytes int64

	// Metadata adds to that of the first input. An empty value removes an entry.
	Metadata map[string]string
	// StreamMetadata does the same for the streams that each key, such as "a:0", selects.
	StreamMetadata map[string]map[string]string
	// ChapterMetadata does the same for the chapters of those indices.
	ChapterMetadata map[int]map[string]string
	// MetadataFrom says where tags are taken from, in place of the defaults for the kinds of tag that it names.
	MetadataFrom []MetadataMap
	// ChaptersFrom is the index of an input. The default is the first that has chapters.
	ChaptersFrom *int
	// NoInputMetadata and NoChapters leave out what would be kept from the inputs.
	NoInputMetadata, NoChapters bool
}

// Attachment is a file, such as a font. Give it a "mimetype" in StreamMetadata, where the key "t" selects all.
type Attachment struct {
	Name string
	Data []byte
}

// Program is a group of streams in a format such as MPEG-TS.
type Program struct {
	// Number defaults to the program's place, counted from 1.
	Number int
	// Streams are indices in the output.
	Streams  []int
	Metadata map[string]string
}

// MetadataMap copies tags, as FFmpeg's -map_metadata does.
type MetadataMap struct {
	// Input is an index, or negative to copy none.
	Input    int
	From, To TagPlace
}

// TagPlace names the tags of a file with "g" or "", of streams as "s" or "s:a:0" does, of a chapter as "c:0" does,
// or of a program as "p:0" does.
type TagPlace string

func (out Output) validate() error {
	switch {
	case out.Start < 0 || out.Duration < 0 || out.MaxBytes < 0:
		return stage.Invalid("its start, its duration and its size cannot be negative")
	case slices.ContainsFunc(out.PerStream, func(s StreamSettings) bool { return s.Video.Disabled || s.Audio.Disabled }):
		return stage.Invalid("PerStream cannot disable a stream; leave it out of Streams")
	}
	return cmp.Or(out.validateIO(), out.validateDestination(), firstError(out.allSettings(), StreamSettings.validate))
}

func (out Output) validateDestination() error {
	encodes := out.MaxBytes != 0 || out.hasSettings(StreamSettings.isForEncoder)
	hasWrongMemory := out.hasSettings(func(s StreamSettings) bool {
		return s.Video.Memory != frame.Host && (out.Frames == nil || s.Video.Memory == frame.CUDATexture)
	})
	switch {
	case out.URL == "" && out.Format == "" && out.Packets == nil && out.Frames == nil:
		return stage.Invalid("it has no URL or Writer, and neither Packets nor Frames")
	case out.givesOnlyToApplication() && out.Format != "":
		return stage.Invalid("a Format needs a URL or a Writer; OpenMuxer can write Packets in one")
	case out.Frames != nil && (out.URL != "" || out.Writer != nil || out.Packets != nil):
		return stage.Invalid("Frames takes the place of a URL, a Writer and Packets; give those an Output of their own")
	case out.Frames != nil && encodes:
		return stage.Invalid("Frames takes the place of the encoders, so their settings would have no effect")
	case hasWrongMemory:
		return stage.Invalid("Video.Memory is for an Output with Frames, and is frame.Host or the Memory of the device")
	}
	return nil
}

func (out Output) validateIO() error {
	switch {
	case out.Writer != nil && (out.URL != "" || out.Create != nil):
		return stage.Invalid("a Writer takes the place of a URL and of Create")
	case out.Writer != nil && out.Format == "":
		return stage.Invalid(`a Writer needs a Format, such as "mp4" or "mpegts"`)
	case out.Create != nil && out.URL == "":
		return stage.Invalid("Create needs a URL, from which the names of its files are made")
	case out.Remove != nil && out.Create == nil:
		return stage.Invalid("Remove is for the files of Create")
	}
	return nil
}

func (out Output) givesOnlyToApplication() bool {
	return out.URL == "" && out.Writer == nil && (out.Packets != nil || out.Frames != nil)
}
