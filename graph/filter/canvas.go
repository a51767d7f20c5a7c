package filter

import (
	"hash/maphash"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/device/bands"
)

// Canvas makes the results of a filter, and has it draw only the rows in which an earlier result is out of date.
// It knows those from the bands that band_hash found. If every result is emitted, their own band data is true, so the
// filter can declare Traits.Bands.
//
// It belongs to one Processor, which closes it, and is for one goroutine at a time. It keeps references to its
// results, so nobody may write to them.
type Canvas struct {
	format   frame.Format
	pool     *hwctx.Pool
	surfaces bands.Ring
	// rowGroup is the number of rows that share chroma, in the input or the output.
	rowGroup int
	// seed sets the versions of these bands apart from the input's, and from those before a Reset.
	seed maphash.Seed
	// passing says that the last result was the input itself, and renewed that the next differs from it throughout.
	passing, renewed bool
}

// NewCanvas returns a canvas of the format Setup.Output.
func NewCanvas(setup Setup) (*Canvas, error) {
	pool, err := setup.Device.NewPool(setup.Output)
	if err != nil {
		return nil, err
	}
	_, shift := setup.Output.Pixel.ChromaShift()
	for _, input := range setup.Inputs {
		_, inputShift := input.Format.Pixel.ChromaShift()
		shift = max(shift, inputShift)
	}
	return &Canvas{format: setup.Output, pool: pool, rowGroup: 1 << shift, seed: maphash.MakeSeed()}, nil
}

// Draw returns the result for a borrowed source, with its timestamps and side data, for the caller to emit. It calls
// draw for each run of rows, from from up to but not including to, that must be written. The runs split no row of chroma.
//
// A row of the result may depend on the same row of source, on reach rows above and below it, and on nothing
// else. With a negative reach, or a source that is nil or of another height, all rows are drawn and the result has
// no band data.
func (c *Canvas) Draw(source *frame.Frame, reach int, draw func(result *frame.Frame, from, to int) error) (*frame.Frame, error) {
	var made frame.Bands
	if source != nil && source.Bands().Rows > 0 && source.Format().Height == c.format.Height && reach >= 0 {
		made = c.spread(source.Bands(), reach)
	}
	return c.surfaces.Make(c.pool, source, c.follow(made, false), func(target, _ *bands.Surface) error {
		for _, span := range target.Differing(made) {
			from, to := span.From/c.rowGroup*c.rowGroup, (span.To+c.rowGroup-1)/c.rowGroup*c.rowGroup
			if err := draw(target.Picture, from, min(to, c.format.Height)); err != nil {
				return err
			}
		}
		return nil
	})
}

// spread returns bands that change whenever any of the given ones within reach does.
func (c *Canvas) spread(given frame.Bands, reach int) frame.Bands {
	if reach = min(reach, c.format.Height); given.Rows%c.rowGroup != 0 {
		reach += c.rowGroup - 1
	}
	count, around := c.bandCount(given), (reach+given.Rows-1)/given.Rows
	made := frame.Bands{Rows: given.Rows, Changed: []int{}}
	if len(given.Versions) == count {
		made.Versions = make([]uint64, count)
	}
	for band := range count {
		first, end := max(band-around, 0), min(band+around+1, count)
		if next, _ := slices.BinarySearch(given.Changed, first); next < len(given.Changed) && given.Changed[next] < end {
			made.Changed = append(made.Changed, band)
		}
		if made.Versions != nil {
			made.Versions[band] = maphash.Bytes(c.seed, device.BytesOf(given.Versions[first:end]))
		}
	}
	return made
}

func (c *Canvas) bandCount(of frame.Bands) int { return (c.format.Height-1)/of.Rows + 1 }

// follow marks all bands as changed if the result before was made in another way.
func (c *Canvas) follow(next frame.Bands, passing bool) frame.Bands {
	if next.Rows > 0 && (c.renewed || passing != c.passing) {
		next.Changed = make([]int, c.bandCount(next))
		for band := range next.Changed {
			next.Changed[band] = band
		}
	}
	c.passing, c.renewed = passing, false
	return next
}

// Pass returns a new reference to source, to emit while the filter is disabled. source must have the samples of
// the canvas's format.
func (c *Canvas) Pass(source *frame.Frame) *frame.Frame {
	passed := source.Ref()
	passed.Retag(c.format)
	passed.SetBands(c.follow(source.Bands(), true))
	return passed
}

// Reset puts all earlier results out of date, as a live change does.
func (c *Canvas) Reset() { c.seed, c.renewed = maphash.MakeSeed(), true }

// Close ends the canvas. Its results stay valid until they are released.
func (c *Canvas) Close() {
	c.surfaces.Close()
	c.pool.Close()
}
