package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/hwctx"
)

// deviceType is the TYPE of -init_hw_device.
type deviceType string

const (
	cudaDevice   deviceType = "cuda"
	openCLDevice deviceType = "opencl"
	vulkanDevice deviceType = "vulkan"
	vaapiDevice  deviceType = "vaapi"
)

// deviceTypes has Quick Sync and DRM for VAAPI, since they all open the same render node.
var deviceTypes = map[string]deviceType{
	"cuda": cudaDevice, "opencl": openCLDevice, "vulkan": vulkanDevice, "vaapi": vaapiDevice, "qsv": vaapiDevice, "drm": vaapiDevice,
}

// declaredDevice is one that -init_hw_device has named. place is "" for the first of its type.
type declaredDevice struct {
	kind        deviceType
	name, place string
}

// gpuChoice collects the GPUs that FFmpeg's options name, each for one part of a job. Here one of each type serves all parts.
type gpuChoice struct {
	declared []declaredDevice
	// chosen has numbers, names and render nodes, in the order of the command line.
	chosen []string
	// numbersAreNodes says that a number counts render nodes, and not NVIDIA's cards.
	numbersAreNodes bool
}

// declare reads TYPE[=NAME][:DEVICE[,KEY=VALUE]...] and TYPE[=NAME]@SOURCE.
func (g *gpuChoice) declare(text string) error {
	head, options, _ := strings.Cut(text, ",")
	head, place, _ := strings.Cut(head, ":")
	head, source, isDerived := strings.Cut(head, "@")
	typeName, name, _ := strings.Cut(head, "=")
	kind, known := deviceTypes[typeName]
	if !known {
		return errors.New("the types are cuda, vaapi, qsv, drm, opencl and vulkan")
	}
	if typeName == "qsv" { // whose DEVICE is a mode, such as hw
		_, place, _ = strings.Cut(options, "child_device=")
		place, _, _ = strings.Cut(place, ",")
	}
	if from, found := g.find(source); isDerived && !found {
		return fmt.Errorf("no earlier device is called %q", source)
	} else if isDerived && from.kind == kind {
		place = from.place
	}
	ofType := slices.DeleteFunc(slices.Clone(g.declared), func(d declaredDevice) bool { return d.kind != kind })
	g.declared = append(g.declared, declaredDevice{kind, cmp.Or(name, fmt.Sprint(typeName, len(ofType))), place})
	return nil
}

func (g *gpuChoice) declareNode(node string) error {
	g.declared = append(g.declared, declaredDevice{kind: vaapiDevice, place: node})
	return nil
}

func (g *gpuChoice) find(name string) (declaredDevice, bool) {
	if i := slices.IndexFunc(g.declared, func(d declaredDevice) bool { return d.name == name }); i >= 0 {
		return g.declared[i], true
	}
	return declaredDevice{}, false
}

func (g *gpuChoice) choose(name string) error {
	if name == "list" {
		return errors.New("gofilter doctor lists the GPUs")
	}
	if name != "any" && name != "-1" && name != "" {
		g.chosen = append(g.chosen, name)
	}
	return nil
}

// places returns those of each type that have been chosen.
func (g *gpuChoice) places() (map[deviceType][]string, error) {
	places := map[deviceType][]string{}
	for _, name := range g.chosen {
		device, isDeclared := g.find(name)
		_, err := strconv.ParseUint(name, 10, 16)
		switch {
		case isDeclared:
		case strings.Contains(name, "/"), err == nil && g.numbersAreNodes:
			device = declaredDevice{kind: vaapiDevice, place: name}
		case err == nil:
			device = declaredDevice{kind: cudaDevice, place: name}
		default:
			return nil, usage("there is no GPU %q; give its number, or name one with -init_hw_device cuda=%[1]s:N", name)
		}
		places[device.kind] = append(places[device.kind], device.place)
	}
	return places, nil
}

// settleGPU leaves the last word to --device.
func (c *command) settleGPU() error {
	places, err := c.gpus.places()
	if err != nil {
		return err
	}
	config := &c.job.DeviceConfig
	var cards []int
	if config.Index != 0 && config.Kind == hwctx.CUDA {
		cards = append(cards, config.Index)
	}
	for _, place := range places[cudaDevice] {
		cards = append(cards, cardAt(place))
	}
	if len(slices.Compact(slices.Clone(cards))) > 1 {
		c.warnf("a job uses one GPU, so all of this one runs on GPU %d", cards[0])
	}
	for _, device := range c.gpus.declared {
		places[device.kind] = append(places[device.kind], device.place)
	}
	if cards = append(cards, cardAt(cmp.Or(places[cudaDevice]...))); config.Kind == hwctx.Auto || config.Kind == hwctx.CUDA {
		config.Index = cards[0]
	}
	config.RenderNode = cmp.Or(config.RenderNode, nodeAt(cmp.Or(places[vaapiDevice]...)))
	if slices.ContainsFunc(places[vaapiDevice], func(place string) bool { return place != "" && nodeAt(place) != config.RenderNode }) {
		c.warnf("a job uses one VAAPI device, so all of this one runs on %s", config.RenderNode)
	}
	c.job.FilterDevices.OpenCL, c.job.FilterDevices.Vulkan = cmp.Or(places[openCLDevice]...), cmp.Or(places[vulkanDevice]...)
	return nil
}

// cardAt takes anything but a number for the first, as FFmpeg does.
func cardAt(place string) int {
	number, _ := strconv.ParseUint(place, 10, 16)
	return int(number)
}

// nodeAt also takes the number of a render node, from 0.
func nodeAt(place string) string {
	const firstNode = 128
	if number, err := strconv.ParseUint(place, 10, 6); err == nil {
		return fmt.Sprint("/dev/dri/renderD", firstNode+number)
	}
	return place
}

var deviceKinds = map[string]hwctx.Kind{"auto": hwctx.Auto, "cpu": hwctx.CPU, "cuda": hwctx.CUDA, "opencl": hwctx.OpenCL, "vaapi": hwctx.VAAPI}

func parseDevice(text string) (hwctx.Config, error) {
	name, place, hasPlace := strings.Cut(text, ":")
	kind, found := deviceKinds[name]
	if kind == hwctx.VAAPI && (!hasPlace || place != "") {
		return hwctx.Config{Kind: kind, RenderNode: nodeAt(place)}, nil
	}
	index, err := strconv.ParseUint(place, 10, 16)
	if !found || hasPlace && (kind != hwctx.CUDA && kind != hwctx.OpenCL || err != nil) {
		return hwctx.Config{}, errors.New("the choices are auto, cpu, cuda[:N], opencl[:N] and vaapi[:NODE]")
	}
	return hwctx.Config{Kind: kind, Index: int(index)}, nil
}
