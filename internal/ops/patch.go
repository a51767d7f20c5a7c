package ops

import (
	"fmt"
	"hash/maphash"
	"image"
	"math/bits"
	"slices"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/kernel"
)

// Mask is a flat colour, with a byte on the host for each pixel of an area.
type Mask struct {
	Area  image.Rectangle
	Bytes kernel.Plane
	// Gain times a byte is the share of the colour, in 255ths.
	Gain float64
	// Codes are Y, U and V.
	Codes [3]int
}

// Patch keeps a stack of masks where the pictures are, and lays it on each of them.
type Patch struct {
	step
	layout kernel.Layout
	planes []patchPlane
	// data has the masks, and once it is sealed the tables of the planes.
	data   []byte
	sealed bool
	// On the GPU data is a picture, which a transfer brings there without a wait.
	uploaded *frame.Frame
	transfer *Transfer
	seed     maphash.Seed
}

// patchPlane has the layers of one plane.
type patchPlane struct {
	table       []byte
	tableOffset int
	count       int
	bounds      image.Rectangle
}

const (
	// maskAlignment makes the rows of a mask whole vectors, also in chroma.
	maskAlignment = 128
	// These shape the picture that is uploaded.
	patchRowBytes, patchBandRows = 4096, 16
	maxPatchBytes                = 1 << 30
)

// NewPatch opens an empty patch for a format that IsYUV. With drawsAlpha it makes the pictures opaque where it is.
func NewPatch(device *hwctx.Device, format frame.Format, drawsAlpha bool) (*Patch, error) {
	layout, known := layoutOf(format.Pixel)
	if !known {
		return nil, fmt.Errorf("cannot draw on %v", format)
	}
	base, err := newStep(device, format, format, kernel.MaskPTX)
	layout.Alpha = layout.Alpha && drawsAlpha
	return &Patch{step: base, layout: layout, planes: make([]patchPlane, descriptorOf(format.Pixel).Planes), seed: maphash.MakeSeed()}, err
}

// Clear removes all masks.
func (p *Patch) Clear() {
	p.data, p.sealed = p.data[:0], false
	for i := range p.planes {
		p.planes[i] = patchPlane{table: p.planes[i].table[:0]}
	}
}

// Add puts a copy of a mask on top. It follows Clear or another Add.
func (p *Patch) Add(mask Mask) error {
	area := mask.Area.Intersect(boundsOf(p.in))
	if area.Empty() || mask.Gain == 0 {
		return nil
	}
	shift := image.Pt(p.layout.ChromaShiftX, p.layout.ChromaShiftY)
	padded := image.Rect(area.Min.X&-maskAlignment, area.Min.Y&-2, (area.Max.X+maskAlignment-1)&-maskAlignment, (area.Max.Y+1)&-2)
	blocks := image.Rect(padded.Min.X>>shift.X, padded.Min.Y>>shift.Y, padded.Max.X>>shift.X, padded.Max.Y>>shift.Y)
	luma := kernel.MaskLayer{Area: padded, Offset: len(p.data), Stride: padded.Dx()}
	chroma := kernel.MaskLayer{Area: blocks, Offset: luma.Offset + luma.Stride*padded.Dy()}
	if p.layout.Interleaved {
		chroma.Area.Min.X, chroma.Area.Max.X = 2*blocks.Min.X, 2*blocks.Max.X
	}
	chroma.Stride = chroma.Area.Dx()
	end := chroma.Offset + chroma.Stride*blocks.Dy()
	if end > maxPatchBytes {
		return fmt.Errorf("what is drawn on one frame takes more than %d MiB", maxPatchBytes>>20)
	}
	p.data = slices.Grow(p.data, end-len(p.data))[:end]
	if area != padded {
		clear(p.data[luma.Offset:chroma.Offset])
	}
	at := func(plane kernel.Plane, pixel image.Point) kernel.Plane {
		plane.Address += uintptr(pixel.Y*plane.Stride + pixel.X)
		return plane
	}
	rowsOf := func(layer kernel.MaskLayer) kernel.Plane {
		return kernel.Plane{Address: device.AddressOf(p.data[layer.Offset:]), Stride: layer.Stride}
	}
	tier := device.TierOf(device.Of(p.device).Host)
	kernel.ScaleMask{
		Src: at(mask.Bytes, area.Min.Sub(mask.Area.Min)), Gain: mask.Gain,
		Dst: kernel.Raster{Plane: at(rowsOf(luma), area.Min.Sub(padded.Min)), Width: area.Dx(), Height: area.Dy()},
	}.Run(tier, 0, area.Dy())
	kernel.ChromaMask{
		Src: rowsOf(luma), Dst: kernel.Raster{Plane: rowsOf(chroma), Width: blocks.Dx(), Height: blocks.Dy()}, Layout: p.layout,
	}.Run(tier, 0, blocks.Dy())
	p.addLayers(luma, chroma, mask.Codes)
	return nil
}

func (p *Patch) addLayers(luma, chroma kernel.MaskLayer, codes [3]int) {
	add := func(index int, layer kernel.MaskLayer, even, odd int) {
		plane := &p.planes[index]
		layer.Area, layer.Colors = layer.Area.Intersect(image.Rectangle{Max: p.sizeOf(index)}), [2]int{even, odd}
		plane.table, plane.count, plane.bounds = layer.AppendTo(plane.table), plane.count+1, plane.bounds.Union(layer.Area)
	}
	y, u, v, opaque := codes[0], codes[1], codes[2], 1<<p.layout.Depth-1
	add(0, luma, y, y)
	if p.layout.Interleaved {
		add(1, chroma, u, v)
	} else {
		add(1, chroma, u, u)
		add(2, chroma, v, v)
	}
	if p.layout.Alpha {
		add(3, luma, opaque, opaque)
	}
}

// sizeOf counts the samples of a plane.
func (p *Patch) sizeOf(index int) image.Point {
	rowBytes, rows := descriptorOf(p.in.Pixel).PlaneSize(index, p.in.Width, p.in.Height)
	return image.Pt(rowBytes/p.layout.SampleBytes(), rows)
}

// Apply returns the picture with the patch on it. With inPlace it writes on source.
func (p *Patch) Apply(source *frame.Frame, inPlace bool) (*frame.Frame, error) {
	if len(p.data) == 0 {
		return source.Ref(), nil
	}
	if err := p.seal(); err != nil {
		return nil, err
	}
	address := device.AddressOf(p.data)
	if p.uploaded != nil {
		address = planeOf(p.uploaded, 0).Address
	}
	return p.redraw(source, inPlace, func(result *frame.Frame) error {
		for index, plane := range p.planes {
			size := p.sizeOf(index)
			job := kernel.BlendMasks{
				Src: planeOf(source, index), Dst: kernel.Raster{Plane: planeOf(result, index), Width: size.X, Height: size.Y}, Layout: p.layout,
				Masks: address, Layers: address + uintptr(plane.tableOffset), Count: plane.count, Bounds: plane.bounds,
			}
			if inPlace {
				size = plane.bounds.Size()
			}
			if err := p.backend.Run(job, 2*size.X*size.Y/job.Units()); err != nil {
				return err
			}
		}
		return nil
	})
}

// seal adds the tables to the data, and brings all of it to where the pictures are.
func (p *Patch) seal() error {
	if p.sealed {
		return nil
	}
	for i := range p.planes {
		p.planes[i].tableOffset = len(p.data)
		p.data = append(p.data, p.planes[i].table...)
	}
	if p.sealed = true; p.in.Memory == frame.Host {
		return nil
	}
	return p.upload()
}

// upload moves only the bands of the data that have changed.
func (p *Patch) upload() (err error) {
	const bandBytes = patchRowBytes * patchBandRows
	// libav limits the number of pixels, so these are of eight bytes.
	format := frame.Format{Width: patchRowBytes / 8, Height: patchBandRows << bits.Len(uint((len(p.data)-1)/bandBytes)), Pixel: "rgba64le"}
	if p.uploaded != nil && p.uploaded.Format().Height >= format.Height {
		format.Height = p.uploaded.Format().Height
	} else {
		p.closeTransfer()
		if p.transfer, err = NewTransfer(p.device, format, p.in.Memory); err != nil {
			return err
		}
	}
	size := format.Height * patchRowBytes
	p.data = slices.Grow(p.data, size-len(p.data))
	picture, err := frame.Wrap(format, nil, frame.Buffer{Data: p.data[:size]})
	if err != nil {
		return err
	}
	defer picture.Release()
	bands := frame.Bands{Rows: patchBandRows, Versions: make([]uint64, size/bandBytes)}
	for band := 0; band*bandBytes < len(p.data); band++ {
		bands.Versions[band] = maphash.Bytes(p.seed, p.data[band*bandBytes:min((band+1)*bandBytes, len(p.data))])
	}
	picture.SetBands(bands)
	p.uploaded.Release()
	p.uploaded, err = p.transfer.Apply(picture)
	return err
}

func (p *Patch) closeTransfer() {
	if p.uploaded.Release(); p.transfer != nil {
		p.transfer.Close()
	}
	p.uploaded, p.transfer = nil, nil
}

// Close ends the step.
func (p *Patch) Close() {
	p.closeTransfer()
	p.step.Close()
}
