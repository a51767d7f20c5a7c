package lavfi

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// Gates has, for some inputs of a filter, the timestamp before which it gets no frame.
type Gates map[int]int64

// pinnedForGates fixes the formats of a run that has any. Each is one more filter, and would otherwise change where
// libavfilter converts.
func (s Spec) pinnedForGates() Spec {
	if !slices.ContainsFunc(s.Filters, func(f Filter) bool { return f.Gates != nil }) {
		return s
	}
	s.Fixed = maps.Collect(slices.All(ProbeFormats(s)))
	return s
}

// Missed is what a filter that starts in mid-stream has to know of the frames before.
type Missed struct {
	Frames int64
	// First is the time of the stream's first frame.
	First    int64
	TimeBase frame.Rational
	// Begin is the number of the frame at which a fade starts, or the time of the first that a trim has passed.
	Begin int64
}

// fade has the options of one. Its start and its length are each either a count of frames or a time.
type fade struct {
	start, frames       int64
	startTime, duration time.Duration
}

func (f Filter) fade() fade {
	startTime, _ := av.ParseDuration(f.Option("start_time", "st"))
	duration, _ := av.ParseDuration(f.Option("duration", "d"))
	return fade{f.number(0, "start_frame", "s"), f.number(25, "nb_frames", "n"), startTime, duration}
}

func (d fade) isByTime() bool { return d.start == 0 && d.duration != 0 }

func (d fade) isMixed() bool { return d.start != 0 && (d.startTime != 0 || d.duration != 0) }

// CountedFade reports whether the filter is a fade that lasts a number of frames, and the time before which it does not start.
func (f Filter) CountedFade() (notBefore time.Duration, is bool) {
	if f.Name != "fade" {
		return 0, false
	}
	return f.fade().startTime, !f.fade().isByTime()
}

// A fade that is over is replaced by one that is over after so many frames.
const shortestFade = 2

// EarliestStart returns the number of the frame from which a filter must run to get another right. begin is that of Missed.
func (f Filter) EarliestStart(wanted, begin int64) int64 {
	if f.Name == "framestep" {
		return wanted - wanted%max(f.number(1, "step"), 1)
	}
	if _, counted := f.CountedFade(); !counted {
		return wanted
	}
	switch start := max(f.fade().start, begin); {
	case wanted <= start:
		return wanted
	case wanted-shortestFade <= start+f.fade().frames:
		return start
	}
	return wanted - shortestFade
}

// ByFrames returns the options that make a counted fade start by a count too.
func (f Filter) ByFrames(m Missed) []Argument {
	if notBefore, counted := f.CountedFade(); !counted || notBefore == 0 {
		return nil
	}
	return []Argument{{"start_time", "0"}, {"start_frame", strconv.FormatInt(m.Begin, 10)}}
}

// Resumed returns the filter with options that make up for what it has missed.
func (f Filter) Resumed(m Missed) Filter {
	var changes []Argument
	set := func(key string, value int64) { changes = append(changes, Argument{key, strconv.FormatInt(value, 10)}) }
	for _, a := range f.expressions() {
		if (a.Key == "enable" || f.seesNumberIn(a.Key)) && history.MatchString(a.Value) {
			changes = append(changes, Argument{a.Key, history.ReplaceAllStringFunc(a.Value, m.valueOf)})
		}
	}
	switch _, isCountedFade := f.CountedFade(); {
	case isCountedFade:
		start := max(f.fade().start, m.Begin)
		if set("start_time", 0); m.Frames > start {
			set("nb_frames", shortestFade-1)
		}
		set("start_frame", max(start-m.Frames, 0))
	case f.Name == "drawtext":
		set("start_number", f.number(0, "start_number")+m.Frames)
		rate, _ := av.ParseFrameRate(f.Option("timecode_rate", "rate", "r"))
		if later, err := av.AddToTimecode(f.Option("timecode"), rate, m.Frames); f.Option("timecode") != "" && err == nil {
			changes = append(changes, Argument{"timecode", later})
		}
	case f.Name == "trim":
		for _, key := range []string{"start_frame", "end_frame"} {
			if number := f.number(-1, key); number >= 0 {
				set(key, max(number-m.Frames, 0))
			}
		}
		if length, _ := (trim{Filter: f}).time("duration", av.Rational(m.TimeBase)); length > 0 {
			set(cmp.Or(f.keyOf("duration", "durationi"), "duration"), 0)
			set("end_pts", max(m.Begin+length, f.number(m.Begin, "end_pts")))
		}
	}
	f.Arguments = Latest(slices.Concat(f.Arguments, changes))
	return f
}

// keyOf returns the last of some keys that the filter has been given, or "".
func (f Filter) keyOf(keys ...string) string {
	for _, argument := range slices.Backward(f.Arguments) {
		if slices.Contains(keys, argument.Key) {
			return argument.Key
		}
	}
	return ""
}

// valueOf returns an expression for what one of the variables that history matches would have been.
func (m Missed) valueOf(variable string) string {
	switch variable {
	case "STARTPTS", "start_pts":
		return fmt.Sprintf("(%d)", m.First)
	case "STARTT", "start_t":
		return fmt.Sprintf("(%d*(%d/%d))", m.First, m.TimeBase.Num, m.TimeBase.Den)
	}
	return fmt.Sprintf("(%s+%d)", variable, m.Frames)
}
