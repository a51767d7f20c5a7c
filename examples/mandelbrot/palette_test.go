package main

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/filters"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
)

var countsFormat = frame.Format{Width: 8, Height: 64, Pixel: countPixel, TimeBase: frame.Rational{Num: 1, Den: 25}}

func openGraph(t *testing.T, text string, input graph.Input) *graph.Graph {
	description, err := graph.Parse(text, append(filters.All(), paletteDefinition))
	require.NoError(t, err)
	g, err := graph.New(description, graph.Config{Device: open(t, hwctx.CPU), Inputs: []graph.Input{input}, Outputs: []graph.Output{{}}})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, g.Close()) })
	return g
}

// send sends counts that are all 0, but for the first of row 40.
func send(t *testing.T, g *graph.Graph, count uint16) {
	counts := make([]byte, 2*countsFormat.Width*countsFormat.Height)
	binary.LittleEndian.PutUint16(counts[2*countsFormat.Width*40:], count)
	picture, err := frame.Wrap(countsFormat, nil, frame.Buffer{Data: counts})
	require.NoError(t, err)
	defer picture.Release()
	require.NoError(t, g.Send(0, picture))
}

func receive(t *testing.T, g *graph.Graph) *frame.Frame {
	picture, err := g.Receive(t.Context(), 0)
	require.NoError(t, err)
	t.Cleanup(picture.Release)
	return picture
}

func colorInRow(picture *frame.Frame, y int) uint32 {
	return binary.LittleEndian.Uint32(picture.Plane(0).Row(y))
}

func TestAStillPictureIsColoredOnce(t *testing.T) {
	g := openGraph(t, "palette", graph.Input{Format: countsFormat, Still: true, Loop: true})
	send(t, g, 7)
	g.CloseInput(0)
	for range 5 {
		assert.Equal(t, colorsOfCounts(0)[7], colorInRow(receive(t, g), 40))
	}
	assert.Equal(t, "palette", g.Stats()[1].Name)
	assert.EqualValues(t, 1, g.Stats()[1].Frames)
}

func TestOnlyChangedBandsAreColoredAgain(t *testing.T) {
	g := openGraph(t, "band_hash=rows=16,palette", graph.Input{Format: countsFormat})
	send(t, g, 7)
	first := receive(t, g)
	first.Plane(0).Row(0)[0]++ // a mark that stays until the row is written again
	marked := colorInRow(first, 0)
	first.Release()

	send(t, g, 9)
	second := receive(t, g)
	assert.Equal(t, []int{2}, second.Bands().Changed)
	assert.Equal(t, colorsOfCounts(0)[9], colorInRow(second, 40))
	assert.Equal(t, marked, colorInRow(second, 0))
	second.Release()

	require.NoError(t, g.SetOptions("palette", graph.Set("shift", 40)))
	send(t, g, 9)
	third := receive(t, g)
	assert.Equal(t, []int{0, 1, 2, 3}, third.Bands().Changed)
	assert.Equal(t, colorsOfCounts(40)[0], colorInRow(third, 0))
}
