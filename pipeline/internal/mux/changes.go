package mux

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gofilter/gofilter/internal/gate"
	"github.com/gofilter/gofilter/pipeline/internal/endpoint"
	"github.com/gofilter/gofilter/pipeline/internal/timeline"
)

// This file serves the outputs that are added to a running job, or removed from one.

// SharesFileWith reports whether two outputs, which may be of different Groups, name the same file or files.
func (w *Writer) SharesFileWith(other *Writer) bool {
	isFile := func(d *destination) bool { return d.target.isOnDisk() && d.format.Name() != "null" }
	return slices.ContainsFunc(w.destinations, func(a *destination) bool {
		return isFile(a) && slices.ContainsFunc(other.destinations, func(b *destination) bool {
			return isFile(b) && gate.Place(a.target.Path) == gate.Place(b.target.Path)
		})
	})
}

// moveToOrigin is for a packet that the Tap has had.
func (w *Writer) moveToOrigin(p Packet) {
	if w.Origin != nil {
		p.Data.SetTimes(p.Data.Times().Shift(-timeline.ToTicks(w.Origin(), p.TimeBase)))
	}
}

// Retire is Wait and Commit for one Writer, after its Finish or its failure, while the others go on. It returns what
// Wait would, and Wait then passes over it.
func (g *Group) Retire(w *Writer, failure error) error {
	for _, d := range w.destinations {
		if failure != nil {
			d.giveUp(failure)
		}
		d.spool.close()
	}
	losses := w.losses()
	for _, d := range w.destinations {
		if failure == nil && !d.isLost() {
			losses = append(losses, endpoint.GateFailure(g.Gate.Commit(d.access)))
		}
	}
	w.retired.Store(true)
	for _, d := range w.destinations {
		d.lost.CompareAndSwap(nil, &errRetired)
	}
	return cmp.Or(failure, errors.Join(losses...))
}

// losses returns the failures that the job has outlived and must still report.
func (w *Writer) losses() (losses []error) {
	for _, d := range w.destinations {
		if lost := d.lost.Load(); lost != nil && (d.onFailure != ignoreFailure || w.isLost()) {
			losses = append(losses, *lost)
		}
	}
	return losses
}

var errRetired = errors.New("it has been removed")
