// Command keyquality scores greenscreen against the true mattes of generated plates, beside FFmpeg's
// chromakey at the best setting that a search finds for each plate. It prints Markdown.
package main

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/internal/bench/plates"
)

// The keyer is tuned on seeds from 0, and reported on others.
const firstReportSeed = 1000

type settings struct {
	tuning, each bool
	plates       int
	keyer        string
	// size has the width, height and length of every plate.
	size plates.Spec
}

var defaults = settings{plates: 8, keyer: "greenscreen", size: plates.Spec{Width: 640, Height: 360, Frames: 4}}

func main() {
	s := defaults
	pflag.BoolVar(&s.tuning, "tuning", false, "use the seeds that are meant for tuning")
	pflag.BoolVar(&s.each, "each", false, "give each plate a row, with chromakey's best setting")
	pflag.IntVar(&s.plates, "plates", s.plates, "plates for each kind of screen")
	pflag.StringVar(&s.keyer, "keyer", s.keyer, "the filters to score")
	pflag.IntVar(&s.size.Width, "width", s.size.Width, "of the plates")
	pflag.IntVar(&s.size.Height, "height", s.size.Height, "of the plates")
	pflag.Parse()
	if err := s.report(os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "keyquality:", err)
		os.Exit(1)
	}
}

func (s settings) report(out io.Writer) error {
	if s.plates < 1 || s.plates > firstReportSeed {
		return fmt.Errorf("--plates must be from 1 to %d", firstReportSeed)
	}
	fmt.Fprintf(out, "\nMean absolute error in 8-bit codes, on seeds %d to %d: %d frames of %dx%d each.\n\n",
		s.firstSeed(), s.firstSeed()+s.plates-1, s.size.Frames, s.size.Width, s.size.Height)
	fmt.Fprintf(out, "| Screen | Alpha: `%[1]s` | best `chromakey` | Ratio | Composite: `%[1]s` | best `chromakey` | with `despill` |\n%s|\n",
		s.keyer, strings.Repeat("|---", 7))
	for _, screen := range plates.Screens {
		mean, err := s.score(out, screen)
		if err != nil {
			return err
		}
		mean.write(out, screen.String())
	}
	return nil
}

func (s settings) firstSeed() int {
	if s.tuning {
		return 0
	}
	return firstReportSeed
}

// score returns the mean result for a kind of screen.
func (s settings) score(out io.Writer, screen plates.Screen) (mean result, err error) {
	add := func(sum *score, each score) {
		sum.alpha += each.alpha / float64(s.plates)
		sum.composite += each.composite / float64(s.plates)
	}
	for n := range s.plates {
		spec := s.size
		spec.Screen, spec.Seed = screen, s.firstSeed()+n
		r, best, err := compare(spec, s.keyer)
		if err != nil {
			return mean, err
		}
		if s.each {
			r.write(out, fmt.Sprintf("%s `%s`", spec, best))
		}
		add(&mean.ours, r.ours)
		add(&mean.chromakey, r.chromakey)
		add(&mean.despilled, r.despilled)
	}
	return mean, nil
}

func (r result) ratio() float64 { return r.ours.alpha / r.chromakey.alpha }

func (r result) write(out io.Writer, name string) {
	fmt.Fprintf(out, "| %s | %.3f | %.3f | %.2f | %.3f | %.3f | %.3f |\n", name,
		r.ours.alpha, r.chromakey.alpha, r.ratio(), r.ours.composite, r.chromakey.composite, r.despilled.composite)
}
