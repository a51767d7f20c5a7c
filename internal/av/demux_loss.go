package av

// #include "demux_transfer.h"
import "C"

import (
	"cmp"
	"errors"
	"slices"
)

// describesOthers reports whether the input's own bytes only say where the streams are.
func (f InputFormat) describesOthers() bool {
	return slices.Contains([]string{"concat", "hls", "dash", "imf", "sdp"}, f.Name())
}

// IsWholeList reports whether the input only names others, and has been read to its end.
func (d *Demuxer) IsWholeList() bool { return d.HasEnd && d.Format.describesOthers() }

// endlessSizes are the lengths that some servers declare for a live stream.
var endlessSizes = []int64{2_000_000_000, 1<<31 - 1, 1<<32 - 1}

func (d *Demuxer) declaresEnd() bool {
	size := int64(C.gf_transfer_size(d.c.pb))
	switch {
	case d.c.duration > 0, d.Format.Name() == "concat":
		return true
	case d.Format.describesOthers():
		return false
	}
	return size > 0 && size < 1<<52 && !slices.Contains(endlessSizes, size)
}

// checkList refuses a list that came only in part. It would pass for a shorter one, or for a live one.
func (d *Demuxer) checkList() error {
	if broken, found := errors.AsType[*brokenError](d.transfers.loss); found && broken.isPlaylist {
		return broken
	}
	if d.Format.describesOthers() {
		return d.transfers.breachOf(d.c.pb)
	}
	return nil
}

// explainByLoss replaces the error of an opening, which blames the data when there was none.
func (d *Demuxer) explainByLoss(err error) error {
	d.transfers.segments.end(true)
	loss := d.transfers.loss
	// ErrInvalid is a refusal, as of a protocol that is not allowed, whose reason only libav's messages have.
	if isTimeout(err) || d.cancelled() != nil || errors.Is(err, ErrInvalid) || errors.Is(loss, ErrInvalid) {
		return err
	}
	return cmp.Or(loss, err)
}

// takeLoss returns what has been lost since the last call, or counts it if the input is live.
func (d *Demuxer) takeLoss() error {
	loss := d.transfers.takeLoss()
	if loss == nil || d.HasEnd {
		return loss
	}
	d.damage++
	return nil
}

// Finish is called after the last Read has returned ErrEOF, and only Close may follow it. Some formats
// show how their last download went only when they close it.
func (d *Demuxer) Finish() error {
	if !d.IsWholeList() {
		return nil
	}
	c := d.c
	d.c = nil
	_ = d.call(func() error {
		C.avformat_close_input(&c)
		return nil
	})
	return d.takeLoss()
}
