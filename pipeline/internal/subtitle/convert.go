package subtitle

import (
	"fmt"
	"time"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// lastCueLength is how long the last cue lasts if nothing says when it ends.
const lastCueLength = 5 * time.Second

// AreAlike reports whether subtitles of one codec can be converted to another: text to text, or bitmaps to bitmaps.
func AreAlike(from, to av.CodecID) bool {
	return from.IsText() && to.IsText() || from.IsBitmap() && to.IsBitmap() || from.IsTeletext() && to != av.NoCodec
}

// Converter encodes subtitles in another codec. It is for one goroutine.
type Converter struct {
	reader
	Encoder av.Codec
	encoder *av.Encoder
	// replaces says that each cue ends when the next starts. held is the one that waits for that.
	replaces bool
	held     *av.Cue
}

// NewConverter opens the decoder and the encoder. The caller closes it.
func NewConverter(config Config, target av.Codec, options av.Options, fixDuration bool) (c *Converter, err error) {
	if config.Stream.Codec.IsTeletext() && target.ID().IsText() && config.Options["txt_format"] == "" {
		config.Options["txt_format"] = "text"
	}
	c = &Converter{Encoder: target, replaces: fixDuration || target.ID().IsBitmap()}
	if c.reader, err = openReader(config); err != nil {
		return nil, err
	}
	if c.encoder, err = av.OpenSubtitleEncoder(target, c.decoder, target.Taken(options)); err != nil {
		c.decoder.Close()
		return nil, stage.Invalid("%s cannot encode %s: %w", target.Name(), c.Stream, err)
	}
	return c, nil
}

// Describe describes a stream as the Converter's.
func (c *Converter) Describe(stream av.MuxStream) error {
	return stream.Encoded(c.encoder, av.Microsecond)
}

// Convert implements schedule.Copy.
func (c *Converter) Convert(packet av.Packet, window timeline.Window) (results []av.Packet, err error) {
	cue, err := c.read(packet)
	isEnd := packet == av.Packet{}
	var due []*av.Cue
	if c.held != nil && cue != nil {
		c.held.End = min(c.held.End, cue.Start)
	}
	if cue != nil || isEnd {
		due, c.held = append(due, c.held), nil
	}
	if cue != nil && !isEnd && (c.replaces || cue.End == av.OpenEnded) {
		c.held = cue
	} else {
		due = append(due, cue)
	}
	for _, cue := range due {
		if err == nil && cue != nil && !cue.IsBlank() {
			err = c.encode(cue, window, func(p av.Packet) { results = append(results, p) })
		}
		cue.Free()
	}
	return results, err
}

func (c *Converter) encode(cue *av.Cue, window timeline.Window, emit func(av.Packet)) error {
	if cue.End == av.OpenEnded {
		cue.End = cue.Start + lastCueLength
	}
	if cue.Start >= window.End || cue.Start < window.Start && cue.End <= window.Start {
		return nil
	}
	cue.Start, cue.End = max(cue.Start, window.Start), min(max(cue.End, cue.Start), window.End)
	if err := c.Scope.Claim(func() error { return c.encoder.EncodeCue(cue, c.Stream.TimeBase, emit) }); err != nil {
		return fmt.Errorf("%s cannot encode the subtitle at %v of %s: %w", c.Encoder.Name(), cue.Start, c.Stream.Input, err)
	}
	return nil
}

// Close frees everything.
func (c *Converter) Close() {
	c.held.Free()
	c.encoder.Close()
	c.decoder.Close()
}
