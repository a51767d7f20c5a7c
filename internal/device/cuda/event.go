package cuda

// #include "driver.h"
import "C"

import "time"

// Event marks a point in the queue of a context.
type Event struct {
	context Context
	handle  C.GfHandle
}

// NewEvent returns an event that counts as reached until it is recorded.
func (c Context) NewEvent() (Event, error) {
	const sleepWhileWaiting = 1 // CU_EVENT_BLOCKING_SYNC
	var handle C.GfHandle
	err := check("create an event", C.gf_cuEventCreate(c.handle, &handle, sleepWhileWaiting))
	return Event{c, handle}, err
}

// Mark returns an event at the end of the queue, for Finish to end.
func (c Context) Mark() (Event, error) {
	event, err := c.NewEvent()
	if err != nil {
		return Event{}, err
	}
	if err := event.Record(); err != nil {
		_ = event.Destroy()
		return Event{}, err
	}
	return event, nil
}

// Finish waits for the event, and destroys it.
func (e Event) Finish() error {
	defer func() { _ = e.Destroy() }() // a failure leaves nothing to do
	return e.Wait()
}

// Record moves the event to the end of the queue.
func (e Event) Record() error {
	return check("record an event", C.gf_cuEventRecord(e.context.handle, e.handle, e.context.stream))
}

// Wait returns when the work queued before the event is done.
func (e Event) Wait() error {
	return check("finish its work", C.gf_cuEventSynchronize(e.context.handle, e.handle))
}

// Since returns the GPU's time between two events that have been reached.
func (e Event) Since(start Event) (time.Duration, error) {
	var milliseconds C.float
	err := check("time its work", C.gf_cuEventElapsedTime(e.context.handle, &milliseconds, start.handle, e.handle))
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}

// Destroy ends the event.
func (e Event) Destroy() error {
	return check("destroy an event", C.gf_cuEventDestroy_v2(e.context.handle, e.handle))
}
