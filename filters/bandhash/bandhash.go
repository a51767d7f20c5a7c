// Package bandhash is the filter that finds which bands of rows have changed since the frame before,
// and can withhold frames in which none has. The bands reach the application as Frame.Bands.
package bandhash

import (
	"fmt"
	"io"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/lavfi"
	"github.com/gofilter/gofilter/internal/ops"
	"github.com/gofilter/gofilter/internal/ops/conversion"
	"github.com/gofilter/gofilter/internal/ops/fusion"
)

// Definition returns the filter "band_hash".
func Definition() filter.Definition {
	return filter.Definition{
		Name:    "band_hash",
		Summary: "Find the bands of rows that have changed, and drop unchanged frames.",
		New:     func() filter.Filter { return &bandHash{rows: 32, keepalive: 1} },
	}
}

type bandHash struct {
	rows      int
	drop      bool
	keepalive float64
	settle    float64
	statsFile string
	// converts says that a conversion is fused behind the hash. disabled then stands for Input.Disabled.
	converts, disabled bool
}

func (b *bandHash) Options() []filter.Option {
	const tallestFrame, day = 16384, 86400
	return []filter.Option{
		filter.Int(&b.rows, "rows", 1, tallestFrame, "The height of a band."),
		filter.Bool(&b.drop, "drop", "Withhold frames in which no band has changed.").Changeable(),
		filter.Float(&b.keepalive, "keepalive", 0, day, "Seconds after which an unchanged frame passes anyway; 0 is never.").Changeable(),
		filter.Path(&b.statsFile, "stats_file", "A file for one line of JSON on each frame; - is standard output."),
		filter.Float(&b.settle, "settle", 0, day, "Seconds after the last change at which the still picture passes once more; 0 is never.").Changeable(),
	}
}

func (b *bandHash) Traits() filter.Traits {
	input := filter.Pad{Pixels: lavfi.PixelFormats(ops.CanHash), ExactLayout: b.statsFile != ""}
	return filter.Traits{Inputs: []filter.Pad{input}, CUDA: true, OpenCL: true, Bands: true, FindsBands: true, Enable: true, Reopens: true}
}

func (*bandHash) Output(inputs []filter.Stream) (frame.Format, error) { return inputs[0].Format, nil }

// Fuse takes in the conversion behind the hash, unless an upload is better placed between the two.
func (b *bandHash) Fuse(pair fusion.Pair) (filter.Filter, string) {
	if !pair.Placed || !conversion.ConvertsRGB(pair.Consumer) || !ops.CanHashConvert(b.rows, pair.Consumer.Output.Format.Pixel) {
		return nil, ""
	}
	fused := *b
	fused.converts, fused.disabled = true, pair.Feeder.Disabled
	return &fused, "the source is read once"
}

// hashStep returns the frame to emit, with its bands.
type hashStep interface {
	Apply(source *frame.Frame) (*frame.Frame, ops.BandResult, error)
	Close()
}

func (b *bandHash) openStep(setup filter.Setup) (hashStep, error) {
	settings := ops.BandSettings{Rows: b.rows, Values: b.statsFile != ""}
	if b.converts {
		return ops.NewHashConvert(setup.Device, setup.Inputs[0].Format, setup.Output, settings)
	}
	hash, err := ops.NewBandHash(setup.Device, setup.Inputs[0].Format, settings)
	return hashAlone{hash}, err
}

type hashAlone struct{ *ops.BandHash }

func (h hashAlone) Apply(source *frame.Frame) (*frame.Frame, ops.BandResult, error) {
	result, err := h.BandHash.Apply(source)
	if err != nil {
		return nil, result, err
	}
	marked := source.Ref()
	marked.SetBands(result.Bands)
	return marked, result, nil
}

func (b *bandHash) Open(setup filter.Setup) (filter.Processor, error) {
	hash, err := b.openStep(setup)
	if err != nil {
		return nil, err
	}
	p := &processor{bandHash: b, hash: hash}
	if b.statsFile != "" {
		if p.stats, err = setup.Create(b.statsFile); err != nil {
			hash.Close()
			return nil, fmt.Errorf("stats_file: %w", err)
		}
	}
	return p, nil
}

type processor struct {
	*bandHash
	hash  hashStep
	stats io.WriteCloser
	// withheld is the latest frame, if it has not been emitted.
	withheld *frame.Frame
	// lastEmitted and lastChanged are times in seconds.
	lastEmitted, lastChanged float64
	settled                  bool
}

// Process hashes even when disabled, so that the bands of the next frame are true.
func (p *processor) Process(in filter.Input, emit filter.Emit) error {
	if changed, ok := in.Changed.(*bandHash); ok {
		p.bandHash = changed
	}
	p.withheld.Release()
	marked, result, err := p.hash.Apply(in.Frames[0])
	p.withheld = marked
	if err != nil {
		return err
	}
	if p.stats != nil {
		if err := writeStats(p.stats, in, result); err != nil {
			return err
		}
	}
	changed, wasSettled := len(result.Changed) > 0, p.settled
	if changed {
		p.lastChanged = in.Seconds
	}
	p.settled = !changed && (wasSettled || hasPassed(p.settle, p.lastChanged, in.Seconds))
	if p.settled {
		if err := av.FrameAt(marked.AVFrame()).SetSettled(); err != nil {
			return err
		}
	}
	if !p.drop || in.Disabled || p.disabled || changed || p.settled && !wasSettled || hasPassed(p.keepalive, p.lastEmitted, in.Seconds) {
		p.lastEmitted = in.Seconds
		return p.Flush(emit)
	}
	return nil
}

// hasPassed is false for a span of 0. It is true when time has gone backwards, or a stream that starts
// again would stay silent.
func hasPassed(span, since, now float64) bool {
	const rounding = 1e-9
	return span > 0 && (now-since >= span-rounding || now < since)
}

// Flush emits the last frame, so that the stream keeps its length.
func (p *processor) Flush(emit filter.Emit) error {
	if p.withheld != nil {
		emit(p.withheld)
		p.withheld = nil
	}
	return nil
}

func (p *processor) Close() error {
	p.withheld.Release()
	p.hash.Close()
	if p.stats == nil {
		return nil
	}
	return p.stats.Close()
}
