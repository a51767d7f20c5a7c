package pipeline

import (
	"errors"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/cuda"
)

// gpuBytesPerPixel is about what NVDEC's surfaces, the queues and NVENC's surfaces take together for each
// pixel of a job's largest picture: 40 pictures of 10-bit 4:2:0, or twice as many of 8 bits.
const gpuBytesPerPixel = 120

// checkGPURoom moves the job to the CPU if its GPU was not demanded and is short of memory. Memory is
// taken frame by frame, so the shortage would otherwise show only when it is too late to move.
func (p *Pipeline) checkGPURoom() error {
	if p.job.needsGPU() {
		return nil
	}
	device := p.job.Device.Needing(gpuBytesPerPixel * p.mostPixels())
	if device != p.job.Device && p.ownsDevice {
		_ = p.job.Device.Close() // nothing has used it
	}
	p.job.Device = device
	return nil
}

// whyNoGPU is empty where the line about an encoder says it, and on a machine that has no GPU to miss.
func (p *Pipeline) whyNoGPU() string {
	cause := p.job.Device.Fallback()
	if cause == nil || errors.Is(cause, cuda.ErrNoDriver) || errors.Is(cause, cuda.ErrNoDevice) ||
		slices.ContainsFunc(p.tracks(), func(t *track) bool { return t.coder().Reason == cause.Error() }) {
		return ""
	}
	return ", because " + cause.Error()
}

func (j Job) needsGPU() bool {
	return slices.ContainsFunc(j.Inputs, func(in Input) bool { return in.Source != nil && in.Source.config.Format.Memory != frame.Host }) ||
		slices.ContainsFunc(j.Outputs, func(out Output) bool {
			return out.Video.Memory != frame.Host || strings.HasSuffix(out.Video.Codec, "_nvenc")
		})
}

// mostPixels passes over still pictures, of which a job holds only a few copies.
func (p *Pipeline) mostPixels() (most int) {
	for _, in := range p.inputs {
		switch {
		case in.Source != nil && !in.Source.config.Still:
			most = max(most, in.Source.config.Format.Width*in.Source.config.Format.Height)
		case in.Source == nil && !in.holdsPictures():
			for _, stream := range in.demuxer.Streams {
				if !stream.Cover {
					most = max(most, stream.Width*stream.Height)
				}
			}
		}
	}
	return most
}
