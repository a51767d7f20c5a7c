package graph_test

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/internal/av"
)

// fuzzParser is confined, so that no input opens a file. It lists few of libavfilter's filters, since
// the aim is our own parser and planner.
func fuzzParser() graph.Parser {
	allowed := []string{"split", "asplit", "format", "fps", "trim", "setpts", "hue", "negate", "hstack", "concat", "volume", "color", "sine", "nullsink"}
	for _, native := range filters.All() {
		allowed = append(allowed, native.Name)
	}
	return graph.Parser{
		Natives: filters.All(), Confinement: &graph.Confinement{Filters: allowed}, Limits: graph.Limits{FrameSide: 512, Filters: 40},
	}
}

func requireFault(t *testing.T, err error) {
	fault, is := errors.AsType[*graph.Error](err)
	require.True(t, is, "%v", err)
	require.LessOrEqual(t, fault.Offset, len(fault.Graph))
	require.NotEmpty(t, fault.Error())
}

// FuzzGraph wants any text either planned, or refused as a fault of the graph.
func FuzzGraph(f *testing.F) {
	for _, seed := range []string{
		"[0:v]chromakey=0x30A038:0.09:blend=0.04[fg]; [1:v]hue=s=0[bg]; [bg][fg]overlay=x='W-w':enable='lt(t,8)'",
		"band_hash=drop=1,colorconv=format=nv12,", "sws_flags=lanczos;scale=iw/2:-2,lavfi.pad@p=64:64:color=red@0.5",
		"split=3[a][b][c];[a]transpose=clock[d];[b]crop=8:8,nullsink;[c]fps=5,trim=end=1[e];[d]vflip",
		"color=s=32x32,format=rgb24,hflip[a];sine,volume=2,asplit[x][y];[a][x]concat=n=1:v=1:a=1", "[v][v]hstack,scale_cuda=16:16:format=nv12",
		`setpts='if(eq(N\,0),0,PTS)'`, "[a]negate[b];[b]negate[a]", "hflip[", "overlay=x=1:2",
	} {
		f.Add(seed)
	}
	av.SetLogger(slog.New(slog.DiscardHandler))
	parser := fuzzParser()
	formats := map[frame.MediaType]frame.Format{
		frame.Video: {Width: 63, Height: 48, Pixel: frame.YUV420P, TimeBase: frame.Rational{Num: 1, Den: 25}},
		frame.Audio: {Media: frame.Audio, SampleRate: 8000, Sample: "s16", Channels: "mono", TimeBase: frame.Rational{Num: 1, Den: 8000}},
	}
	f.Fuzz(func(t *testing.T, text string) {
		description, err := parser.Parse(text)
		if err != nil {
			requireFault(t, err)
			return
		}
		config := graph.Config{Outputs: make([]graph.Output, len(description.Outputs()))}
		for i, port := range description.Inputs() {
			config.Inputs = append(config.Inputs, graph.Input{Format: formats[port.Media], Still: i == 1 && port.Media == frame.Video})
		}
		plan, err := graph.NewPlan(description, config)
		if err != nil {
			requireFault(t, err)
			return
		}
		for i := range config.Outputs {
			format, _ := plan.Output(i)
			require.NoError(t, parser.Limits.CheckSize(format.Width, format.Height))
		}
		require.NotEmpty(t, plan.String())
	})
}

// textFilter has two options of free text.
type textFilter struct {
	hook
	first, second *string
}

func (f textFilter) Options() []filter.Option {
	return []filter.Option{filter.Text(f.first, "first", ""), filter.Text(f.second, "second", "")}
}

// FuzzQuote wants any text to arrive as it was written, by position and by name, and in a label.
func FuzzQuote(f *testing.F) {
	for _, seed := range []string{"", " a ", `it's`, `\`, "a:second=b", "x[out];movie=in.mp4", "second=", "\n\t", `'\''`, "é\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var first, second string
		natives := []filter.Definition{{Name: "text", New: func() filter.Filter { return textFilter{first: &first, second: &second} }}}
		written, err := graph.Parse("text="+graph.Quote(text)+":second="+graph.Quote(text)+",null", natives)
		if strings.ContainsRune(text, 0) {
			requireFault(t, err)
			return
		}
		require.NoError(t, err)
		require.Equal(t, []string{text, text}, []string{first, second})
		require.Len(t, written.Outputs(), 1)

		label := "<" + text
		built, err := graph.Build(natives, graph.Chain{Filters: []graph.Filter{graph.Use("text", graph.Set("first", label))}, Out: []string{label}})
		require.NoError(t, err)
		require.Equal(t, []string{label, label}, []string{first, built.Outputs()[0].Label})
	})
}
