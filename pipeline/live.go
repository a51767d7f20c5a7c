package pipeline

import (
	"io/fs"
	"slices"

	"github.com/gofilter/gofilter/internal/av"
)

// isLive reports whether the job has an input that cannot be read again.
func (p *Pipeline) isLive() bool { return slices.ContainsFunc(p.inputs, (*input).isLive) }

// isLive reports whether the input comes at a pace of its own, which may be that of a pipe's writer.
func (in *input) isLive() bool {
	if in.Source != nil {
		return !in.isSwappable()
	}
	return in.isRealTime() || in.isPipe()
}

// isPipe reports whether the input comes from another program, which may be sending a file or a live stream.
// A download that follows a real-time input can stall as a pipe does, and counts as one.
func (in *input) isPipe() bool {
	return in.follows || !in.captures && isStreamed(in.location.info) && !in.demuxer.IsWholeList()
}

func (p *Pipeline) markFollowers() {
	hasLeader := slices.ContainsFunc(p.inputs, (*input).isRealTime)
	for _, in := range p.inputs {
		in.follows = hasLeader && in.location.isRemote() && !in.isRealTime() && !in.holdsPictures()
	}
}

func isStreamed(info fs.FileInfo) bool {
	return info != nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket|fs.ModeCharDevice) != 0
}

// looksLikePipe guesses at isPipe, before the input is opened.
func (in *input) looksLikePipe() bool {
	_, isDescriptor := in.descriptor()
	info := locate(in.URL).info
	return isDescriptor || info != nil && info.Mode()&fs.ModeNamedPipe != 0
}

// looksRealTime guesses at isRealTime, before the input is opened.
func (in Input) looksRealTime() bool {
	if in.Source != nil {
		return in.Source.config.WhenFull != Wait && !in.Source.config.Still
	}
	format, found := av.FindInputFormat(in.Format)
	return in.Realtime || found && format.Captures() || in.mayBeLiveVideo()
}

// isRealTime reports whether the input goes on with the clock, so that others should not wait for it.
func (in *input) isRealTime() bool {
	if in.Source != nil {
		return in.looksRealTime()
	}
	return in.Realtime || in.captures || in.isBroadcast()
}

// mayBeLiveVideo guesses, before the input is opened, whether it is a camera, a screen or a broadcast.
func (in Input) mayBeLiveVideo() bool {
	if format, found := av.FindInputFormat(in.Format); found && format.CapturesVideo() {
		return true
	}
	place := locate(in.URL)
	return place.isRemote() && !slices.Contains([]string{"http", "https", "ftp", "sftp"}, place.protocol())
}

// isBroadcast reports whether the input comes over a network, and has no known end.
func (in *input) isBroadcast() bool {
	return in.location.isRemote() && !in.demuxer.HasEnd && !in.holdsPictures()
}

func (in *input) isPlayedFile() bool {
	return in.Realtime && (in.Format == "lavfi" || in.location.info != nil && in.location.info.Mode().IsRegular())
}

func (in *input) isSwappable() bool { return in.Source != nil && in.Source.config.Still }

// ignoreWhatCannotApply lets one setting of Repeat and Realtime serve for a clip, a picture, a camera
// and a broadcast.
func (p *Pipeline) ignoreWhatCannotApply() {
	for _, in := range p.inputs {
		switch {
		case in.Source != nil:
		case in.captures:
			in.Repeat, in.Realtime = 0, false
		case in.isBroadcast(), in.Repeat == Forever && in.pipe != nil && in.isLive() && !in.isPlayedFile():
			in.Repeat = 0
		case in.Repeat == Forever && in.isOnePicture():
			in.Repeat, in.Loop = 0, true
		}
	}
	setsPace := func(in *input) bool { return in.isLive() && !in.loopsPicture() && in.hasVideo() }
	for _, in := range p.inputs {
		if in.loopsPicture() && slices.ContainsFunc(p.inputs, setsPace) {
			in.Realtime = false
		}
	}
}

// signal wakes the one goroutine that waits for it, now or when it next does. A nil signal does nothing.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
