// Command ptxcover says how much of some PTX has run on the simulated driver, from the folder that
// SIMDRIVER_COVERAGE named. It fails if an entry was never launched, or too few instructions were reached.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/pflag"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "ptxcover:", err)
		os.Exit(1)
	}
}

func run(arguments []string, out io.Writer) error {
	flags := pflag.NewFlagSet("ptxcover", pflag.ContinueOnError)
	least := flags.Float64("least", 0, "the percentage of instructions that must have run")
	listMissed := flags.Bool("missed", false, "list the lines that have not run")
	if err := flags.Parse(arguments); err != nil {
		return err
	}
	if flags.NArg() < 2 {
		return errors.New("usage: ptxcover [--least PERCENT] [--missed] FOLDER MODULE.ptx [MODULE.ptx ...]")
	}
	var all coverage
	for _, module := range flags.Args()[1:] {
		if err := all.add(flags.Arg(0), module); err != nil {
			return fmt.Errorf("%s: %w", module, err)
		}
	}
	if *listMissed {
		fmt.Fprintln(out, strings.Join(all.missed, "\n"))
	}
	percent := 100 * float64(all.reached) / float64(max(all.instructions, 1))
	fmt.Fprintf(out, "PTX on the simulator: %d of %d entries launched, %d of %d instructions reached (%.2f%%)\n",
		all.entries-len(all.neverLaunched), all.entries, all.reached, all.instructions, percent)
	if len(all.neverLaunched) > 0 {
		return fmt.Errorf("never launched: %s", strings.Join(all.neverLaunched, ", "))
	}
	if percent < *least {
		return fmt.Errorf("at least %g%% of the instructions must be reached", *least)
	}
	return nil
}
