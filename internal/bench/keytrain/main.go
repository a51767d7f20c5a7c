// Command keytrain writes the lessons from which train.py learns greenscreen's networks. They hold what the filter's
// own code sees in generated plates. scripts/train-greenscreen.sh runs both.
package main

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"unsafe"

	"github.com/spf13/pflag"

	"github.com/gofilter/gofilter/internal/bench/plates"
	"github.com/gofilter/gofilter/internal/kernel"
)

type settings struct {
	seeds  int
	cache  plates.Cache
	output string
	photos []string
}

func main() {
	var s settings
	pflag.IntVar(&s.seeds, "seeds", 420, "how many seeds of plates to learn from")
	pflag.StringVar((*string)(&s.cache), "cache", "", "a folder that keeps the plates between runs")
	pflag.StringVar(&s.output, "output", "build/lessons", "the folder to write")
	pflag.Parse()
	s.photos = pflag.Args()
	if err := s.run(); err != nil {
		fmt.Fprintln(os.Stderr, "keytrain:", err)
		os.Exit(1)
	}
}

func (s settings) run() error {
	if s.seeds < 1 || s.seeds > plates.FirstTuningSeed {
		return fmt.Errorf("--seeds must be from 1 to %d", plates.FirstTuningSeed)
	}
	if err := os.MkdirAll(s.output, 0o755); err != nil {
		return err
	}
	return s.cache.Each(course(s.seeds, s.photos), s.teach)
}

// teach writes a plate's lesson, and that of a retouched copy. A small copy is enlarged too.
func (s settings) teach(number int, plate *plates.Plate) error {
	const widestEnlarged = 640
	enlargements := [...]float64{1, 1.5, 2, 2.6, 1, 1.25, 1.5}
	other := plate.Retouched()
	if plate.Width <= widestEnlarged {
		other = enlarged(other, enlargements[number/3%len(enlargements)], number%4 == 0)
	}
	path := filepath.Join(s.output, fmt.Sprintf("%05d", number))
	return errors.Join(lessonOf(plate).write(path), lessonOf(other).write(path+"-retouched"))
}

// write stores the summary as JSON, and the rest in fixed point: the surroundings, and then each field of all examples.
func (l *lesson) write(path string) error {
	if l == nil {
		return nil
	}
	var values []int16
	for y := range l.Rows {
		values = append(values, l.surroundings.Row(y)...)
	}
	type fields = [unsafe.Sizeof(example{}) / 4]float32
	for field := range len(fields{}) {
		for i := range l.examples {
			value := float64((*fields)(unsafe.Pointer(&l.examples[i]))[field])
			values = append(values, int16(min(max(math.Round(value*kernel.FeatureUnit), math.MinInt16), math.MaxInt16)))
		}
	}
	text, err := json.Marshal(l.summary)
	samples, _ := binary.Append(nil, binary.LittleEndian, values)
	return errors.Join(err, os.WriteFile(path+".json", text, 0o644), os.WriteFile(path+".bin", samples, 0o644))
}
