package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/pipeline/internal/stage"
)

// Stop makes Run read no more, finish the outputs with the frames that have been pushed or decoded, and
// return nil. It does not wait for that.
func (p *Pipeline) Stop() { p.scheduler.Stop() }

// Interrupt is Stop for a request that may not come from the job's owner, such as a signal. A job that is
// live or endless has no other end, and Run returns nil. For any other, Run returns ErrInterrupted: its files
// are finished, but replace no earlier ones, and the error says where they are. An output that is blocked
// 3 s later is given up, also with ErrInterrupted.
func (p *Pipeline) Interrupt() {
	if !p.interrupted.Swap(true) {
		p.Stop()
		go p.muxers.Unblock(p.files.giveUp)
	}
}

// SetOptions changes options of the filters that target names, as graph.Graph.SetOptions does, in each
// of the job's graphs that has one. The change takes effect between frames, and one made before Run
// holds from the first. Once the job has ended it gives ErrClosed.
func (p *Pipeline) SetOptions(target string, options ...graph.Option) error {
	return p.discreet(p.setOptions(target, options))
}

func (p *Pipeline) setOptions(target string, options []graph.Option) error {
	graphs, err := p.openGraphs()
	if err != nil {
		return err
	}
	var missing error
	found := false
	for _, g := range graphs {
		switch err := g.SetOptions(target, options...); {
		case errors.Is(err, graph.ErrNoSuchFilter):
			missing = cmp.Or(missing, err)
		case errors.Is(err, graph.ErrClosed):
			return ErrClosed
		case err != nil:
			return err
		default:
			found = true
		}
	}
	if found {
		return nil
	}
	return cmp.Or(missing, fmt.Errorf("the job filters nothing: %w", graph.ErrNoSuchFilter))
}

// ForceKeyframe makes the next picture of every encoded video stream a keyframe. If an Output with
// LowLatency gets no picture soon, because band_hash withholds them, it encodes its last one again.
func (p *Pipeline) ForceKeyframe() {
	for _, t := range p.tracks {
		if t.encodesVideo() {
			t.encoder.ForceKeyframe()
		}
	}
}

// SetBitRate changes Video.BitRate of the Output with that index, from its next picture on. libx264 and
// NVENC follow at once if they started with a BitRate; otherwise, or after the one picture at which it refuses,
// the encoder starts anew with a keyframe. Once the job has ended it gives ErrClosed.
func (p *Pipeline) SetBitRate(output int, bitsPerSecond int64) error {
	switch {
	case output < 0 || output >= len(p.outputs):
		return stage.Invalid("there is no output %d: the job has %d, counted from 0", output, len(p.outputs))
	case bitsPerSecond == 0:
		return stage.Invalid("the bit rate cannot be 0")
	}
	out := p.outputs[output]
	tracks := slices.DeleteFunc(slices.Clone(out.tracks), func(t *track) bool { return !t.encodesVideo() })
	if len(tracks) == 0 {
		return stage.Invalid("%s encodes no video", out)
	}
	if err := checkBitRate(bitsPerSecond); err != nil {
		return err
	}
	for _, t := range tracks {
		if err := t.encoder.CheckTakesBitRate(); err != nil {
			return err
		}
	}
	if p.life.Err() != nil || p.ended.Load() {
		return ErrClosed
	}
	for _, t := range tracks {
		t.encoder.SetBitRate(bitsPerSecond)
	}
	return nil
}
