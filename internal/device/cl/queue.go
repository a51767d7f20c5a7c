package cl

// #include "library.h"
import "C"

// Queue is a context on one device, with a queue that works in order. It is safe for concurrent use.
type Queue struct{ device, context, handle C.ClHandle }

// Open returns a queue, which the caller closes.
func (d Device) Open() (Queue, error) {
	defer keepSignalHandlers()()
	var result C.int32_t
	q, handle := Queue{device: d.handle}, d.handle
	properties := [...]C.intptr_t{C.GF_CONTEXT_PLATFORM, C.intptr_t(d.platform), 0}
	if q.context = C.gf_clCreateContext(&properties[0], 1, &handle, nil, nil, &result); result != 0 {
		return Queue{}, check("make an OpenCL context", result)
	}
	if q.handle = C.gf_clCreateCommandQueue(q.context, d.handle, 0, &result); result != 0 {
		C.gf_clReleaseContext(q.context)
		return Queue{}, check("make an OpenCL queue", result)
	}
	return q, nil
}

// Close waits for the queue's work. Like every release in this package, it drops a failure, which leaves nothing to do.
func (q Queue) Close() {
	_ = q.Wait()
	C.gf_clReleaseCommandQueue(q.handle)
	C.gf_clReleaseContext(q.context)
}

// Flush has the device start on what is queued.
func (q Queue) Flush() error { return check("start work on the device", C.gf_clFlush(q.handle)) }

// Wait returns when the queue is empty.
func (q Queue) Wait() error { return check("wait for the device", C.gf_clFinish(q.handle)) }

// Mark is a place in a queue. The zero Mark has been passed.
type Mark struct{ event C.ClHandle }

// Mark returns the present end of the queue, which the caller must Finish.
func (q Queue) Mark() (mark Mark, err error) {
	if err := check("mark the device's queue", C.gf_clEnqueueMarkerWithWaitList(q.handle, 0, nil, &mark.event)); err != nil {
		return Mark{}, err
	}
	return mark, nil
}

// Finish waits until the device has passed the mark, and releases it.
func (m Mark) Finish() error {
	if m.event == 0 {
		return nil
	}
	defer C.gf_clReleaseEvent(m.event)
	return check("wait for the device", C.gf_clWaitForEvents(1, &m.event))
}
