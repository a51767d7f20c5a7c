package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/graph"
	"github.com/gofilter/gofilter/pipeline/internal/encode"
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
	for _, job := range append(p.roster.added(), p) {
		if !job.interrupted.Swap(true) {
			go job.muxers.Unblock(job.files.giveUp)
		}
	}
	p.Stop()
}

// SetOptions changes options of the filters that target names, as graph.Graph.SetOptions does, in each
// of the job's graphs that has one. The change takes effect between frames, and one made before Run
// holds from the first. Once the job has ended it gives ErrClosed.
func (p *Pipeline) SetOptions(target string, options ...graph.Option) error {
	defer p.scheduler.Wake()
	return p.discreet(p.setOptions(target, options))
}

func (p *Pipeline) setOptions(target string, options []graph.Option) error {
	graphs, err := p.openGraphs()
	if err != nil {
		return err
	}
	own := len(graphs)
	for _, added := range p.roster.added() {
		more, _ := added.openGraphs() // one that has ended has none
		graphs = append(graphs, more...)
	}
	var missing error
	found := false
	for i, g := range graphs {
		switch err := g.SetOptions(target, options...); {
		case errors.Is(err, graph.ErrNoSuchFilter):
			missing = cmp.Or(missing, err)
		case errors.Is(err, graph.ErrClosed) && i >= own:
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

// ForceKeyframe makes the next picture of every encoded video stream a keyframe, beside those of the KeyframeInterval. If
// an Output with LowLatency gets no picture soon, because band_hash withholds them, it encodes its last one again.
func (p *Pipeline) ForceKeyframe() {
	for _, m := range p.roster.list() {
		for _, t := range m.videoTracks() {
			t.encoder.ForceKeyframe()
		}
	}
}

// ForceKeyframeOn is ForceKeyframe for the output with that index alone. Once that has ended it gives ErrClosed.
func (p *Pipeline) ForceKeyframeOn(output int) error {
	return p.steer(output, nil, (*encode.Encoder).ForceKeyframe)
}

// SetBitRate changes Video.BitRate of the output with that index, from its next picture on. libx264 and
// NVENC follow at once if they started with a BitRate; otherwise, or after the one picture at which it refuses,
// the encoder starts anew with a keyframe. Once the output has ended it gives ErrClosed.
func (p *Pipeline) SetBitRate(output int, bitsPerSecond int64) error {
	if bitsPerSecond == 0 {
		return stage.Invalid("the bit rate cannot be 0")
	}
	check := func(e *encode.Encoder) error { return cmp.Or(checkBitRate(bitsPerSecond), e.CheckTakesBitRate()) }
	return p.steer(output, check, func(e *encode.Encoder) { e.SetBitRate(bitsPerSecond) })
}

// steer changes all video encoders of an output, or none. check may be nil.
func (p *Pipeline) steer(output int, check func(*encode.Encoder) error, change func(*encode.Encoder)) error {
	m, err := p.roster.find(output)
	if err != nil {
		return err
	}
	tracks := m.videoTracks()
	if len(tracks) == 0 {
		return stage.Invalid("%s encodes no video", m)
	}
	for i := 0; check != nil && i < len(tracks); i++ {
		if err := check(tracks[i].encoder); err != nil {
			return err
		}
	}
	if m.job.life.Err() != nil || m.job.ended.Load() || m.scheduled.IsRemoved() {
		return ErrClosed
	}
	for _, t := range tracks {
		change(t.encoder)
	}
	return nil
}

func (out *output) videoTracks() []*track {
	return slices.DeleteFunc(slices.Clone(out.tracks), func(t *track) bool { return !t.encodesVideo() })
}

// IsRealTime reports whether an input goes on with the clock and cannot wait for the job, as a camera or a broadcast
// does. A live playlist can wait, since its server keeps the segments.
func (p *Pipeline) IsRealTime() bool {
	return p.job.RealTime || slices.ContainsFunc(p.inputs, func(in *input) bool {
		isPlaylist := in.Format.Name() == "hls" || in.Format.Name() == "dash"
		return in.Kind.IsRealTime() && (!isPlaylist || in.Kind.IsPlayed())
	})
}
