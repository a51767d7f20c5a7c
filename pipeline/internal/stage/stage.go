// Package stage holds what all stages of a pipeline share: their environment and their kinds of error.
package stage

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/fault"
)

// Package pipeline documents these.
var (
	ErrInvalidJob  = errors.New("invalid job")
	ErrClosed      = errors.New("the stream has ended")
	ErrDamaged     = errors.New("it is damaged or cut off")
	ErrInterrupted = errors.New("interrupted")
	ErrSeam        = errors.New("the chunks would not fit together")
)

// Invalid returns an error that matches ErrInvalidJob.
func Invalid(format string, arguments ...any) error {
	return fault.Mark(ErrInvalidJob, fmt.Errorf(format, arguments...))
}

const (
	// MaxLoss is how much of a recording a crash may cost.
	MaxLoss = 2 * time.Second
	// FlushInterval is how long a live packet may stay in the process. With band_hash's keepalive it
	// keeps the loss well under MaxLoss.
	FlushInterval = 250 * time.Millisecond
)

// Env is the part of a job that concerns every stage.
type Env struct {
	fault.Wording
	Logger *slog.Logger
	// Scope claims the stage's calls into libav.
	Scope        av.Scope
	Limits       graph.Limits
	FailOnDamage bool
}

// Infof logs a choice that a user would want to know of.
func (e Env) Infof(format string, arguments ...any) { e.Logger.Info(fmt.Sprintf(format, arguments...)) }

// Warnf logs a warning.
func (e Env) Warnf(format string, arguments ...any) { e.Logger.Warn(fmt.Sprintf(format, arguments...)) }

// WarnOfLoss says why MaxLoss does not hold for an output.
func (e Env) WarnOfLoss(output, reason string) {
	e.Warnf("a crash could lose more than %g s of %s, because %s", MaxLoss.Seconds(), output, reason)
}

// AVFrame lends libav's side of a frame.
func AVFrame(f *frame.Frame) av.Frame { return av.FrameAt(f.AVFrame()) }

// ColorOf returns the colour tags of a format as libav takes them.
func ColorOf(format frame.Format) av.Color {
	return av.Color{
		Matrix: string(format.Matrix), Range: string(format.Range), Primaries: string(format.Primaries),
		Transfer: string(format.Transfer), Siting: string(format.Siting),
	}
}

// CodecSetting names the setting that chooses the encoder of video or of audio.
func CodecSetting(w fault.Wording, kind av.StreamKind) string {
	if kind == av.AudioStream {
		return w.Say("Audio.Codec", "-c:a")
	}
	return w.Say("Video.Codec", "-c:v")
}

// Signal wakes the one goroutine that waits for it, now or when it next does. It needs room for one value.
type Signal chan struct{}

// Raise never blocks, and does nothing to a nil Signal.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Clear forgets that the Signal was raised.
func (s Signal) Clear() {
	select {
	case <-s:
	default:
	}
}
