// Package subtitle decodes subtitles, and either encodes them in another codec or paints them as pictures for a graph.
package subtitle

import (
	"errors"
	"fmt"
	"slices"
	"syscall"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/schedule"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// Config says how to decode one stream.
type Config struct {
	stage.Env
	Stream schedule.Stream
	Codec  av.Codec
	// Options are those that may be meant for the decoder.
	Options av.Options
	// Screen is the size of the picture, for a stream that does not state one.
	Screen av.Size
}

// reader turns packets into cues. Damaged ones are counted and passed over.
type reader struct {
	Config
	decoder *av.SubtitleDecoder
	damaged int
}

func openReader(config Config) (r reader, err error) {
	r.Config = config
	r.decoder, err = av.OpenSubtitleDecoder(r.Codec, r.Stream.Stream, r.Screen, r.Codec.Taken(r.Options))
	if errors.As(err, new(*av.OptionError)) {
		err = stage.Invalid("%w", err)
	}
	return r, r.failure(err)
}

func (r *reader) failure(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot decode %s: %w", r.Stream, err)
}

// read borrows a packet, or gets the zero Packet at the end. The cue may be nil.
func (r *reader) read(packet av.Packet) (cue *av.Cue, err error) {
	r.Scope.Run(func() { cue, err = r.decoder.Decode(packet) })
	explained, isExplained := errors.AsType[*av.ExplainedError](err)
	switch {
	case isExplained && slices.ContainsFunc(explained.Messages, av.Message.IsOfBadUTF8):
		return nil, r.failure(fmt.Errorf("its text is not UTF-8; name its encoding with %s, as in cp1252", r.Say(`the option "sub_charenc"`, "-sub_charenc before -i")))
	case errors.Is(err, syscall.EILSEQ):
		return nil, r.failure(fmt.Errorf("its text is not in %s, the encoding that %s names", r.Options["sub_charenc"], r.Option("sub_charenc")))
	case err != nil && r.FailOnDamage:
		return nil, r.failure(fmt.Errorf("%w (%s)", stage.ErrDamaged, err.Error()))
	case err != nil:
		r.damaged++
	}
	if packet == (av.Packet{}) && r.damaged > 0 {
		r.Warnf("%s had errors in decoding: %d", r.Stream, r.damaged)
	}
	return cue, nil
}

// Takes reports whether the decoder has an option.
func (r *reader) Takes(option string) bool { return r.Codec.Takes(option) }
