package ops

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/testkit/testenv"
	"github.com/gofilter/gofilter/internal/testkit/testpicture"
)

// desktop is a host picture that is edited in place and hashed after each edit.
type desktop struct {
	bench
	picture *frame.Frame
	hash    *BandHash
}

func (b bench) screen(pixel frame.PixelFormat, size image.Point, rows int) desktop {
	picture := testpicture.Noise(b, formatOf(pixel, size), 1)
	hash, err := NewBandHash(b.device, picture.Format(), BandSettings{Rows: rows})
	require.NoError(b, err)
	b.Cleanup(hash.Close)
	return desktop{b, picture, hash}
}

func (s desktop) capture() *frame.Frame {
	result, err := s.hash.Apply(s.picture)
	require.NoError(s, err)
	captured := testpicture.Keeper(s)(s.picture.Ref(), nil)
	captured.SetBands(result.Bands)
	return captured
}

func (s desktop) scribble(random *rand.Rand) {
	for range random.IntN(3) {
		plane := s.picture.Plane(random.IntN(s.picture.Planes()))
		plane.Row(random.IntN(plane.Rows))[random.IntN(plane.RowBytes)] ^= 0x80
	}
}

type applier interface {
	Apply(*frame.Frame) (*frame.Frame, error)
	Close()
}

// chain opens the way from a host picture to YUV in the bench's memory.
func (b bench) chain(format frame.Format) func(*frame.Frame) *frame.Frame {
	var steps []applier
	add := func(step applier, err error) {
		require.NoError(b, err)
		b.Cleanup(step.Close)
		steps = append(steps, step)
	}
	if b.memory == frame.CUDA {
		add(NewTransfer(b.device, format, frame.CUDA))
		format.Memory = frame.CUDA
	}
	if format.Pixel.IsRGB() {
		add(NewConvert(b.device, format, Converted(format, frame.YUV420P, frame.MatrixBT709, frame.RangeLimited)))
	}
	return func(picture *frame.Frame) *frame.Frame {
		picture = picture.Ref()
		for _, step := range steps {
			result := testpicture.Keeper(b)(step.Apply(picture))
			picture.Release()
			picture = result
		}
		return picture
	}
}

func (b bench) checkRandomEdits(pixel frame.PixelFormat, rows int) {
	type heldFrame struct {
		picture *frame.Frame
		want    [][]byte
	}
	desktop := b.screen(pixel, image.Pt(35, 41), rows)
	byBands, whole := b.chain(desktop.picture.Format()), b.chain(desktop.picture.Format())
	random := rand.New(rand.NewPCG(uint64(rows), 0))
	var encoder []heldFrame
	for range 60 {
		desktop.scribble(random)
		captured := desktop.capture()
		if random.IntN(5) == 0 {
			continue // dropped on the way
		}
		encoder = append(encoder, heldFrame{byBands(captured), b.planes(whole(desktop.picture))})
		for len(encoder) > random.IntN(6) {
			require.Equal(b, encoder[0].want, b.planes(encoder[0].picture), "%s in bands of %d", pixel, rows)
			encoder[0].picture.Release()
			encoder = encoder[1:]
		}
	}
}

func TestChangedBandsGiveTheBytesOfWholePicturesWhileAnEncoderHoldsSome(t *testing.T) {
	inEachMemory(t, func(b bench) {
		for _, rows := range []int{1, 5, 8, 100} {
			b.checkRandomEdits(frame.BGRA, rows)
			if b.memory == frame.CUDA {
				b.checkRandomEdits(frame.YUV420P, rows)
			}
		}
	})
}

func TestOneChangedBandUploadsOneBand(t *testing.T) {
	b := bench{t, testpicture.Device(t, hwctx.Config{Kind: hwctx.CUDA}), frame.CUDA}
	const width, rows = 64, 16
	for pixel, bandBytes := range map[frame.PixelFormat]int{frame.BGRX: 4 * width * rows, frame.NV12: width * rows * 3 / 2} {
		desktop := b.screen(pixel, image.Pt(width, 6*rows), rows)
		toEncoder := b.chain(desktop.picture.Format())
		uploaded := func() int {
			before := testenv.ReadCounters(t)
			toEncoder(desktop.capture()) // and held, as by an encoder
			require.NoError(t, b.device.Wait())
			return int(testenv.ReadCounters(t).Since(before).BytesUploaded)
		}
		assert.Equal(t, 6*bandBytes, uploaded(), pixel)
		for band := range 6 {
			desktop.picture.Plane(0).Row(band*rows + 3)[0]++
			assert.Equal(t, bandBytes, uploaded(), pixel)
			assert.Zero(t, uploaded(), pixel)
		}
	}
}

// The edit here is hidden from the hash, so it shows in the result only if its band is converted.
func TestUnchangedBandsAreNotConvertedAgain(t *testing.T) {
	b := bench{t, testpicture.Device(t, hwctx.Config{Kind: hwctx.CPU}), frame.Host}
	desktop := b.screen(frame.BGRX, image.Pt(8, 4), 2)
	convert := b.chain(desktop.picture.Format())
	first := convert(desktop.capture())
	before := b.planes(first)[0]
	first.Release()

	desktop.picture.Plane(0).Row(0)[1] ^= 0x80
	captured := desktop.capture()
	desktop.picture.Plane(0).Row(2)[1] ^= 0x80
	after := b.planes(convert(captured))[0]
	assert.NotEqual(t, before[:16], after[:16])
	assert.Equal(t, before[16:], after[16:])
}

func (b bench) checkFusedHashAndConversion(in, out frame.PixelFormat, size image.Point, settings BandSettings) {
	desktop := b.screen(in, size, settings.Rows)
	format := b.place(desktop.picture).Format()
	fused, err := NewHashConvert(b.device, format, Converted(format, out, frame.MatrixBT709, frame.RangeLimited), settings)
	require.NoError(b, err)
	defer fused.Close()
	alone, err := NewBandHash(b.device, format, settings)
	require.NoError(b, err)
	defer alone.Close()

	random := rand.New(rand.NewPCG(1, 2))
	var held [3]*frame.Frame
	for range 30 {
		desktop.scribble(random)
		source := b.place(desktop.picture)
		want, err := alone.Apply(source)
		require.NoError(b, err)
		converted, got, err := fused.Apply(source)
		slot := random.IntN(len(held))
		held[slot].Release()
		held[slot] = testpicture.Keeper(b)(converted, err)
		require.Equal(b, want.Changed, got.Changed)
		require.Equal(b, want.Hashes, got.Hashes)
		require.Equal(b, got.Bands, converted.Bands())
		require.Equal(b, b.planes(b.convert(source, out)), b.planes(converted))
	}
}

func TestFusedHashAndConversionGiveTheUnfusedResults(t *testing.T) {
	inEachMemory(t, func(b bench) {
		b.checkFusedHashAndConversion(frame.BGRX, frame.NV12, image.Pt(264, 22), BandSettings{Rows: 4, Values: true})
		b.checkFusedHashAndConversion(frame.ARGB, frame.P010, image.Pt(40, 18), BandSettings{Rows: 8, Values: true})
		b.checkFusedHashAndConversion(frame.BGRA, frame.YUV420P, image.Pt(40, 18), BandSettings{Rows: 32})
		b.checkFusedHashAndConversion(frame.RGB565, frame.NV12, oddSize, BandSettings{Rows: 6})
		b.checkFusedHashAndConversion(frame.RGBX, frame.YUV444P, oddSize, BandSettings{Rows: 5})
	})
}
