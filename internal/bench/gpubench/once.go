package gpubench

import (
	"errors"
	"fmt"
	"image"

	"github.com/gofilter/gofilter/internal/device/cuda"
)

// RunOnce does one frame of each workload on the first card, and calls done when each has finished.
func RunOnce(size image.Point, done func(workload string) error) (err error) {
	cards, err := cuda.Cards()
	if err != nil {
		return err
	}
	gpu, err := cuda.Create(0)
	if err != nil {
		return err
	}
	launcher := gpu.NewLauncher()
	defer func() { err = errors.Join(err, launcher.Close(), gpu.Destroy()) }()
	memory, err := newArena(gpu, cards[0], size)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, memory.close()) }()
	for _, work := range workloads {
		frames, _ := memory.rotate(work.ours)
		if err := errors.Join(memory.err, launcher.Queue(frames[0]...), gpu.Wait()); err != nil {
			return fmt.Errorf("%s: %w", work.name, err)
		}
		if err := done(work.name); err != nil {
			return err
		}
	}
	return nil
}
