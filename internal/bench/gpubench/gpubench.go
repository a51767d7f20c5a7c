// Package gpubench times the CUDA kernels beside a device-to-device copy, which is the ceiling, and
// beside the reference kernels if it is given their PTX.
package gpubench

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/gofilter/gofilter/internal/device/cuda"
	"github.com/gofilter/gofilter/internal/kernel"
)

// Options say what to measure.
type Options struct {
	Index int
	Sizes []image.Point
	// Reference is a folder with argb_to_yuv.ptx and chromakey.ptx, or empty.
	Reference string
	// Sweep also times each kernel with other shapes of thread block.
	Sweep bool
}

var sweptShapes = []image.Point{{8, 8}, {16, 4}, {16, 8}, {16, 16}, {32, 2}, {32, 4}, {32, 8}, {64, 2}, {128, 1}, {256, 1}}

type bench struct {
	Options
	gpu       cuda.Context
	card      cuda.Card
	launcher  *cuda.Launcher
	reference *reference
}

// Run writes the times of compiling, and one table for each size.
func Run(ctx context.Context, out io.Writer, options Options) (err error) {
	b := bench{Options: options}
	if options.Reference != "" {
		if b.reference, err = readReference(options.Reference); err != nil {
			return err
		}
	}
	cards, err := cuda.Cards()
	if err != nil {
		return err
	}
	if b.gpu, err = cuda.Create(options.Index); err != nil {
		return err
	}
	b.card, b.launcher = cards[options.Index], b.gpu.NewLauncher()
	defer func() { err = errors.Join(err, b.launcher.Close(), b.gpu.Destroy()) }()
	if err := b.timeCompiling(out); err != nil {
		return err
	}
	for _, size := range options.Sizes {
		if err := b.writeTable(ctx, out, size); err != nil {
			return err
		}
		if err := timeScreenFilter(out, options.Index, size); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) writeTable(ctx context.Context, out io.Writer, size image.Point) (err error) {
	memory, err := newArena(b.gpu, b.card, size)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, memory.close()) }()
	lines := []string{strings.Join(b.header(), "\t")}
	for _, work := range workloads {
		if err := ctx.Err(); err != nil {
			return err
		}
		cells, err := b.measure(memory, work)
		if err != nil {
			return fmt.Errorf("%s: %w", work.name, err)
		}
		lines = append(lines, strings.Join(cells, "\t"))
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, err = fmt.Fprintf(table, "\n%s, %dx%d: median microseconds a frame, with frames rotated past the cache\n%s\n",
		b.card.Name, size.X, size.Y, strings.Join(lines, "\n"))
	return errors.Join(err, table.Flush())
}

func (b *bench) header() []string {
	header := []string{"work", "ours", "GB/s", "copy", "of copy's rate"}
	if b.reference != nil {
		header = append(header, "reference", "times faster")
	}
	if b.Sweep {
		for _, shape := range sweptShapes {
			header = append(header, fmt.Sprintf("%dx%d", shape.X, shape.Y))
		}
	}
	return header
}

func (b *bench) measure(memory *arena, work workload) ([]string, error) {
	ours, movedBytes := memory.rotate(work.ours)
	contenders := []contender{b.queueing(ours), memory.copying(movedBytes)}
	hasReference := b.reference != nil && work.reference != nil
	if hasReference {
		theirs, _ := memory.rotate(func(a *arena) []kernel.Launch { return work.reference(b.reference, a) })
		contenders = append(contenders, b.queueing(theirs))
	}
	firstSwept := len(contenders)
	if b.Sweep && !work.fixedShape {
		for _, shape := range sweptShapes {
			contenders = append(contenders, b.queueing(reshaped(ours, shape)))
		}
	}
	if memory.err != nil {
		return nil, memory.err
	}
	times, err := race(b.gpu, memory.occupy, contenders)
	if err != nil {
		return nil, err
	}

	cells := []string{
		work.name, microseconds(times[0]), fmt.Sprintf("%.0f", float64(movedBytes)/times[0].Seconds()/1e9),
		microseconds(times[1]), fmt.Sprintf("%.0f%%", 100*times[1].Seconds()/times[0].Seconds()),
	}
	if hasReference {
		cells = append(cells, microseconds(times[2]), fmt.Sprintf("%.2f", times[2].Seconds()/times[0].Seconds()))
	} else if b.reference != nil {
		cells = append(cells, "", "")
	}
	for _, swept := range times[firstSwept:] {
		cells = append(cells, microseconds(swept))
	}
	return cells, nil
}

func microseconds(d time.Duration) string { return fmt.Sprintf("%.2f", d.Seconds()*1e6) }

func (b *bench) queueing(frames [][]kernel.Launch) contender {
	return func(frame int) error { return b.launcher.Queue(frames[frame%len(frames)]...) }
}

// reshaped gives the same work to thread blocks of another shape.
func reshaped(frames [][]kernel.Launch, shape image.Point) [][]kernel.Launch {
	others := make([][]kernel.Launch, len(frames))
	for i, launches := range frames {
		for _, launch := range launches {
			threads := image.Pt(launch.Grid.X*launch.Block.X, launch.Grid.Y*launch.Block.Y)
			launch.Grid, launch.Block = gridFor(threads, shape), shape
			others[i] = append(others[i], launch)
		}
	}
	return others
}

func gridFor(threads, block image.Point) image.Point {
	return image.Pt((threads.X+block.X-1)/block.X, (threads.Y+block.Y-1)/block.Y)
}
