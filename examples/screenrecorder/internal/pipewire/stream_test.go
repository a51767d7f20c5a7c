package pipewire

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/draw"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/examples/screenrecorder/internal/standin"
	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/pipeline"
)

const timeout = time.Minute

var (
	whole = image.Rect(0, 0, 33, 21)
	usual = standin.Format{Pixel: standin.BGRx, Size: whole.Size(), Bytes: 1 << 14}
	red   = color.RGBA{R: 255, A: 255}
	blue  = color.RGBA{B: 255, A: 255}
)

// cast is a stream with both of its ends.
type cast struct {
	*Stream
	t        *testing.T
	session  *standin.Session
	producer *standin.Producer
}

func newSession(t *testing.T) *standin.Session {
	t.Parallel()
	session, err := standin.StartSession()
	require.NoError(t, err)
	t.Cleanup(session.Close)
	return session
}

func newCast(t *testing.T, session *standin.Session, format standin.Format, memory standin.Memory, config Config) *cast {
	producer, err := session.NewProducer(format, memory)
	require.NoError(t, err)
	t.Cleanup(producer.Close)
	config.Node, config.MaxRate = producer.Node, 24
	config.Remote, err = session.Remote()
	require.NoError(t, err)
	defer config.Remote.Close()
	stream, err := Open(config)
	require.NoError(t, err)
	t.Cleanup(stream.Close)
	return &cast{stream, t, session, producer}
}

// begin returns a cast whose first picture, a black one, has been captured.
func begin(t *testing.T, config Config) *cast {
	c := newCast(t, newSession(t), usual, standin.MemFd, config)
	require.Empty(t, c.see(dots{}.buffer(whole, whole)))
	return c
}

// dots are the pixels that are not black.
type dots map[image.Point]color.RGBA

func square(r image.Rectangle, c color.RGBA) dots {
	d := dots{}
	for i := range r.Dx() * r.Dy() {
		d[r.Min.Add(image.Pt(i%r.Dx(), i/r.Dx()))] = c
	}
	return d
}

func (d dots) buffer(bounds image.Rectangle, damage ...image.Rectangle) standin.Buffer {
	b := standin.Buffer{Pixels: make([]byte, 4*bounds.Dx()*bounds.Dy()), Stride: 4 * bounds.Dx(), Damage: damage}
	for at, c := range d {
		copy(b.Pixels[at.Y*b.Stride+4*at.X:], []byte{c.B, c.G, c.R})
	}
	return b
}

func (c *cast) send(b standin.Buffer) {
	c.t.Helper()
	require.NoError(c.t, c.producer.Send(c.t.Context(), b))
}

// see sends a buffer that must wake the consumer, and returns what is then captured.
func (c *cast) see(b standin.Buffer) dots {
	c.t.Helper()
	c.insist(b)
	return c.capture()
}

// insist sends a buffer, and again whenever the stream restarts, until the consumer has news.
func (c *cast) insist(b standin.Buffer) {
	c.t.Helper()
	c.send(b)
	for deadline := time.Now().Add(timeout); c.Quiet(); time.Sleep(time.Millisecond) {
		require.True(c.t, time.Now().Before(deadline), "the stream stays quiet")
		if c.producer.Restarted() {
			c.send(b)
		}
	}
}

func (c *cast) awaitNews() {
	c.t.Helper()
	for c.Quiet() {
		select {
		case <-c.Wake():
		case <-time.After(timeout):
			require.FailNow(c.t, "the stream stays quiet")
		}
	}
}

func (c *cast) changed() bool {
	changed, err := c.Changed()
	assert.NoError(c.t, err)
	return changed
}

// capture takes the frame through a pipeline, as the recorder does.
func (c *cast) capture() dots {
	c.t.Helper()
	source := pipeline.NewSource(pipeline.SourceConfig{Format: c.Format()})
	f, err := c.Capture()
	require.NoError(c.t, err)
	require.NoError(c.t, source.Push(c.t.Context(), f))
	f.Release()
	source.Close()
	seen := dots{}
	look := func(_ context.Context, f *frame.Frame) error {
		for y := range f.Format().Height {
			for x := range f.Format().Width {
				if rgb := f.Plane(0).Row(y)[3*x:]; max(rgb[0], rgb[1], rgb[2]) > 0 {
					seen[image.Pt(x, y)] = color.RGBA{rgb[0], rgb[1], rgb[2], 255}
				}
			}
		}
		return nil
	}
	require.NoError(c.t, pipeline.Run(c.t.Context(), pipeline.Job{
		Inputs:  []pipeline.Input{{Source: source}},
		Outputs: []pipeline.Output{{Frames: look, Video: pipeline.Video{Filter: "format=rgb24"}}},
	}))
	return seen
}

func (c *cast) failure() error {
	c.t.Helper()
	c.awaitNews()
	_, err := c.Changed()
	return err
}

func arrow(side int, c color.RGBA) *image.RGBA {
	shape := image.NewRGBA(image.Rect(0, 0, side, side))
	draw.Draw(shape, shape.Rect, image.NewUniform(c), image.Point{}, draw.Src)
	return shape
}

func TestFormatsStridesAndMemory(t *testing.T) {
	session := newSession(t)
	for _, each := range []struct {
		pixel   standin.Pixel
		memory  standin.Memory
		red     []byte
		gap     int
		implied bool
	}{
		{standin.BGRx, standin.MemFd, []byte{0, 0, 255, 0}, 12, false},
		{standin.BGRx, standin.MemPtr, []byte{0, 0, 255, 0}, 0, true},
		{standin.BGRA, standin.MemFd, []byte{0, 0, 255, 255}, 0, false},
		{standin.RGBx, standin.MemPtr, []byte{255, 0, 0, 0}, 4, false},
		{standin.ARGB, standin.MemFd, []byte{255, 255, 0, 0}, 0, false},
		{standin.BGR, standin.MemFd, []byte{0, 0, 255}, 1, false},
		{standin.XRGB210, standin.MemFd, []byte{0, 0, 0xF0, 0x3F}, 0, false},
	} {
		c := newCast(t, session, standin.Format{Pixel: each.pixel, Size: whole.Size(), Bytes: usual.Bytes}, each.memory, Config{Cursor: true})
		stride := whole.Dx()*len(each.red) + each.gap
		b := standin.Buffer{Pixels: make([]byte, stride*whole.Dy()-each.gap), Offset: 100, Stride: stride}
		copy(b.Pixels[len(b.Pixels)-len(each.red):], each.red)
		if b.Cursor = (&standin.Cursor{Position: image.Pt(3, 4), Shape: arrow(1, blue)}); each.implied {
			b.Stride = 0
		}
		assert.Equal(t, dots{{32, 20}: red, {3, 4}: blue}, c.see(b), "%+v", each)
		assert.Equal(t, 24, c.producer.MaxRate())
	}
}

func TestOnlyDamageInTheRegionWakes(t *testing.T) {
	c := begin(t, Config{Region: image.Rect(10, 10, 20, 20)})
	outside, inside := image.Rect(0, 0, 10, 21), image.Rect(19, 19, 20, 20)
	for _, damage := range [][]image.Rectangle{nil, {outside}} {
		c.send(dots{{12, 12}: blue}.buffer(whole, damage...))
		require.Eventually(t, c.changed, timeout, time.Millisecond)
		assert.True(t, c.Quiet())
		assert.Equal(t, dots{{2, 2}: blue}, c.capture(), "what the damage leaves out is seen by asking")
		assert.False(t, c.changed())
	}
	assert.Equal(t, dots{{9, 9}: red}, c.see(dots{{19, 19}: red}.buffer(whole, outside, inside)))
	assert.True(t, c.Quiet())
}

func TestEveryPictureWakesUnlessDamageIsReportedAndWanted(t *testing.T) {
	silent := newCast(t, newSession(t), usual, standin.MemFd, Config{})
	unwanted := newCast(t, silent.session, usual, standin.MemFd, Config{NoDamage: true})
	silent.see(dots{}.buffer(whole))
	unwanted.see(dots{}.buffer(whole, whole))
	for _, c := range []*cast{silent, unwanted} {
		assert.Equal(t, dots{{1, 1}: red}, c.see(dots{{1, 1}: red}.buffer(whole)))
	}
}

func TestCursorAsMetadata(t *testing.T) {
	c := begin(t, Config{Cursor: true})
	at := func(x, y int) *standin.Cursor { return &standin.Cursor{Position: image.Pt(x, y)} }
	rubbish := bytes.Repeat([]byte{200}, 4*whole.Dx()*whole.Dy())

	shaped := &standin.Cursor{Position: image.Pt(5, 5), HotSpot: image.Pt(1, 1), Shape: arrow(3, red)}
	assert.Equal(t, square(image.Rect(4, 4, 7, 7), red), c.see(standin.Buffer{Cursor: shaped}), "an empty chunk")
	assert.Equal(t, square(image.Rect(31, 19, 33, 21), red), c.see(standin.Buffer{Pixels: rubbish, Corrupted: true, Cursor: at(32, 20)}))
	c.send(standin.Buffer{Pixels: rubbish, Void: true, Damage: []image.Rectangle{whole}, Cursor: at(9, 9)})
	assert.Empty(t, c.see(standin.Buffer{}), "it has left")
	assert.Equal(t, square(image.Rect(0, 0, 2, 2), red), c.see(standin.Buffer{Cursor: at(0, 0)}), "it is back, with the shape that it had")

	veiled := dots{{8, 8}: blue}.buffer(whole, whole)
	veiled.Cursor = &standin.Cursor{Position: image.Pt(8, 8), Shape: arrow(1, color.RGBA{R: 128, A: 128})}
	assert.Equal(t, dots{{8, 8}: {128, 0, 127, 255}}, c.see(veiled))
	assert.Equal(t, dots{{8, 8}: blue}, c.see(standin.Buffer{Cursor: &standin.Cursor{Shape: &image.RGBA{}}}), "it is hidden")
	assert.False(t, c.changed())
}

func TestCursorIsLeftOutUnlessWanted(t *testing.T) {
	b := dots{}.buffer(whole, whole)
	b.Cursor = &standin.Cursor{Shape: arrow(3, red)}
	assert.Empty(t, begin(t, Config{}).see(b))
}

func TestWindowIsCroppedAndResized(t *testing.T) {
	c := begin(t, Config{Cursor: true})
	b := dots{{4, 4}: blue, {5, 6}: red}.buffer(whole)
	b.Crop, b.Cursor = image.Rect(5, 6, 15, 14), &standin.Cursor{Position: image.Pt(14, 13), Shape: arrow(2, blue)}
	assert.Equal(t, dots{{0, 0}: red, {9, 7}: blue}, c.see(b))
	assert.Equal(t, frame.Format{Width: 10, Height: 8, Pixel: frame.BGRX}, c.Format())

	larger := image.Rect(0, 0, 90, 70)
	c.producer.Reformat(standin.Format{Pixel: standin.BGRx, Size: larger.Size(), Bytes: 4 * 90 * 70})
	assert.Equal(t, dots{{0, 0}: red}, c.see(standin.Buffer{Cursor: &standin.Cursor{}}), "the picture outlives its buffer")
	assert.Equal(t, dots{{89, 69}: red}, c.see(dots{{89, 69}: red}.buffer(larger)))
}

func TestRegionOfATurnedScreen(t *testing.T) {
	c := begin(t, Config{Region: image.Rect(1, 2, 7, 6)})
	// Where each transform puts the upright picture's pixel (2, 4).
	for transform, stored := range []image.Point{{2, 4}, {4, 18}, {30, 16}, {28, 2}, {30, 4}, {4, 2}, {2, 16}, {28, 18}} {
		b := dots{stored: red}.buffer(whole, whole)
		b.Transform = uint32(transform)
		assert.Equal(t, dots{{1, 2}: red}, c.see(b), "transform %d", transform)
		assert.Equal(t, frame.Format{Width: 6, Height: 4, Pixel: frame.BGRX}, c.Format())
	}
}

func TestStreamRestartsIfItsFirstPictureIsLost(t *testing.T) {
	c := newCast(t, newSession(t), usual, standin.MemFd, Config{})
	c.send(standin.Buffer{})
	require.Eventually(t, c.producer.Restarted, timeout, time.Millisecond)
	assert.Equal(t, dots{{1, 1}: red}, c.see(dots{{1, 1}: red}.buffer(whole)))
}

func TestBuffersGoBackWhileNothingIsCaptured(t *testing.T) {
	c := begin(t, Config{Region: image.Rect(0, 0, 5, 5)})
	for range 200 {
		c.send(dots{}.buffer(whole))
	}
	assert.Equal(t, dots{{0, 0}: red}, c.see(dots{{0, 0}: red}.buffer(whole, whole)))
}

func TestEndOfTheProducerKeepsItsLastPicture(t *testing.T) {
	c := begin(t, Config{})
	other, err := c.session.NewProducer(usual, standin.MemFd)
	require.NoError(t, err)
	defer other.Close()
	c.send(dots{{1, 1}: red}.buffer(whole, whole))
	c.awaitNews()
	c.producer.Close()
	assert.True(t, c.changed())
	assert.Equal(t, dots{{1, 1}: red}, c.capture())
	assert.ErrorContains(t, c.failure(), "the stream has ended")
	assert.Zero(t, other.MaxRate(), "no other source takes its place")
}

func TestLostDaemon(t *testing.T) {
	c := begin(t, Config{})
	require.NoError(t, c.session.KillPipeWire())
	assert.ErrorContains(t, c.failure(), "the stream has ended")
}

func TestRefusals(t *testing.T) {
	session := newSession(t)
	c := newCast(t, session, usual, standin.MemFd, Config{Region: image.Rect(0, 0, 34, 5)})
	c.insist(dots{}.buffer(whole))
	assert.ErrorContains(t, c.Await(t.Context()), "the region reaches outside its 33x21 pixels")

	c = newCast(t, session, usual, standin.MemFd, Config{})
	c.insist(standin.Buffer{Pixels: []byte{1}, Stride: 4096})
	assert.ErrorContains(t, c.Await(t.Context()), "a picture of 33x21 with a stride of 4096 does not fit its 16384 bytes")

	c = newCast(t, session, usual, standin.MemFd, Config{Region: image.Rect(20, 0, 30, 5)})
	c.see(dots{}.buffer(whole))
	narrow := dots{}.buffer(whole)
	narrow.Crop = image.Rect(0, 0, 20, 21)
	c.send(narrow)
	assert.ErrorContains(t, c.failure(), "it has shrunk to 20x21")
}

func TestCloseLeavesNoDescriptor(t *testing.T) {
	session, err := standin.StartSession()
	require.NoError(t, err)
	defer session.Close()
	var counts []int
	for range 2 {
		t.Run("cast", func(t *testing.T) { newCast(t, session, usual, standin.MemFd, Config{}).see(dots{}.buffer(whole)) })
		descriptors, err := filepath.Glob("/proc/self/fd/*")
		require.NoError(t, err)
		counts = append(counts, len(descriptors))
	}
	assert.Equal(t, counts[0], counts[1])
	mappings, err := os.ReadFile("/proc/self/maps")
	require.NoError(t, err)
	assert.NotContains(t, string(mappings), "memfd:standin")
}
