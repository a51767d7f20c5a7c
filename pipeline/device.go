package pipeline

import (
	"maps"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/kernel"
	"github.com/gofilter/gofilter/pipeline/internal/encode"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
)

func (p *Pipeline) openDevice(config hwctx.Config) (err error) {
	if p.job.Device == nil {
		p.job.Device, err = hwctx.Open(config)
		p.ownsDevice = err == nil
	}
	return err
}

// openDeviceEarly comes before the inputs are opened. A camera or a broadcast would not wait for the driver.
func (p *Pipeline) openDeviceEarly() error {
	encodesVideo := func(out Output) bool { return !out.Video.Disabled && out.usualSettings(av.VideoStream).Codec != Copy }
	urgent := slices.ContainsFunc(p.job.Inputs, Input.looksLikeLiveVideo) && slices.ContainsFunc(p.job.Outputs, encodesVideo)
	if !urgent && p.job.DeviceConfig.Kind == hwctx.Auto {
		return nil
	}
	if err := p.openDevice(p.job.DeviceConfig); err != nil || !urgent {
		return err
	}
	return p.compileKernels()
}

// settleDevice spares a job that only copies, or only has sound, the time and the memory of a context on the GPU.
func (p *Pipeline) settleDevice() error {
	config, hasPictures := p.job.DeviceConfig, slices.ContainsFunc(p.graphs, (*filterGraph).hasPictures)
	hasPictures = hasPictures || slices.ContainsFunc(p.supplies, func(s supply) bool { return s.kind() == av.VideoStream })
	if !hasPictures {
		config.Kind = hwctx.CPU
	}
	if err := p.openDevice(config); err != nil || !hasPictures {
		return err
	}
	p.checkGPURoom()
	if p.planOnVAAPI(); !slices.ContainsFunc(p.inputs, func(in *input) bool { return in.isSource() || in.Kind.IsRealTime() }) {
		return nil
	}
	return p.compileKernels()
}

// compileKernels is for live jobs, in which a new format or option could otherwise call for one in mid-stream.
func (p *Pipeline) compileKernels() error {
	if !p.job.Device.HasCUDA() {
		return nil
	}
	return p.job.Device.Compile(slices.Collect(maps.Values(kernel.Modules()))...)
}

// gpuBytesPerPixel is about what NVDEC's surfaces, the queues and NVENC's surfaces take together for each
// pixel of a job's largest picture: 40 pictures of 10-bit 4:2:0, or twice as many of 8 bits.
const gpuBytesPerPixel = 120

// checkGPURoom moves the job to the CPU if its GPU was not demanded and is short of memory. Memory is
// taken frame by frame, so the shortage would otherwise show only when it is too late to move.
func (p *Pipeline) checkGPURoom() {
	if p.job.needsGPU() {
		return
	}
	device := p.job.Device.Needing(gpuBytesPerPixel * p.maxPixels())
	if device != p.job.Device && p.ownsDevice {
		_ = p.job.Device.Close() // nothing has used it
	}
	p.job.Device = device
}

// whyNoGPU is empty where the line about an encoder says it, and on a machine that has no GPU to miss.
func (p *Pipeline) whyNoGPU() string {
	cause := p.job.Device.Fallback()
	if cause == nil || encode.IsNoGPU(cause) ||
		slices.ContainsFunc(p.tracks, func(t *track) bool { return t.coder().Reason == cause.Error() }) {
		return ""
	}
	return ", because " + cause.Error()
}

func (j Job) needsGPU() bool {
	return slices.ContainsFunc(j.Inputs, func(in Input) bool { return in.Source != nil && in.Source.config.Format.Memory != frame.Host }) ||
		slices.ContainsFunc(j.Outputs, func(out Output) bool {
			return out.hasSettings(func(s StreamSettings) bool {
				return s.Video.Memory != frame.Host || encode.NeedsCUDA(s.forKind(av.VideoStream).Codec)
			})
		})
}

// maxPixels passes over still pictures, of which a job holds only a few copies.
func (p *Pipeline) maxPixels() (pixels int) {
	for _, in := range p.inputs {
		for _, stream := range in.Streams {
			if in.Kind != endpoint.StillSource && !in.Pictures && !stream.Cover {
				pixels = max(pixels, stream.Width*stream.Height)
			}
		}
	}
	return pixels
}
