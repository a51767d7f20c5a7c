package filtertest

import (
	"fmt"
	"slices"

	"github.com/gofilter/gofilter/frame"
)

// checkTimeInvariant shows the last pictures of a run again and again, at times that lie far apart.
func checkTimeInvariant(t trial, moving []picture) error {
	originals := t.inputs.frames
	if len(moving) != len(originals) {
		return fmt.Errorf("it emits %d frames for %d moments", len(moving), len(originals))
	}
	var err error
	t.inputs, err = newInputs(t.inputs.streams, len(originals), func(frames []*frame.Frame, index int) {
		const farApart = 1009
		moment := len(frames) - 1
		copyRows(frames[moment], originals[len(originals)-1][index], everyRow)
		frames[moment].SetPTS(int64(moment*moment*moment*farApart+1) * ticksPerFrame)
	})
	defer t.inputs.release()
	if err != nil {
		return err
	}
	still, err := t.run()
	if err != nil {
		return err
	}
	if len(still) != len(moving) {
		return fmt.Errorf("of a still picture it emits %d frames for %d moments", len(still), len(moving))
	}
	// At the first moment, only the main input has a frame.
	for _, p := range still[min(len(t.inputs.streams)-1, 1):] {
		if err := p.sameSamples(moving[len(moving)-1]); err != nil {
			return fmt.Errorf("the same picture gives another result at another time: %w", err)
		}
	}
	return nil
}

func checkResumable(t trial, whole []picture) error {
	t.missed = len(t.inputs.frames) / 2
	rest, err := t.run()
	if err != nil {
		return err
	}
	return firstDifference(whole[min(t.missed, len(whole)):], rest)
}

// checkChangedBands compares runs on pictures that change in few rows, with and without band data that says so.
func (s *subject) checkChangedBands(devices *devices, base trial) error {
	format := base.inputs.streams[0].Format
	_, inputShift := format.Pixel.ChromaShift()
	_, outputShift := base.output.Pixel.ChromaShift()
	// The thinnest bands show a reach that is too short by one row.
	rows := 1 << max(inputShift, outputShift)
	var err error
	base.inputs, err = newInputs(base.inputs.streams, s.Frames, editing(rows))
	defer base.inputs.release()
	if err != nil {
		return err
	}
	// A result is drawn over only once it has been released.
	variations := []variation{
		{"while its results are held", func(t *trial) { t.banded = true }},
		{"once its results are released", func(t *trial) { t.banded, t.dirty = true, true }},
	}
	if devices.gpu != nil {
		variations = append(variations, variation{"on CUDA", func(t *trial) { t.banded, t.dirty, t.device = true, true, devices.gpu }})
	}
	for _, t := range s.situations(base) {
		want, err := t.run()
		for _, v := range variations {
			if err == nil {
				err = v.check(t, want)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// situations adds to a trial those in which the same input must give another result.
func (s *subject) situations(base trial) []trial {
	all, disabled, changed := []trial{base}, base, base
	if disabled.disabled = disabledMoments; s.traits.Enable {
		all = append(all, disabled)
	}
	if changed.change = s.changed; s.changed != nil {
		all = append(all, changed)
	}
	return all
}

// editing changes one band of the main input at every other moment: the middle one, the first, the last.
func editing(rows int) retouch {
	return func(frames []*frame.Frame, index int) {
		if index > 0 {
			return
		}
		moment := len(frames) - 1
		count := (frames[0].Format().Height-1)/rows + 1
		bands := frame.Bands{Rows: rows, Changed: []int{}, Versions: make([]uint64, count)}
		if moment > 0 {
			copy(bands.Versions, frames[moment-1].Bands().Versions)
		}
		for band := range count {
			if moment == 0 || moment%2 == 1 && band == []int{count / 2, 0, count - 1}[moment/2%3] {
				bands.Changed, bands.Versions[band] = append(bands.Changed, band), uint64(moment)
			}
		}
		if moment > 0 {
			copyRows(frames[moment], frames[moment-1], func(y int) bool { return !slices.Contains(bands.Changed, y/rows) })
		}
		frames[moment].SetBands(bands)
	}
}

// checkBandData finds a band that is said to be as in an earlier frame, and is not.
func checkBandData(pictures []picture) error {
	for i, p := range pictures {
		if p.bands.Rows < 1 {
			continue
		}
		count := (p.height-1)/p.bands.Rows + 1
		if !slices.IsSorted(p.bands.Changed) || p.bands.Versions != nil && len(p.bands.Versions) != count {
			return fmt.Errorf("frame %d has %d bands, so its band data cannot be %v", i, count, p.bands)
		}
		for j, earlier := range pictures[:i] {
			if err := p.sameBands(earlier, j == i-1); err != nil {
				return fmt.Errorf("its band data says that part of frame %d is as in frame %d, but %w", i, j, err)
			}
		}
	}
	return nil
}

func (p picture) sameBands(earlier picture, isPrevious bool) error {
	versions, hasVersions := p.bands.Versions, earlier.bands.Rows == p.bands.Rows && earlier.bands.Versions != nil
	return p.sameRows(earlier, func(y int) bool {
		band := y / p.bands.Rows
		return isPrevious && !slices.Contains(p.bands.Changed, band) ||
			hasVersions && versions != nil && versions[band] == earlier.bands.Versions[band]
	})
}
