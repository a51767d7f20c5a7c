package lavfi

import (
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// Pads checks a filter's options by initialising it, and returns the media of its inputs and outputs.
func Pads(f Filter) (inputs, outputs []frame.MediaType, err error) {
	b := built{purpose: forTrial, graph: av.NewFilterGraph(1, "")}
	err = av.Rehearse(func() error {
		defer b.graph.Free()
		node, err := b.add(f)
		if err != nil {
			return err
		}
		audioInputs, audioOutputs := node.AudioPads()
		inputs, outputs = mediaOf(audioInputs), mediaOf(audioOutputs)
		return nil
	})
	return inputs, outputs, concise(err)
}

func mediaOf(audio []bool) []frame.MediaType {
	media := make([]frame.MediaType, len(audio))
	for i := range audio {
		if audio[i] {
			media[i] = frame.Audio
		}
	}
	return media
}

// IsTimeInvariant reports whether the filter is known to do the same to a picture at any time.
func (f Filter) IsTimeInvariant() bool {
	steady := []string{
		"null", "format", "scale", "pad", "setsar", "setdar", "hflip", "vflip", "transpose",
		"boxblur", "gblur", "colorchannelmixer", "split",
	}
	return slices.Contains(steady, f.Name) && f.Option("enable") == "" && !f.Resizes()
}

// IsIncidental reports whether the filter is one of the plainest, which only keep time or shape. Whether
// scale is native depends on what comes after them.
func (f Filter) IsIncidental() bool {
	return slices.Contains([]string{"null", "split", "fps", "framestep", "trim", "setpts", "settb", "setsar", "setdar", "setfield"}, f.Name)
}

// Resizes reports whether the size of the filter's output may change from frame to frame.
func (f Filter) Resizes() bool {
	return slices.Contains([]string{"scale", "scale2ref"}, f.Name) && slices.Contains([]string{"frame", "1"}, f.Option("eval"))
}

// PixelFormats lists the formats of host frames for which keep is true, in libav's order.
func PixelFormats(keep func(frame.PixelFormat) bool) []frame.PixelFormat {
	var pixels []frame.PixelFormat
	for _, format := range av.SoftwarePixelFormats() {
		if pixel := frame.PixelFormat(format.String()); keep(pixel) {
			pixels = append(pixels, pixel)
		}
	}
	return pixels
}

// HasOption reports whether libavfilter's filter of this name declares an option.
func (f Filter) HasOption(name string) bool {
	kind, found := av.FindFilter(f.Name)
	return found && slices.ContainsFunc(kind.Options(), func(o av.FilterOption) bool { return o.Name == name })
}

// IsPlainText reports whether an option is text in which the filter evaluates nothing.
func (f Filter) IsPlainText(option string) bool {
	switch f.Name {
	case "drawtext":
		return option == "text" && (f.Option("expansion") == "none" || !strings.Contains(f.Option("text"), "%"))
	case "metadata", "ametadata":
		return option == "key" || option == "value"
	default:
		return false
	}
}

// AskedPads returns about how many inputs or outputs the options ask for, without making them.
func (f Filter) AskedPads() float64 {
	kind, found := av.FindFilter(f.Name)
	if !found || !kind.HasDynamicPads() {
		return 0
	}
	most := func(keys ...string) (count float64) {
		for _, key := range keys {
			if value := f.Option(key); value != "" {
				number, _ := kind.Number(key, value)
				count = max(count, number)
			}
		}
		return count
	}
	columns, rows, _ := av.ParseSize(f.Option("grid"))
	streams := 1.0
	if f.Name == "concat" {
		streams = max(1, most("v")+most("a"))
	}
	return max(streams*max(1, most("inputs", "nb_inputs", "outputs", "n")), float64(columns)*float64(rows))
}
