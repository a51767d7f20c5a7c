// Package mux writes packets to files, streams and the application. A Writer serves one output, and gives each
// packet to its destinations: its URL, or the branches of its tee. Each destination has a container, which is
// libav's muxer with what keeps a recording playable after a crash.
package mux

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// An interrupted job waits blockedTimeout for its outputs, and from then on writeTimeout for each write.
const (
	blockedTimeout = 3 * time.Second
	writeTimeout   = 500 * time.Millisecond
)

var errBlocked = fmt.Errorf("%w while it was blocked", stage.ErrInterrupted)

// Group is the outputs of one job. Their files take their places together, and one that fails or stalls must
// not cost the others a recording.
type Group struct {
	stage.Env
	Gate *gate.Gate
	// Life ends with the job's first failure, which Fail reports.
	Life context.Context
	Fail func(error)
	// Live says that the job has a live input, and RealTime that one goes on with the clock.
	Live, RealTime bool
	// Trial has each output end once its format has accepted the streams. Nothing is written, and Begin is not called.
	Trial bool
	// Describe and SDP may be nil. Package pipeline documents them. Describe makes the text only if it is wanted.
	Describe func(text func() string)
	SDP      func(text string) error

	writers      []*Writer
	destinations []*destination
	// rtpStarted counts the destinations in that format whose headers have been written.
	rtpStarted atomic.Int64
}

// describe is told of each container that has started.
func (g *Group) describe(c *container) error {
	if g.Describe != nil {
		g.Describe(func() string { return c.muxer.Describe(c.config.index, endpoint.OutputName(c.config.URL)) })
	}
	if g.SDP == nil || c.format.Name() != "rtp" {
		return nil
	}
	var senders []*av.Muxer
	for _, d := range g.destinations {
		if d.format.Name() == "rtp" {
			senders = append(senders, d.muxer)
		}
	}
	if int(g.rtpStarted.Add(1)) < len(senders) {
		return nil
	}
	text, err := av.SDP(senders)
	if err != nil {
		return err
	}
	return g.SDP(text)
}

// Check makes the refusals that need no writing, as far as the gate knows what the job reads.
func (g *Group) Check() error {
	for i, d := range g.destinations {
		switch {
		case g.Gate.IsInput(d.target.Info) && d.format.Name() != "null":
			return endpoint.WriteFailure(d.config.URL, stage.Invalid("%w", gate.ErrInput))
		case slices.ContainsFunc(g.destinations[:i], func(other *destination) bool { return other.target.isSameFile(&d.target) }):
			return stage.Invalid("%s is named as an output twice", endpoint.OutputName(d.config.URL))
		}
	}
	return nil
}

// Begin makes sure that the outputs can be written, before any work is done for them. Those beside a live recording
// get a spool, so that it does not wait for them.
func (g *Group) Begin() error {
	for _, d := range g.destinations {
		if d.sparesRecording() && !d.target.staged && d.format.Name() != "null" {
			// A pipe's writer may be sending a whole file, which loses nothing by waiting.
			d.spool = newSpool(int(min(maxSpooled, g.Limits.BufferedBytes)), !g.RealTime)
		}
	}
	return each(g.destinations, (*destination).begin)
}

// mayReplace has a recording wait, for a moment, until the other outputs have shown that they take their streams.
func (g *Group) mayReplace(since time.Time) bool {
	unproven := slices.ContainsFunc(g.destinations, func(d *destination) bool {
		return !d.isLost() && (!d.proven.Load() || d.isOnePicture()) // a second picture would be refused
	})
	return !unproven || g.Life.Err() == nil && time.Since(since) >= holdTimeout
}

// Unblock is for an interrupted job. Until that ends, it gives up on the destinations that hold it up, and has
// giveUp do the same for others who write.
func (g *Group) Unblock(giveUp func(error)) {
	const interval = 100 * time.Millisecond
	for wait := blockedTimeout; timeline.Sleep(g.Life, wait) == nil; wait = interval {
		giveUp(errBlocked)
		for _, d := range g.destinations {
			// To move the index of a large file takes long, and waits for no one.
			if asked := d.awaited.Load(); asked != nil && !d.target.staged && time.Since(*asked) >= writeTimeout {
				d.giveUp(errBlocked)
			}
		}
	}
}

// Wait comes after each Writer's Finish. It returns the failures that the job has outlived and must still report.
func (g *Group) Wait() (losses []error) {
	for _, d := range g.destinations {
		d.spool.close()
	}
	for _, w := range g.writers {
		if !w.retired.Load() {
			losses = append(losses, w.losses()...)
		}
	}
	return losses
}

// Commit puts all the files of the outputs and of the other owners in their places, or none.
func (g *Group) Commit(owners ...*gate.Access) error {
	for _, d := range g.destinations {
		if !d.isLost() {
			owners = append(owners, d.access)
		}
	}
	return endpoint.GateFailure(g.Gate.Commit(owners...))
}

// CommitParts is Commit for a job that was cut short, whose files replace no others. It says where they are.
func (g *Group) CommitParts() (notes []string, err error) {
	for _, w := range g.writers {
		for _, d := range w.destinations {
			if d.isLost() || w.IsEmpty() {
				continue
			}
			aside, err := endpoint.CommitPart(d.access)
			switch name := endpoint.OutputName(d.config.URL); {
			case err != nil:
				return nil, err
			case aside != "":
				notes = append(notes, fmt.Sprintf("%s is as it was, and the part that was made is in %s", name, aside))
			case d.target.isOnDisk() && d.format.Name() != "null":
				notes = append(notes, name+" has the part that was made")
			}
		}
	}
	return notes, nil
}

// End is called when the run is over, however it went, and its encoders have returned. A recording is finished
// even if the job has failed.
func (g *Group) End() {
	for _, d := range g.destinations {
		if d.isRecording() && d.started {
			_ = d.container.finish() // the job's own failure is the one to report, and what was flushed plays anyway
		}
		d.giveUp(stage.ErrClosed)
		d.spool.close()
		d.stop()
	}
}

// Close frees all Writers.
func (g *Group) Close() {
	for _, w := range g.writers {
		w.close()
	}
}
