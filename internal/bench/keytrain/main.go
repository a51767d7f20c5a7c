// Command keytrain trains greenscreen's network on generated plates, and writes its weights. The plates and the
// order of the examples come from fixed seeds. Afterwards, record the kernels' new bytes with
// `go test ./internal/kernel/harness -update`.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/internal/bench/plates"
)

type settings struct {
	seeds, steps int
	cache        plates.Cache
	output       string
}

func main() {
	var s settings
	pflag.IntVar(&s.seeds, "seeds", 420, "how many seeds of plates to learn from")
	pflag.IntVar(&s.steps, "steps", 250_000, "how many batches of examples to learn from")
	pflag.StringVar((*string)(&s.cache), "cache", "", "a folder that keeps the plates between runs")
	pflag.StringVar(&s.output, "output", "internal/screen/weights.json", "the file to write")
	pflag.Parse()
	if err := s.run(); err != nil {
		fmt.Fprintln(os.Stderr, "keytrain:", err)
		os.Exit(1)
	}
}

func (s settings) run() error {
	if s.seeds < 1 || s.seeds > plates.FirstTuningSeed {
		return fmt.Errorf("--seeds must be from 1 to %d", plates.FirstTuningSeed)
	}
	examples, err := gather(s.cache, course(s.seeds))
	if err != nil {
		return err
	}
	text, err := json.Marshal(train(examples, s.steps, os.Stdout))
	if err != nil {
		return err
	}
	return os.WriteFile(s.output, append(bytes.ReplaceAll(text, []byte("],"), []byte("],\n")), '\n'), 0o644)
}
