package pipeline

import (
	"cmp"
	"slices"
	"sync"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/device/opencl"
	"github.com/gofilter/gofilter/internal/device/vaapi"
	"github.com/gofilter/gofilter/pipeline/internal/decode"
	"github.com/gofilter/gofilter/pipeline/internal/encode"
)

// videoEngine is the VAAPI device of a job whose own device is another. It is opened by the first codec that asks.
type videoEngine struct {
	opening sync.Once
	opened  vaapi.Engine
	device  *hwctx.Device
	err     error
}

// openVAAPI returns the job's device, with VAAPI for its GPU.
func (p *Pipeline) openVAAPI() (*hwctx.Device, error) {
	if p.job.Device.Memory() == frame.VAAPI {
		return p.job.Device, nil
	}
	e := &p.vaapi
	e.opening.Do(func() {
		if e.opened, e.err = vaapi.Open(p.job.DeviceConfig.RenderNode); e.err == nil {
			e.device = new(*p.job.Device)
			device.Of(e.device).GPU = e.opened
		}
	})
	return e.device, e.err
}

func (e *videoEngine) close() {
	if e.opened != nil {
		_ = e.opened.Close()
	}
}

// planOnVAAPI lets the graphs hold surfaces, so that those which no filter reads pass from decoder to encoder. A graph has only
// one GPU, so beside another the codecs make their own transfers. If VAAPI does not open, they say why.
func (p *Pipeline) planOnVAAPI() {
	decodes := slices.ContainsFunc(p.inputs, func(in *input) bool { return slices.ContainsFunc(in.decoders, (*decode.Decoder).AsksForVAAPI) })
	encodes := slices.ContainsFunc(p.job.Outputs, func(out Output) bool {
		return out.hasSettings(func(s StreamSettings) bool { return encode.NeedsVAAPI(s.forKind(av.VideoStream).Codec) })
	})
	if p.job.Device.Memory() != frame.Host || !decodes && !encodes {
		return
	}
	if withSurfaces, err := p.openVAAPI(); err == nil {
		p.job.Device = withSurfaces
	}
}

func (p *Pipeline) filterDevices() graph.Devices {
	devices, config := p.job.FilterDevices, p.job.DeviceConfig
	devices.VAAPI = cmp.Or(devices.VAAPI, config.RenderNode)
	if config.Kind == hwctx.OpenCL && devices.OpenCL == "" {
		devices.OpenCL, _ = opencl.PlaceOf(config.Index) // opening the device reports any failure
	}
	return devices
}
