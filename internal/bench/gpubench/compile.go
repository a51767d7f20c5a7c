package gpubench

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gofilter/gofilter/internal/kernel"
)

// timeCompiling times each module alone, and then all at once, as a live job compiles them.
func (b *bench) timeCompiling(out io.Writer) error {
	modules := kernel.Modules()
	var times []string
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		took, err := compileTime(func() error { return b.launcher.Load(modules[name]) })
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		times = append(times, fmt.Sprint(name, " ", took))
	}
	fresh := b.gpu.NewLauncher()
	took, err := compileTime(func() error { return fresh.Load(slices.Collect(maps.Values(modules))...) })
	if err = errors.Join(err, fresh.Close()); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "\n%s: milliseconds to compile, from the driver's cache unless CUDA_CACHE_DISABLE=1\n%s; all at once %d\n",
		b.card.Name, strings.Join(times, ", "), took)
	return err
}

func compileTime(load func() error) (milliseconds int64, err error) {
	start := time.Now()
	err = load()
	return time.Since(start).Milliseconds(), err
}
