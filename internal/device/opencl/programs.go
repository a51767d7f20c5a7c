package opencl

import (
	"encoding/binary"
	"fmt"
	"image"
	"slices"
	"sync"

	"github.com/gofilter/gofilter/internal/device/cl"
	"github.com/gofilter/gofilter/internal/device/clsource"
	"github.com/gofilter/gofilter/internal/ptx"
)

// programs builds each kernel when it is first needed. It is safe for concurrent use.
type programs struct {
	info  cl.Device
	queue cl.Queue
	cache cache

	mutex sync.Mutex
	// byEntry is enough of a key, since the entries of gofilter's modules all have different names.
	byEntry map[string]*program
}

// A program has a lock of its own, so that building it holds up no launch of another.
type program struct {
	sync.Mutex
	// source is nil until it has been built.
	source *clsource.Kernel
	kernel cl.Kernel
}

func newPrograms(info cl.Device, queue cl.Queue) *programs {
	return &programs{info: info, queue: queue, cache: userCache(), byEntry: map[string]*program{}}
}

func (p *programs) of(launch ptx.Launch) (*program, error) {
	p.mutex.Lock()
	found := p.byEntry[launch.Entry]
	if found == nil {
		found = &program{}
		p.byEntry[launch.Entry] = found
	}
	p.mutex.Unlock()

	found.Lock()
	defer found.Unlock()
	if found.source != nil {
		return found, nil
	}
	source, err := clsource.Translate(launch)
	if err != nil {
		return nil, err
	}
	if source.LocalBytes > p.info.LocalBytes {
		return nil, fmt.Errorf("it needs %d bytes of local memory, and %s has %d; use --device cpu", source.LocalBytes, p.info.Name, p.info.LocalBytes)
	}
	if found.kernel, err = p.build(source.Source); err != nil {
		return nil, err
	}
	found.source = source
	return found, nil
}

// build does without the cache wherever that fails.
func (p *programs) build(source string) (cl.Kernel, error) {
	const options = "-w"
	key := keyOf(p.info.Platform, p.info.Name, p.info.Version, p.info.Driver, options, source)
	if built := p.cache.read(key); built != nil {
		if kernel, err := p.queue.Load(built, options, clsource.Name); err == nil {
			return kernel, nil
		}
	}
	kernel, err := p.queue.Compile(source, options, clsource.Name)
	if err != nil {
		return cl.Kernel{}, err
	}
	if built, _ := kernel.Binary(); len(built) > 0 {
		p.cache.write(key, built)
	}
	return kernel, nil
}

func (p *programs) close() {
	for _, program := range p.byEntry {
		if program.source != nil {
			program.kernel.Release()
		}
	}
	p.byEntry = nil
}

// launch passes each address as an offset into a buffer.
func (g *gpu) launch(p *program, launch ptx.Launch) error {
	global, local := image.Pt(launch.Grid.X*launch.Block.X, launch.Grid.Y*launch.Block.Y), launch.Block
	if threads := local.X * local.Y; threads > g.info.MostThreads {
		return fmt.Errorf("a picture of this size takes %d threads in a group, and %s runs %d; use --device cpu", threads, g.info.Name, g.info.MostThreads)
	}
	parameters := make([]byte, p.source.Size)
	for i, argument := range launch.Arguments {
		copy(parameters[p.source.Offsets[i]:], argument.Bytes)
	}
	buffers := make([][]byte, len(p.source.Addresses))
	for i, at := range p.source.Addresses {
		var target allocation
		if address := uintptr(binary.LittleEndian.Uint64(parameters[at:])); address != 0 {
			var err error
			if target, err = g.memory.find(address); err != nil {
				return err
			}
			binary.LittleEndian.PutUint64(parameters[at:], uint64(address-target.address))
		}
		buffers[i] = target.Argument()
	}
	if p.source.InBuffer {
		constants, err := g.queue.NewConstants(parameters)
		if err != nil {
			return err
		}
		defer constants.Release()
		parameters = constants.Argument()
	}
	p.Lock()
	defer p.Unlock()
	return g.queue.Launch(p.kernel, global, local, slices.Insert(buffers, 0, parameters)...)
}
