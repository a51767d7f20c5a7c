package engine

import "github.com/gofilter/gofilter/frame"

// While reverse holds one branch back, the other piles up before the filter that joins them, and must
// no more fill the card than reverse itself may. Pairing needs only times, so those frames can be anywhere.

// longestGPUQueue is more than a decoder's queue or an encoder's delay lets one input run ahead.
const longestGPUQueue = 32

// stowBacklog keeps the frames that have joined a long queue on the GPU.
func (w *native) stowBacklog() error {
	for _, in := range w.in {
		for i := len(in.queue) - 1; in.planned.Format.Memory == frame.CUDA && i >= longestGPUQueue && !in.queue[i].kept; i-- {
			kept, err := w.carrier.keep(in.queue[i].frame.Ref())
			if err != nil {
				return err
			}
			in.queue[i].frame.Release()
			in.queue[i].frame, in.queue[i].kept = kept, true
		}
	}
	return nil
}

// fetchBacklog brings back those frames of a moment that have waited on the host.
func (w *native) fetchBacklog(moment *frame.Frame) (*frame.Frame, error) {
	for i := range w.pairing.lanes {
		l := &w.pairing.lanes[i]
		waited := l.current
		if w.input.Frames[i] == nil || waited.Format().Memory == l.planned.Format.Memory {
			continue
		}
		fetched, err := w.carrier.deliver(waited.Ref(), l.planned.Format)
		if err != nil {
			return nil, err
		}
		if l.current, w.input.Frames[i] = fetched, fetched; moment == waited {
			moment = fetched
		}
		waited.Release()
	}
	return moment, nil
}
