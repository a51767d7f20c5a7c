package x11

import (
	"image"
	"sync/atomic"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/xfixes"
	"github.com/jezek/xgb/xproto"
)

// damageWatch knows whether anything has been drawn in a region. A nil one does nothing.
type damageWatch struct {
	conn *xgb.Conn
	id   damage.Damage
	// region is empty for the whole screen.
	region image.Rectangle
	drawn  atomic.Bool
}

func initDamage(conn *xgb.Conn) (present bool) {
	if damage.Init(conn) != nil {
		return false
	}
	_, err := damage.QueryVersion(conn, 1, 1).Reply()
	return err == nil
}

// watchDamage asks for an event only when the box around all that has been drawn grows.
func watchDamage(conn *xgb.Conn, root xproto.Window, region image.Rectangle) (*damageWatch, error) {
	id, err := damage.NewDamageId(conn)
	if err != nil {
		return nil, err
	}
	w := &damageWatch{conn: conn, id: id, region: region}
	w.drawn.Store(true)
	return w, damage.CreateChecked(conn, id, xproto.Drawable(root), damage.ReportLevelBoundingBox).Check()
}

func (w *damageWatch) notice(event xgb.Event) {
	if e, ok := event.(damage.NotifyEvent); ok {
		box := image.Rect(0, 0, int(e.Area.Width), int(e.Area.Height)).Add(image.Pt(int(e.Area.X), int(e.Area.Y)))
		if w.region.Empty() || box.Overlaps(w.region) {
			w.drawn.Store(true)
		}
	}
}

// reset forgets what has been drawn.
func (w *damageWatch) reset() {
	if w != nil {
		w.drawn.Store(false)
		damage.Subtract(w.conn, w.id, xfixes.RegionNone, xfixes.RegionNone)
	}
}
