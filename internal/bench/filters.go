package bench

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/bench/assets"
)

// use is a filter as people write it. FILES in its arguments stands for the folder of the assets.
type use struct {
	filter
	inputs []frame.PixelFormat
	// result is the format that both sides must give.
	result frame.PixelFormat
}

func everydayUses() []use {
	const plain, keyed frame.PixelFormat = "yuv420p", "yuva420p"
	one, two := []frame.PixelFormat{plain}, []frame.PixelFormat{plain, plain}
	return []use{
		{filter{"eq", "contrast=1.2:brightness=0.05:saturation=1.3"}, one, plain},
		{filter{"hue", "h=20:s=1.2"}, one, plain},
		{filter{"curves", "preset=vintage"}, one, plain},
		{filter{"colorbalance", "rs=0.1:gm=-0.05:bh=0.15"}, one, plain},
		{filter{"colorchannelmixer", ".393:.769:.189:0:.349:.686:.168:0:.272:.534:.131"}, one, plain},
		{filter{"lut3d", "FILES/" + assets.LUT}, one, plain},
		{filter{"negate", ""}, one, plain},
		{filter{"vignette", "PI/4"}, one, plain},
		{filter{"colorkey", screenColor + ":0.3:0.1"}, one, keyed},
		{filter{"despill", "green"}, one, plain},
		{filter{"alphamerge", ""}, []frame.PixelFormat{plain, "gray"}, keyed},
		{filter{"boxblur", "20:2"}, one, plain},
		{filter{"gblur", "sigma=20"}, one, plain},
		{filter{"unsharp", ""}, one, plain},
		{filter{"hstack", ""}, two, plain},
		{filter{"vstack", ""}, two, plain},
		{filter{"xstack", "inputs=4:layout=0_0|w0_0|0_h0|w0_h0"}, slices.Repeat(one, 4), plain},
		{filter{"rotate", "PI/12"}, one, plain},
		{filter{"drawbox", "0:ih*3/4:iw:ih/6:black@0.5:fill"}, one, plain},
		{filter{"fade", "in:st=0:d=3600"}, one, plain},
		{filter{"xfade", "fade:duration=60:offset=0"}, two, plain},
		{filter{"drawtext", "text=Everyday graphs:fontsize=h/15:fontcolor=white:borderw=2:x=(w-tw)/2:y=h-2*th"}, one, plain},
		{filter{"subtitles", "FILES/" + assets.SRT}, one, plain},
		{filter{"ass", "FILES/" + assets.ASS}, one, plain},
	}
}

// Filters times each everyday filter in a graph of its own, on every SIMD tier and in libavfilter.
func Filters(ctx context.Context, out io.Writer, options Options) error {
	uses := slices.DeleteFunc(everydayUses(), func(u use) bool { return !strings.Contains(u.name, options.Only) })
	if len(uses) == 0 {
		return fmt.Errorf("no filter has %q in its name", options.Only)
	}
	folder, err := os.MkdirTemp("", "gofilter-filters")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	devices, err := openTiers()
	for _, device := range devices {
		defer func() { _ = device.Close() }()
	}
	if err == nil {
		err = assets.Write(folder)
	}
	if err != nil {
		return err
	}
	rows := make([][]timing, len(uses))
	for i, u := range uses {
		u.arguments = strings.ReplaceAll(u.arguments, "FILES", folder)
		if rows[i], err = u.race(ctx, devices, options); err != nil {
			return fmt.Errorf("%s: %w", u.name, err)
		}
	}
	fmt.Fprintf(out, "\nFilters on one thread, %dx%d yuv420p in and out, with FFmpeg's conversions: median CPU time of %d rounds.\n",
		options.Width, options.Height, options.Rounds)
	return writeUses(out, uses, rows)
}

// openTiers opens a device of one thread for each SIMD tier, the best first.
func openTiers() (devices []*hwctx.Device, _ error) {
	for _, limit := range []hwctx.SIMD{hwctx.BestSIMD, hwctx.AVX2} {
		device, err := hwctx.Open(hwctx.Config{Kind: hwctx.CPU, Threads: 1, MaxSIMD: limit})
		if err != nil {
			return devices, err
		}
		if devices = append(devices, device); device.SIMD() != hwctx.AVX512 {
			break
		}
	}
	return devices, nil
}

// race gives libavfilter's timing, and then that of each device.
func (u use) race(ctx context.Context, devices []*hwctx.Device, options Options) ([]timing, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	source, err := newFeed(devices[0], u.inputs, options)
	if err != nil {
		return nil, err
	}
	defer source.close()
	theirs, err := u.openInLibavfilter(source.pictures)
	if err != nil {
		return nil, err
	}
	defer theirs.free()
	contenders := []contender{{"FFmpeg", true, source.timer(theirs.consume)}}
	for _, device := range devices {
		ours, err := u.openNative(device, source.pictures)
		if err != nil {
			return nil, err
		}
		defer func() { _ = ours.Close() }()
		contenders = append(contenders, contender{device.SIMD().String(), false, source.timer(consumer(ctx, ours))})
	}
	return race(ctx, contenders, options.Rounds)
}

func writeUses(out io.Writer, uses []use, rows [][]timing) error {
	columns := tabwriter.NewWriter(out, 9, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(columns, "filter\tFFmpeg, ms\t")
	for _, tier := range rows[0][1:] {
		fmt.Fprintf(columns, "%s, ms\tx FFmpeg\t", tier.name)
	}
	logSums := make([]float64, len(rows[0])-1)
	for i, row := range rows {
		theirs := row[0].median.Seconds()
		fmt.Fprintf(columns, "\n%s\t%.3f\t", uses[i].name, 1e3*theirs)
		for tier, ours := range row[1:] {
			ratio := theirs / ours.median.Seconds()
			logSums[tier] += math.Log(ratio)
			fmt.Fprintf(columns, "%.3f\t%.2f\t", 1e3*ours.median.Seconds(), ratio)
		}
	}
	fmt.Fprint(columns, "\ngeometric mean\t\t")
	for _, sum := range logSums {
		fmt.Fprintf(columns, "\t%.2f\t", math.Exp(sum/float64(len(rows))))
	}
	fmt.Fprintln(columns)
	return columns.Flush()
}
