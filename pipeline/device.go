package pipeline

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device/cuda"
	"github.com/gofilter/gofilter/internal/kernel"
)

var errNoCard = errors.New("no NVIDIA GPU was found")

func (p *Pipeline) openDevice(config hwctx.Config) (err error) {
	if p.job.Device == nil {
		p.job.Device, err = hwctx.Open(config)
		p.ownsDevice = err == nil
	}
	return err
}

// openDeviceEarly comes before the inputs are opened. A camera or a broadcast would not wait for the driver.
func (p *Pipeline) openDeviceEarly() error {
	encodesVideo := func(out Output) bool { return !out.Video.Disabled && out.Video.Codec != Copy }
	urgent := slices.ContainsFunc(p.job.Inputs, Input.mayBeLiveVideo) && slices.ContainsFunc(p.job.Outputs, encodesVideo)
	if !urgent && p.job.DeviceConfig.Kind == hwctx.Auto {
		return nil
	}
	if err := p.openDevice(p.job.DeviceConfig); err != nil || !urgent {
		return err
	}
	return p.compileKernels()
}

// settleDevice spares a job that only copies, or only has sound, the time and the memory of a CUDA context.
func (p *Pipeline) settleDevice() error {
	config, hasPictures := p.job.DeviceConfig, slices.ContainsFunc(p.graphs, (*filterGraph).hasPictures)
	if !hasPictures {
		config.Kind = hwctx.CPU
	}
	if err := p.openDevice(config); err != nil || !hasPictures {
		return err
	}
	if p.checkGPURoom(); !slices.ContainsFunc(p.inputs, func(in *input) bool { return in.Source != nil || in.isRealTime() }) {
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
	device := p.job.Device.Needing(gpuBytesPerPixel * p.mostPixels())
	if device != p.job.Device && p.ownsDevice {
		_ = p.job.Device.Close() // nothing has used it
	}
	p.job.Device = device
}

// whyNoGPU is empty where the line about an encoder says it, and on a machine that has no GPU to miss.
func (p *Pipeline) whyNoGPU() string {
	cause := p.job.Device.Fallback()
	if cause == nil || noCardReason(cause) != nil ||
		slices.ContainsFunc(p.tracks(), func(t *track) bool { return t.coder().Reason == cause.Error() }) {
		return ""
	}
	return ", because " + cause.Error()
}

// noCardReason returns a few words in place of the advice about drivers, or nil if there is a card to miss.
func noCardReason(fallback error) error {
	if errors.Is(fallback, cuda.ErrNoDriver) || errors.Is(fallback, cuda.ErrNoDevice) {
		return errNoCard
	}
	return nil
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
