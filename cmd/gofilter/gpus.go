package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gofilter/gofilter/hwctx"
)

// gpuChoice collects the GPUs that FFmpeg's options name, each for one part of a job. Here one serves all parts.
type gpuChoice struct {
	// names has the numbers of those that -init_hw_device has named.
	names map[string]int
	// chosen has numbers and names in the order of the command line, and declared the numbers of -init_hw_device.
	chosen   []string
	declared []int
}

// declare reads TYPE[=NAME][:DEVICE[,KEY=VALUE]...].
func (g *gpuChoice) declare(text string) error {
	head, _, _ := strings.Cut(text, ",")
	head, device, _ := strings.Cut(head, ":")
	kind, name, _ := strings.Cut(head, "=")
	if kind != "cuda" || strings.Contains(name, "@") {
		return errors.New("the only type is cuda")
	}
	if g.names == nil {
		g.names = map[string]int{}
	}
	number, _ := strconv.ParseUint(device, 10, 16) // to FFmpeg, anything else is the first
	g.names[cmp.Or(name, fmt.Sprint("cuda", len(g.declared)))], g.declared = int(number), append(g.declared, int(number))
	return nil
}

func (g *gpuChoice) choose(name string) error {
	if name == "list" {
		return errors.New("gofilter doctor lists the GPUs")
	}
	if name != "any" && name != "-1" {
		g.chosen = append(g.chosen, name)
	}
	return nil
}

// settleGPU leaves the last word to --device.
func (c *command) settleGPU() error {
	var numbers []int
	for _, name := range c.gpus.chosen {
		number, isNamed := c.gpus.names[name]
		if written, err := strconv.ParseUint(name, 10, 16); !isNamed && err == nil {
			number = int(written)
		} else if !isNamed {
			return usage("there is no GPU %q; give its number, or name one with -init_hw_device cuda=%[1]s:N", name)
		}
		numbers = append(numbers, number)
	}
	config := &c.job.DeviceConfig
	if config.Index != 0 {
		numbers = slices.Insert(numbers, 0, config.Index)
	}
	if len(slices.Compact(slices.Clone(numbers))) > 1 {
		c.warnf("a job uses one GPU, so all of this one runs on GPU %d", numbers[0])
	}
	if numbers = append(numbers, c.gpus.declared...); len(numbers) > 0 && config.Kind != hwctx.CPU {
		config.Index = numbers[0]
	}
	return nil
}

var deviceKinds = map[string]hwctx.Kind{"auto": hwctx.Auto, "cpu": hwctx.CPU, "cuda": hwctx.CUDA}

func parseDevice(text string) (hwctx.Config, error) {
	name, number, numbered := strings.Cut(text, ":")
	kind, found := deviceKinds[name]
	index, err := strconv.ParseUint(number, 10, 16)
	if !found || numbered && (kind != hwctx.CUDA || err != nil) {
		return hwctx.Config{}, errors.New("the choices are auto, cpu, cuda and cuda:N")
	}
	return hwctx.Config{Kind: kind, Index: int(index)}, nil
}
