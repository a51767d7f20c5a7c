// Package x11 captures an X11 screen into frames, and tells when there is nothing new to capture.
package x11

import (
	"errors"
	"fmt"
	"image"
	"io"
	"sync/atomic"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/shm"
	"github.com/jezek/xgb/xproto"

	"github.com/gofilter/gofilter/frame"
)

// ErrRootless is matched by the error of opening a display that has windows but no picture of its screen.
var ErrRootless = errors.New("it is a rootless X server, such as the Xwayland of a Wayland desktop, and cannot see the desktop")

// ErrUnreachable is matched by the error of opening a display that takes no connection.
var ErrUnreachable = errors.New("cannot open display")

// Config says what to capture.
type Config struct {
	// Display is a name such as ":0".
	Display string
	// Region is a part of the screen, or empty for all of it.
	Region image.Rectangle
	// Cursor draws the mouse cursor, which X11 leaves out of its pictures.
	Cursor bool
	// NoDamage captures without asking what has been drawn, as a server that lacks XDamage requires.
	NoDamage bool
}

const allPlanes = 1<<32 - 1

// Screen is a connection to an X server. One goroutine uses it at a time.
type Screen struct {
	config Config
	conn   *xgb.Conn
	root   xproto.Window
	layout layout
	// area is the part of the Region that is on the screen now.
	area image.Rectangle

	// Each of these is nil where the server lacks its extension, or it is not wanted.
	damage   *damageWatch
	cursor   *cursor
	segments *segmentPool

	resized atomic.Bool
	wake    chan struct{}
	// listening is closed when the connection has ended.
	listening chan struct{}
}

// Open connects to a screen. The caller closes it.
func Open(config Config) (*Screen, error) {
	if config.Display == "" {
		return nil, errors.New("no X11 display is named, and DISPLAY is not set")
	}
	conn, err := xgb.NewConnDisplay(config.Display)
	if err != nil {
		return nil, fmt.Errorf("%w %s: %w", ErrUnreachable, config.Display, err)
	}
	s := &Screen{config: config, conn: conn, wake: make(chan struct{}, 1), listening: make(chan struct{})}
	if err := s.prepare(); err != nil {
		conn.Close()
		return nil, fmt.Errorf("cannot capture display %s: %w", config.Display, err)
	}
	go s.listen()
	return s, nil
}

func (s *Screen) prepare() (err error) {
	setup := xproto.Setup(s.conn)
	if s.conn.DefaultScreen < 0 || s.conn.DefaultScreen >= len(setup.Roots) {
		return fmt.Errorf("it has no screen %d", s.conn.DefaultScreen)
	}
	screen := setup.DefaultScreen(s.conn)
	s.root, s.area = screen.Root, image.Rect(0, 0, int(screen.WidthInPixels), int(screen.HeightInPixels))
	if s.isRootless() {
		return ErrRootless
	}
	if region := s.config.Region; !region.Empty() {
		if !region.In(s.area) {
			return fmt.Errorf("the region %s reaches outside its %dx%d pixels", geometry(region), s.area.Dx(), s.area.Dy())
		}
		s.area = region
	}
	if s.layout, err = findLayout(setup, screen); err != nil {
		return err
	}
	// xgb's reader does not lock the tables that an extension adds to, so no event may come before this.
	hasDamage, hasCursor, input := initDamage(s.conn), initCursor(s.conn), initInput(s.conn)
	s.segments = newSegmentPool(s.conn)
	if s.config.Cursor && hasCursor {
		s.cursor = watchCursor(s.conn, s.root, input)
	}
	if !s.config.NoDamage && hasDamage {
		if s.damage, err = watchDamage(s.conn, s.root, s.config.Region); err != nil {
			return err
		}
	}
	return xproto.ChangeWindowAttributesChecked(s.conn, s.root, xproto.CwEventMask, []uint32{xproto.EventMaskStructureNotify}).Check()
}

// isRootless relies on such a server keeping no pixels for its root window, so that it refuses to give even one.
func (s *Screen) isRootless() bool {
	_, err := xproto.GetImage(s.conn, xproto.ImageFormatZPixmap, xproto.Drawable(s.root), 0, 0, 1, 1, allPlanes).Reply()
	_, refused := errors.AsType[xproto.MatchError](err)
	return refused
}

func geometry(r image.Rectangle) string {
	return fmt.Sprintf("%dx%d+%d+%d", r.Dx(), r.Dy(), r.Min.X, r.Min.Y)
}

// listen takes every event at once: xgb stops reading replies when its queue of events is full.
func (s *Screen) listen() {
	defer close(s.listening)
	for {
		event, err := s.conn.WaitForEvent()
		if event == nil && err == nil {
			return
		}
		if _, ok := event.(xproto.ConfigureNotifyEvent); ok {
			s.resized.Store(true)
		}
		s.damage.notice(event)
		s.cursor.notice(event)
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
}

// Quiet reports whether the caller may stop asking for changes until Wake has a value. It should still
// ask now and then, since nothing tells of a pointer that a program has moved.
func (s *Screen) Quiet() bool { return !s.isStale() && s.cursor.isQuiet() }

// Wake has a value when the screen may have ceased to be Quiet.
func (s *Screen) Wake() <-chan struct{} { return s.wake }

func (s *Screen) isStale() bool { return s.damage == nil || s.damage.drawn.Load() || s.resized.Load() }

// Format returns that of the next frame. Its size changes with the screen's.
func (s *Screen) Format() frame.Format {
	return frame.Format{Width: s.area.Dx(), Height: s.area.Dy(), Pixel: s.layout.pixel}
}

// Done is closed when the connection has ended.
func (s *Screen) Done() <-chan struct{} { return s.listening }

// Err is nil until Done is closed.
func (s *Screen) Err() error {
	select {
	case <-s.listening:
		return s.failure(io.EOF)
	default:
		return nil
	}
}

// Changed reports whether the picture may differ from the last one captured.
func (s *Screen) Changed() (bool, error) {
	if err := s.Err(); err != nil {
		return false, err
	}
	if s.isStale() {
		return true, nil
	}
	changed, err := s.cursor.changed(s.area)
	return changed, s.failure(err)
}

// Capture returns the picture, which the caller releases. Where the server is on this machine, the
// frame is the memory that the server wrote to.
func (s *Screen) Capture() (*frame.Frame, error) {
	f, err := s.capture()
	if _, outside := errors.AsType[xproto.MatchError](err); outside {
		s.resized.Store(true) // the news of it is on its way
		f, err = s.capture()
	}
	return f, s.failure(err)
}

func (s *Screen) capture() (*frame.Frame, error) {
	if s.resized.Swap(false) {
		if err := s.measure(); err != nil {
			return nil, err
		}
	}
	// This comes first, so that whatever is drawn too late for this picture is reported anew.
	s.damage.reset()
	picture := frame.Buffer{Stride: s.layout.stride(s.area.Dx())}
	await, release, err := s.request(picture.Stride * s.area.Dy())
	if err != nil {
		return nil, err
	}
	pointer := s.cursor.askIfInDoubt()
	if picture.Data, err = await(); err == nil {
		err = s.cursor.draw(pointer, picture, s.area, s.layout)
	}
	if err != nil {
		release()
		return nil, err
	}
	return frame.Wrap(s.Format(), release, picture)
}

func (s *Screen) measure() error {
	size, err := xproto.GetGeometry(s.conn, xproto.Drawable(s.root)).Reply()
	if err != nil {
		return err
	}
	area := image.Rect(0, 0, int(size.Width), int(size.Height))
	if region := s.config.Region; !region.Empty() {
		if area = area.Intersect(region); area.Empty() {
			return fmt.Errorf("it has shrunk to %dx%d, which leaves nothing of the region %s", size.Width, size.Height, geometry(region))
		}
	}
	s.area = area
	return nil
}

// request asks for the area's size bytes. release may be called on any goroutine, after await.
func (s *Screen) request(size int) (await func() ([]byte, error), release func(), err error) {
	root, x, y := xproto.Drawable(s.root), int16(s.area.Min.X), int16(s.area.Min.Y)
	width, height := uint16(s.area.Dx()), uint16(s.area.Dy())
	if s.segments == nil {
		sent := xproto.GetImage(s.conn, xproto.ImageFormatZPixmap, root, x, y, width, height, allPlanes)
		return func() ([]byte, error) {
			reply, err := sent.Reply()
			if err != nil {
				return nil, err
			}
			return reply.Data, nil
		}, func() {}, nil
	}
	shared, err := s.segments.take(size)
	if err != nil {
		return nil, nil, err
	}
	sent := shm.GetImage(s.conn, root, x, y, width, height, allPlanes, xproto.ImageFormatZPixmap, shared.id, 0)
	return func() ([]byte, error) {
		_, err := sent.Reply()
		return shared.memory[:size], err
	}, func() { s.segments.put(shared) }, nil
}

func (s *Screen) failure(err error) error {
	if errors.Is(err, io.EOF) {
		err = errors.New("the connection has ended")
	}
	if err != nil {
		return fmt.Errorf("cannot capture display %s: %w", s.config.Display, err)
	}
	return nil
}

// Close ends the connection. Frames stay valid until they are released.
func (s *Screen) Close() {
	s.conn.Close()
	<-s.listening
	s.segments.close()
}
