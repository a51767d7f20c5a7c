package plates

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"sync"
)

// A Cache is a folder that keeps plates between runs, or is empty to keep none. It does not notice a change
// in this package.
type Cache string

// Generate is the function of that name, for the plates that the folder lacks.
func (c Cache) Generate(spec Spec) (*Plate, error) {
	if c == "" {
		return Generate(spec)
	}
	path := filepath.Join(string(c), fmt.Sprintf("%s-%dx%dx%d-%t-%t", spec, spec.Width, spec.Height, spec.Frames, spec.Still, spec.FullChroma))
	if spec.Photo != "" {
		path += "-" + filepath.Base(spec.Photo)
	}
	if stored, err := os.ReadFile(path); !errors.Is(err, fs.ErrNotExist) {
		plate := new(Plate)
		return plate, errors.Join(err, gob.NewDecoder(bytes.NewReader(stored)).Decode(plate))
	}
	plate, err := Generate(spec)
	if err != nil {
		return nil, err
	}
	var stored bytes.Buffer
	return plate, errors.Join(gob.NewEncoder(&stored).Encode(plate), os.WriteFile(path, stored.Bytes(), 0o644))
}

// Each generates the plates on all cores, and gives each to a function with its index.
func (c Cache) Each(specs []Spec, use func(int, *Plate) error) error {
	failures, turns := make([]error, len(specs)), make(chan struct{}, runtime.NumCPU())
	var work sync.WaitGroup
	for i, spec := range specs {
		turns <- struct{}{}
		work.Go(func() {
			plate, err := c.Generate(spec)
			if err == nil {
				err = use(i, plate)
			}
			failures[i] = err
			<-turns
		})
	}
	work.Wait()
	return errors.Join(failures...)
}
