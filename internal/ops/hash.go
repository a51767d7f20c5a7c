package ops

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/kernel"
)

// BandSettings say how pictures are hashed.
type BandSettings struct {
	Rows int
	// Values asks for the documented hashes. Without it, a faster hash finds the same changed bands.
	Values bool
}

// BandResult is what BandHash found in one picture.
type BandResult struct {
	// In the first picture, all bands have changed.
	frame.Bands
	// Hashes has a value for each band if the settings ask for values.
	Hashes []uint64
}

// BandHash finds the bands of rows that change from picture to picture.
type BandHash struct {
	runner
	values   bool
	passes   []hashPass
	bands    int
	rows     int
	versions []uint64 // of the last picture's bands; nil before the first

	// The kernels only ever add to the totals, and a picture's sums are how much they grew. That
	// spares the GPU a clearing step for each picture.
	totals, totalsBefore []uint64
	lastSums             []uint64
	mirror               device.Buffer // of totals
}

const sumBytes = 8

// NewBandHash opens a hash.
func NewBandHash(d *hwctx.Device, in frame.Format, settings BandSettings) (*BandHash, error) {
	if !CanHash(in.Pixel) || in.Memory == frame.CUDATexture || settings.Rows < 1 {
		return nil, fmt.Errorf("cannot hash %v in bands of %d rows", in, settings.Rows)
	}
	base, err := newRunner(d, in, kernel.HashPTX)
	if err != nil {
		return nil, err
	}
	passes := hashPasses(in, settings)
	h := &BandHash{runner: base, values: settings.Values, rows: settings.Rows, passes: passes, bands: passes[0].job.Units()}
	h.totals = make([]uint64, h.bands*(passes[len(passes)-1].set+1))
	h.totalsBefore, h.lastSums = slices.Clone(h.totals), slices.Clone(h.totals)
	if h.mirror, err = h.own(h.backend.NewMirror(device.BytesOf(h.totals))); err != nil {
		return nil, err
	}
	return opened(h, h.mirror.Write(device.BytesOf(h.totals)))
}

// Apply hashes one picture. On the GPU it waits for the result.
func (h *BandHash) Apply(source *frame.Frame) (BandResult, error) {
	if err := h.accept(source, h.in); err != nil {
		return BandResult{}, err
	}
	return h.apply(source, func(last kernel.Hash) kernel.DeviceJob { return last })
}

// joinLastPass gives the job to run in place of the last pass, which may do more than hash.
type joinLastPass func(kernel.Hash) kernel.DeviceJob

func (h *BandHash) apply(source *frame.Frame, join joinLastPass) (BandResult, error) {
	copy(h.totalsBefore, h.totals)
	if err := h.addToTotals(source, join); err != nil {
		return BandResult{}, err
	}
	result := BandResult{Bands: h.findBands()}
	h.versions = result.Versions
	for i := range h.lastSums {
		h.lastSums[i] = h.sum(i)
	}
	if h.values {
		result.Hashes = slices.Clone(h.lastSums[:h.bands])
	}
	return result, nil
}

func (h *BandHash) sum(i int) uint64 { return h.totals[i] - h.totalsBefore[i] }

func (h *BandHash) addToTotals(source *frame.Frame, join joinLastPass) error {
	for i, pass := range h.passes {
		pass.job.Src, pass.job.Sums = planeOf(source, pass.plane), h.mirror.Address()+uintptr(pass.set*h.bands*sumBytes)
		var job kernel.DeviceJob = pass.job
		if i == len(h.passes)-1 {
			job = join(pass.job)
		}
		if err := h.run(job); err != nil {
			return err
		}
	}
	return h.mirror.Read(device.BytesOf(h.totals))
}

// lastVersion is shared by all streams, so that the bands of two can never be taken for each other.
var lastVersion atomic.Uint64

func (h *BandHash) findBands() frame.Bands {
	bands := frame.Bands{Rows: h.rows, Changed: []int{}, Versions: make([]uint64, h.bands)}
	copy(bands.Versions, h.versions)
	version := lastVersion.Add(1)
	for band := range h.bands {
		if h.hasChanged(band) {
			bands.Changed, bands.Versions[band] = append(bands.Changed, band), version
		}
	}
	return bands
}

// hasChanged can be asked as soon as the band's own totals are complete.
func (h *BandHash) hasChanged(band int) bool {
	for i := band; i < len(h.totals); i += h.bands {
		if h.versions == nil || h.sum(i) != h.lastSums[i] {
			return true
		}
	}
	return false
}
