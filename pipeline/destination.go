package pipeline

import (
	"errors"
	"io/fs"
	"sync/atomic"
	"time"
)

// onFailure says what becomes of a job when one of its destinations fails.
type onFailure int

const (
	// failJob ends it, but only at its end if a recording goes on. abortJob is tee's onfail=abort.
	failJob onFailure = iota
	abortJob
	// ignoreFailure is tee's onfail=ignore.
	ignoreFailure
)

// destination is a container as one of several that a job feeds: an output's URL, or a branch of its tee.
type destination struct {
	*container
	onFailure onFailure
	// branch is nil outside a tee, and spool unless the job must not wait for this destination.
	branch *branch
	spool  *spool
	// sparesRecording is set in a live job, and reports whether another destination is recording.
	sparesRecording func() bool
	// report is told of the failure. With goesOn, the job can do without the destination.
	report func(err error, goesOn bool)

	// proven is set once the format has taken the streams.
	proven atomic.Bool
	lost   atomic.Pointer[error]
	// awaited is when the work in hand was asked for, and nil while there is none.
	awaited atomic.Pointer[time.Time]
}

func (p *Pipeline) destinations() (all []*destination) {
	for _, out := range p.outputs {
		all = append(all, out.writer.destinations...)
	}
	return all
}

// loss returns the failure after which the job has gone on without the destination, if it has.
func (d *destination) loss() error {
	if lost := d.lost.Load(); lost != nil {
		return *lost
	}
	return nil
}

func (d *destination) isLost() bool { return d.lost.Load() != nil }

// fail returns nil if the job goes on.
func (d *destination) fail(err error) error {
	if err == nil || d.isLost() {
		return nil
	}
	err = writeFailure(d.config.URL, err)
	spares := d.onFailure == failJob && d.sparesRecording != nil && d.sparesRecording() && !errors.Is(err, ErrInvalidJob)
	mayGoOn := spares || d.onFailure == ignoreFailure || errors.Is(err, errBlocked)
	if !mayGoOn || d.ctx.Err() != nil {
		d.report(err, false)
		return err
	}
	if d.lost.CompareAndSwap(nil, &err) {
		d.report(err, true)
		d.giveUp(err)
	}
	return nil
}

// begin makes sure that the destination can be written. No policy passes over a refusal.
func (d *destination) begin() error {
	err := d.container.begin()
	if err != nil && (d.onFailure != ignoreFailure || errors.Is(err, fs.ErrExist) || errors.Is(err, ErrInvalidJob)) {
		return writeFailure(d.config.URL, err)
	}
	return d.fail(err)
}

// do runs one step of the writing, which was asked for at some earlier time.
func (d *destination) do(asked time.Time, step func() error) error {
	if d.isLost() {
		return nil
	}
	d.awaited.Store(&asked)
	defer d.awaited.Store(nil)
	return d.fail(step())
}

// submit is do, or with a spool has it done later.
func (d *destination) submit(size int, step func() error, release func()) error {
	asked := time.Now()
	task := func() error {
		defer release()
		return d.do(asked, step)
	}
	if d.spool == nil {
		return task()
	}
	err := d.spool.add(size, func() { _ = task() }) // fail has reported it
	if err != nil {
		release()
	}
	return d.fail(err)
}

// start writes the header, once the streams of the output have been described.
func (d *destination) start(described *container) error {
	if d.branch != nil {
		if err := d.fail(d.branch.describe(described, d.container)); err != nil {
			return err
		}
	}
	return d.submit(0, func() error {
		err := d.container.start()
		d.proven.Store(err == nil)
		return err
	}, func() {})
}

// write borrows a packet.
func (d *destination) write(p streamPacket) error {
	if d.isLost() {
		return nil
	}
	p.packet = p.packet.Clone()
	return d.submit(p.packet.Size(), func() error {
		if d.branch != nil {
			return d.branch.pass(p, d.container.write)
		}
		return d.container.write(p)
	}, p.packet.Free)
}

// finish writes the trailer. With a spool, awaitSpool must follow.
func (d *destination) finish() error {
	return d.submit(0, func() error {
		if d.branch != nil {
			if err := d.branch.drain(d.container.write); err != nil {
				return err
			}
		}
		return d.container.finish()
	}, func() {})
}

func (d *destination) awaitSpool() {
	if d.spool != nil {
		d.spool.close()
	}
}

// end is called when the run is over, however it went, and its encoders have returned.
func (d *destination) end() {
	d.salvage()
	d.giveUp(ErrClosed)
	d.awaitSpool()
	d.stop()
}

func (d *destination) close() {
	d.giveUp(ErrClosed)
	d.awaitSpool()
	d.container.close()
	if d.branch != nil {
		d.branch.close()
	}
}
