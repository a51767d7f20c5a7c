package portal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/godbus/dbus/v5"
)

// Source is a kind of thing that can be cast. The values are the portal's.
type Source uint32

// The sources.
const (
	Monitor Source = 1
	Window  Source = 2
)

func (s Source) String() string {
	if s == Window {
		return "window"
	}
	return "screen"
}

// cursorMode has the portal's values.
type cursorMode uint32

const (
	cursorHidden   cursorMode = 1
	cursorEmbedded cursorMode = 2
	cursorMetadata cursorMode = 4
)

// Cast is the permission to read one PipeWire stream.
type Cast struct {
	// Remote is a connection to PipeWire, which the caller closes, and Node is the stream there.
	Remote *os.File
	Node   uint32
	// HasCursor says that the cursor is in the pictures, or beside them as metadata.
	HasCursor bool
	session   *session
}

// OpenCast returns when the user has chosen what to share. The caller closes the Cast.
func OpenCast(ctx context.Context, source Source, cursor bool) (*Cast, error) {
	s, properties, err := connect(ctx, "org.freedesktop.portal.ScreenCast")
	if err != nil {
		return nil, err
	}
	c := &Cast{session: s}
	options, err := c.choose(properties, source, cursor)
	if err == nil {
		err = c.start(ctx, options)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return c, nil
}

// choose returns the options of SelectSources. A portal closes the session if it is asked for what it does not offer.
func (c *Cast) choose(properties dictionary, source Source, cursor bool) (dictionary, error) {
	sources, _ := properties["AvailableSourceTypes"].Value().(uint32)
	modes, _ := properties["AvailableCursorModes"].Value().(uint32) // version 1 has none
	switch {
	case sources == 0:
		return nil, ErrMissing
	case Source(sources)&source == 0:
		return nil, fmt.Errorf("this desktop's portal cannot share a %v", source)
	}
	options := dictionary{"types": dbus.MakeVariant(source), "multiple": dbus.MakeVariant(false)}
	wanted := []cursorMode{cursorHidden}
	if cursor {
		// With metadata, a move of the cursor does not make the compositor read back the screen.
		wanted = []cursorMode{cursorMetadata, cursorEmbedded}
	}
	for _, mode := range wanted {
		if cursorMode(modes)&mode != 0 {
			options["cursor_mode"], c.HasCursor = dbus.MakeVariant(mode), cursor
			break
		}
	}
	return options, nil
}

func (c *Cast) start(ctx context.Context, selection dictionary) error {
	const noParentWindow = ""
	s := c.session
	if err := s.create(ctx); err != nil {
		return err
	}
	if _, err := s.request(ctx, "SelectSources", selection, s.handle); err != nil {
		return err
	}
	results, err := s.request(ctx, "Start", dictionary{}, s.handle, noParentWindow)
	if err != nil {
		return err
	}
	var streams []struct {
		Node       uint32
		Properties dictionary
	}
	if err := results.get("streams", &streams); err != nil {
		return err
	}
	if len(streams) == 0 {
		return errors.New("nothing was chosen")
	}
	var remote dbus.UnixFD
	if err := s.call(ctx, "OpenPipeWireRemote", s.handle, dictionary{}).Store(&remote); err != nil {
		return explain("OpenPipeWireRemote", err)
	}
	syscall.CloseOnExec(int(remote))
	c.Remote, c.Node = os.NewFile(uintptr(remote), "PipeWire"), streams[0].Node
	return nil
}

// Wait returns why the cast is over, when it is. It may run beside Close.
func (c *Cast) Wait() error {
	for {
		if _, err := c.session.next(context.Background()); err != nil {
			return err
		}
	}
}

// Close gives the permission back.
func (c *Cast) Close() { c.session.close() }
