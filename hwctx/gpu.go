package hwctx

import (
	"errors"
	"fmt"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device/cuda"
)

// Handles are the CUDA driver's names for where a device works.
//
// The decoder, the filters and the encoder all queue their work on Stream, and none waits for another
// stream. So an application that writes a frame either queues that on Stream too, or has Stream wait
// for it (cuStreamWaitEvent), or finishes it first. To read a frame it does the converse.
type Handles struct {
	// Context is a CUcontext. That of a program on the CUDA runtime is what cuCtxGetCurrent gives.
	Context uintptr
	// Stream is a CUstream of that context, or 0 for its default stream.
	Stream uintptr
}

// gpu is libav's CUDA device. All work on frames goes to its one stream, so memory can be reused as soon as
// its frame is released: whatever still reads it is ahead in the queue.
type gpu struct {
	card     Card
	av       av.Buffer
	context  cuda.Context
	launcher *cuda.Launcher
	releaser *releaser
}

func openGPU(config Config) (*gpu, error) {
	index, err := config.cardIndex()
	if err != nil {
		return nil, err
	}
	card, err := usableCard(index)
	if err != nil {
		return nil, err
	}
	device, err := config.openInLibav()
	if errors.Is(err, av.ErrNoMemory) {
		// That is also how libav answers for a kind of device that it was built without.
		return nil, unusable(fmt.Errorf("libav could not open it: %w", err),
			"use an FFmpeg built with --enable-ffnvcodec, or free GPU memory")
	} else if err != nil {
		return nil, unusable(fmt.Errorf("libav could not open it: %w", err), checkDriver)
	}
	context, err := cuda.Borrow(av.CUDAHandles(device))
	if err != nil {
		device.Unref()
		return nil, unusable(err, checkDriver)
	}
	opened := &gpu{card, device, context, context.NewLauncher(), &releaser{context: context}}
	if err := opened.try(config.Kind); err != nil {
		_ = opened.close()
		return nil, err
	}
	return opened, nil
}

func (c Config) cardIndex() (int, error) {
	if c.Borrow == (Handles{}) {
		return c.Index, nil
	}
	if c.Borrow.Context == 0 {
		return 0, unusable(errors.New("Config.Borrow has a stream but no context"), "give both")
	}
	context, err := cuda.Borrow(c.Borrow.Context, c.Borrow.Stream)
	if err != nil {
		return 0, unusable(err, remedyFor(err))
	}
	index, err := context.Card()
	if err != nil {
		return 0, unusable(err, "check the context in Config.Borrow")
	}
	return index, nil
}

func (c Config) openInLibav() (av.Buffer, error) {
	if c.Borrow == (Handles{}) {
		return av.OpenCUDA(c.Index)
	}
	return av.BorrowCUDA(c.Borrow.Context, c.Borrow.Stream)
}

func (g *gpu) close() error {
	defer g.av.Unref()
	g.releaser.close()
	return g.launcher.Close()
}
