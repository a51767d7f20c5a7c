package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/internal/testkit/testenv"
)

func TestTheChartShowsThePagesFigures(t *testing.T) {
	t.Chdir(testenv.Root())
	page, err := os.ReadFile(pagePath)
	require.NoError(t, err)
	bars, err := readBars(string(page))
	require.NoError(t, err)
	require.NotEmpty(t, bars)
	chart, err := os.ReadFile(chartPath)
	require.NoError(t, err)
	assert.Equal(t, draw(bars), string(chart), "run: go run ./internal/bench/chart")
}

func TestOnlyTablesOfRatiosBecomeBars(t *testing.T) {
	bars, err := readBars("| Work | ms |\n|---|---|\n| a | 1 |\n\n| Work | Peer | Times as fast |\n|---|---|---|\n| `b` | <c> | 2.5 |\n")
	require.NoError(t, err)
	assert.Equal(t, []bar{{"b, against <c>", 2.5}}, bars)
	assert.Contains(t, draw(bars), "b, against &lt;c&gt;")
}
