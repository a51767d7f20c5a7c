package lavfi

import (
	"fmt"
	"strings"
	"sync"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/device/opencl"
	"github.com/gofilter/gofilter/internal/device/vaapi"
)

// Devices is described at graph.Devices.
type Devices struct{ OpenCL, Vulkan, VAAPI string }

// deviceType returns the kind of GPU that the filter runs on, or "".
func (f Filter) deviceType() av.DeviceType {
	switch suffix := av.DeviceType(f.Name[strings.LastIndexByte(f.Name, '_')+1:]); suffix {
	case av.OpenCL, av.Vulkan, av.VAAPI:
		return suffix
	case "libplacebo":
		return av.Vulkan
	case "openclsrc":
		return av.OpenCL
	default:
		return f.servesDevice
	}
}

type deviceName struct {
	kind av.DeviceType
	name string
}

// openDevices are kept for the life of the process. Opening one can take a second, and each run is built several times.
var openDevices = struct {
	sync.Mutex
	byName map[deviceName]av.Buffer
}{byName: map[deviceName]av.Buffer{}}

// openDevice lends the filter's device. That is the zero Buffer if it needs none.
func (f Filter) openDevice() (av.Buffer, error) {
	kind := f.deviceType()
	if kind == "" {
		return av.Buffer{}, nil
	}
	key := deviceName{kind, map[av.DeviceType]string{av.OpenCL: f.Devices.OpenCL, av.Vulkan: f.Devices.Vulkan, av.VAAPI: f.Devices.VAAPI}[kind]}
	openDevices.Lock()
	defer openDevices.Unlock()
	if device, isOpen := openDevices.byName[key]; isOpen {
		return device, nil
	}
	device, err := key.open()
	if err == nil {
		openDevices.byName[key] = device
	}
	return device, err
}

func (d deviceName) open() (device av.Buffer, err error) {
	if d.kind == av.VAAPI {
		engine, err := vaapi.Open(d.name)
		if err != nil {
			return device, err
		}
		return engine.AV(), nil
	}
	if d.kind == av.OpenCL && d.name == "" { // libav refuses to choose among several
		if d.name, err = opencl.PlaceOf(0); err != nil {
			return device, err
		}
	}
	if device, err = av.OpenDevice(d.kind, d.name); err != nil {
		return device, fmt.Errorf("its %s cannot be opened: %s", strings.TrimSpace(fmt.Sprintf("%s device %s", d.kind, d.name)), concise(err).Error())
	}
	return device, nil
}
