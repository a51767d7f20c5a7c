package hwctx

import "fmt"

// leastFreeBytes is what a GPU must have free for Auto to choose it.
const leastFreeBytes = 64 << 20

// emptyModule has the version and the target of the embedded kernels.
const emptyModule = `.version 6.0
.target sm_52
.address_size 64
.visible .entry nothing() { ret; }
`

// try finds out now, while a job can still go to the CPU, what would otherwise fail at its first frame.
func (g *gpu) try(kind Kind) error {
	if err := g.launcher.Load(emptyModule); err != nil {
		return unusable(err, "update the driver, and check that its libnvidia-ptxjitcompiler is installed")
	}
	if kind == CUDA {
		return nil
	}
	if err := g.checkRoom(leastFreeBytes); err != nil {
		return err
	}
	address, err := g.context.Allocate(gpuAlignment) // a quota can refuse memory that is free
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNoCUDA, err)
	}
	_ = g.context.Free(address)
	return nil
}

func (g *gpu) checkRoom(bytes int) error {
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

// Needing returns the device for work that needs so many bytes of GPU memory. That is d itself, unless it
// was opened with Auto and less is free: then it is d's CPU alone, whose Fallback says so, and which
// needs no Close. Nothing is reserved.
func (d *Device) Needing(bytes int) *Device {
	if d.gpu == nil || d.kind != Auto {
		return d
	}
	shortage := d.gpu.checkRoom(bytes)
	if shortage == nil {
		return d
	}
	return &Device{kind: d.kind, threads: d.threads, simd: d.simd, fallback: shortage}
}
