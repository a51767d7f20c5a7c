// Command rawclip writes a generated green-screen clip to standard output, as limited-range BT.709 yuv420p.
package main

import (
	"fmt"
	"log"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/internal/bench/plates"
)

func main() {
	var spec plates.Spec
	pflag.IntVar(&spec.Seed, "seed", 0, "picks the screen's shade, the light and the people")
	pflag.IntVar(&spec.Width, "width", 640, "of the clip")
	pflag.IntVar(&spec.Height, "height", 360, "of the clip")
	pflag.IntVar(&spec.Frames, "frames", 25, "the clip's length; its motion repeats after 25")
	family := pflag.String("family", plates.Studio.String(), fmt.Sprint("one of ", plates.Families))
	pflag.Parse()
	index := slices.IndexFunc(plates.Families, func(f plates.Family) bool { return f.String() == *family })
	if index < 0 {
		log.Fatalf("there is no family %q", *family)
	}
	spec.Family = plates.Families[index]
	plate, err := plates.Render(spec)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := os.Stdout.Write(plate.Picture); err != nil {
		log.Fatal(err)
	}
}
