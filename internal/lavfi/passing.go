package lavfi

import (
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// libavfilter's own flag for this is no guide: psnr and cropdetect have it, while concat and loop lack it.
var passingFilters = []string{
	// These change times, or drop or repeat frames. tpad may draw new frames, but never on those that it takes.
	"cue", "dejudder", "fifo", "fps", "framestep", "fsync", "loop", "random", "realtime", "reverse", "setpts", "settb",
	"shuffleframes", "tpad", "trim",
	// These route frames.
	"concat", "freezeframes", "interleave", "null", "nullsink", "segment", "split", "streamselect",
	// These read or change tags and side data.
	"addroi", "bench", "ccrepack", "iccdetect", "iccgen", "latency", "metadata", "qp", "sendcmd", "setdar", "setfield",
	"setparams", "setrange", "setsar", "sidedata", "vfrdet", "zmq",
	// These have libavfilter put a scaler before them, where one is needed.
	"format", "noformat",
}

var falseValues = []string{"0", "false", "no", "off"}

// isOn reports whether a boolean option that is off by default may have been switched on.
func (f Filter) isOn(option string) bool {
	return f.Option(option) != "" && !slices.Contains(falseValues, f.Option(option))
}

// IgnoresPixels reports whether the filter can do its work without a look at the pictures that it takes,
// so that they may be on the GPU.
func (f Filter) IgnoresPixels() bool {
	switch f.Name {
	case "select":
		return !f.DetectsScenes() && f.isFixed("expr")
	case "showinfo":
		return slices.Contains(falseValues, f.Option("checksum")) && f.isFixed("checksum")
	default:
		return slices.Contains(passingFilters, f.Name) || f.onlyCopies()
	}
}

// DetectsScenes reports whether the filter is a select that compares pictures. It looks for the word just so.
func (f Filter) DetectsScenes() bool {
	return f.Name == "select" && strings.Contains(f.Option("expr")+" "+f.Option("e"), "scene")
}

// isFixed reports whether no command can change an option.
func (f Filter) isFixed(option string) bool {
	kind, found := av.FindFilter(f.Name)
	return found && !slices.ContainsFunc(kind.Options(), func(o av.FilterOption) bool { return o.Name == option && o.Live })
}

// onlyCopies reports whether null gives the same frames, though the filter itself may copy their pixels.
func (f Filter) onlyCopies() bool { return f.Name == "copy" || f.Name == "perms" }

// ChoosesFormat reports whether the filter is format or noformat.
func (f Filter) ChoosesFormat() bool { return f.Name == "format" || f.Name == "noformat" }

// TakesAnyFormat reports whether the filter passes one stream on unread, as it comes, and adds no endless one.
func (f Filter) TakesAnyFormat() bool {
	return len(f.Inputs) == 1 && f.IgnoresPixels() && !f.ChoosesFormat() && !f.mayBeEndless()
}

// DropsFrames reports whether a filter that ignores pixels may give fewer frames than it takes.
func (f Filter) DropsFrames() bool {
	return slices.Contains([]string{"fps", "framestep", "fsync", "metadata", "select", "shuffleframes", "sidedata", "trim"}, f.Name)
}

// MixesSizes reports whether the filter may join streams of unequal sizes into one.
func (f Filter) MixesSizes() bool { return f.Name == "concat" && f.isOn("unsafe") }

// keepsFrames reports whether a filter that ignores pixels may hold many frames, or one for long.
func (f Filter) keepsFrames() bool {
	return slices.Contains([]string{"cue", "freezeframes", "loop", "random", "reverse", "shuffleframes"}, f.Name)
}

// drawsFrames reports whether a filter that ignores pixels adds pictures of its own.
func (f Filter) drawsFrames() bool {
	adds := func(end string) bool {
		return f.Option(end, end+"_duration") != "" && !slices.Contains([]string{"clone", "1"}, f.Option(end+"_mode"))
	}
	return f.Name == "tpad" && (adds("start") || adds("stop"))
}

// VideoOutputs lists the outputs of a filter that the pictures at one of its inputs may come out of.
func (f Filter) VideoOutputs(input int) (outputs []int) {
	if f.Name == "concat" {
		return []int{input % len(f.OutputMedia)}
	}
	if f.OutputMedia == nil { // one that Use has made
		return []int{0}
	}
	for output, media := range f.OutputMedia {
		if media == frame.Video {
			outputs = append(outputs, output)
		}
	}
	return outputs
}
