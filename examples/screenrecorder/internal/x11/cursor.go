package x11

import (
	"image"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xfixes"
	"github.com/jezek/xgb/xproto"

	"github.com/gofilter/gofilter/examples/screenrecorder/internal/sprite"
	"github.com/gofilter/gofilter/frame"
)

// restAfter is how long the pointer must be still before the server's alarm is trusted to tell of its
// next move. It is well above the break that the alarm needs.
const restAfter = 100 * time.Millisecond

// recheckAfter is how long a resting pointer's place is trusted. A program can move it with no alarm.
const recheckAfter = 250 * time.Millisecond

// cursor follows the mouse cursor, whose moves cause no damage. A nil one is never seen.
type cursor struct {
	conn *xgb.Conn
	root xproto.Window
	// hasAlarm says that the server tells of input, which sets touched.
	hasAlarm          bool
	touched, reshaped atomic.Bool
	// seen is where the pointer was when it was last sought, and stirred when it was last in use.
	seen            image.Point
	sought, stirred time.Time
	resting         bool

	// pixels are premultiplied ARGB, and shape is their extent, counted from the hot spot.
	pixels []uint32
	shape  image.Rectangle
	// drawn is the extent on the screen in the last picture.
	drawn image.Rectangle
}

func initCursor(conn *xgb.Conn) (present bool) {
	if xfixes.Init(conn) != nil {
		return false
	}
	_, err := xfixes.QueryVersion(conn, 2, 0).Reply()
	return err == nil
}

func watchCursor(conn *xgb.Conn, root xproto.Window, input *syncExtension) *cursor {
	c := &cursor{conn: conn, root: root, hasAlarm: input.watch(), stirred: time.Now()}
	c.reshaped.Store(true)
	xfixes.SelectCursorInput(conn, root, xfixes.CursorNotifyMaskDisplayCursor)
	return c
}

func (c *cursor) notice(event xgb.Event) {
	switch event.(type) {
	case xfixes.CursorNotifyEvent:
		c.reshaped.Store(true)
	case inputEvent:
		c.touched.Store(true)
	}
}

func (c *cursor) isQuiet() bool {
	return c == nil || c.hasAlarm && c.resting && !c.touched.Load() && !c.reshaped.Load()
}

// ask sends the question of where the pointer is, so that it can share a round trip.
func (c *cursor) ask() xproto.QueryPointerCookie {
	if c.sought = time.Now(); c.touched.Swap(false) {
		c.stirred = c.sought
	}
	return xproto.QueryPointer(c.conn, c.root)
}

// askIfInDoubt returns no question while the cursor can be drawn where it was in the last picture.
func (c *cursor) askIfInDoubt() (question xproto.QueryPointerCookie) {
	if c == nil || c.isQuiet() && c.drawn == c.shape.Add(c.seen) && time.Since(c.sought) < recheckAfter {
		return question
	}
	return c.ask()
}

// locate returns the cursor's extent, which is empty while the pointer is on another screen.
func (c *cursor) locate(question xproto.QueryPointerCookie) (image.Rectangle, error) {
	pointer, err := question.Reply()
	if err != nil {
		return image.Rectangle{}, err
	}
	if at := image.Pt(int(pointer.RootX), int(pointer.RootY)); at != c.seen {
		c.seen, c.stirred = at, time.Now()
	}
	if c.resting = time.Since(c.stirred) > restAfter; !pointer.SameScreen {
		return image.Rectangle{}, nil
	}
	return c.shape.Add(c.seen), nil
}

// changed reports whether drawing the cursor now would differ, within an area, from the last time.
func (c *cursor) changed(area image.Rectangle) (bool, error) {
	if c == nil {
		return false, nil
	}
	place, err := c.locate(c.ask())
	moved := place != c.drawn && (place.Overlaps(area) || c.drawn.Overlaps(area))
	return moved || c.reshaped.Load(), err
}

func (c *cursor) fetchShape() {
	// The server refuses when there is no cursor, or its owner has gone. A lost connection shows elsewhere.
	c.pixels, c.shape = nil, image.Rectangle{}
	if reply, err := xfixes.GetCursorImage(c.conn).Reply(); err == nil {
		c.pixels = reply.CursorImage
		c.shape = image.Rect(0, 0, int(reply.Width), int(reply.Height)).Sub(image.Pt(int(reply.Xhot), int(reply.Yhot)))
	}
}

// draw blends the cursor into the picture of an area.
func (c *cursor) draw(question xproto.QueryPointerCookie, picture frame.Buffer, area image.Rectangle, l layout) (err error) {
	if c == nil {
		return nil
	}
	if question.Cookie != nil {
		if c.reshaped.Swap(false) {
			c.fetchShape()
		}
		c.drawn, err = c.locate(question)
	}
	sprite.Sprite{Pixels: c.pixels, Bounds: c.drawn}.Draw(picture, area, l.Packing)
	return err
}
