package lavfi

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofilter/gofilter/internal/av"
)

// A filter that starts in mid-stream gives the frames that it would have given only if it needs few earlier ones, and
// can be told how many it has missed. This file says which do, and resume_options.go tells them.

// Relation says how the frames that a filter gives come of those that it takes.
type Relation int

// The relations.
const (
	OneForOne Relation = iota // a frame for each, with the same time
	Retimed                   // a frame for each, with another time
	ByTime                    // each comes of the inputs' frames near its own time. A source's come of none
)

// Resumption is what a filter needs to start in mid-stream.
type Resumption struct {
	Relation Relation
	// Frames and History are how far back its results depend on its inputs.
	Frames  int
	History time.Duration
	// Counts says that it must be told what it has missed.
	Counts bool
}

// The memory of all of them is bounded, unless their options say otherwise. So is that of the filters in restartTable
// that remember nothing.
var resumptions = map[string]Resumption{
	"setpts": {Relation: Retimed}, "settb": {Relation: Retimed},
	"fps": {Relation: ByTime}, "trim": {Relation: ByTime}, "select": {Relation: ByTime}, "framestep": {Relation: ByTime, Counts: true},
	"yadif": {Relation: ByTime}, "bwdif": {Relation: ByTime}, "tblend": {Relation: ByTime},
	"overlay": {Relation: ByTime}, "blend": {Relation: ByTime}, "alphamerge": {Relation: ByTime},
	"hstack": {Relation: ByTime}, "vstack": {Relation: ByTime}, "xstack": {Relation: ByTime},
	"color": {Relation: ByTime}, "smptebars": {Relation: ByTime}, "smptehdbars": {Relation: ByTime}, "movie": {Relation: ByTime},
	"drawtext": {}, "fade": {}, "tmix": {}, "nullsink": {}, "copy": {}, "field": {}, "fieldorder": {}, "gradfun": {}, "il": {}, "removegrain": {},
	"subtitles": {History: SubtitleHistory}, "ass": {History: SubtitleHistory},
}

// SubtitleHistory outlasts most lines. libass places each beside those that show when it appears.
const SubtitleHistory = 10 * time.Second

// eachFrame has the options whose expressions see the number of each frame, or "*" for all. In any other, n stays 0.
var eachFrame = map[string][]string{
	"crop": {"x", "y"}, "overlay": {"x", "y"}, "rotate": {"angle", "a"}, "select": {"expr", "e"}, "setpts": {"expr"}, "hue": {"*"}, "geq": {"*"},
}

var (
	// impure matches what keeps a value from frame to frame, or asks a clock or a die. crop keeps its place for a NaN.
	impure = regexp.MustCompile(`\b(st|ld|rand|randomi?|time|isnan)\s*\(|\b(?i:nan|prev_\w+|selected_n|scene|rtctime|rtcstart)\b|%\{\s*(localtime|gmtime)`)
	// laidOut matches what drawtext works out after its text and its size, which therefore see the last frame's.
	laidOut = regexp.MustCompile(`\b([xy]|[tl][wh]|(text|line|max_glyph)_\w|ascent|descent)\b`)
	// expansion matches an expression within a text.
	expansion = regexp.MustCompile(`%\{\s*e[^}]*`)
	// history matches the variables that tell of the frames so far.
	history = regexp.MustCompile(`\b(n|N|frame_num|STARTPTS|STARTT|start_pts|start_t)\b`)
)

// expressions returns the arguments that may hold one.
func (f Filter) expressions() []Argument {
	return slices.DeleteFunc(slices.Clone(f.Arguments), func(a Argument) bool {
		return f.IsPlainText(a.Key) || strings.Contains(a.Key, "file") || f.Has(DrawsSubtitles) || f.Name == "movie"
	})
}

// CheckPure says what in the options makes a result depend on all earlier frames, or on chance.
func (f Filter) CheckPure() error {
	for _, a := range f.expressions() {
		if word := impure.FindString(a.Value); word != "" {
			return fmt.Errorf("its %s uses %s, which no chunk can repeat", a.Key, strings.Trim(word, "%{( "))
		}
	}
	switch {
	case f.readsItsLastPlace():
		return errors.New("it uses its own place or size in the frame before")
	case f.Option("enable") != "" && (f.Name == "tmix" || f.Name == "fade" && !f.fade().isByTime()):
		return errors.New("it goes on from the last frame for which it was enabled")
	case f.Name == "drawtext" && f.IsOn("reload"):
		return errors.New("it reads its text again while it runs")
	case f.Name == "fade" && f.fade().isMixed():
		return errors.New("it starts by a count of frames, and goes on by time")
	case f.WritesFile():
		return errors.New("it writes a file")
	}
	return nil
}

func (f Filter) readsItsLastPlace() bool {
	uses := func(key, variable string) bool {
		return slices.Contains(laidOut.FindAllString(f.Option(key), -1), variable)
	}
	if uses("x", "x") || uses("y", "y") || uses("x", "y") && uses("y", "x") {
		return true
	}
	early := append(expansion.FindAllString(f.Option("text")+f.Option("fontcolor_expr"), -1), f.Option("fontsize"))
	return f.Name == "drawtext" && slices.ContainsFunc(early, laidOut.MatchString)
}

// Resumption returns that of a video filter, or says why it has none.
func (f Filter) Resumption() (Resumption, error) {
	r, known := resumptions[f.Name]
	traits := traitsByName[f.Name]
	switch {
	case known && f.Name == "movie" && !f.playsOnePicture():
		return r, errors.New("it plays its file from the beginning; give that as an input")
	case !known && (traits&(Restarts|Remembers) != Restarts || len(f.Inputs) != 1), f.Has(Resizes), f.Name == "select" && len(f.OutputMedia) > 1:
		return r, ErrNotResumable
	case f.Name == "tmix":
		r.Frames = int(f.number(3, "frames"))
	}
	for _, a := range f.expressions() {
		switch {
		case !history.MatchString(a.Value):
		case a.Key == "enable" || f.Name == "drawtext" || f.seesNumberIn(a.Key):
			r.Counts = true
		default:
			return r, fmt.Errorf("its %s counts frames", a.Key)
		}
	}
	r.Counts = r.Counts || f.Option("timecode") != "" || f.Name == "fade" && !f.fade().isByTime() ||
		f.Name == "trim" && f.Option("start_frame", "end_frame", "duration", "durationi") != ""
	return r, f.CheckPure()
}

// ErrNotResumable is the reason for a filter of which nothing better is known.
var ErrNotResumable = errors.New("it is not known to be safe without the frames before")

func (f Filter) seesNumberIn(option string) bool {
	return slices.Contains(eachFrame[f.Name], option) || slices.Contains(eachFrame[f.Name], "*") || f.Name == "eq" && f.evaluatesEachFrame()
}

func (f Filter) playsOnePicture() bool {
	extension := strings.ToLower(filepath.Ext(f.Option("filename")))
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff"}, extension) && !strings.Contains(f.Option("filename"), "%") &&
		cmp.Or(f.Option("loop"), "1") == "1"
}

// number returns the value of an option that libavfilter has checked.
func (f Filter) number(usual int64, keys ...string) int64 {
	text := f.Option(keys...)
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return whole
	}
	if kind, found := av.FindFilter(f.Name); found && text != "" {
		value, _ := kind.Number(keys[0], text)
		return int64(value)
	}
	return usual
}
