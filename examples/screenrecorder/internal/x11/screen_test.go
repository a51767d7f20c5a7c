package x11

import (
	"encoding/binary"
	"fmt"
	"image"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/randr"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gofilter/gofilter/frame"
	"github.com/gofilter/gofilter/internal/testkit/xvfb"
)

const width, height = 161, 99

func TestMain(m *testing.M) {
	xgb.Logger.SetOutput(io.Discard)
	os.Exit(m.Run())
}

// desktop is a black screen, and a client that draws on it.
type desktop struct {
	*xvfb.Server
	t    *testing.T
	conn *xgb.Conn
	root xproto.Window
}

func newDesktop(t *testing.T, depth int, options ...string) *desktop {
	server, err := xvfb.Start(width, height, depth, options...)
	require.NoError(t, err)
	t.Cleanup(server.Close)
	conn, err := xgb.NewConnDisplay(server.Display)
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	return &desktop{server, t, conn, xproto.Setup(conn).DefaultScreen(conn).Root}
}

func (d *desktop) open(config Config) *Screen {
	config.Display = d.Display
	s, err := Open(config)
	require.NoError(d.t, err)
	d.t.Cleanup(s.Close)
	return s
}

func (d *desktop) newID() uint32 {
	id, err := d.conn.NewId()
	require.NoError(d.t, err)
	return id
}

func (d *desktop) fill(on xproto.Drawable, r image.Rectangle, pixel uint32) {
	pen := xproto.Gcontext(d.newID())
	xproto.CreateGC(d.conn, pen, on, xproto.GcForeground, []uint32{pixel})
	require.NoError(d.t, xproto.PolyFillRectangleChecked(d.conn, on, pen, []xproto.Rectangle{
		{X: int16(r.Min.X), Y: int16(r.Min.Y), Width: uint16(r.Dx()), Height: uint16(r.Dy())},
	}).Check())
}

func (d *desktop) dot(x, y int, pixel uint32) {
	d.fill(xproto.Drawable(d.root), image.Rect(x, y, x+1, y+1), pixel)
}

// setCursor makes the cursor a red square whose hot spot is one pixel in from its corner.
func (d *desktop) setCursor(side int) {
	bitmap, id := xproto.Pixmap(d.newID()), xproto.Cursor(d.newID())
	xproto.CreatePixmap(d.conn, 1, bitmap, xproto.Drawable(d.root), uint16(side), uint16(side))
	d.fill(xproto.Drawable(bitmap), image.Rect(0, 0, side, side), 1)
	xproto.CreateCursor(d.conn, id, bitmap, bitmap, 0xFFFF, 0, 0, 0, 0, 0, 1, 1)
	require.NoError(d.t, xproto.ChangeWindowAttributesChecked(d.conn, d.root, xproto.CwCursor, []uint32{uint32(id)}).Check())
}

func (d *desktop) movePointer(x, y int16) {
	require.NoError(d.t, xproto.WarpPointerChecked(d.conn, 0, d.root, 0, 0, 0, 0, x, y).Check())
}

func (d *desktop) resize(w, h uint16) {
	resources, err := randr.GetScreenResources(d.conn, d.root).Reply()
	require.NoError(d.t, err)
	_, err = randr.SetCrtcConfig(d.conn, resources.Crtcs[0], 0, resources.ConfigTimestamp, 0, 0, 0, randr.RotationRotate0, nil).Reply()
	require.NoError(d.t, err)
	require.NoError(d.t, randr.SetScreenSizeChecked(d.conn, d.root, w, h, 100, 100).Check())
}

// dots are the pixels of a picture that are not black.
type dots map[image.Point]uint32

func dotsOf(f *frame.Frame) dots {
	found, format := dots{}, f.Format()
	for y := range format.Height {
		row := f.Plane(0).Row(y)
		size := len(row) / format.Width
		for x := range format.Width {
			var word [4]byte
			copy(word[:size], row[x*size:])
			if pixel := binary.LittleEndian.Uint32(word[:]); pixel != 0 {
				found[image.Pt(x, y)] = pixel
			}
		}
	}
	return found
}

func square(r image.Rectangle, pixel uint32) dots {
	filled := dots{}
	for i := range r.Dx() * r.Dy() {
		filled[r.Min.Add(image.Pt(i%r.Dx(), i/r.Dx()))] = pixel
	}
	return filled
}

func capture(t *testing.T, s *Screen) dots {
	t.Helper()
	f, err := s.Capture()
	require.NoError(t, err)
	defer f.Release()
	return dotsOf(f)
}

func changed(t *testing.T, s *Screen) bool {
	t.Helper()
	changed, err := s.Changed()
	require.NoError(t, err)
	return changed
}

func awaitChange(t *testing.T, s *Screen) dots {
	t.Helper()
	require.Eventually(t, func() bool { return changed(t, s) }, time.Minute, time.Millisecond)
	return capture(t, s)
}

// deliverEvents returns when the Screen has seen every event that the server has sent.
func deliverEvents(t *testing.T, s *Screen) {
	marker := xproto.ConfigureNotifyEvent{Event: s.root, Window: s.root}
	xproto.SendEvent(s.conn, false, s.root, xproto.EventMaskStructureNotify, string(marker.Bytes()))
	require.Eventually(t, func() bool { return s.resized.Swap(false) }, time.Minute, time.Millisecond)
}

func settle(t *testing.T, s *Screen) {
	deliverEvents(t, s)
	capture(t, s)
	deliverEvents(t, s)
	require.False(t, changed(t, s))
}

func TestEveryCornerAtEveryDepth(t *testing.T) {
	for _, c := range []struct {
		depth   int
		options []string
		pixel   frame.PixelFormat
		red     uint32
	}{
		{24, nil, frame.BGRX, 0xFF0000},
		{24, []string{"-extension", "MIT-SHM"}, frame.BGRX, 0xFF0000},
		{30, nil, frame.X2RGB10, 0x3FF00000},
		{16, nil, frame.RGB565, 0xF800},
	} {
		t.Run(fmt.Sprint(c.depth, c.options), func(t *testing.T) {
			d := newDesktop(t, c.depth, c.options...)
			s := d.open(Config{})
			assert.Equal(t, frame.Format{Width: width, Height: height, Pixel: c.pixel}, s.Format())
			assert.Equal(t, c.options == nil, s.segments != nil, "memory is shared where the server can")
			want := dots{}
			for _, corner := range []image.Point{{0, 0}, {width - 1, 0}, {0, height - 1}, {width - 1, height - 1}} {
				settle(t, s)
				d.dot(corner.X, corner.Y, 1)
				want[corner] = 1
				require.Equal(t, want, awaitChange(t, s))
			}

			d.setCursor(3)
			d.movePointer(20, 30)
			withCursor := d.open(Config{Cursor: true, Region: image.Rect(10, 10, 51, 50)})
			assert.Equal(t, square(image.Rect(9, 19, 12, 22), c.red), capture(t, withCursor))
		})
	}
}

func TestOnlyTheRegionCounts(t *testing.T) {
	d := newDesktop(t, 24)
	d.setCursor(3)
	d.movePointer(100, 80)
	s := d.open(Config{Region: image.Rect(10, 20, 50, 60), Cursor: true})
	settle(t, s)
	d.dot(50, 59, 7)
	d.movePointer(110, 80)
	deliverEvents(t, s)
	assert.False(t, changed(t, s))
	d.dot(49, 59, 9)
	assert.Equal(t, dots{{39, 39}: 9}, awaitChange(t, s))
}

func TestCursorMovesAndChangesShape(t *testing.T) {
	const red = 0xFF0000
	d := newDesktop(t, 24)
	d.setCursor(3)
	s := d.open(Config{Cursor: true, Region: image.Rect(0, 0, 50, 40)})
	for _, step := range []struct {
		do   func()
		want image.Rectangle
	}{
		{func() { d.movePointer(0, 0) }, image.Rect(0, 0, 2, 2)},
		{func() { d.movePointer(20, 10) }, image.Rect(19, 9, 22, 12)},
		{func() { d.setCursor(5) }, image.Rect(19, 9, 24, 14)},
		{func() { d.movePointer(50, 39) }, image.Rect(49, 38, 50, 40)},
		{func() { d.movePointer(90, 90) }, image.Rectangle{}},
	} {
		settle(t, s)
		step.do()
		require.Equal(t, square(step.want, red), awaitChange(t, s))
	}
}

func TestARestingCursorIsDrawnAndItsMoveByAProgramIsSeen(t *testing.T) {
	const red = 0xFF0000
	d := newDesktop(t, 24)
	d.setCursor(3)
	d.movePointer(10, 10)
	s := d.open(Config{Cursor: true, NoDamage: true})
	for began := time.Now(); time.Since(began) < 2*restAfter; time.Sleep(restAfter / 10) {
		require.Equal(t, square(image.Rect(9, 9, 12, 12), red), capture(t, s))
	}
	d.movePointer(30, 20)
	time.Sleep(recheckAfter)
	assert.Equal(t, square(image.Rect(29, 19, 32, 22), red), capture(t, s))
}

func TestQuietUntilDrawingOrInput(t *testing.T) {
	d := newDesktop(t, 24)
	d.setCursor(3)
	require.NoError(t, xtest.Init(d.conn))
	s := d.open(Config{Cursor: true})
	moveMouse := func() {
		require.NoError(t, xtest.FakeInputChecked(d.conn, xproto.MotionNotify, 1, 0, 0, 2, 0, 0).Check())
	}
	for _, disturb := range []func(){moveMouse, func() { d.dot(0, 0, 1) }, moveMouse} {
		settle(t, s)
		require.Eventually(t, func() bool { return !changed(t, s) && s.Quiet() }, time.Minute, time.Millisecond)
		disturb()
		for s.Quiet() {
			select {
			case <-s.Wake():
			case <-time.After(time.Minute):
				require.FailNow(t, "nothing woke the caller")
			}
		}
		assert.True(t, changed(t, s))
	}
}

func TestWithoutDamageEveryPictureMayDiffer(t *testing.T) {
	for name, s := range map[string]*Screen{
		"by choice":    newDesktop(t, 24).open(Config{NoDamage: true}),
		"by necessity": newDesktop(t, 24, "-extension", "DAMAGE").open(Config{}),
	} {
		deliverEvents(t, s)
		capture(t, s)
		assert.True(t, changed(t, s), name)
		assert.False(t, s.Quiet(), name)
	}
}

func TestFollowsTheSizeOfTheScreen(t *testing.T) {
	d := newDesktop(t, 24)
	// Init writes tables that all connections read, so it comes before any screen is open.
	require.NoError(t, randr.Init(d.conn))
	d.resize(80, 60)
	whole, part := d.open(Config{}), d.open(Config{Region: image.Rect(70, 0, 80, 60)})
	settle(t, whole)

	d.resize(120, 90)
	d.dot(119, 89, 5)
	require.Eventually(t, whole.resized.Load, time.Minute, time.Millisecond)
	assert.Equal(t, dots{{119, 89}: 5}, awaitChange(t, whole))

	d.resize(75, 40)
	capture(t, whole)
	capture(t, part)
	assert.Equal(t, frame.Format{Width: 75, Height: 40, Pixel: frame.BGRX}, whole.Format())
	assert.Equal(t, frame.Format{Width: 5, Height: 40, Pixel: frame.BGRX}, part.Format())

	d.resize(64, 40)
	_, err := part.Capture()
	assert.ErrorContains(t, err, "shrunk to 64x40, which leaves nothing of the region 10x60+70+0")
}

func TestFramesKeepTheirPictureAndLeaveNoMemory(t *testing.T) {
	segments := func() int {
		maps, err := os.ReadFile("/proc/self/maps")
		require.NoError(t, err)
		return strings.Count(string(maps), "/SYSV")
	}
	d := newDesktop(t, 24)
	s, err := Open(Config{Display: d.Display})
	require.NoError(t, err)
	d.dot(1, 1, 1)
	kept, err := s.Capture()
	require.NoError(t, err)
	for pixel := range uint32(20) {
		d.dot(1, 1, pixel+2)
		require.Equal(t, dots{{1, 1}: pixel + 2}, capture(t, s))
	}
	assert.Equal(t, 2, segments())
	s.Close()
	assert.Equal(t, dots{{1, 1}: 1}, dotsOf(kept))
	kept.Release()
	assert.Zero(t, segments())
}

func TestRefusals(t *testing.T) {
	d := newDesktop(t, 24)
	for want, config := range map[string]Config{
		"DISPLAY is not set":        {},
		"cannot open display rubbi": {Display: "rubbish"},
		"it has no screen 3":        {Display: d.Display + ".3"},
		"its depth is 8":            {Display: newDesktop(t, 8).Display},

		"the region 100x50+62+0 reaches outside its 161x99 pixels": {Display: d.Display, Region: image.Rect(62, 0, 162, 50)},
	} {
		_, err := Open(config)
		assert.ErrorContains(t, err, want)
	}
}

func TestOnlyRootlessXwaylandIsRefused(t *testing.T) {
	_, err := Open(Config{Display: xvfb.StartXwayland(t, "-rootless").Display})
	assert.ErrorIs(t, err, ErrRootless)

	s, err := Open(Config{Display: xvfb.StartXwayland(t).Display})
	require.NoError(t, err)
	defer s.Close()
	assert.Empty(t, capture(t, s))
}

func TestLostServer(t *testing.T) {
	d := newDesktop(t, 24)
	s := d.open(Config{})
	settle(t, s)
	d.Close()
	require.Eventually(t, func() bool { _, err := s.Changed(); return err != nil }, time.Minute, time.Millisecond)
	_, err := s.Capture()
	assert.ErrorContains(t, err, "the connection has ended")
}
