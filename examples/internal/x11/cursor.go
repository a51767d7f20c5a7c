package x11

import (
	"image"
	"sync/atomic"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xfixes"
	"github.com/jezek/xgb/xproto"

	"github.com/gofilter/gofilter/frame"
)

// cursor follows the mouse cursor, whose moves cause no damage. A nil one is never seen.
type cursor struct {
	conn     *xgb.Conn
	root     xproto.Window
	reshaped atomic.Bool
	// pixels are premultiplied ARGB, and shape is their extent, counted from the hot spot.
	pixels []uint32
	shape  image.Rectangle
	// place is the extent on the screen at the last update.
	place image.Rectangle
}

func initCursor(conn *xgb.Conn) (present bool) {
	if xfixes.Init(conn) != nil {
		return false
	}
	_, err := xfixes.QueryVersion(conn, 2, 0).Reply()
	return err == nil
}

func watchCursor(conn *xgb.Conn, root xproto.Window) *cursor {
	c := &cursor{conn: conn, root: root}
	c.reshaped.Store(true)
	xfixes.SelectCursorInput(conn, root, xfixes.CursorNotifyMaskDisplayCursor)
	return c
}

func (c *cursor) notice(event xgb.Event) {
	if _, ok := event.(xfixes.CursorNotifyEvent); ok {
		c.reshaped.Store(true)
	}
}

// locate returns an empty rectangle while the pointer is on another screen.
func (c *cursor) locate() (image.Rectangle, error) {
	pointer, err := xproto.QueryPointer(c.conn, c.root).Reply()
	if err != nil || !pointer.SameScreen {
		return image.Rectangle{}, err
	}
	return c.shape.Add(image.Pt(int(pointer.RootX), int(pointer.RootY))), nil
}

// changed reports whether drawing the cursor now would differ, within an area, from the last time.
func (c *cursor) changed(area image.Rectangle) (bool, error) {
	if c == nil {
		return false, nil
	}
	place, err := c.locate()
	moved := place != c.place && (place.Overlaps(area) || c.place.Overlaps(area))
	return moved || c.reshaped.Load(), err
}

func (c *cursor) update() (err error) {
	if c == nil {
		return nil
	}
	if c.reshaped.Swap(false) {
		// The server refuses when there is no cursor, or its owner has gone. A lost connection shows below.
		c.pixels, c.shape = nil, image.Rectangle{}
		if reply, err := xfixes.GetCursorImage(c.conn).Reply(); err == nil {
			c.pixels = reply.CursorImage
			c.shape = image.Rect(0, 0, int(reply.Width), int(reply.Height)).Sub(image.Pt(int(reply.Xhot), int(reply.Yhot)))
		}
	}
	c.place, err = c.locate()
	return err
}

// draw blends the cursor into the picture of an area.
func (c *cursor) draw(picture frame.Buffer, area image.Rectangle, l layout) {
	if c == nil {
		return
	}
	visible := c.place.Intersect(area)
	for y := visible.Min.Y; y < visible.Max.Y; y++ {
		from, to := c.pixels[(y-c.place.Min.Y)*c.place.Dx():], picture.Data[(y-area.Min.Y)*picture.Stride:]
		for x := visible.Min.X; x < visible.Max.X; x++ {
			l.blend(to[(x-area.Min.X)*l.bytes:], from[x-c.place.Min.X])
		}
	}
}
