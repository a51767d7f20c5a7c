package cuda

/*
#include <stdlib.h>
#include "driver.h"
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/gofilter/gofilter/internal/ptx"
)

// Launcher queues kernels, and loads each module when it is first needed. It is safe for concurrent use.
type Launcher struct {
	context Context

	mutex   sync.Mutex
	modules []*module
}

// A module has a lock of its own, so that compiling it holds up no launch from another.
type module struct {
	ptx string

	mutex sync.Mutex
	// handle is 0 until it has been compiled.
	handle    C.GfHandle
	functions map[string]function
}

type function struct {
	handle    C.GfHandle
	signature signature
}

// NewLauncher returns a launcher, which must be closed before the context ends.
func (c Context) NewLauncher() *Launcher { return &Launcher{context: c} }

// Comparing strings that share their memory takes no time, which hashing them for a map would.
func (l *Launcher) module(ptx string) *module {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, known := range l.modules {
		if known.ptx == ptx {
			return known
		}
	}
	added := &module{ptx: ptx, functions: map[string]function{}}
	l.modules = append(l.modules, added)
	return added
}

func (m *module) compile(context Context) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.handle != 0 {
		return nil
	}
	text := C.CString(m.ptx)
	defer C.free(unsafe.Pointer(text))
	var handle C.GfHandle
	if err := check("compile a kernel", C.gf_cuModuleLoadData(context.handle, &handle, text)); err != nil {
		return err
	}
	m.handle = handle
	return nil
}

// Load compiles modules, side by side, before their first launch.
func (l *Launcher) Load(ptx ...string) error {
	errs := make([]error, len(ptx))
	var compiling sync.WaitGroup
	for i, text := range ptx {
		compiling.Go(func() { errs[i] = l.module(text).compile(l.context) })
	}
	compiling.Wait()
	return cmp.Or(errs...)
}

func (l *Launcher) function(ptx, entry string) (function, error) {
	loaded := l.module(ptx)
	if err := loaded.compile(l.context); err != nil {
		return function{}, err
	}
	loaded.mutex.Lock()
	defer loaded.mutex.Unlock()
	if known, found := loaded.functions[entry]; found {
		return known, nil
	}
	name := C.CString(entry)
	defer C.free(unsafe.Pointer(name))
	var handle C.GfHandle
	if err := check("find a kernel", C.gf_cuModuleGetFunction(l.context.handle, &handle, loaded.handle, name)); err != nil {
		return function{}, err
	}
	loaded.functions[entry] = function{handle, signatureOf(ptx, entry)}
	return loaded.functions[entry], nil
}

// Queue queues kernels in order.
func (l *Launcher) Queue(launches ...ptx.Launch) error {
	for _, launch := range launches {
		if err := l.queue(launch); err != nil {
			return fmt.Errorf("%s: %w", launch.Entry, err)
		}
	}
	return nil
}

func (l *Launcher) queue(launch ptx.Launch) error {
	function, err := l.function(launch.PTX, launch.Entry)
	if err != nil {
		return err
	}
	if err := function.signature.check(launch.Arguments); err != nil {
		return err
	}
	const alignment = 8
	var packed []byte
	var offsets []C.size_t
	for _, argument := range launch.Arguments {
		offsets = append(offsets, C.size_t(len(packed)))
		packed = append(packed, argument.Bytes...)
		packed = append(packed, make([]byte, -len(packed)&(alignment-1))...)
	}
	return check("launch a kernel", C.gf_cuda_launch(l.context.handle, l.context.stream, function.handle,
		C.int(launch.Grid.X), C.int(launch.Grid.Y), C.int(launch.Block.X), C.int(launch.Block.Y),
		(*C.char)(unsafe.Pointer(unsafe.SliceData(packed))), unsafe.SliceData(offsets), C.int(len(offsets))))
}

// Close waits for queued kernels and unloads their modules.
func (l *Launcher) Close() error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	err := l.context.Wait()
	for _, m := range l.modules {
		if m.handle != 0 {
			err = errors.Join(err, check("unload a kernel", C.gf_cuModuleUnload(l.context.handle, m.handle)))
		}
	}
	l.modules = nil
	return err
}
