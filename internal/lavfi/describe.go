package lavfi

import (
	"errors"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// Pads checks a filter's options by initialising it, and returns the media of its inputs and outputs.
func Pads(f Filter) (inputs, outputs []frame.MediaType, err error) {
	b := built{purpose: forTrial, graph: av.NewFilterGraph(1, "")}
	messages, err := av.Rehearse(func() error {
		defer b.graph.Free()
		node, err := b.add(f)
		if err != nil {
			return err
		}
		audioInputs, audioOutputs := node.AudioPads()
		inputs, outputs = mediaOf(audioInputs), mediaOf(audioOutputs)
		return nil
	})
	if f.Has(DrawsSubtitles) && slices.ContainsFunc(messages, av.Message.IsOfBadUTF8) { // libavfilter would leave those lines out
		return nil, nil, errors.New("the subtitles are not in UTF-8; name their encoding, as in charenc=windows-1252")
	}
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

// declared returns an option of libavfilter's filter of this name, or the zero one.
func (f Filter) declared(name string) av.FilterOption {
	if kind, found := av.FindFilter(f.Name); found {
		for _, option := range kind.Options() {
			if option.Name == name {
				return option
			}
		}
	}
	return av.FilterOption{}
}

// HasOption reports whether libavfilter's filter of this name declares an option.
func (f Filter) HasOption(name string) bool { return f.declared(name).Name != "" }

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

var falseValues = []string{"0", "false", "no", "off"}

// IsOn reports whether a boolean option that is off by default may have been switched on.
func (f Filter) IsOn(option string) bool {
	return f.Option(option) != "" && !slices.Contains(falseValues, f.Option(option))
}

// DetectsScenes reports whether the filter is a select that compares pictures. It looks for the word just so.
func (f Filter) DetectsScenes() bool {
	return f.Name == "select" && strings.Contains(f.Option("expr")+" "+f.Option("e"), "scene")
}

// TakesAnyFormat reports whether the filter passes one stream on unread, as it comes, and adds no endless one.
func (f Filter) TakesAnyFormat() bool {
	return len(f.Inputs) == 1 && f.Has(IgnoresPixels) && !f.Has(ChoosesFormat) && !f.mayBeEndless()
}

// MixedInputs returns how many of its first inputs the filter shows in one stream.
func (f Filter) MixedInputs() int {
	switch {
	case !f.Has(mixesInputs):
		return 0
	case f.Name == "maskedmerge": // the third is the mask
		return 2
	default:
		return len(f.Inputs)
	}
}

// ListedPixels returns the formats that a format filter chooses from.
func (f Filter) ListedPixels() (pixels []frame.PixelFormat) {
	if f.Name != "format" {
		return nil
	}
	for name := range strings.SplitSeq(f.Option("pix_fmts"), "|") {
		if pixel, err := frame.ParsePixelFormat(name); err == nil {
			pixels = append(pixels, pixel)
		}
	}
	return pixels
}

// MixesSizes reports whether the filter may join streams of unequal sizes into one.
func (f Filter) MixesSizes() bool { return f.Name == "concat" && f.IsOn("unsafe") }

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
