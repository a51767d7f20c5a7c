package bench

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// table is the result of one race.
type table struct {
	title string
	// bytes is what one frame's work must read and write.
	bytes   float64
	timings []timing
}

// write gives each contender a row, and each peer a column of how many times faster ours are.
func (t table) write(out io.Writer) error {
	peers := slices.DeleteFunc(slices.Clone(t.timings), func(each timing) bool { return !each.peer })
	heads := []string{fmt.Sprintf("%-32s", t.title), "ms", "GB/s"}
	for _, p := range peers {
		heads = append(heads, "x "+p.name)
	}
	columns := tabwriter.NewWriter(out, 9, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(columns, "\n%s\t\n", strings.Join(heads, "\t"))
	for _, each := range t.timings {
		seconds := each.median.Seconds()
		fmt.Fprintf(columns, "  %-30s\t%.3f\t%.1f\t", each.name, 1e3*seconds, t.bytes/seconds/1e9)
		for i := 0; i < len(peers) && !each.peer; i++ {
			fmt.Fprintf(columns, "%.2f\t", peers[i].median.Seconds()/seconds)
		}
		fmt.Fprintln(columns)
	}
	return columns.Flush()
}
