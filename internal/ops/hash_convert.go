package ops

import (
	"fmt"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device/bands"
	"github.com/gofilter/gofilter/internal/kernel"
)

// CanHashConvert reports whether HashConvert takes bands of so many rows into a format.
func CanHashConvert(rows int, out frame.PixelFormat) bool {
	_, shift := out.ChromaShift()
	return rows%(1<<shift) == 0
}

// HashConvert gives the results of a BandHash and then a Convert, with one read of the source.
type HashConvert struct {
	hash    *BandHash
	convert *Convert
}

// NewHashConvert opens the pair.
func NewHashConvert(device *hwctx.Device, in, out frame.Format, settings BandSettings) (*HashConvert, error) {
	if !CanHashConvert(settings.Rows, out.Pixel) {
		return nil, fmt.Errorf("bands of %d rows would split the chroma of %v", settings.Rows, out)
	}
	convert, err := NewConvert(device, in, out)
	if err != nil {
		return nil, err
	}
	hash, err := NewBandHash(device, in, settings)
	if err != nil {
		convert.Close()
		return nil, err
	}
	return opened(&HashConvert{hash, convert}, hash.backend.Compile(kernel.HashConvertPTX))
}

// Apply returns the converted picture and what the hash found.
func (h *HashConvert) Apply(source *frame.Frame) (*frame.Frame, BandResult, error) {
	if err := h.hash.accept(source, h.hash.in); err != nil {
		return nil, BandResult{}, err
	}
	var found BandResult
	converted, err := h.convert.surfaces.Update(h.convert.results, source, func(target *bands.Surface) (_ frame.Bands, err error) {
		found, err = h.hash.apply(source, func(last kernel.Hash) kernel.DeviceJob {
			return kernel.HashConvert{Hash: last, Convert: h.convert.job(target.Picture, source), Needed: func(band int) bool {
				return target.Bands.Versions == nil || h.hash.hasChanged(band) || target.Bands.Versions[band] != h.hash.versions[band]
			}}
		})
		return found.Bands, err
	})
	return converted, found, err
}

// Close ends the step. Its results stay valid until they are released.
func (h *HashConvert) Close() {
	h.hash.Close()
	h.convert.Close()
}
