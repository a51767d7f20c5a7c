// Command chart draws docs/performance.svg from the tables of docs/performance.md.
package main

import (
	"fmt"
	"html"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
)

const (
	pagePath  = "docs/performance.md"
	chartPath = "docs/performance.svg"
	// Each row of a table that has these two columns becomes a bar.
	peerColumn, ratioColumn = "Peer", "Times as fast"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "chart:", err)
		os.Exit(1)
	}
}

func run() error {
	page, err := os.ReadFile(pagePath)
	if err != nil {
		return err
	}
	bars, err := readBars(string(page))
	if err != nil {
		return err
	}
	return os.WriteFile(chartPath, []byte(draw(bars)), 0o644)
}

type bar struct {
	label string
	ratio float64
}

func readBars(page string) ([]bar, error) {
	var bars []bar
	var header []string
	for line := range strings.Lines(page) {
		cells := cellsOf(line)
		peer, ratio := slices.Index(header, peerColumn), slices.Index(header, ratioColumn)
		switch {
		case cells == nil || header == nil:
			header = cells
		case peer < 0 || ratio < 0 || strings.HasPrefix(cells[0], "--"):
		case len(cells) != len(header):
			return nil, fmt.Errorf("the row %q does not fit its table", cells[0])
		default:
			value, err := strconv.ParseFloat(cells[ratio], 64)
			if err != nil || value <= 0 {
				return nil, fmt.Errorf("the row %q has no ratio", cells[0])
			}
			bars = append(bars, bar{cells[0] + ", against " + cells[peer], value})
		}
	}
	return bars, nil
}

func cellsOf(line string) []string {
	if !strings.HasPrefix(line, "|") {
		return nil
	}
	cells := strings.Split(strings.Trim(strings.TrimSpace(line), "|"), "|")
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(strings.TrimSpace(cell), "`", "")
	}
	return cells
}

// draw uses a logarithmic scale, on which a bar starts at the peer's speed.
func draw(bars []bar) string {
	const width, labelEnd, origin, decade, top, pitch = 900, 400, 450.0, 150.0, 50, 24
	height := top + pitch*len(bars) + 10
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">
<rect width="100%%" height="100%%" fill="white"/>
<text x="%.0f" y="18" font-weight="bold">Times as fast as the peer (logarithmic)</text>
`, width, height, origin)
	for power := range 3 {
		fmt.Fprintf(&svg, `<path d="M%.0f %dV%d" stroke="#ccc"/><text x="%.0[1]f" y="%[4]d" text-anchor="middle">%.0f</text>`+"\n",
			origin+decade*float64(power), top-6, height-6, top-10, math.Pow10(power))
	}
	for i, b := range bars {
		y, end := top+pitch*i, origin+decade*math.Log10(b.ratio)
		fmt.Fprintf(&svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`, labelEnd, y+13, html.EscapeString(b.label))
		fmt.Fprintf(&svg, `<path d="M%.0f %dH%.1f" stroke="#2a7f4f" stroke-width="16"/>`, origin, y+8, end)
		fmt.Fprintf(&svg, `<text x="%.1f" y="%d">%g</text>`+"\n", max(end, origin)+6, y+13, b.ratio)
	}
	return svg.String() + "</svg>\n"
}
