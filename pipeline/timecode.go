package pipeline

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

const timecodeTag = "timecode"

// timecodeIn finds the tag whatever its case, as libav does.
func timecodeIn(tags map[string]string) (text string, found bool) {
	for name, value := range tags {
		if strings.EqualFold(name, timecodeTag) {
			return value, true
		}
	}
	return "", false
}

func (s inputStream) hasTimecode() bool {
	_, own := timecodeIn(s.stream.Metadata)
	_, ofFile := timecodeIn(s.input.Metadata)
	return s.stream.Kind == av.VideoStream && (own || ofFile)
}

// timecode is one that an output takes from an input.
type timecode struct {
	text string
	rate frame.Rational
	// at is its time in the input, on the timeline where the input's Start is zero.
	at time.Duration
}

// QuickTime's timecode is that of the film's time zero. In other formats it is that of the first picture.
func timecodeIsOfZero(format string) bool { return strings.HasPrefix(format, "mov") || format == "mp4" }

// timecodeOf returns the one among some tags, if it is valid for a stream.
func (p *Pipeline) timecodeOf(s inputStream, tags av.Options) (code timecode, found bool) {
	if code.text, found = timecodeIn(tags); !found {
		return code, false
	}
	code.rate, code.at = p.frameRate(s), -s.input.Start
	if !timecodeIsOfZero(s.input.Format.Name()) && s.stream.Start != av.NoTimestamp && !s.input.Renumbers {
		code.at += timeline.ToTime(s.stream.Start, s.stream.TimeBase) - s.input.demuxer.FirstTime(s.input.Used)
	}
	_, err := av.AddToTimecode(code.text, av.Rational(code.rate), 0)
	return code, err == nil
}

// of returns the timecode that lies so long before the picture of a time in the input, in the frames of a rate.
func (c timecode) of(origin, before time.Duration, rate frame.Rational) string {
	const rounding = time.Millisecond // of containers
	frames := math.Round((origin-c.at).Seconds()*c.rate.Float()) - math.Floor((before+rounding).Seconds()*c.rate.Float())
	text, _ := av.AddToTimecode(c.text, av.Rational(c.rate), int64(frames)) // timecodeOf has tried it
	from, to := math.Round(c.rate.Float()), math.Round(rate.Float())
	if to == 0 || to == from {
		return text
	}
	split := strings.LastIndexAny(text, ":;")
	separator := text[split]
	if int(to)%30 != 0 {
		separator = ':' // only these rates have drop-frame timecode
	}
	number, _ := strconv.Atoi(text[split+1:])
	return fmt.Sprintf("%s%c%02d", text[:split], separator, number*int(to)/int(from))
}

// followTimecodes has the timecodes that an output inherits follow its first picture, however that was chosen.
func (p *Pipeline) followTimecodes(out *output) {
	var films []inputStream
	if out.inherits(ofFile) && len(p.inputs) > 0 || slices.Contains(out.MetadataFrom, MetadataMap{}) {
		films = p.films(p.inputs[0])
	}
	_, fileIsDone := timecodeIn(out.Metadata)
	for _, t := range out.tracks {
		if t.Kind != av.VideoStream || t.IsSparse() {
			continue
		}
		if s := t.pick.inputStream; s.stream != nil && !t.hasUsersTimecode && out.inherits(ofStream) {
			if code, found := p.timecodeOf(s, s.stream.Metadata); found {
				t.followTimecode(code, func(tags av.Options) error { t.Stream.SetMetadata(tags); return nil })
			}
		}
		if len(films) == 0 || fileIsDone || t.pick.stream != nil && t.pick.input.index != 0 {
			continue
		}
		if code, found := p.timecodeOf(films[0], films[0].input.Metadata); found {
			fileIsDone = true
			t.followTimecode(code, func(tags av.Options) error {
				return out.writer.DescribeFiles(func(muxer *av.Muxer) error { muxer.SetMetadata(tags); return nil })
			})
		}
	}
}

// followTimecode keeps the header back until the track's first picture is known.
func (t *track) followTimecode(code timecode, set func(av.Options) error) {
	writer := t.output.writer
	amend := writer.Await()
	t.OnStart(func(at, origin time.Duration, rate frame.Rational) error {
		if !timecodeIsOfZero(writer.Format.Name()) {
			at = 0
		}
		return amend(func() error { return set(av.Options{timecodeTag: code.of(origin, at, rate)}) })
	})
}
