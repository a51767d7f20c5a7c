package main

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/graph/filter"
	"github.com/gofilter/gofilter/graph/filter/filtertest"
	"github.com/gofilter/gofilter/hwctx"
)

func TestMain(m *testing.M) {
	filtertest.Main(m, filtertest.Kernels{Source: "fractal.cu", PTX: "fractal.ptx"})
}

func TestBothKeepTheRulesOfAFilter(t *testing.T) {
	filtertest.Check(t, fractalDefinition, filtertest.Case{
		Options: []graph.Option{graph.Set("size", "37x11"), graph.Set("x", "2600"), graph.Set("y", "6050"), graph.Set("dx", "3")},
		Changes: []graph.Option{graph.Set("y", "6100")},
	}, filtertest.Case{Options: []graph.Option{graph.Set("size", "37x11"), graph.Set("counts", "1")}})
	filtertest.Check(t, paletteDefinition, filtertest.Case{Changes: []graph.Option{graph.Set("shift", "40")}})
}

func open(t *testing.T, kind hwctx.Kind) *hwctx.Device {
	device, err := hwctx.Open(hwctx.Config{Kind: kind})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, device.Close()) })
	return device
}

// lastPixels returns the bottom right pixel of each frame of a graph.
func lastPixels(t *testing.T, device *hwctx.Device, text string) (pixels []uint32) {
	description, err := graph.Parse(text, []filter.Definition{fractalDefinition, paletteDefinition})
	require.NoError(t, err)
	config := graph.Config{Device: device, Outputs: []graph.Output{{}}}
	if device.HasCUDA() {
		config.Placement = graph.OnCUDA
	}
	g, err := graph.New(description, config)
	require.NoError(t, err)
	defer g.Close()
	for {
		picture, err := g.Receive(t.Context(), 0)
		if err != nil {
			require.ErrorIs(t, err, io.EOF)
			return pixels
		}
		row := picture.Plane(0).Row(picture.Format().Height - 1)
		pixels = append(pixels, binary.LittleEndian.Uint32(row[len(row)-4:]))
		picture.Release()
	}
}

func TestTheCountsAreExact(t *testing.T) {
	text, err := os.ReadFile("testdata/counts.json")
	require.NoError(t, err)
	var points []struct{ X, Y, Count int }
	require.NoError(t, json.Unmarshal(text, &points))
	require.NotEmpty(t, points)

	colors, countOf := colorsOfCounts(0), map[uint32]int{}
	for count := 1; count <= 1+maxSteps; count++ {
		countOf[colors[count]] = count
	}
	require.Len(t, countOf, 1+maxSteps, "a colour must tell its count")

	for _, device := range []*hwctx.Device{open(t, hwctx.CPU), open(t, hwctx.CUDA)} {
		for _, point := range points {
			left, top := max(point.X-33, 0), max(point.Y-9, 0)
			window := fmt.Sprintf("fractal=%dx%d:%d:%d:rate=1:duration=1", point.X-left+1, point.Y-top+1, left, top)
			for _, text := range []string{window, window + ":counts=1,palette"} {
				assert.Equal(t, point.Count, countOf[lastPixels(t, device, text)[0]], "%s on %s", text, device.Name())
			}
		}
	}
}

func TestTheWindowMovesUntilItsTimeIsUp(t *testing.T) {
	colors := colorsOfCounts(0)
	want := []uint32{colors[count(2625, 6061)], colors[count(2665, 6011)], colors[count(2705, 5961)]}
	assert.Equal(t, want, lastPixels(t, open(t, hwctx.CPU), "fractal=1x1:2625:6061:dx=40:dy=-50:d=0.1"))
}
