package lavfi

import (
	"errors"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/av"
)

// Pixels has the pixel format at each pad of a filter. It is "" for sound, and where there is none.
type Pixels struct {
	Inputs, Outputs []frame.PixelFormat
	// Sounds accepts just the format that each input of sound has. It is empty for the other inputs.
	Sounds []Accept
}

// ProbeFormats returns the formats that libavfilter gives to each filter, or nil if it finds none. It stops
// before any filter is set up, so sizes do not matter and no memory is taken for pictures.
func ProbeFormats(spec Spec) (pixels []Pixels) {
	_ = av.DryRun(func() error { // the runs' own trials report any fault
		spec = spec.withoutSubtitles()
		b := newBuilt(spec, forTrial)
		defer b.graph.Free()
		if err := b.addFailingChain(); err != nil {
			return err
		}
		if err := b.addAll(spec); err != nil {
			return err
		}
		err := b.graph.Configure()
		pixels = b.pixels(spec)
		return err
	})
	return pixels
}

// withoutSubtitles spares a probe the reading of their files. pad takes the same formats.
func (s *Spec) withoutSubtitles() Spec {
	other := s.clone()
	for i, f := range other.Filters {
		if f.Has(DrawsSubtitles) {
			other.Filters[i].Name, other.Filters[i].Arguments = "pad", nil
		}
	}
	return other
}

// addFailingChain adds a chain that cannot be set up. libavfilter agrees all formats first, and then sets up
// the chains in the order of their sinks.
func (b *built) addFailingChain() error {
	source, sourceErr := b.add(Use("nullsrc"))
	failing, failingErr := b.add(Use("setsar", "r", "-1"))
	sink, sinkErr := b.graph.AddSink(false)
	b.nodes = nil // which count the filters of the Spec
	if err := errors.Join(sourceErr, failingErr, sinkErr); err != nil {
		return err
	}
	return errors.Join(source.Link(0, failing, 0), failing.Link(0, sink.FilterNode, 0))
}

func (b *built) pixels(spec Spec) []Pixels {
	all, agreed := make([]Pixels, len(spec.Filters)), true
	list := func(audio []bool, linkAt func(int) av.FilterLink) []frame.PixelFormat {
		pixels := make([]frame.PixelFormat, len(audio))
		for pad := range audio {
			if !audio[pad] {
				link := linkAt(pad)
				pixels[pad], agreed = pixelOf(link), agreed && link.Pixel != av.NoPixelFormat
			}
		}
		return pixels
	}
	for i, node := range b.nodes[:len(all)] {
		inputs, outputs := node.AudioPads()
		all[i] = Pixels{list(inputs, node.Input), list(outputs, node.Output), soundsInto(node, inputs)}
	}
	if !agreed {
		return nil
	}
	return all
}

func soundsInto(node node, audio []bool) []Accept {
	sounds := make([]Accept, len(audio))
	for pad := range audio {
		if sound := node.Input(pad).Sound; audio[pad] && sound.SampleFormat != "" && sound.SampleRate > 0 && av.ChannelCount(sound.Channels) > 0 {
			sounds[pad] = Accept{
				Samples: []frame.SampleFormat{frame.SampleFormat(sound.SampleFormat)}, SampleRates: []int{sound.SampleRate},
				Channels: []frame.ChannelLayout{frame.ChannelLayout(sound.Channels)},
			}
		}
	}
	return sounds
}
