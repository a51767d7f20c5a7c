package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"

	"github.com/gofilter/gofilter/examples/screenrecorder/internal/x11"
	"github.com/gofilter/gofilter/frame"
)

// screen is a way to capture. x11.Screen and pipewire.Stream document the methods.
type screen interface {
	Format() frame.Format
	Quiet() bool
	Wake() <-chan struct{}
	Changed() (bool, error)
	Capture() (*frame.Frame, error)
	Done() <-chan struct{}
	Err() error
	Close()
}

// captureMethod is a value of --capture.
type captureMethod string

const (
	captureAuto   captureMethod = "auto"
	captureX11    captureMethod = "x11"
	capturePortal captureMethod = "portal"
)

// screenSettings say what to capture, and how.
type screenSettings struct {
	method captureMethod
	// display is from the command line if namesDisplay is set, and otherwise from the environment.
	display      string
	namesDisplay bool
	window       bool
	region       image.Rectangle
	cursor       bool
	everyFrame   bool
}

// openScreen goes by what the display can do, and not by the kind of session, since a Wayland desktop's user may
// want to record an Xvfb or a nested server.
func openScreen(ctx context.Context, s screenSettings, fps int) (screen, error) {
	if s.method == capturePortal || s.method == captureAuto && (s.window || s.display == "") {
		return openCast(ctx, s, fps)
	}
	display, err := x11.Open(x11.Config{Display: s.display, Region: s.region, Cursor: s.cursor, NoDamage: s.everyFrame})
	rootless := errors.Is(err, x11.ErrRootless)
	lacksXwayland := errors.Is(err, x11.ErrUnreachable) && !s.namesDisplay && os.Getenv("WAYLAND_DISPLAY") != ""
	switch {
	case err == nil:
		return display, nil
	case s.method == captureAuto && (rootless || lacksXwayland):
		return openCast(ctx, s, fps)
	case rootless:
		return nil, fmt.Errorf("%w; leave out --capture x11 to record through the desktop portal", err)
	}
	return nil, err
}
