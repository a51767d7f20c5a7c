// Command filterspeed times each everyday filter beside libavfilter's.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/internal/bench"
)

func main() {
	options := bench.Options{Width: 1920, Height: 1080}
	pflag.StringVar(&options.Only, "only", "", "time only the filters with this text in their name")
	pflag.IntVar(&options.Rounds, "rounds", 15, "how many turns each side gets")
	pflag.Parse()
	options.Rounds = max(options.Rounds, 1)
	if err := bench.Filters(context.Background(), os.Stdout, options); err != nil {
		fmt.Fprintln(os.Stderr, "filterspeed:", err)
		os.Exit(1)
	}
}
