package nvidia

import (
	"fmt"

	"github.com/gofilter/gofilter/internal/device"
)

// minFreeBytes is what a GPU must have free to be chosen when it was not demanded.
const minFreeBytes = 64 << 20

// emptyModule has the version and the target of the embedded kernels.
const emptyModule = `.version 6.0
.target sm_52
.address_size 64
.visible .entry nothing() { ret; }
`

// try finds out now, while a job can still go to the CPU, what would otherwise fail at its first frame.
func (g *gpu) try(demanded bool) error {
	if err := g.launcher.Load(emptyModule); err != nil {
		return unusable(err, "update the driver, and check that its libnvidia-ptxjitcompiler is installed")
	}
	if demanded {
		return nil
	}
	if err := g.CheckRoom(minFreeBytes); err != nil {
		return err
	}
	address, err := g.context.Allocate(alignment) // a quota can refuse memory that is free
	if err != nil {
		return fmt.Errorf("%w: %w", device.ErrNoGPU, err)
	}
	_ = g.context.Free(address)
	return nil
}

func (g *gpu) CheckRoom(bytes int) error {
	const mebibyte = 1 << 20
	free, err := g.context.MemoryLeft()
	switch {
	case err != nil:
		return unusable(err, checkDriver)
	case free < bytes:
		return unusable(fmt.Errorf("%s has %d MiB of memory free, and %d may be needed", g.card.Name, free/mebibyte, (bytes-1)/mebibyte+1),
			"end other programs on it, or demand CUDA to try anyway")
	default:
		return nil
	}
}
