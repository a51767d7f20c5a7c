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

type settings struct {
	tuning, each bool
	plates       int
	keyer        string
	cache        plates.Cache
	// size has the width, height and length of every plate.
	size plates.Spec
}

var defaults = settings{plates: 8, keyer: "greenscreen", size: plates.Spec{Width: 640, Height: 360, Frames: 4}}

func main() {
	s := defaults
	pflag.BoolVar(&s.tuning, "tuning", false, "use the seeds that are meant for tuning")
	pflag.BoolVar(&s.each, "each", false, "give each plate a row, with chromakey's best setting")
	pflag.IntVar(&s.plates, "plates", s.plates, "plates for each family and kind of screen")
	pflag.StringVar(&s.keyer, "keyer", s.keyer, "the filters to score")
	pflag.StringVar((*string)(&s.cache), "cache", "", "a folder that keeps the plates between runs")
	pflag.IntVar(&s.size.Width, "width", s.size.Width, "of the plates")
	pflag.IntVar(&s.size.Height, "height", s.size.Height, "of the plates")
	pflag.Parse()
	if err := s.report(os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "keyquality:", err)
		os.Exit(1)
	}
}

func (s settings) report(out io.Writer) error {
	if most := plates.FirstTestSeed - plates.FirstTuningSeed; s.plates < 1 || s.plates > most {
		return fmt.Errorf("--plates must be from 1 to %d", most)
	}
	fmt.Fprintf(out, "\nMean absolute errors of `%s` in 8-bit codes, and their ratios to those of the best `chromakey` with `despill`.\n"+
		"Seeds %d to %d, %d frames of %dx%d each.\n\n",
		s.keyer, s.firstSeed(), s.firstSeed()+s.plates-1, s.size.Frames, s.size.Width, s.size.Height)
	fmt.Fprintf(out, "| Family | Screen | Alpha | Ratio | Composite | Ratio | Edge colour | Ratio | Flicker | Ratio |\n%s|\n", strings.Repeat("|---", 10))
	for _, family := range plates.Families {
		for _, screen := range plates.Screens {
			mean, err := s.score(out, family, screen)
			if err != nil {
				return err
			}
			mean.write(out, family.String(), screen.String())
		}
	}
	return nil
}

func (s settings) firstSeed() int {
	if s.tuning {
		return plates.FirstTuningSeed
	}
	return plates.FirstTestSeed
}

// score returns the mean result for a family and a kind of screen.
func (s settings) score(out io.Writer, family plates.Family, screen plates.Screen) (mean result, err error) {
	specs, results, rows := make([]plates.Spec, s.plates), make([]result, s.plates), make([]strings.Builder, s.plates)
	for n := range specs {
		specs[n] = s.size
		specs[n].Family, specs[n].Screen, specs[n].Seed = family, screen, s.firstSeed()+n
	}
	err = s.cache.Each(specs, func(n int, plate *plates.Plate) (err error) {
		results[n], err = s.scorePlate(&rows[n], plate)
		return err
	})
	for n, each := range results {
		fmt.Fprint(out, rows[n].String())
		mean = result{mean.ours.plus(each.ours, 1/float64(s.plates)), mean.peer.plus(each.peer, 1/float64(s.plates))}
	}
	return mean, err
}

func (s settings) scorePlate(out io.Writer, plate *plates.Plate) (r result, err error) {
	var best string
	if r.peer, best, err = measurePeer(plate); err != nil {
		return r, err
	}
	if r.ours, err = measure(plate, s.keyer); err == nil && s.each {
		r.write(out, plate.String(), "`"+best+"`")
	}
	return r, err
}

func (r result) write(out io.Writer, family, screen string) {
	pair := func(ours, peer float64) string { return fmt.Sprintf("%.2f | %.2f", ours, ours/peer) }
	fmt.Fprintf(out, "| %s | %s | %s | %s | %s | %s |\n", family, screen, pair(r.ours.alpha, r.peer.alpha),
		pair(r.ours.composite, r.peer.composite), pair(r.ours.edge, r.peer.edge), pair(r.ours.flicker, r.peer.flicker))
}
