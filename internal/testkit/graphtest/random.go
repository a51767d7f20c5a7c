package graphtest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Vocabulary has the chains that random graphs are made of, by their number of inputs.
type Vocabulary struct {
	Sources, Filters []string
	// Mixers have two inputs. One that is written "A;B" is B, with its first input passed through A.
	Mixers []string
}

// RandomGraph returns a graph of the inputs [0] and [1] that splits and joins, and the labels of its outputs.
func (v Vocabulary) RandomGraph(random *rand.Rand) (text string, outputs []string) {
	pick := func(choices []string) string { return choices[random.IntN(len(choices))] }
	open, labels := []string{"[0]", "[1]"}, 0
	take := func() string {
		i := random.IntN(len(open))
		label := open[i]
		open = slices.Delete(open, i, i+1)
		return label
	}
	give := func() string {
		labels++
		open = append(open, fmt.Sprintf("[s%d]", labels))
		return open[len(open)-1]
	}
	chains := []string{take() + "null" + give(), "[0]null" + give(), "[1]null" + give()}
	for range 3 + random.IntN(8) {
		switch choice := random.IntN(8); {
		case choice == 0:
			chains = append(chains, take()+"split"+give()+give())
		case choice == 1:
			chains = append(chains, pick(v.Sources)+give())
		case choice <= 4 && len(open) > 1:
			first, second, mixer := take(), take(), pick(v.Mixers)
			if before, rest, found := strings.Cut(mixer, ";"); found {
				prepared := fmt.Sprintf("[m%d]", labels)
				chains, first, mixer = append(chains, first+before+prepared), prepared, rest
			}
			chains = append(chains, first+second+mixer+give())
		default:
			chains = append(chains, take()+pick(v.Filters)+give())
		}
	}
	for i, label := range open {
		outputs = append(outputs, fmt.Sprintf("[out%d]", i))
		chains = append(chains, label+"null"+outputs[i])
	}
	return strings.Join(chains, ";"), outputs
}

// Ramps returns a source of three smooth pictures in a pixel format, whose alpha falls from top to bottom.
func Ramps(pixel string, width, height int) string {
	text := fmt.Sprintf("nullsrc=s=%dx%d:d=0.12,format=gbrap,geq=r='70+150*X/W':g='50+130*X/W+10*N':b='90+90*X/W+30*Y/H':a='255-170*Y/H',", width, height)
	if pixel == "pal8" {
		return text + "split[pictures][all];[all]palettegen[palette];[pictures][palette]paletteuse=dither=none"
	}
	return text + "format=" + pixel
}

// UnusualPixels are the formats of grey and paletted pictures, which no native filter takes as they are.
var UnusualPixels = []string{"gray", "gray16be", "ya8", "ya16be", "pal8"}
