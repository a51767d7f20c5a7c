// Package patch runs libavfilter's drawtext, subtitles and ass without showing them the video. What they draw becomes an
// ops.Patch, which is blended where the pictures are, and is made again only when it may have changed.
package patch

import (
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
)

// Filter is the native filter that stands for one of libavfilter's. It has no options of its own but "enable".
type Filter struct {
	written lavfi.Filter
	// commands are the live changes so far.
	commands []lavfi.Argument
}

// For returns the filter that stands for one of libavfilter's, or nil.
func For(f lavfi.Filter) *Filter {
	if f.Name == "drawtext" && av.CanWatchDrawtext() || f.Has(lavfi.DrawsSubtitles) && av.CanWatchLibass() {
		return &Filter{written: f}
	}
	return nil
}

// Commanded returns the filter with all the live changes so far.
func (f *Filter) Commanded(commands []lavfi.Argument) *Filter { return &Filter{f.written, commands} }

// Try asks libavfilter whether it takes the live changes.
func (f *Filter) Try(input filter.Stream) error {
	return lavfi.TryDrawing(f.written, input, f.commands)
}

// drawing returns libavfilter's filter with its options as they are now, and always enabled.
func (f *Filter) drawing() lavfi.Filter {
	drawing := f.written
	drawing.Arguments = slices.DeleteFunc(lavfi.Latest(slices.Concat(drawing.Arguments, f.commands)), func(a lavfi.Argument) bool { return a.Key == "enable" })
	return drawing
}

func (f *Filter) drawsSubtitles() bool { return f.written.Has(lavfi.DrawsSubtitles) }

// Options implements filter.Filter.
func (*Filter) Options() []filter.Option { return nil }

// Traits implements filter.Filter.
func (f *Filter) Traits() filter.Traits {
	traits := filter.Traits{
		Inputs: []filter.Pad{{Pixels: lavfi.PixelFormats(ops.IsYUV)}}, CUDA: true, OpenCL: true, Work: 0.1,
		Enable: !f.drawsSubtitles(), Reopens: f.written.Has(lavfi.Restarts), Resumable: true, Fallback: filter.FallbackByFormat,
	}
	if f.drawsSubtitles() {
		traits.History = lavfi.SubtitleHistory
	}
	return traits
}

// Output implements filter.Filter.
func (*Filter) Output(inputs []filter.Stream) (frame.Format, error) { return inputs[0].Format, nil }

// Open implements filter.Filter.
func (f *Filter) Open(setup filter.Setup) (_ filter.Processor, err error) {
	p := &processor{}
	s := &p.sheet
	if s.patch, err = ops.NewPatch(setup.Device, setup.Output, !f.drawsSubtitles() || f.written.IsOn("alpha")); err != nil {
		return nil, err
	}
	if err = s.open(setup.Inputs[0]); err == nil && f.drawsSubtitles() {
		p.artist, err = openSubtitles(f.drawing(), s)
	} else if err == nil {
		p.artist, err = openText(f.drawing(), s)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return p, nil
}

// artist keeps the patch of a sheet up to date.
type artist interface {
	// draw is called for every frame. The patch is not shown on one that is disabled.
	draw(in filter.Input) error
	close()
}

type processor struct {
	sheet  sheet
	artist artist
}

func (p *processor) Process(in filter.Input, emit filter.Emit) error {
	if err := p.artist.draw(in); err != nil {
		return err
	}
	if in.Disabled {
		emit(in.Frames[0].Ref())
		return nil
	}
	result, err := p.sheet.patch.Apply(in.Frames[0], in.Writable)
	if err == nil {
		emit(result)
	}
	return err
}

func (*processor) Flush(filter.Emit) error { return nil }

func (p *processor) Close() error {
	p.artist.close()
	p.sheet.close()
	return nil
}
